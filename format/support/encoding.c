/* Brings text files to one encoding and one line end. */
#include "format/support/encoding.h"
#include "format/support/text.h"
#include <utf8proc.h>

enum { BINARY_PROBE_BYTES = 8000, HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00 };

bool sw_text_is_utf16(sw_str bytes)
{
    return sw_str_starts_with(bytes, "\xFF\xFE") || sw_str_starts_with(bytes, "\xFE\xFF");
}

bool sw_text_is_binary(sw_str bytes)
{
    return bytes.length && memchr(bytes.data, 0, SW_MIN(bytes.length, BINARY_PROBE_BYTES));
}

size_t sw_text_count_newlines(sw_str text)
{
    size_t count = 0;
    while (sw_str_cut(text, '\n', NULL, &text))
        count++;
    return count;
}

static int32_t utf16_unit(sw_str bytes, size_t at)
{
    const unsigned char *data = (const unsigned char *)bytes.data;
    if (at + 1 >= bytes.length)
        return 0;
    return data[0] == 0xFF ? data[at] | data[at + 1] << 8 : data[at] << 8 | data[at + 1];
}

/* A lone surrogate or half a unit gives bytes that the next step replaces. */
static void add_utf16(sw_str bytes, sw_buf *out)
{
    for (size_t at = 2; at < bytes.length; at += 2) {
        int32_t c = utf16_unit(bytes, at);
        if ((c & 0xFC00) == HIGH_SURROGATE && (utf16_unit(bytes, at + 2) & 0xFC00) == LOW_SURROGATE) {
            at += 2;
            c = 0x10000 + ((c - HIGH_SURROGATE) << 10) + (utf16_unit(bytes, at) - LOW_SURROGATE);
        }
        utf8proc_uint8_t encoded[4];
        sw_buf_add_bytes(out, encoded, (size_t)utf8proc_encode_char(c, encoded));
    }
}

/* Eight bytes of ASCII, none of them a NUL or a CR. Taking 1 from a zero byte sets its top bit. */
static bool is_plain_word(const char *bytes)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return ((word | (word - ones) | ((word ^ ones * '\r') - ones)) & ones * 0x80) == 0;
}

size_t sw_text_decode(sw_str bytes, sw_buf *out)
{
    SW_AUTO_BUF sw_buf converted = {0};
    if (sw_text_is_utf16(bytes)) {
        add_utf16(bytes, &converted);
        bytes = sw_buf_view(&converted);
    }
    bytes = sw_text_without_bom(bytes);
    const size_t start = out->length;
    size_t bad_line = 0, copied = 0;
    for (size_t at = 0; at < bytes.length;) {
        if (at + sizeof(uint64_t) <= bytes.length && is_plain_word(bytes.data + at)) {
            at += sizeof(uint64_t);
            continue;
        }
        const utf8proc_uint8_t *here = (const utf8proc_uint8_t *)bytes.data + at;
        utf8proc_int32_t c = *here;
        const utf8proc_ssize_t width = c < 0x80 ? 1 : utf8proc_iterate(here, (utf8proc_ssize_t)(bytes.length - at), &c);
        if (width > 0 && c != 0 && c != '\r') {
            at += (size_t)width;
            continue;
        }
        sw_buf_add(out, sw_str_slice(bytes, copied, at));
        copied = ++at;
        if (*here != '\r') {
            if (!bad_line)
                bad_line = 1 + sw_text_count_newlines(sw_str_slice(sw_buf_view(out), start, out->length));
            sw_buf_add_text(out, "\xEF\xBF\xBD");
        } else if (at == bytes.length || here[1] != '\n') {
            sw_buf_add_char(out, '\n');
        }
    }
    sw_buf_add(out, sw_str_slice(bytes, copied, bytes.length));
    return bad_line;
}
