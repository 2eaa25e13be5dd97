/* Writes a response as CGI wants it, with the headers that every answer carries. */
#include "format/support/json.h"
#include "registry-server/http/exchange.h"

/* No inline script or style, and nothing from another origin: an author's text cannot act, even if it got through. */
static const char SECURITY_HEADERS[] =
    "Content-Security-Policy: default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Referrer-Policy: no-referrer\r\n";

static const char *status_reason(int status)
{
    static const struct {
        int status;
        const char *reason;
    } reasons[] = {
        {200, "OK"},
        {201, "Created"},
        {302, "Found"},
        {400, "Bad Request"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {409, "Conflict"},
        {410, "Gone"},
        {413, "Content Too Large"},
        {414, "URI Too Long"},
        {422, "Unprocessable Content"},
        {503, "Service Unavailable"},
    };
    for (size_t i = 0; i < SW_COUNT(reasons); i++)
        if (reasons[i].status == status)
            return reasons[i].reason;
    return status < 500 ? "Refused" : "Internal Server Error";
}

void http_add_header(http_exchange *exchange, const char *name, const char *value)
{
    sw_buf_printf(&exchange->headers, "%s: ", name);
    for (const char *byte = value; *byte; byte++)
        if ((unsigned char)*byte >= ' ' && *byte != 0x7f)
            sw_buf_add_char(&exchange->headers, *byte);
    sw_buf_add_text(&exchange->headers, "\r\n");
}

void http_reply_json(http_exchange *exchange, int status, const json_t *document)
{
    exchange->status = status;
    exchange->content_type = "application/json";
    sw_buf_set_length(&exchange->body, 0);
    sw_json_write(document, 0, &exchange->body);
    sw_buf_add_char(&exchange->body, '\n');
}

void http_response_write(const http_exchange *exchange, sw_buf *out)
{
    sw_buf_printf(out, "Status: %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n%s%s", exchange->status,
                  status_reason(exchange->status), exchange->content_type ? exchange->content_type : "text/plain",
                  exchange->body.length, SECURITY_HEADERS, sw_buf_text(&exchange->headers));
    if (!sw_str_contains(sw_buf_view(&exchange->headers), "Cache-Control:"))
        sw_buf_add_text(out, "Cache-Control: no-cache\r\n");
    sw_buf_add_text(out, "\r\n");
    if (!sw_equal(exchange->method, "HEAD"))
        sw_buf_add(out, sw_buf_view(&exchange->body));
}
