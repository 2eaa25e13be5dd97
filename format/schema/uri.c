/* URI references (RFC 3986): their parts, and their resolution against a base. */
#include "format/schema/uri.h"
#include "format/support/buf.h"

sw_uri sw_uri_split(sw_str text)
{
    sw_uri uri = {0};
    sw_str before;
    sw_str after;
    if (sw_str_cut(text, '#', &text, &after))
        uri.fragment = after;
    if (sw_str_cut(text, '?', &text, &after))
        uri.query = after;
    if (sw_str_cut(text, ':', &before, &after) && !sw_str_contains(before, "/")) {
        uri.scheme = before;
        text = after;
    }
    if (sw_str_take_prefix(&text, "//")) {
        sw_str_cut(text, '/', &uri.authority, NULL);
        text = sw_str_slice(text, uri.authority.length, text.length);
    }
    uri.path = text;
    return uri;
}

static void path_write_without_dots(sw_str path, sw_buf *out)
{
    if (sw_str_take_prefix(&path, "/"))
        sw_buf_add_char(out, '/');
    const size_t root = out->length;
    for (bool more = true; more;) {
        sw_str segment;
        more = sw_str_cut(path, '/', &segment, &path);
        if (sw_str_is(segment, "..")) {
            size_t end = out->length - (out->length > root);
            while (end > root && out->data[end - 1] != '/')
                end--;
            sw_buf_set_length(out, end);
        } else if (!sw_str_is(segment, ".")) {
            sw_buf_add(out, segment);
            sw_buf_add_text(out, more ? "/" : "");
        }
    }
}

static sw_str path_merge(sw_arena *arena, const sw_uri *base, sw_str path)
{
    sw_str folder;
    if (sw_str_starts_with(path, "/") || (!sw_str_cut_last(base->path, '/', &folder, NULL) && !base->authority.data))
        return path;
    return sw_str_from(sw_arena_format(arena, "%.*s/%.*s", SW_STR_ARG(folder), SW_STR_ARG(path)));
}

char *sw_uri_resolve(sw_arena *arena, const char *base, const char *reference)
{
    const sw_uri from = sw_uri_split(sw_str_from(base));
    sw_uri to = sw_uri_split(sw_str_from(reference));
    if (!to.scheme.data && !to.authority.data) {
        to.authority = from.authority;
        if (to.path.length == 0 && !to.query.data)
            to.query = from.query;
        to.path = to.path.length == 0 ? from.path : path_merge(arena, &from, to.path);
    }
    if (!to.scheme.data)
        to.scheme = from.scheme;

    SW_AUTO_BUF sw_buf text = {0};
    if (to.scheme.data)
        sw_buf_printf(&text, "%.*s:", SW_STR_ARG(to.scheme));
    if (to.authority.data)
        sw_buf_printf(&text, "//%.*s", SW_STR_ARG(to.authority));
    path_write_without_dots(to.path, &text);
    if (to.query.data)
        sw_buf_printf(&text, "?%.*s", SW_STR_ARG(to.query));
    return sw_arena_text(arena, sw_buf_text(&text));
}
