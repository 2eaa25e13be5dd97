/* The one allocator, and the helpers behind scope-bound cleanup. */
#include "format/support/base.h"
#include "format/support/pages.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static void *checked(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static void *prepared(void *memory, size_t size)
{
    if (size >= SW_LARGE_PAGE_BYTES)
        sw_prefer_large_pages(memory, size);
    return checked(memory);
}

void *sw_alloc(size_t size)
{
    if (size >= SW_LARGE_PAGE_BYTES) /* Comes zeroed from the system, and may never be touched. */
        return prepared(calloc(1, size), size);
    void *memory = checked(malloc(size ? size : 1));
    sw_prefault(memory, size);
    return memset(memory, 0, size);
}

void *sw_realloc(void *memory, size_t size)
{
    return prepared(realloc(memory, size ? size : 1), size);
}

char *sw_strdup(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

char *sw_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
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
