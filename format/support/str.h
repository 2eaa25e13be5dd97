/* Borrowed slices of bytes, which need no closing NUL. */
#pragma once
#include "format/support/base.h"

typedef struct {
    const char *data;
    size_t length;
} sw_str;

#define SW_STR(literal) ((sw_str){"" literal, sizeof(literal) - 1})
#define SW_STR_ARG(str) (int)(str).length, (str).data /* For "%.*s". */

/* NULL gives the empty slice. */
static inline sw_str sw_str_from(const char *text)
{
    return text ? (sw_str){text, strlen(text)} : SW_STR("");
}

/* Both ends are clamped to the length. */
static inline sw_str sw_str_slice(sw_str str, size_t start, size_t end)
{
    end = SW_MIN(end, str.length);
    start = SW_MIN(start, end);
    return str.data ? (sw_str){str.data + start, end - start} : SW_STR("");
}

static inline bool sw_str_equal(sw_str a, sw_str b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool sw_str_is(sw_str str, const char *text)
{
    return sw_str_equal(str, sw_str_from(text));
}

sw_str sw_str_trim(sw_str str); /* ASCII white space. */
char *sw_str_dup(sw_str str);   /* The caller frees it. */

bool sw_str_is_ignoring_case(sw_str str, const char *text); /* ASCII letters only. */
int sw_str_compare(sw_str a, sw_str b);                     /* By bytes. */
bool sw_str_starts_with(sw_str str, const char *prefix);
bool sw_str_ends_with(sw_str str, const char *suffix);
bool sw_str_contains(sw_str str, const char *needle);

/* Each shortens *str and returns true when it matches. */
bool sw_str_take_prefix(sw_str *str, const char *prefix);
bool sw_str_take_suffix(sw_str *str, const char *suffix);

/* Splits at the first (or last) `separator`. Without one: false, *before is all and *after empty. Outputs may be NULL.
 */
bool sw_str_cut(sw_str str, char separator, sw_str *before, sw_str *after);
bool sw_str_cut_last(sw_str str, char separator, sw_str *before, sw_str *after);

/* `for (sw_str field; sw_str_next(&rest, ',', &field);)`. A separator at the very end opens no further field. */
bool sw_str_next(sw_str *rest, char separator, sw_str *field);
bool sw_str_next_line(sw_str *rest, sw_str *line); /* Drops the LF or CRLF. */

/* Decimal digits only, with no sign or overflow. */
SW_MUST_CHECK bool sw_str_to_u64(sw_str str, uint64_t *out);
