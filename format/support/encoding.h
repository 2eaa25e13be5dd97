/* Text files as editors save them. */
#pragma once
#include "format/support/buf.h"

/* Appends the text as UTF-8 with LF line ends and no BOM. Takes UTF-16 that has a BOM, CRLF and a lone CR.
 * Returns 0, or the first line that held something else or a NUL; each such byte became U+FFFD. */
size_t sw_text_decode(sw_str bytes, sw_buf *out);

bool sw_text_is_utf16(sw_str bytes); /* By its BOM. */
/* Git's rule: a NUL in the first 8,000 bytes. */
bool sw_text_is_binary(sw_str bytes);
size_t sw_text_count_newlines(sw_str text);
