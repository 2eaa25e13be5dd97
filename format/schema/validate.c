/* Applies a node's rules to a value, within limits on depth and work. */
#include "format/schema/walk.h"

enum { MARKS_PER_STEP = 32 };

static size_t member_count(const json_t *value)
{
    return json_object_size(value) + json_array_size(value);
}

/* For a subschema whose marks may not count: a blank `evaluated` for the visit's value. */
static bool *marks_new(const schema_visit *visit)
{
    sw_schema_spend(visit, member_count(visit->value) / MARKS_PER_STEP);
    return sw_alloc(member_count(visit->value) + 1);
}

static void marks_merge(const schema_visit *visit, const bool *marks)
{
    for (size_t i = visit->evaluated && marks ? member_count(visit->value) : 0; i > 0; i--)
        visit->evaluated[i - 1] |= marks[i - 1];
}

static bool rules_apply(const schema_visit *visit)
{
    const unsigned type = sw_schema_type_of(visit->value);
    bool valid = true;
    SW_EACH (each, &visit->node->rules) {
        const schema_keyword *keyword = (*each)->keyword;
        if (!keyword->apply || !(keyword->types & type))
            continue;
        /* A keyword that is about arrays or objects alone may look at every member. */
        if (!sw_schema_spend(visit, keyword->types == TYPE_ANY ? 1 : 1 + member_count(visit->value)))
            return false;
        valid &= keyword->apply(visit, *each);
        if (!valid && !visit->problems)
            return false;
    }
    return valid;
}

bool sw_schema_apply(const schema_visit *visit, const schema_node *node)
{
    if (!sw_schema_spend(visit, 1))
        return false;

    if (json_is_false(node->source))
        return sw_schema_expected(visit, "false", "nothing here");

    const schema_scope scope = {.outer = visit->scope, .resource = node->resource};
    SW_AUTO_FREE bool *marks = node->has_unevaluated ? marks_new(visit) : NULL;
    schema_visit here = *visit;
    here.node = node;
    here.depth++;
    if (!visit->scope || visit->scope->resource != node->resource)
        here.scope = &scope;
    if (marks)
        here.evaluated = marks;
    const bool valid = rules_apply(&here);
    marks_merge(visit, marks);
    return valid;
}

bool sw_schema_apply_quietly(const schema_visit *visit, const schema_node *node)
{
    SW_AUTO_FREE bool *marks = visit->evaluated ? marks_new(visit) : NULL;
    schema_visit trial = *visit;
    trial.problems = NULL;
    trial.evaluated = marks;
    if (!sw_schema_apply(&trial, node))
        return false;
    marks_merge(visit, marks);
    return true;
}

bool sw_schema_validate(const sw_schema *schema, const json_t *value, sw_error **err)
{
    schema_walk quiet = {0};
    if (sw_schema_apply(&(schema_visit){.walk = &quiet, .value = value}, schema->root) && !quiet.gave_up)
        return true;
    if (!err)
        return false;

    SW_AUTO(sw_arena) arena = sw_arena_new();
    schema_walk walk = {.arena = arena};
    schema_problems problems = {0};
    if (!quiet.gave_up)
        sw_schema_apply(&(schema_visit){.walk = &walk, .value = value, .problems = &problems}, schema->root);
    if (problems.listed.count == 0) {
        const char *why = quiet.gave_up ? quiet.gave_up : walk.gave_up;
        SW_PUSH(arena, &problems.listed,
                (schema_problem){.path = "", .rule = "limit", .expected = "a simpler value", .advice = why});
        problems.count = 1;
    }
    return sw_schema_problems_raise(arena, &problems, err);
}
