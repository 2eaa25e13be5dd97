/* Errors: a kind, a chain of causes from outer to inner, and a next step.
 *
 * The lowest layer states the cause and callers wrap it. Every helper returns false, so that it can end a function,
 * and does nothing when `err` is NULL. Messages are lower case, with no full stop and with `names` in backticks. */
#pragma once
#include "format/support/arena.h"
#include "format/support/buf.h"
#include <jansson.h>

typedef enum {
    SW_FAILED = 1, /* The values are the exit statuses. */
    SW_USAGE = 2,
    SW_REFUSED = 3, /* On trust, integrity or policy. */
    SW_INVALID_ARGUMENTS = 4,
    SW_NEEDS_CONSENT = 5, /* A confirmation or a grant. */
} sw_error_kind;

typedef struct sw_error {
    sw_error_kind kind;
    const char *code; /* A literal in snake_case, for programs: "not_found", "revoked". */
    int errnum;       /* errno, or 0. */
    char **messages;  /* Outermost first. */
    size_t message_count;
    char *hint;      /* May be NULL. */
    json_t *details; /* Owned, and may be NULL: an object whose members join the JSON form. */
} sw_error;

void sw_error_free(sw_error *error); /* Accepts NULL. */
SW_DEFINE_AUTO(sw_error, sw_error_free)
sw_error *sw_error_own(sw_arena *arena, sw_error *error); /* Frees it with the arena. */
void sw_error_clear(sw_error **err);

/* Each replaces an earlier *err, which the arguments may still refer to. */
#define sw_error_raise(err, kind, code, ...) (sw_error_record(err, kind, code, 0, __VA_ARGS__), sw_error_false())
#define sw_error_set(err, ...) sw_error_raise(err, SW_FAILED, "failed", __VA_ARGS__)
#define sw_error_usage(err, ...) sw_error_raise(err, SW_USAGE, "usage", __VA_ARGS__)
#define sw_error_refuse(err, code, ...) sw_error_raise(err, SW_REFUSED, code, __VA_ARGS__)
#define sw_error_set_errno(err, errnum, ...)                                                                           \
    (sw_error_record(err, SW_FAILED, "io", errnum, __VA_ARGS__), sw_error_false())

/* These change an error that is set. A hint replaces an earlier one. */
#define sw_error_wrap(err, ...) (sw_error_add_context(err, __VA_ARGS__), sw_error_false())
#define sw_error_hint(err, ...) (sw_error_set_hint(err, __VA_ARGS__), sw_error_false())
bool sw_error_reclassify(sw_error **err, sw_error_kind kind, const char *code);
/* Hands `from` to *err (or frees it when `err` is NULL), and leaves it NULL. */
bool sw_error_move(sw_error **err, sw_error **from);

bool sw_error_is(const sw_error *error, const char *code); /* False for NULL. */
char *sw_error_text(const sw_error *error);                /* "outer: inner". The caller frees it. */
/* The "error:", "cause:" and "hint:" lines, safe for a terminal. */
void sw_error_render(const sw_error *error, bool colour, sw_buf *out);

/* Behind the macros, which show the compiler that the result is always false. */
void sw_error_record(sw_error **err, sw_error_kind kind, const char *code, int errnum, const char *format, ...)
    SW_PRINTF(5, 6);
void sw_error_add_context(sw_error **err, const char *format, ...) SW_PRINTF(2, 3);
void sw_error_set_hint(sw_error **err, const char *format, ...) SW_PRINTF(2, 3);
static inline bool sw_error_false(void)
{
    return false;
}
