/* Text that people wrote. */
#include "format/support/text.h"
#include <stdio.h>
#include <utf8proc.h>

/* Takes the first character off `rest`. A byte that is not UTF-8 gives -1. */
static int32_t take_character(sw_str *rest, sw_str *bytes)
{
    int32_t character = (unsigned char)rest->data[0];
    utf8proc_ssize_t length = 1;
    if (character >= 0x80)
        length = utf8proc_iterate((const uint8_t *)rest->data, (utf8proc_ssize_t)rest->length, &character);
    *bytes = (sw_str){rest->data, (size_t)SW_MAX(length, 1)};
    *rest = (sw_str){rest->data + bytes->length, rest->length - bytes->length};
    return character;
}

sw_str sw_text_without_bom(sw_str text)
{
    sw_str_take_prefix(&text, "\xEF\xBB\xBF");
    return text;
}

bool sw_text_is_utf8(sw_str text)
{
    for (sw_str bytes; text.length;)
        if (take_character(&text, &bytes) < 0)
            return false;
    return true;
}

void sw_text_add_repaired(sw_buf *out, sw_str text)
{
    for (sw_str bytes; text.length;) {
        const bool valid = take_character(&text, &bytes) >= 0;
        sw_buf_add(out, valid ? bytes : SW_STR("\xEF\xBF\xBD"));
    }
}

static bool is_unprintable(int32_t c)
{
    if (c < 0xA0)
        return c >= 0x7F || (c < ' ' && c != '\n' && c != '\t');
    return c == 0x200B || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2060 && c <= 0x2069) || c == 0xFEFF ||
           (c >= 0xE0000 && c <= 0xE007F);
}

void sw_text_add_printable(sw_buf *out, sw_str text)
{
    const char *pending = text.data;
    for (sw_str bytes; text.length;) {
        const int32_t character = take_character(&text, &bytes);
        if (!is_unprintable(character))
            continue;
        sw_buf_add_bytes(out, pending, (size_t)(bytes.data - pending));
        if (character < 0x80)
            sw_buf_printf(out, "\\x%02x", (unsigned char)bytes.data[0]);
        else
            sw_buf_printf(out, "\\u{%x}", (unsigned)character);
        pending = text.data;
    }
    sw_buf_add_bytes(out, pending, (size_t)(text.data - pending));
}

void sw_text_add_message(sw_buf *out, sw_str text)
{
    for (sw_str line; sw_str_next(&text, '\n', &line);) {
        sw_text_add_printable(out, line);
        sw_buf_add_text(out, text.length ? "\n    " : "");
    }
    sw_buf_add_char(out, '\n');
}

char *sw_text_summary(sw_arena *arena, sw_str text, size_t max_characters)
{
    text = sw_str_trim(text);
    char *summary = sw_arena_alloc(arena, text.length + sizeof "…"), *end = summary;
    size_t characters = 0;
    for (sw_str bytes; text.length;) {
        const int32_t character = take_character(&text, &bytes);
        if (character >= 0 && character <= ' ' && sw_str_trim(bytes).length == 0) {
            if (end[-1] == ' ')
                continue;
            bytes = SW_STR(" ");
        }
        if (++characters == max_characters && text.length) {
            stpcpy(end, "…");
            break;
        }
        end = (char *)memcpy(end, bytes.data, bytes.length) + bytes.length;
    }
    return summary;
}

size_t sw_text_width(sw_str text)
{
    size_t width = 0;
    for (sw_str bytes; text.length;) {
        const int32_t character = take_character(&text, &bytes);
        width += character < 0x80 ? 1 : (size_t)utf8proc_charwidth(character);
    }
    return width;
}

char *sw_text_shell_word(sw_arena *arena, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@%+=:,./_-";
    if (*text && !text[strspn(text, plain)])
        return sw_arena_text(arena, text);
    SW_AUTO_BUF sw_buf quoted = {0};
    for (; *text; text++)
        sw_buf_add(&quoted, *text == '\'' ? SW_STR("'\\''") : (sw_str){text, 1});
    return sw_arena_format(arena, "'%s'", sw_buf_text(&quoted));
}

size_t sw_text_distance(sw_str a, sw_str b, size_t limit)
{
    while (a.length && b.length && *a.data == *b.data) {
        a = (sw_str){a.data + 1, a.length - 1};
        b = (sw_str){b.data + 1, b.length - 1};
    }
    const size_t gap = SW_MAX(a.length, b.length) - SW_MIN(a.length, b.length);
    if (gap > limit || !a.length || !b.length)
        return SW_MIN(gap, limit + 1);

    size_t small[3 * 64];
    const size_t width = b.length + 1;
    SW_AUTO_FREE size_t *large = 3 * width > SW_COUNT(small) ? sw_alloc(3 * width * sizeof(size_t)) : NULL;
    size_t *rows = large ? large : small;
    for (size_t j = 0; j < width; j++)
        rows[j] = j;
    for (size_t i = 1; i <= a.length; i++) {
        size_t *row = rows + i % 3 * width;
        const size_t *above = rows + (i + 2) % 3 * width, *two_above = rows + (i + 1) % 3 * width;
        size_t least = row[0] = i;
        for (size_t j = 1; j < width; j++) {
            row[j] = SW_MIN(SW_MIN(above[j], row[j - 1]) + 1, above[j - 1] + (a.data[i - 1] != b.data[j - 1]));
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                row[j] = SW_MIN(row[j], two_above[j - 2] + 1);
            least = SW_MIN(least, row[j]);
        }
        if (least > limit)
            return limit + 1;
    }
    return SW_MIN(rows[a.length % 3 * width + b.length], limit + 1);
}

const char *sw_text_nearest(const char *word, const sw_strings *candidates)
{
    const sw_str wanted = sw_str_from(word);
    size_t best = SW_MIN(SW_MAX(wanted.length / 3, 1), 3) + 1;
    const char *nearest = NULL;
    SW_EACH (candidate, candidates) {
        if (sw_str_is_ignoring_case(wanted, *candidate))
            return *candidate;
        const size_t distance = sw_text_distance(wanted, sw_str_from(*candidate), best - 1);
        if (distance < best) {
            best = distance;
            nearest = *candidate;
        }
    }
    return nearest;
}

const char *sw_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

sw_short_text sw_size_text(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < SW_COUNT(units); unit++)
        amount /= 1024;
    sw_short_text size;
    snprintf(size.text, sizeof size.text, "%.*f %s", amount != (double)(uint64_t)amount, amount, units[unit]);
    return size;
}
