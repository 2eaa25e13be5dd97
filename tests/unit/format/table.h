/* cmocka, and the checks that this folder's table-driven tests share. */
#pragma once
#include "format/support/json.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static inline void expect_error(const char *label, const sw_error *error, const char *words)
{
    SW_AUTO_FREE char *text = error ? sw_error_text(error) : sw_strdup("no error");
    if (!strstr(text, words))
        fail_msg("%s: expected an error with `%s`, got: %s", label, words, text);
}

static inline void expect_success(const char *label, bool succeeded, sw_error *const *err)
{
    if (!succeeded)
        fail_msg("%s: %s", label, sw_error_text(*err));
}

/* `expected` is JSON with single quotes for double ones. */
static inline json_t *json_from_quoted(const char *expected)
{
    SW_AUTO_FREE char *text = sw_strdup(expected);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    if (!value)
        fail_msg("the test's own JSON is broken: %s", text);
    return value;
}

static inline void expect_json(const char *label, const json_t *actual, const json_t *expected)
{
    if (!json_equal(actual ? actual : json_null(), expected))
        fail_msg("%s: expected %s, got %s", label, json_dumps(expected, JSON_ENCODE_ANY),
                 actual ? json_dumps(actual, JSON_ENCODE_ANY) : "nothing");
}
