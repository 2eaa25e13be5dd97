/* Requests as the three web servers describe them, and the responses that they get. */
#include "registry-server/http/router.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { BODY_LIMIT = 8 };

static bool echo(http_exchange *exchange, sw_error **err)
{
    const char *word = http_query(exchange, "q");
    http_add_header(exchange, "X-Word", word ? word : "");
    sw_buf_printf(&exchange->body, "[%s|%s|", exchange->base, exchange->rest);
    char body[BODY_LIMIT];
    size_t count = 0;
    if (!http_body_limit(exchange, sizeof body, err) || !http_body_read(exchange, body, sizeof body, &count, err))
        return false;
    sw_buf_add_bytes(&exchange->body, body, count);
    sw_buf_add_char(&exchange->body, ']');
    return true;
}

static bool fail_on_disk(http_exchange *exchange, sw_error **err)
{
    (void)exchange;
    return sw_error_set_errno(err, ENOSPC, "cannot write `/srv/private/journal`");
}

static ssize_t read_one_byte(void *stream, void *bytes, size_t size)
{
    (void)size;
    const char **rest = stream;
    if (!**rest)
        return 0;
    *(char *)bytes = *(*rest)++;
    return 1;
}

static void requests_get_these_answers(void **state)
{
    (void)state;
    static const http_route routes[] = {
        {"GET", "/", echo}, {"GET", "/echo/*", echo}, {"POST", "/post", echo}, {"GET", "/full", fail_on_disk}, {0}};
#define POST "REQUEST_METHOD=POST", "PATH_INFO=/post"
    static const struct {
        const char *label;
        char *variables[4];
        const char *body, *status, *has, *lacks;
    } cases[] = {
        {"no path", {"SCRIPT_NAME=/skills/"}, "", "200", "[/skills||]", NULL},
        {"empty variables", {"PATH_INFO=", "CONTENT_LENGTH="}, "", "200", "[||]", NULL},
        {"a path is not decoded twice", {"PATH_INFO=/echo/a%41"}, "", "200", "[|a%41|]", NULL},
        {"query", {"QUERY_STRING=x&q=a+b%2B%C3%A9"}, "", "200", "X-Word: a b+é\r\n", NULL},
        {"line end in a header", {"QUERY_STRING=q=a%0D%0AB:c"}, "", "200", "X-Word: aB:c\r\n", NULL},
        {"broken escape", {"QUERY_STRING=q=%4"}, "", "400", "percent-encoded", NULL},
        {"NUL in the query", {"QUERY_STRING=q=%00"}, "", "400", "percent-encoded", NULL},
        {"path that is not UTF-8", {"PATH_INFO=/echo/\xff"}, "", "400", "UTF-8", NULL},
        {"base that names a host", {"SCRIPT_NAME=//example.org"}, "", "422", "SCRIPT_NAME", NULL},
        {"HEAD", {"REQUEST_METHOD=HEAD"}, "", "200", "Content-Length: 4\r\n", "[||]"},
        {"unknown path", {"PATH_INFO=/echo"}, "", "404", "not_found", NULL},
        {"wrong method", {"PATH_INFO=/post"}, "", "405", "Allow: POST\r\n", NULL},
        {"reads no more than announced", {POST, "CONTENT_LENGTH=3"}, "abcdef", "200", "|abc]", NULL},
        {"cut off", {POST, "CONTENT_LENGTH=4"}, "abc", "400", "cut_off", NULL},
        {"announced as too large", {POST, "CONTENT_LENGTH=9"}, "", "413", "too_large", NULL},
        {"negative length", {POST, "CONTENT_LENGTH=-1"}, "abc", "400", "Content-Length is not", NULL},
        {"chunked", {POST, "HTTP_TRANSFER_ENCODING=chunked"}, "12345678", "200", "|12345678]", NULL},
        {"a fault is kept from visitors", {"PATH_INFO=/full", "SERVER_SOFTWARE=x"}, "", "500", "error log", "/srv"},
        {"but not from a local caller", {"PATH_INFO=/full"}, "", "500", "/srv/private/journal", NULL},
    };
    assert_int_equal(setenv(HTTP_DIRECTORY_VARIABLE, "/unused", 1), 0);
    const http_application application = {.tables = (const http_route *const[]){routes, NULL}};
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO_BUF sw_buf out = {0};
        SW_AUTO_BUF sw_buf log = {0};
        const char *rest = cases[i].body;
        const http_source source = {.variables = cases[i].variables, .read = read_one_byte, .stream = (void *)&rest};
        http_answer(&application, &(http_site){0}, &source, &out, &log);
        if (strncmp(out.data + strlen("Status: "), cases[i].status, 3) != 0 || !strstr(out.data, cases[i].has) ||
            (cases[i].lacks && strstr(out.data, cases[i].lacks)) ||
            (log.length > 0) != sw_equal(cases[i].status, "500"))
            fail_msg("%s: got `%s`", cases[i].label, out.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(requests_get_these_answers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
