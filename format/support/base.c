/* The one allocator, and the helpers behind scope-bound cleanup. */
#include "format/support/base.h"
#include "format/support/buf.h"
#include <errno.h>
#include <unistd.h>

static void *checked(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

void *sw_alloc(size_t size)
{
    return checked(calloc(1, size ? size : 1));
}

void *sw_realloc(void *memory, size_t size)
{
    return checked(realloc(memory, size ? size : 1));
}

char *sw_strdup(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

char *sw_format(const char *format, ...)
{
    sw_buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    sw_buf_vprintf(&text, format, arguments);
    va_end(arguments);
    return sw_buf_take(&text);
}

void sw_auto_free(void *pointer_to_pointer)
{
    free(sw_steal_pointer(pointer_to_pointer));
}

void sw_auto_close(const int *fd)
{
    const int saved = errno;
    if (*fd >= 0)
        close(*fd);
    errno = saved;
}

void *sw_steal_pointer(void *pointer_to_pointer)
{
    void *pointer, *null = NULL;
    memcpy(&pointer, pointer_to_pointer, sizeof pointer);
    memcpy(pointer_to_pointer, &null, sizeof null);
    return pointer;
}

int sw_steal_fd(int *fd)
{
    const int stolen = *fd;
    *fd = -1;
    return stolen;
}
