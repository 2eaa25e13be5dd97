/* A growing run of bytes. `SW_AUTO_BUF sw_buf text = {0};` is empty and is freed at scope exit. */
#pragma once
#include "format/support/str.h"
#include <stdarg.h>

typedef struct {
    char *data; /* NULL until something is added; from then on a NUL follows the last byte. */
    size_t length, capacity;
} sw_buf;

#define SW_AUTO_BUF __attribute__((cleanup(sw_buf_release)))

void sw_buf_add(sw_buf *buf, sw_str bytes);
void sw_buf_add_bytes(sw_buf *buf, const void *bytes, size_t length);
void sw_buf_add_text(sw_buf *buf, const char *text); /* NULL adds nothing. */
void sw_buf_add_char(sw_buf *buf, char byte);
void sw_buf_printf(sw_buf *buf, const char *format, ...) SW_PRINTF(2, 3);
void sw_buf_vprintf(sw_buf *buf, const char *format, va_list arguments) SW_PRINTF(2, 0);

/* Returns room for `extra` bytes past the end. Fill some, then call sw_buf_set_length. */
char *sw_buf_reserve(sw_buf *buf, size_t extra);
void sw_buf_set_length(sw_buf *buf, size_t length); /* Also shortens; 0 empties it and keeps the memory. */

sw_str sw_buf_view(const sw_buf *buf);
const char *sw_buf_text(const sw_buf *buf); /* Never NULL. */
char *sw_buf_take(sw_buf *buf);             /* Never NULL. The caller frees it; the buffer is empty again. */
void sw_buf_release(sw_buf *buf);
