/* Compiler helpers, scope-bound cleanup and the one allocator. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define SW_MUST_CHECK __attribute__((warn_unused_result))
#define SW_PRINTF(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))
#define SW_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SW_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SW_KIB ((size_t)1024)
#define SW_MIB (SW_KIB * SW_KIB)

/* After SW_DEFINE_AUTO(type, free), `SW_AUTO(type) x = NULL;` declares a pointer that is freed at scope exit. */
#define SW_DEFINE_AUTO(type, release)                                                                                  \
    __attribute__((unused)) static inline void type##_auto_release(type **pointer)                                     \
    {                                                                                                                  \
        if (*pointer)                                                                                                  \
            release(*pointer);                                                                                         \
    }
#define SW_AUTO(type) __attribute__((cleanup(type##_auto_release), unused)) type *
#define SW_AUTO_FREE __attribute__((cleanup(sw_auto_free), unused)) /* SW_AUTO_FREE char *text = sw_format(...); */
#define SW_AUTO_FD __attribute__((cleanup(sw_auto_close), unused))  /* SW_AUTO_FD int fd = -1; */

/* Moves a value out of a scope-bound variable. */
#define SW_STEAL(pointer) ((__typeof__(pointer))sw_steal_pointer(&(pointer)))
#define SW_STEAL_FD(fd) sw_steal_fd(&(fd))

/* These abort when memory runs out, so they never return NULL. Release with free(). */
void *sw_alloc(size_t size); /* Zeroed. */
void *sw_realloc(void *memory, size_t size);
char *sw_strdup(const char *text); /* NULL gives NULL. */
char *sw_format(const char *format, ...) SW_PRINTF(1, 2);
#define SW_NEW(type) ((type *)sw_alloc(sizeof(type)))

/* Equal texts, or both NULL. */
static inline bool sw_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

void sw_auto_free(void *pointer_to_pointer);
void sw_auto_close(const int *fd); /* Keeps errno. */
void *sw_steal_pointer(void *pointer_to_pointer);
int sw_steal_fd(int *fd);
