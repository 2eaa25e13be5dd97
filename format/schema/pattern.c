/* ECMAScript regular expressions, as JSON Schema has them, on PCRE2 and within a budget. */
#include "format/schema/pattern.h"
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MATCH_HEAP_KIB = 64 * 1024, BYTES_PER_STEP = 16 };

/* PCRE2 knows Unicode's general categories by their short names only. */
static const char *const categories[][2] = {
    {"Letter", "L"},
    {"Cased_Letter", "L&"},
    {"Uppercase_Letter", "Lu"},
    {"Lowercase_Letter", "Ll"},
    {"Titlecase_Letter", "Lt"},
    {"Modifier_Letter", "Lm"},
    {"Other_Letter", "Lo"},
    {"Mark", "M"},
    {"Nonspacing_Mark", "Mn"},
    {"Number", "N"},
    {"Decimal_Number", "Nd"},
    {"digit", "Nd"},
    {"Punctuation", "P"},
    {"Dash_Punctuation", "Pd"},
    {"Symbol", "S"},
    {"Currency_Symbol", "Sc"},
    {"Math_Symbol", "Sm"},
    {"Separator", "Z"},
    {"Space_Separator", "Zs"},
    {"Other", "C"},
    {"Control", "Cc"},
};

static sw_str category_short_name(sw_str name)
{
    if (!sw_str_take_prefix(&name, "General_Category="))
        sw_str_take_prefix(&name, "gc=");
    for (size_t i = 0; i < SW_COUNT(categories); i++)
        if (sw_str_is(name, categories[i][0]))
            return sw_str_from(categories[i][1]);
    return name;
}

static void translate(sw_str text, sw_buf *out)
{
    while (text.length > 0) {
        sw_str name;
        sw_str rest;
        if ((sw_str_starts_with(text, "\\p{") || sw_str_starts_with(text, "\\P{")) &&
            sw_str_cut(sw_str_slice(text, 3, 64), '}', &name, NULL)) {
            rest = sw_str_slice(text, 3 + name.length, text.length);
            sw_buf_add(out, sw_str_slice(text, 0, 3));
            sw_buf_add(out, category_short_name(name));
        } else {
            const size_t length = text.data[0] == '\\' ? 2 : 1;
            rest = sw_str_slice(text, length, text.length);
            sw_buf_add(out, sw_str_slice(text, 0, length));
        }
        text = rest;
    }
}

static void code_free(void *code)
{
    pcre2_code_free(code);
}

bool sw_schema_pattern_compile(sw_arena *arena, sw_str text, const sw_schema_pattern **out, sw_error **err)
{
    SW_AUTO_BUF sw_buf translated = {0};
    translate(text, &translated);
    /* PCRE2's own limit starts anew at each position of the subject, so callouts count the work instead. */
    const uint32_t options = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS |
                             PCRE2_MATCH_UNSET_BACKREF | PCRE2_NEVER_BACKSLASH_C | PCRE2_AUTO_CALLOUT;
    int failure = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)sw_buf_text(&translated), translated.length, options, &failure, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR reason[128];
        pcre2_get_error_message(failure, reason, sizeof(reason));
        return sw_error_set(err, "not a regular expression: %s", (const char *)reason);
    }
    *out = sw_arena_own(arena, code, code_free);
    return true;
}

typedef struct {
    size_t steps, max_steps, position;
} match_budget;

static int budget_spend(pcre2_callout_block *block, void *user)
{
    match_budget *budget = user;
    const size_t position = block->current_position;
    budget->steps += 1 + (SW_MAX(position, budget->position) - SW_MIN(position, budget->position)) / BYTES_PER_STEP;
    budget->position = position;
    return budget->steps > budget->max_steps ? PCRE2_ERROR_CALLOUT : 0;
}

bool sw_schema_pattern_matches(const sw_schema_pattern *pattern, sw_str text, size_t max_steps, size_t *steps)
{
    match_budget budget = {.steps = *steps + 1 + text.length / BYTES_PER_STEP, .max_steps = max_steps};
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    pcre2_match_context *context = pcre2_match_context_create(NULL);
    if (!data || !context)
        abort();
    pcre2_set_callout(context, budget_spend, &budget);
    pcre2_set_heap_limit(context, MATCH_HEAP_KIB);
    const int result =
        pcre2_match((const pcre2_code *)pattern, (PCRE2_SPTR)text.data, text.length, 0, 0, data, context);
    pcre2_match_context_free(context);
    pcre2_match_data_free(data);
    *steps = result >= 0 || result == PCRE2_ERROR_NOMATCH ? budget.steps : max_steps + 1;
    return result >= 0;
}
