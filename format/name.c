/* Checking and folding skill names. */
#include "format/name.h"
#include <utf8proc.h>

static bool is_name_character(int32_t c)
{
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
}

static bool part_is_valid(sw_str part)
{
    if (part.length == 0 || part.length > SW_NAME_PART_MAX)
        return false;
    for (size_t i = 0; i < part.length; i++) {
        const bool inner_hyphen = part.data[i] == '-' && i > 0 && i + 1 < part.length && part.data[i - 1] != '-';
        if (!is_name_character(part.data[i]) && !inner_hyphen)
            return false;
    }
    return true;
}

bool sw_name_is_valid(sw_str name)
{
    sw_str first, second;
    const bool scoped = sw_str_cut(name, '/', &first, &second);
    return part_is_valid(first) && (!scoped || part_is_valid(second));
}

static const char *why_invalid(sw_str folded)
{
    size_t parts = 0;
    for (sw_str part; sw_str_next(&folded, '/', &part); parts++) {
        if (part.length > SW_NAME_PART_MAX)
            return "a name and a scope each have at most 64 characters";
        if (sw_str_starts_with(part, "-") || sw_str_ends_with(part, "-"))
            return "a hyphen cannot come first or last";
    }
    return parts > 2 ? "it has more than one `/`" : "a name is `name` or `scope/name`, in a-z, 0-9 and hyphens";
}

bool sw_name_parse(sw_str text, sw_arena *arena, const char **out, sw_error **err)
{
    text = sw_str_trim(text);
    char *folded = sw_arena_alloc(arena, text.length + 1);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (c >= 'A' && c <= 'Z')
            c = (char)(c - 'A' + 'a');
        else if (c == '_' || c == ' ')
            c = '-';
        if (c != '-' || length == 0 || folded[length - 1] != '-')
            folded[length++] = c;
    }
    const sw_str name = {folded, length};
    if (!sw_name_is_valid(name))
        return sw_error_raise(err, SW_FAILED, "bad_name", "`%.*s` is not a skill name: %s",
                              SW_STR_ARG(sw_str_slice(text, 0, (size_t)2 * SW_NAME_MAX)), why_invalid(name));
    *out = folded;
    return true;
}

/* Appends the letters and digits of `text`, with one hyphen for each run of anything else. */
static void add_slug(sw_buf *out, sw_str text)
{
    utf8proc_uint8_t *plain = NULL;
    const utf8proc_ssize_t length =
        utf8proc_map((const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.length, &plain,
                     UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK);
    const size_t start = out->length;
    bool gap = false;
    for (utf8proc_ssize_t i = 0; i < length; i++) {
        if (!is_name_character(plain[i])) {
            gap = out->length > start;
            continue;
        }
        if (out->length - start + gap >= SW_NAME_PART_MAX)
            break;
        if (gap)
            sw_buf_add_char(out, '-');
        sw_buf_add_char(out, (char)plain[i]);
        gap = false;
    }
    free(plain);
}

const char *sw_name_from_title(sw_arena *arena, sw_str text)
{
    SW_AUTO_BUF sw_buf name = {0};
    add_slug(&name, sw_str_slice(text, 0, SW_KIB));
    return name.length ? sw_arena_str(arena, sw_buf_view(&name)) : NULL;
}

const char *sw_name_base(const char *name)
{
    const char *slash = strchr(name, '/');
    return slash ? slash + 1 : name;
}

sw_str sw_name_scope(const char *name)
{
    const char *slash = strchr(name, '/');
    return (sw_str){name, slash ? (size_t)(slash - name) : 0};
}

char *sw_name_flatten(sw_arena *arena, const char *name)
{
    char *flat = sw_arena_text(arena, name);
    char *slash = strchr(flat, '/');
    if (slash)
        *slash = '-';
    return flat;
}
