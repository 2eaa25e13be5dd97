/* Where a secret may go. */
#include "swpm/sources/url.h"
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void only_this_machine_is_loopback(void **state)
{
    (void)state;
    static const struct {
        const char *url;
        bool loopback;
    } cases[] = {
        {"http://127.0.0.1:8080/a", true},
        {"http://127.9.9.9", true},
        {"http://LOCALHOST/", true},
        {"http://[::1]:80/", true},
        {"http://127.0.0.1.example/", false},
        {"http://localhost.example/", false},
        {"http://127.0.0.1:80@example.test/", false},
        {"http://example.test/127.0.0.1", false},
        {"http://example.test#@localhost", false},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        if (sw_url_is_loopback(cases[i].url) != cases[i].loopback)
            fail_msg("%s", cases[i].url);
    }
}

static void an_origin_is_scheme_host_and_port(void **state)
{
    (void)state;
    static const struct {
        const char *url;
        bool same;
    } cases[] = {
        {"https://A.test/other?x", true},   {"http://a.test/r", false},         {"https://a.test:8443/r", false},
        {"https://a.test.b.test/r", false}, {"https://a.test@b.test/r", false},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        if (sw_url_same_origin("https://a.test/r", cases[i].url) != cases[i].same)
            fail_msg("%s", cases[i].url);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_this_machine_is_loopback),
        cmocka_unit_test(an_origin_is_scheme_host_and_port),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
