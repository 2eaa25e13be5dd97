/* Loads libcurl. */
#include "swpm/sources/curl_library.h"
#include "format/support/parallel.h"
#include <openssl/crypto.h>
#include <stdatomic.h>

static void start_curl(const sw_curl *curl)
{
    curl->curl_global_init(CURL_GLOBAL_DEFAULT);
}

SW_LAZY_DEFINE(sw_curl, SW_CURL_FUNCTIONS, SW_LIBCURL_SONAME, start_curl)

/* libcurl would have OpenSSL fill its tables only after thirty other libraries have loaded. Filling them is safe
 * beside the loader. The rest of OpenSSL's start is not, since it may load libraries itself. */
#define CRYPTO_TABLES (OPENSSL_INIT_ADD_ALL_CIPHERS | OPENSSL_INIT_ADD_ALL_DIGESTS | OPENSSL_INIT_LOAD_CRYPTO_STRINGS)
#define CRYPTO_FUNCTIONS(F) F(OPENSSL_init_crypto)
SW_LAZY_DECLARE(sw_crypto, CRYPTO_FUNCTIONS)

static void start_crypto(const sw_crypto *crypto)
{
    crypto->OPENSSL_init_crypto(0, NULL);
}

SW_LAZY_DEFINE(sw_crypto, CRYPTO_FUNCTIONS, SW_LIBCRYPTO_SONAME, start_crypto)

typedef struct {
    void (*run)(void *user);
    void *user;
} side_work;

static bool load_or_work(void *user, size_t index, size_t worker, sw_error **err)
{
    (void)worker, (void)err;
    const side_work *side = user;
    if (index == 1 && side->run)
        side->run(side->user);
    const sw_crypto *crypto = sw_crypto_load(NULL);
    if (index == 0)
        sw_curl_load(NULL);
    else if (crypto)
        crypto->OPENSSL_init_crypto(CRYPTO_TABLES, NULL);
    return true;
}

void sw_curl_load_beside(void (*work)(void *user), void *user)
{
    static atomic_flag begun = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&begun))
        (void)!sw_parallel_for(2, load_or_work, &(side_work){work, user}, NULL); /* Neither job fails. */
}
