/* Bytes as text: hex, base64 and percent-encoding. */
#pragma once
#include "format/support/buf.h"

void sw_hex_encode(const void *bytes, size_t length, char *out);        /* Lower case; writes 2 * length + 1 bytes. */
SW_MUST_CHECK bool sw_hex_decode(sw_str hex, void *out, size_t length); /* Exactly `length` bytes. */
void sw_random_hex(char *out, size_t digits);                           /* At most 64 digits, then a NUL. */

void sw_base64_encode(sw_str bytes, sw_buf *out);                                 /* Standard alphabet, padded. */
SW_MUST_CHECK bool sw_base64_decode(sw_str text, sw_buf *out);                    /* Standard or URL-safe. Appends. */
SW_MUST_CHECK bool sw_base64_decode_exact(sw_str text, void *out, size_t length); /* Standard and canonical only. */

/* Escapes all but letters, digits, "-._~" and the characters in `keep`. */
void sw_percent_encode(sw_str bytes, const char *keep, sw_buf *out);
SW_MUST_CHECK bool sw_percent_decode(sw_str text, sw_buf *out); /* False on a broken escape. "+" stays. */
