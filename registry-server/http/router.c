/* Takes a request to its handler, and turns a failure into a response. */
#include "registry-server/http/router.h"
#include "format/support/json.h"
#include "format/support/text.h"

/* swpm runs the program itself to publish to a folder. */
static bool has_web_server(const http_exchange *exchange)
{
    return http_variable(exchange, "SERVER_SOFTWARE");
}

static bool path_matches(const http_route *route, http_exchange *exchange)
{
    const size_t length = strlen(route->path);
    if (route->path[length - 1] != '*')
        return sw_equal(route->path, exchange->path);
    if (strncmp(route->path, exchange->path, length - 1) != 0)
        return false;
    exchange->rest = exchange->path + length - 1;
    return true;
}

static bool dispatch(const http_application *application, http_exchange *exchange, sw_error **err)
{
    const char *method = sw_equal(exchange->method, "HEAD") ? "GET" : exchange->method;
    sw_strings allowed = {0};
    for (const http_route *const *table = application->tables; *table; table++) {
        for (const http_route *route = *table; route->path; route++) {
            if (!path_matches(route, exchange))
                continue;
            if (sw_equal(route->method, method))
                return route->handle(exchange, err);
            sw_strings_add_once(exchange->arena, &allowed, route->method);
        }
    }
    if (allowed.count == 0)
        return sw_error_raise(err, SW_FAILED, "not_found", "there is nothing at `%s`", exchange->path);
    const char *methods = sw_strings_join(exchange->arena, &allowed, ", ");
    exchange->status = 405;
    http_add_header(exchange, "Allow", methods);
    return sw_error_raise(err, SW_USAGE, "method_not_allowed", "`%s` takes only %s", exchange->path, methods);
}

bool http_blame_server(http_exchange *exchange)
{
    exchange->status = 500;
    return false;
}

static bool find_directory(http_exchange *exchange, sw_error **err)
{
    exchange->directory = http_variable(exchange, HTTP_DIRECTORY_VARIABLE);
    if (!exchange->directory)
        exchange->directory = getenv(HTTP_DIRECTORY_VARIABLE);
    if (exchange->directory)
        return true;
    exchange->status = 500;
    return sw_error_set(err, "set " HTTP_DIRECTORY_VARIABLE " to the registry's folder in the web server");
}

static int error_status(const sw_error *error)
{
    static const struct {
        const char *code;
        int status;
    } statuses[] = {
        {"cut_off", 400}, {"not_found", 404}, {"conflict", 409}, {"too_large", 413}, {"address_too_long", 414},
    };
    for (size_t i = 0; i < SW_COUNT(statuses); i++)
        if (sw_error_is(error, statuses[i].code))
            return statuses[i].status;
    if (error->kind == SW_USAGE)
        return 400;
    if (error->kind == SW_REFUSED)
        return 403;
    return error->errnum ? 500 : 422;
}

/* A cause on the server names its files, which is for the operator. Without a web server, the caller is the operator.
 */
static void keep_cause_private(const http_exchange *exchange, sw_error **err, sw_buf *log)
{
    SW_AUTO_FREE char *cause = sw_error_text(*err);
    sw_buf_add_text(log, "swpm-registry: ");
    sw_text_add_printable(log, sw_str_from(cause));
    sw_buf_add_char(log, '\n');
    if (!has_web_server(exchange))
        return;
    sw_error_raise(err, SW_FAILED, "server_error", "the registry cannot answer this request");
    sw_error_hint(err, "its operator can find the cause in the web server's error log");
}

static void reply_error(const http_application *application, http_exchange *exchange, sw_error **err, sw_buf *log)
{
    if (exchange->status < 400)
        exchange->status = error_status(*err);
    if (exchange->status == 500)
        keep_cause_private(exchange, err, log);
    sw_buf_set_length(&exchange->body, 0);
    if (application->show_error && !sw_str_starts_with(sw_str_from(exchange->path), "/api/")) {
        application->show_error(exchange, *err);
        return;
    }
    SW_AUTO(json_t) document = json_pack("{so}", "error", sw_error_to_json(*err));
    http_reply_json(exchange, exchange->status, document);
}

void http_answer(const http_application *application, http_site *site, const http_source *source, sw_buf *out,
                 sw_buf *log)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    http_exchange exchange = {.site = site, .source = *source, .arena = arena, .status = 200};
    if (!http_request_parse(&exchange, &err) || !find_directory(&exchange, &err) ||
        !dispatch(application, &exchange, &err))
        reply_error(application, &exchange, &err, log);
    if (has_web_server(&exchange))
        http_body_discard(&exchange);
    http_response_write(&exchange, out);
    sw_buf_release(&exchange.headers);
    sw_buf_release(&exchange.body);
}
