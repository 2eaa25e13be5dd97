/* Reads a request from CGI variables, and its body from the gateway. */
#include "format/support/codec.h"
#include "format/support/text.h"
#include "registry-server/http/exchange.h"
#include <inttypes.h>

enum { READ_STEP_BYTES = 64 * 1024 };

const char *http_variable(const http_exchange *exchange, const char *name)
{
    const size_t length = strlen(name);
    for (char *const *variable = exchange->source.variables; *variable; variable++)
        if (strncmp(*variable, name, length) == 0 && (*variable)[length] == '=')
            return (*variable)[length + 1] ? *variable + length + 1 : NULL;
    return NULL;
}

const char *http_query(const http_exchange *exchange, const char *name)
{
    const char *value = sw_map_find(&exchange->query, name);
    return value && *value ? value : NULL;
}

bool http_query_number(const http_exchange *exchange, const char *name, uint64_t min, uint64_t max, uint64_t *out,
                       sw_error **err)
{
    const char *text = http_query(exchange, name);
    uint64_t number = 0;
    if (!text)
        return true;
    if (!sw_str_to_u64(sw_str_from(text), &number) || number < min || number > max)
        return sw_error_usage(err, "`%s` must be a whole number from %" PRIu64 " to %" PRIu64, name, min, max);
    *out = number;
    return true;
}

static bool is_clean_text(sw_str text)
{
    return text.length == 0 || (!memchr(text.data, '\0', text.length) && sw_text_is_utf8(text));
}

static const char *form_decode(sw_arena *arena, sw_str encoded)
{
    char *spaced = sw_arena_str(arena, encoded);
    for (char *plus = strchr(spaced, '+'); plus; plus = strchr(plus, '+'))
        *plus = ' ';
    SW_AUTO_BUF sw_buf decoded = {0};
    if (!sw_percent_decode(sw_str_from(spaced), &decoded) || !is_clean_text(sw_buf_view(&decoded)))
        return NULL;
    return sw_arena_text(arena, sw_buf_text(&decoded));
}

static bool parse_query(http_exchange *exchange, sw_error **err)
{
    sw_str rest = sw_str_from(http_variable(exchange, "QUERY_STRING"));
    if (rest.length > HTTP_MAX_QUERY_BYTES)
        return sw_error_raise(err, SW_USAGE, "address_too_long", "the query is over %d bytes", HTTP_MAX_QUERY_BYTES);
    for (sw_str field; sw_str_next(&rest, '&', &field);) {
        sw_str encoded_name;
        sw_str encoded_value;
        sw_str_cut(field, '=', &encoded_name, &encoded_value);
        const char *name = form_decode(exchange->arena, encoded_name);
        const char *value = form_decode(exchange->arena, encoded_value);
        if (!name || !value)
            return sw_error_usage(err, "the query is not percent-encoded UTF-8");
        sw_map_put(exchange->arena, &exchange->query, name, value);
    }
    return true;
}

/* The web server has decoded the path already. */
static bool parse_path(http_exchange *exchange, sw_error **err)
{
    sw_str base = sw_str_from(http_variable(exchange, "SCRIPT_NAME"));
    while (sw_str_take_suffix(&base, "/")) {
    }
    /* Links start with the base, where "//" would name another host. */
    if (base.length > 0 && (base.data[0] != '/' || sw_str_starts_with(base, "//")))
        return sw_error_set(err, "the web server's SCRIPT_NAME is not a path");
    exchange->base = sw_arena_str(exchange->arena, base);

    const sw_str path = sw_str_from(http_variable(exchange, "PATH_INFO"));
    if (path.length > HTTP_MAX_PATH_BYTES)
        return sw_error_raise(err, SW_USAGE, "address_too_long", "the path is over %d bytes", HTTP_MAX_PATH_BYTES);
    if (!is_clean_text(path))
        return sw_error_usage(err, "the path is not UTF-8");
    if (path.length > 0)
        exchange->path = sw_arena_format(exchange->arena, "%s%s", path.data[0] == '/' ? "" : "/", path.data);
    return true;
}

static bool parse_length(http_exchange *exchange, sw_error **err)
{
    const char *text = http_variable(exchange, "CONTENT_LENGTH");
    uint64_t length = 0;
    if (text && (!sw_str_to_u64(sw_str_from(text), &length) || length > INT64_MAX))
        return sw_error_usage(err, "Content-Length is not a number");
    /* Apache passes a chunked body on as it arrives, with no length. */
    exchange->unread = !text && http_variable(exchange, "HTTP_TRANSFER_ENCODING") ? -1 : (int64_t)length;
    return true;
}

bool http_request_parse(http_exchange *exchange, sw_error **err)
{
    const char *method = http_variable(exchange, "REQUEST_METHOD");
    exchange->method = method ? method : "GET";
    exchange->base = "";
    exchange->path = "/";
    exchange->rest = "";
    return parse_length(exchange, err) && parse_path(exchange, err) && parse_query(exchange, err);
}

static bool refuse_as_too_large(uint64_t max_bytes, sw_error **err)
{
    return sw_error_raise(err, SW_FAILED, "too_large", "the request is larger than the limit of %s",
                          sw_size_text(max_bytes).text);
}

bool http_body_limit(const http_exchange *exchange, uint64_t max_bytes, sw_error **err)
{
    return exchange->unread < 0 || (uint64_t)exchange->unread <= max_bytes || refuse_as_too_large(max_bytes, err);
}

bool http_body_read(http_exchange *exchange, void *bytes, size_t size, size_t *count, sw_error **err)
{
    *count = 0;
    while (*count < size && exchange->unread != 0) {
        const bool announced = exchange->unread > 0;
        const size_t wanted = announced ? SW_MIN(size - *count, (size_t)exchange->unread) : size - *count;
        const ssize_t got = exchange->source.read(exchange->source.stream, (char *)bytes + *count, wanted);
        if (got < 0 || (got == 0 && announced))
            return sw_error_raise(err, SW_FAILED, "cut_off", "the request was cut off before its end");
        *count += (size_t)got;
        if (announced)
            exchange->unread -= got;
        else if (got == 0)
            exchange->unread = 0;
    }
    return true;
}

void http_body_discard(http_exchange *exchange)
{
    if (exchange->unread == 0 || !http_body_limit(exchange, HTTP_MAX_DISCARDED_BYTES, NULL))
        return;
    char *scratch = sw_arena_alloc(exchange->arena, READ_STEP_BYTES);
    for (size_t total = 0, count = 0; exchange->unread != 0 && total < HTTP_MAX_DISCARDED_BYTES; total += count)
        if (!http_body_read(exchange, scratch, READ_STEP_BYTES, &count, NULL))
            return;
}

void http_site_keep(http_site *site, const char *key, void *object, void (*release)(void *))
{
    sw_map_put(site->arena, &site->kept, key, sw_arena_own(site->arena, object, release));
}

void *http_site_find(const http_site *site, const char *key)
{
    return sw_map_find(&site->kept, key);
}
