/* Libraries that take milliseconds to load, loaded only by the commands that need them.
 *
 * A header lists the functions and declares their table, and one source file defines it:
 *
 *     #define CURL_FUNCTIONS(F) F(curl_easy_init) F(curl_easy_cleanup)
 *     SW_LAZY_DECLARE(sw_curl, CURL_FUNCTIONS)
 *     SW_LAZY_DEFINE(sw_curl, CURL_FUNCTIONS, SW_LIBCURL_SONAME, start)   // static void start(const sw_curl *curl)
 *
 * sw_curl_load(err) then gives the table, or NULL, on any thread. The build defines each SW_LIB*_SONAME. */
#pragma once
#include "format/support/error.h"
#include <pthread.h>

typedef struct {
    const char *name;
    size_t offset;
} sw_lazy_symbol;

void *sw_lazy_preload(const char *soname); /* NULL if it cannot be loaded. */
/* Fills `table`. Returns NULL, or why it could not. */
const char *sw_lazy_bind(const char *soname, const sw_lazy_symbol *symbols, size_t count, void *table);
bool sw_lazy_check(const char *soname, const char *failure, sw_error **err);

#define SW_LAZY_MEMBER(function) __typeof__(function) *function;
#define SW_LAZY_SYMBOL(function) {#function, offsetof(table_type, function)},

#define SW_LAZY_DECLARE(type, FUNCTIONS)                                                                               \
    typedef struct {                                                                                                   \
        FUNCTIONS(SW_LAZY_MEMBER)                                                                                      \
    } type;                                                                                                            \
    const type *type##_load(sw_error **err);

#define SW_LAZY_DEFINE(type, FUNCTIONS, soname, start)                                                                 \
    static type type##_table;                                                                                          \
    static const char *type##_failure;                                                                                 \
    static void type##_bind(void)                                                                                      \
    {                                                                                                                  \
        typedef type table_type;                                                                                       \
        static const sw_lazy_symbol symbols[] = {FUNCTIONS(SW_LAZY_SYMBOL)};                                           \
        type##_failure = sw_lazy_bind(soname, symbols, SW_COUNT(symbols), &type##_table);                              \
        if (!type##_failure)                                                                                           \
            start(&type##_table);                                                                                      \
    }                                                                                                                  \
    const type *type##_load(sw_error **err)                                                                            \
    {                                                                                                                  \
        static pthread_once_t once = PTHREAD_ONCE_INIT;                                                                \
        pthread_once(&once, type##_bind);                                                                              \
        return sw_lazy_check(soname, type##_failure, err) ? &type##_table : NULL;                                      \
    }
