/* YAML scalars: their types when read, and their quoting when written. */
#include "format/yaml_scalar.h"
#include <errno.h>
#include <utf8proc.h>

enum { MAX_NUMBER_LENGTH = 64 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static sw_str take_digits(sw_str *rest)
{
    size_t count = 0;
    while (count < rest->length && is_digit(rest->data[count]))
        count++;
    const sw_str digits = sw_str_slice(*rest, 0, count);
    *rest = sw_str_slice(*rest, count, rest->length);
    return digits;
}

static json_t *integer_in_base(sw_str digits, int base, const char *alphabet)
{
    SW_AUTO_FREE char *text = sw_str_dup(digits);
    if (digits.length == 0 || strspn(text, alphabet) != digits.length)
        return NULL;
    errno = 0;
    const long long value = strtoll(text, NULL, base);
    return errno ? NULL : json_integer(value);
}

/* Respells the number as JSON, whose reader does not depend on the locale. NULL when it is none, or does not fit. */
static json_t *decimal_number(sw_str rest)
{
    const bool negative = sw_str_take_prefix(&rest, "-");
    if (!negative)
        sw_str_take_prefix(&rest, "+");
    sw_str whole = take_digits(&rest);
    const bool has_point = sw_str_take_prefix(&rest, ".");
    const sw_str fraction = take_digits(&rest);
    if (whole.length + fraction.length == 0 || (rest.length && rest.data[0] != 'e' && rest.data[0] != 'E'))
        return NULL;
    while (whole.length > 1 && whole.data[0] == '0')
        whole = sw_str_slice(whole, 1, whole.length);
    SW_AUTO_FREE char *text =
        sw_format("%s%s%.*s%s%.*s%s%.*s", negative ? "-" : "", whole.length ? "" : "0", SW_STR_ARG(whole),
                  has_point ? "." : "", SW_STR_ARG(fraction), has_point ? "0" : "", SW_STR_ARG(rest));
    return json_loads(text, JSON_DECODE_ANY, NULL);
}

static json_t *number(sw_str text)
{
    if (text.length > MAX_NUMBER_LENGTH)
        return NULL;
    if (sw_str_take_prefix(&text, "0x"))
        return integer_in_base(text, 16, "0123456789abcdefABCDEF");
    if (sw_str_take_prefix(&text, "0o"))
        return integer_in_base(text, 8, "01234567");
    return decimal_number(text);
}

static bool is_one_of(sw_str text, const char *a, const char *b, const char *c)
{
    return sw_str_is(text, a) || sw_str_is(text, b) || sw_str_is(text, c);
}

json_t *sw_yaml_plain_value(sw_str text, bool numbers_as_text)
{
    if (text.length == 0 || sw_str_is(text, "~") || is_one_of(text, "null", "Null", "NULL"))
        return json_null();
    if (is_one_of(text, "true", "True", "TRUE"))
        return json_true();
    if (is_one_of(text, "false", "False", "FALSE"))
        return json_false();
    json_t *value = numbers_as_text ? NULL : number(text);
    return value ? value : sw_json_from_str(text);
}

static bool word_to_bool(sw_str word, bool *out)
{
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off"};
    for (size_t i = 0; i < SW_COUNT(words); i++)
        if (sw_str_is_ignoring_case(word, words[i])) {
            *out = i % 2 == 0;
            return true;
        }
    return false;
}

bool sw_yaml_to_bool(const json_t *value, bool *out)
{
    if (!json_is_boolean(value))
        return word_to_bool(sw_json_view(value), out);
    *out = json_is_true(value);
    return true;
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* Plain in block and flow context, as key and value, and a string to readers of YAML 1.1 and 1.2 alike. */
static bool can_be_plain(sw_str text)
{
    bool truth;
    if (text.length == 0 || word_to_bool(text, &truth) || sw_str_is_ignoring_case(text, "null"))
        return false;
    const bool is_path = text.data[0] == '/' || sw_str_starts_with(text, "./") || sw_str_starts_with(text, "../");
    const bool is_range = text.length > 1 && (text.data[0] == '^' || text.data[0] == '~');
    size_t dots = 0;
    for (size_t i = 0; i < text.length; i++) {
        const char c = text.data[i];
        if (is_letter(c) + is_digit(c)) /* One branch, since a digest mixes them at random. */
            continue;
        const bool inner = i > 0 && i + 1 < text.length && text.data[i - 1] != ' ' && text.data[i + 1] != ' ';
        if (c == 0 || !strchr(inner ? "-_./^~+:#@ " : "-_./^~+", c))
            return false;
        dots += c == '.';
    }
    const bool is_version = is_digit(text.data[0]) && dots >= 2;
    return is_letter(text.data[0]) || is_path || is_range || is_version;
}

void sw_yaml_write_string(sw_str text, sw_buf *out)
{
    if (can_be_plain(text)) {
        sw_buf_add(out, text);
        return;
    }
    sw_buf_add_char(out, '"');
    for (size_t at = 0; at < text.length;) {
        utf8proc_int32_t c;
        const utf8proc_ssize_t width =
            utf8proc_iterate((const utf8proc_uint8_t *)text.data + at, (utf8proc_ssize_t)(text.length - at), &c);
        const bool is_break = c == 0x2028 || c == 0x2029;
        if (width < 0)
            sw_buf_add_text(out, "\\uFFFD");
        else if (c == '"' || c == '\\')
            sw_buf_printf(out, "\\%c", c);
        else if (c == '\n')
            sw_buf_add_text(out, "\\n");
        else if (c < 0x20 || (c >= 0x7F && c < 0xA0) || is_break || c == 0xFEFF || c == 0xFFFE || c == 0xFFFF)
            sw_buf_printf(out, "\\u%04X", (unsigned)c);
        else
            sw_buf_add_bytes(out, text.data + at, (size_t)width);
        at += width < 0 ? 1 : (size_t)width;
    }
    sw_buf_add_char(out, '"');
}
