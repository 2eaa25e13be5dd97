/* The little that decides where a request, and a secret with it, may go. */
#include "swpm/sources/url.h"
#include <arpa/inet.h>
#include <strings.h>

bool sw_url_is_https(const char *text)
{
    return strncasecmp(text, "https://", strlen("https://")) == 0;
}

bool sw_url_is_http(const char *text)
{
    return strncasecmp(text, "http://", strlen("http://")) == 0 || sw_url_is_https(text);
}

sw_str sw_url_authority(const char *url)
{
    const char *scheme_end = strstr(url, "://");
    const char *start = scheme_end ? scheme_end + strlen("://") : url;
    return (sw_str){start, strcspn(start, "/?#")};
}

bool sw_url_same_origin(const char *a, const char *b)
{
    const sw_str first = sw_url_authority(a);
    const sw_str second = sw_url_authority(b);
    return sw_url_is_https(a) == sw_url_is_https(b) && first.length == second.length &&
           strncasecmp(first.data, second.data, first.length) == 0;
}

bool sw_url_is_loopback(const char *url)
{
    const sw_str authority = sw_url_authority(url);
    if (sw_str_contains(authority, "@"))
        return false;
    if (sw_str_starts_with(authority, "[::1]"))
        return true;
    sw_str host;
    sw_str_cut(authority, ':', &host, NULL);
    SW_AUTO_FREE char *text = sw_str_dup(host);
    unsigned char address[4];
    return sw_str_is_ignoring_case(host, "localhost") || (inet_pton(AF_INET, text, address) == 1 && address[0] == 127);
}

bool sw_url_is_s3(const char *text)
{
    return strncasecmp(text, "s3://", strlen("s3://")) == 0;
}

const char *sw_url_masked(sw_arena *arena, sw_str text)
{
    sw_str before, after, scheme, rest;
    if (sw_str_cut_last(text, '@', &before, &after) && sw_str_cut(before, ':', &scheme, &rest) &&
        !sw_str_is(scheme, "github"))
        return sw_arena_format(arena, "%s:%s***@%s", sw_arena_str(arena, scheme),
                               sw_str_starts_with(rest, "//") ? "//" : "", sw_arena_str(arena, after));
    return sw_arena_str(arena, text);
}
