/* Borrowed slices of bytes. */
#include "format/support/str.h"
#include <strings.h>

static bool is_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

sw_str sw_str_trim(sw_str str)
{
    size_t start = 0, end = str.length;
    while (start < end && is_space(str.data[start]))
        start++;
    while (end > start && is_space(str.data[end - 1]))
        end--;
    return sw_str_slice(str, start, end);
}

char *sw_str_dup(sw_str str)
{
    char *copy = sw_alloc(str.length + 1);
    return str.length ? memcpy(copy, str.data, str.length) : copy;
}

bool sw_str_is_ignoring_case(sw_str str, const char *text)
{
    return str.length == strlen(text) && (str.length == 0 || strncasecmp(str.data, text, str.length) == 0);
}

int sw_str_compare(sw_str a, sw_str b)
{
    const size_t shared = SW_MIN(a.length, b.length);
    const int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

bool sw_str_starts_with(sw_str str, const char *prefix)
{
    return sw_str_take_prefix(&str, prefix);
}

bool sw_str_ends_with(sw_str str, const char *suffix)
{
    return sw_str_take_suffix(&str, suffix);
}

bool sw_str_contains(sw_str str, const char *needle)
{
    return !*needle || (str.length && memmem(str.data, str.length, needle, strlen(needle)));
}

bool sw_str_take_prefix(sw_str *str, const char *prefix)
{
    const sw_str wanted = sw_str_from(prefix);
    if (!sw_str_equal(sw_str_slice(*str, 0, wanted.length), wanted))
        return false;
    *str = sw_str_slice(*str, wanted.length, str->length);
    return true;
}

bool sw_str_take_suffix(sw_str *str, const char *suffix)
{
    const sw_str wanted = sw_str_from(suffix);
    if (wanted.length > str->length || !sw_str_equal(sw_str_slice(*str, str->length - wanted.length, SIZE_MAX), wanted))
        return false;
    str->length -= wanted.length;
    return true;
}

static bool cut_at(sw_str str, const char *found, sw_str *before, sw_str *after)
{
    const size_t position = found ? (size_t)(found - str.data) : str.length;
    if (before)
        *before = sw_str_slice(str, 0, position);
    if (after)
        *after = sw_str_slice(str, position + 1, str.length);
    return found != NULL;
}

bool sw_str_cut(sw_str str, char separator, sw_str *before, sw_str *after)
{
    return cut_at(str, str.length ? memchr(str.data, separator, str.length) : NULL, before, after);
}

bool sw_str_cut_last(sw_str str, char separator, sw_str *before, sw_str *after)
{
    size_t end = str.length;
    while (end > 0 && str.data[end - 1] != separator)
        end--;
    return cut_at(str, end ? str.data + end - 1 : NULL, before, after);
}

bool sw_str_next(sw_str *rest, char separator, sw_str *field)
{
    if (rest->length == 0)
        return false;
    sw_str_cut(*rest, separator, field, rest);
    return true;
}

bool sw_str_next_line(sw_str *rest, sw_str *line)
{
    if (!sw_str_next(rest, '\n', line))
        return false;
    sw_str_take_suffix(line, "\r");
    return true;
}

bool sw_str_to_u64(sw_str str, uint64_t *out)
{
    uint64_t value = 0;
    for (size_t i = 0; i < str.length; i++) {
        const unsigned digit = (unsigned)(str.data[i] - '0');
        if (digit > 9 || __builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *out = value;
    return str.length > 0;
}
