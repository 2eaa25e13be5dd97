/* Collects what is wrong with a value, in words from which a model can correct itself. */
#include "format/schema/walk.h"
#include "format/support/text.h"

enum {
    MAX_PROBLEMS_WRITTEN = 5000, /* With those of alternatives that were then dropped. */
    MAX_CHOICES_SHOWN = 30,
    MAX_CHOICES_SEARCHED = 1000,
    MAX_NEAR_MATCH_BYTES = 100,
    STEPS_PER_PROBLEM = 1000,
};

bool sw_schema_wants_report(const schema_visit *visit)
{
    if (!visit->problems || visit->walk->gave_up)
        return false;
    visit->problems->count++;
    return visit->problems->listed.count < SW_SCHEMA_MAX_PROBLEMS &&
           visit->walk->problems_written < MAX_PROBLEMS_WRITTEN;
}

bool sw_schema_report(const schema_visit *visit, schema_problem problem)
{
    schema_walk *walk = visit->walk;
    problem.path = sw_schema_path_text(walk->arena, visit->path);
    SW_PUSH(walk->arena, &visit->problems->listed, problem);
    walk->problems_written++;
    sw_schema_spend(visit, STEPS_PER_PROBLEM + strlen(problem.path) + json_string_length(visit->value) / 16);
    return false;
}

bool sw_schema_expected(const schema_visit *visit, const char *rule, const char *format, ...)
{
    if (!sw_schema_wants_report(visit))
        return false;
    SW_AUTO_BUF sw_buf expected = {0};
    va_list arguments;
    va_start(arguments, format);
    sw_buf_vprintf(&expected, format, arguments);
    va_end(arguments);
    sw_arena *arena = visit->walk->arena;
    return sw_schema_report(visit, (schema_problem){.rule = rule,
                                                    .expected = sw_arena_text(arena, sw_buf_text(&expected)),
                                                    .found = sw_schema_value_text(arena, visit->value)});
}

void sw_schema_problems_add(const schema_visit *visit, const schema_problems *more)
{
    SW_EACH (problem, &more->listed)
        if (visit->problems->listed.count < SW_SCHEMA_MAX_PROBLEMS)
            SW_PUSH(visit->walk->arena, &visit->problems->listed, *problem);
    visit->problems->count += more->count;
}

/* The first items of an array, or the first keys of an object. */
static json_t *choices_list(const json_t *choices, size_t limit)
{
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(choices) && i < limit; i++)
        json_array_append(list, json_array_get(choices, i));
    void *at = json_object_iter((json_t *)choices);
    for (; at && json_array_size(list) < limit; at = json_object_iter_next((json_t *)choices, at))
        json_array_append_new(list, json_string(json_object_iter_key(at)));
    return list;
}

char *sw_schema_choices_text(sw_arena *arena, const json_t *array_or_keys)
{
    SW_AUTO(json_t) list = choices_list(array_or_keys, MAX_CHOICES_SHOWN);
    sw_strings shown = {0};
    for (size_t i = 0; i < json_array_size(list); i++)
        SW_PUSH(arena, &shown, sw_schema_value_text(arena, json_array_get(list, i)));
    const size_t total = json_array_size(array_or_keys) + json_object_size(array_or_keys);
    if (total > shown.count)
        SW_PUSH(arena, &shown, sw_arena_format(arena, "and %zu more", total - shown.count));
    return sw_strings_join(arena, &shown, ", ");
}

const char *sw_schema_nearest_choice(sw_arena *arena, const char *word, const json_t *array_or_keys)
{
    if (!word || strlen(word) > MAX_NEAR_MATCH_BYTES)
        return NULL;
    SW_AUTO(json_t) list = choices_list(array_or_keys, MAX_CHOICES_SEARCHED);
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_strings candidates = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *choice = json_string_value(json_array_get(list, i));
        if (choice && sw_str_is_ignoring_case(sw_str_from(word), choice))
            return sw_arena_text(arena, choice);
        if (choice && json_string_length(json_array_get(list, i)) <= MAX_NEAR_MATCH_BYTES)
            SW_PUSH(scratch, &candidates, choice);
    }
    return sw_arena_text(arena, sw_text_nearest(word, &candidates));
}

static char *problem_text(sw_arena *arena, const schema_problem *problem)
{
    SW_AUTO_BUF sw_buf text = {0};
    if (problem->path[0])
        sw_buf_printf(&text, "`%s`: ", problem->path);
    sw_buf_printf(&text, "expected %s", problem->expected);
    if (problem->found)
        sw_buf_printf(&text, ", found %s", problem->found);
    if (problem->advice)
        sw_buf_printf(&text, " (%s)", problem->advice);
    else if (problem->near_match)
        sw_buf_printf(&text, " (did you mean \"%s\"?)", problem->near_match);
    return sw_arena_text(arena, sw_buf_text(&text));
}

bool sw_schema_problems_raise(sw_arena *arena, const schema_problems *problems, sw_error **err)
{
    json_t *list = json_array();
    sw_strings messages = {0};
    SW_EACH (problem, &problems->listed) {
        const char *message = problem_text(arena, problem);
        SW_PUSH(arena, &messages, message);
        json_t *entry = json_object();
        sw_json_set_text(entry, "path", problem->path);
        sw_json_set_text(entry, "rule", problem->rule);
        sw_json_set_text(entry, "expected", problem->expected);
        sw_json_set_text(entry, "message", message);
        sw_json_set_text(entry, "near_match", problem->near_match);
        json_array_append_new(list, entry);
    }
    if (problems->count > messages.count)
        SW_PUSH(arena, &messages, sw_arena_format(arena, "and %zu more", problems->count - messages.count));
    sw_error_raise(err, SW_INVALID_ARGUMENTS, "invalid_arguments", "%s", sw_strings_join(arena, &messages, "; "));
    (*err)->details = json_pack("{s:o}", "problems", list);
    return false;
}
