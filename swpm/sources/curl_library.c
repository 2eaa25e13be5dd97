/* Loads libcurl. */
#include "swpm/sources/curl_library.h"
#include "format/support/threads.h"
#include <openssl/crypto.h>
#include <unistd.h>

static void start_curl(const sw_curl *curl)
{
    curl->curl_global_init(CURL_GLOBAL_DEFAULT);
}

SW_LAZY_DEFINE(sw_curl, SW_CURL_FUNCTIONS, SW_LIBCURL_SONAME, start_curl)

/* libcurl would start OpenSSL only after thirty other libraries have loaded. */
#define CRYPTO_TABLES (OPENSSL_INIT_ADD_ALL_CIPHERS | OPENSSL_INIT_ADD_ALL_DIGESTS | OPENSSL_INIT_LOAD_CRYPTO_STRINGS)
#define CRYPTO_FUNCTIONS(F) F(OPENSSL_init_crypto)
SW_LAZY_DECLARE(sw_crypto, CRYPTO_FUNCTIONS)

static void start_crypto(const sw_crypto *crypto)
{
    crypto->OPENSSL_init_crypto(0, NULL);
}

SW_LAZY_DEFINE(sw_crypto, CRYPTO_FUNCTIONS, SW_LIBCRYPTO_SONAME, start_crypto)

/* A part is started once: a thread that comes second waits for the first. */
static void start_openssl(uint64_t parts)
{
    const sw_crypto *crypto = sw_crypto_load(NULL);
    if (crypto)
        crypto->OPENSSL_init_crypto(parts, NULL);
}

static void *load_all(void *unused)
{
    sw_crypto_load(NULL);
#ifdef SW_LIBGNUTLS_SONAME
    /* libcurl brings it along. Loaded apart, its symbols are looked for in ten libraries and not in thirty. */
    sw_lazy_preload(SW_LIBGNUTLS_SONAME);
#endif
    /* The settings may name libraries, and one of libcurl's may ask for the settings as it loads. Side by side, each
     * would wait for the other. The tables are safe at any time. */
    start_openssl(OPENSSL_INIT_LOAD_CONFIG);
    sw_curl_load(NULL);
    return unused;
}

static sw_thread loader;
static pid_t loading_process; /* The child of a fork has no such thread. */

static void start_loader(void)
{
    if (sw_thread_start(&loader, load_all, NULL))
        loading_process = getpid();
}

void sw_curl_start_loading(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_loader);
}

static void help_loader(void)
{
    start_openssl(OPENSSL_INIT_LOAD_CONFIG);
    start_openssl(CRYPTO_TABLES);
    /* OpenSSL tidies up after a thread, which must be over before the process ends. */
    if (loading_process == getpid())
        pthread_join(loader.id, NULL);
}

const sw_curl *sw_curl_await(sw_error **err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    sw_curl_start_loading();
    pthread_once(&once, help_loader);
    return sw_curl_load(err);
}
