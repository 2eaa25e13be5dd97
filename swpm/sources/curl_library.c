/* Loads libcurl. */
#include "swpm/sources/curl_library.h"
#include "format/support/parallel.h"
#include <openssl/ssl.h>
#include <stdatomic.h>

static void start_curl(const sw_curl *curl)
{
    curl->curl_global_init(CURL_GLOBAL_DEFAULT);
}

SW_LAZY_DEFINE(sw_curl, SW_CURL_FUNCTIONS, SW_LIBCURL_SONAME, start_curl)

/* libcurl would start OpenSSL only after its other thirty libraries have loaded. */
static void start_nothing(const void *table)
{
    (void)table;
}

#define TLS_FUNCTIONS(F) F(OPENSSL_init_ssl)
SW_LAZY_DECLARE(sw_tls, TLS_FUNCTIONS)
SW_LAZY_DEFINE(sw_tls, TLS_FUNCTIONS, SW_LIBSSL_SONAME, start_nothing)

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
    const sw_tls *tls = sw_tls_load(NULL);
    if (index == 0)
        sw_curl_load(NULL);
    else if (tls)
        tls->OPENSSL_init_ssl(0, NULL);
    return true;
}

void sw_curl_load_beside(void (*work)(void *user), void *user)
{
    static atomic_flag begun = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&begun))
        (void)!sw_parallel_for(2, load_or_work, &(side_work){work, user}, NULL); /* Neither job fails. */
}
