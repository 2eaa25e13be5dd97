/* A growing run of bytes. */
#include "format/support/buf.h"
#include <stdio.h>

char *sw_buf_reserve(sw_buf *buf, size_t extra)
{
    if (extra >= SIZE_MAX / 4)
        abort();
    const size_t needed = buf->length + extra + 1;
    if (needed > buf->capacity) {
        buf->capacity = SW_MAX(needed, buf->capacity * 2 + 64);
        buf->data = sw_realloc(buf->data, buf->capacity);
        buf->data[buf->length] = '\0';
    }
    return buf->data + buf->length;
}

void sw_buf_set_length(sw_buf *buf, size_t length)
{
    buf->length = length;
    if (buf->data)
        buf->data[length] = '\0';
}

void sw_buf_add_bytes(sw_buf *buf, const void *bytes, size_t length)
{
    char *room = sw_buf_reserve(buf, length);
    if (length)
        memcpy(room, bytes, length);
    sw_buf_set_length(buf, buf->length + length);
}

void sw_buf_add(sw_buf *buf, sw_str bytes)
{
    sw_buf_add_bytes(buf, bytes.data, bytes.length);
}

void sw_buf_add_text(sw_buf *buf, const char *text)
{
    sw_buf_add(buf, sw_str_from(text));
}

void sw_buf_add_char(sw_buf *buf, char byte)
{
    sw_buf_add_bytes(buf, &byte, 1);
}

void sw_buf_vprintf(sw_buf *buf, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *room = sw_buf_reserve(buf, 127);
    const size_t available = buf->capacity - buf->length;
    const int length = vsnprintf(room, available, format, arguments);
    if (length < 0)
        abort();
    if ((size_t)length >= available)
        vsnprintf(sw_buf_reserve(buf, (size_t)length), (size_t)length + 1, format, again);
    va_end(again);
    buf->length += (size_t)length;
}

void sw_buf_printf(sw_buf *buf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sw_buf_vprintf(buf, format, arguments);
    va_end(arguments);
}

sw_str sw_buf_view(const sw_buf *buf)
{
    return (sw_str){sw_buf_text(buf), buf->length};
}

const char *sw_buf_text(const sw_buf *buf)
{
    return buf->data ? buf->data : "";
}

char *sw_buf_take(sw_buf *buf)
{
    char *text = buf->data ? buf->data : sw_alloc(1);
    *buf = (sw_buf){0};
    return text;
}

void sw_buf_release(sw_buf *buf)
{
    free(buf->data);
    *buf = (sw_buf){0};
}
