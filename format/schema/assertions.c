/* The keywords that judge a value by itself, with no subschema. */
#include "format/schema/walk.h"
#include "format/support/text.h"
#include <float.h>
#include <math.h>

enum { BYTES_PER_STEP = 16, MAX_QUOTED_BYTES = 4096 };

/* Models often quote a number or a list, or leave a single item outside its list. */
static void type_advise(sw_arena *arena, const json_t *value, unsigned types, schema_problem *problem)
{
    SW_AUTO(json_t) unquoted = NULL;
    if (json_is_string(value) && json_string_length(value) <= MAX_QUOTED_BYTES &&
        sw_json_parse(sw_json_view(value), &unquoted, NULL) && (sw_schema_type_of(unquoted) & types)) {
        problem->near_match = json_string_value(value);
        problem->advice = "send it without the quotes";
    } else if ((types & TYPE_STRING) && (json_is_number(value) || json_is_boolean(value))) {
        problem->near_match = sw_arena_format(arena, "\"%s\"", problem->found);
        problem->advice = "send it in quotes";
    } else if ((types & TYPE_ARRAY) && !json_is_null(value)) {
        problem->advice = "put even a single item in a list";
    }
}

bool sw_schema_rule_type(const schema_visit *visit, const schema_rule *rule)
{
    if (sw_schema_type_of(visit->value) & rule->types)
        return true;
    if (!sw_schema_wants_report(visit))
        return false;
    sw_arena *arena = visit->walk->arena;
    const sw_strings names = sw_schema_type_names(arena, rule->types);
    schema_problem problem = {.rule = "type",
                              .expected = sw_strings_join(arena, &names, " or "),
                              .found = sw_schema_value_text(arena, visit->value)};
    type_advise(arena, visit->value, rule->types, &problem);
    return sw_schema_report(visit, problem);
}

static bool choice_report(const schema_visit *visit, const schema_rule *rule, const json_t *choices)
{
    sw_arena *arena = visit->walk->arena;
    const char *lead = json_array_size(choices) == 0 ? "nothing here" : json_array_size(choices) == 1 ? "" : "one of ";
    const schema_problem problem = {
        .rule = rule->keyword->name,
        .expected = sw_arena_format(arena, "%s%s", lead, sw_schema_choices_text(arena, choices)),
        .found = sw_schema_value_text(arena, visit->value),
        .near_match = sw_schema_nearest_choice(arena, json_string_value(visit->value), choices),
    };
    return sw_schema_report(visit, problem);
}

bool sw_schema_rule_const(const schema_visit *visit, const schema_rule *rule)
{
    if (sw_schema_values_match(visit->value, rule->source, &visit->walk->steps))
        return true;
    if (!sw_schema_wants_report(visit))
        return false;
    SW_AUTO(json_t) choices = json_pack("[O]", rule->source);
    return choice_report(visit, rule, choices);
}

bool sw_schema_rule_enum(const schema_visit *visit, const schema_rule *rule)
{
    for (size_t i = 0; i < json_array_size(rule->source); i++)
        if (sw_schema_values_match(visit->value, json_array_get(rule->source, i), &visit->walk->steps))
            return true;
    return sw_schema_wants_report(visit) && choice_report(visit, rule, rule->source);
}

/* "expected WORDS and the keyword's own value". */
static bool expected_source(const schema_visit *visit, const schema_rule *rule, const char *words)
{
    return visit->problems && sw_schema_expected(visit, rule->keyword->name, "%s %s", words,
                                                 sw_schema_value_text(visit->walk->arena, rule->source));
}

static bool is_multiple(const json_t *value, const json_t *divisor)
{
    if (json_is_integer(value) && json_is_integer(divisor))
        return json_integer_value(value) % json_integer_value(divisor) == 0;
    if (sw_schema_type_of(divisor) & TYPE_INTEGER)
        return fmod(json_number_value(value), json_number_value(divisor)) == 0;
    /* Decimal fractions are inexact in binary, and 19.99 is a multiple of 0.01 all the same. */
    const double quotient = json_number_value(value) / json_number_value(divisor);
    return isfinite(quotient) && fabs(quotient - round(quotient)) <= 2 * DBL_EPSILON * fabs(quotient);
}

bool sw_schema_rule_multiple_of(const schema_visit *visit, const schema_rule *rule)
{
    return is_multiple(visit->value, rule->source) || expected_source(visit, rule, "a multiple of");
}

bool sw_schema_rule_bound(const schema_visit *visit, const schema_rule *rule)
{
    const sw_str name = sw_str_from(rule->keyword->name);
    const bool exclusive = sw_str_starts_with(name, "exclusive");
    const int order = sw_schema_number_compare(visit->value, rule->source);
    if (sw_str_ends_with(name, "inimum"))
        return order > 0 || (order == 0 && !exclusive) ||
               expected_source(visit, rule, exclusive ? "more than" : "at least");
    return order < 0 || (order == 0 && !exclusive) || expected_source(visit, rule, exclusive ? "less than" : "at most");
}

static size_t character_count(sw_str text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += (text.data[i] & 0xC0) != 0x80;
    return count;
}

bool sw_schema_rule_size(const schema_visit *visit, const schema_rule *rule)
{
    const json_t *value = visit->value;
    sw_schema_spend(visit, json_string_length(value) / BYTES_PER_STEP);
    const size_t size = character_count(sw_json_view(value)) + json_array_size(value) + json_object_size(value);
    const double limit = json_number_value(rule->source);
    const bool is_minimum = sw_str_starts_with(sw_str_from(rule->keyword->name), "min");
    if (is_minimum ? (double)size >= limit : (double)size <= limit)
        return true;
    if (!sw_schema_wants_report(visit))
        return false;
    sw_arena *arena = visit->walk->arena;
    const char *unit = json_is_string(value) ? "character" : json_is_array(value) ? "item" : "key";
    const char *expected =
        sw_arena_format(arena, "at %s %.0f %s%s", is_minimum ? "least" : "most", limit, unit, limit == 1 ? "" : "s");
    return sw_schema_report(visit, (schema_problem){.rule = rule->keyword->name,
                                                    .expected = expected,
                                                    .found = sw_arena_format(arena, "%zu", size)});
}

bool sw_schema_rule_pattern(const schema_visit *visit, const schema_rule *rule)
{
    return sw_schema_text_matches(visit, rule->pattern, sw_json_view(visit->value)) ||
           sw_schema_expected(visit, "pattern", "text that matches /%.500s/", json_string_value(rule->source));
}

bool sw_schema_rule_format(const schema_visit *visit, const schema_rule *rule)
{
    const sw_schema_format *format = rule->format;
    if (!format)
        return true;
    sw_schema_spend(visit, json_string_length(visit->value));
    return format->accepts(sw_json_view(visit->value)) ||
           sw_schema_expected(visit, "format", "a valid %s, such as \"%s\"", format->name, format->example);
}

bool sw_schema_rule_unique_items(const schema_visit *visit, const schema_rule *rule)
{
    schema_path path = {.parent = visit->path};
    if (json_is_false(rule->source) || !sw_schema_array_find_repeat(visit->value, &path.index, &visit->walk->steps))
        return true;
    const schema_visit item = sw_schema_visit_inside(visit, json_array_get(visit->value, path.index), &path);
    return sw_schema_expected(&item, "uniqueItems", "an item that is not in the list already");
}
