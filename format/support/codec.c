/* Bytes as text. */
#include "format/support/codec.h"
#include <ctype.h>
#include <limits.h>
#include <openssl/evp.h>
#include <sodium.h>

void sw_hex_encode(const void *bytes, size_t length, char *out)
{
    sodium_bin2hex(out, 2 * length + 1, bytes, length);
}

bool sw_hex_decode(sw_str hex, void *out, size_t length)
{
    return hex.length == 2 * length &&
           (length == 0 || sodium_hex2bin(out, length, hex.data, hex.length, NULL, NULL, NULL) == 0);
}

void sw_random_hex(char *out, size_t digits)
{
    unsigned char bytes[32];
    char hex[2 * sizeof bytes + 1];
    randombytes_buf(bytes, sizeof bytes);
    sw_hex_encode(bytes, sizeof bytes, hex);
    memcpy(out, hex, digits);
    out[digits] = '\0';
}

void sw_base64_encode(sw_str bytes, sw_buf *out)
{
    const size_t size = sodium_base64_encoded_len(bytes.length, sodium_base64_VARIANT_ORIGINAL);
    sodium_bin2base64(sw_buf_reserve(out, size), size, (const unsigned char *)bytes.data, bytes.length,
                      sodium_base64_VARIANT_ORIGINAL);
    sw_buf_set_length(out, out->length + size - 1);
}

/* libsodium 1.0.18 reads every byte beyond ASCII as the last digit. */
static bool is_ascii(sw_str text)
{
    unsigned char all = 0;
    for (size_t i = 0; i < text.length; i++)
        all |= (unsigned char)text.data[i];
    return all < 0x80;
}

/* libcrypto is several times quicker, but lets much pass: so the bytes must encode to this very text again. */
static bool decode_standard(sw_str text, sw_buf *out)
{
    if (text.length == 0 || text.length % 4 || text.length > INT_MAX)
        return false;
    const size_t length = text.length / 4 * 3 - sw_str_ends_with(text, "=") - sw_str_ends_with(text, "==");
    unsigned char *room = (unsigned char *)sw_buf_reserve(out, 2 * text.length), *again = room + length;
    if (EVP_DecodeBlock(room, (const unsigned char *)text.data, (int)text.length) < (int)length ||
        EVP_EncodeBlock(again, room, (int)length) != (int)text.length || memcmp(again, text.data, text.length) != 0)
        return false;
    sw_buf_set_length(out, out->length + length);
    return true;
}

static bool decode_url_safe(sw_str text, sw_buf *out)
{
    const int variant =
        sw_str_ends_with(text, "=") ? sodium_base64_VARIANT_URLSAFE : sodium_base64_VARIANT_URLSAFE_NO_PADDING;
    unsigned char *room = (unsigned char *)sw_buf_reserve(out, text.length);
    size_t length = 0;
    const bool decoded = is_ascii(text) && sodium_base642bin(room, text.length, text.data ? text.data : "", text.length,
                                                             NULL, &length, NULL, variant) == 0;
    sw_buf_set_length(out, out->length + (decoded ? length : 0));
    return decoded;
}

bool sw_base64_decode(sw_str text, sw_buf *out)
{
    return decode_standard(text, out) || decode_url_safe(text, out);
}

bool sw_base64_decode_exact(sw_str text, void *out, size_t length)
{
    size_t decoded;
    return text.length && is_ascii(text) &&
           sodium_base642bin(out, length, text.data, text.length, NULL, &decoded, NULL,
                             sodium_base64_VARIANT_ORIGINAL) == 0 &&
           decoded == length;
}

void sw_percent_encode(sw_str bytes, const char *keep, sw_buf *out)
{
    for (size_t i = 0; i < bytes.length; i++) {
        const unsigned char byte = (unsigned char)bytes.data[i];
        if (byte && byte < 0x80 && (isalnum(byte) || strchr("-._~", byte) || (keep && strchr(keep, byte))))
            sw_buf_add_char(out, (char)byte);
        else
            sw_buf_printf(out, "%%%02X", byte);
    }
}

bool sw_percent_decode(sw_str text, sw_buf *out)
{
    for (sw_str plain; sw_str_cut(text, '%', &plain, NULL);) {
        char byte;
        if (!sw_hex_decode(sw_str_slice(text, plain.length + 1, plain.length + 3), &byte, 1))
            return false;
        sw_buf_add(out, plain);
        sw_buf_add_char(out, byte);
        text = sw_str_slice(text, plain.length + 3, text.length);
    }
    sw_buf_add(out, text);
    return true;
}
