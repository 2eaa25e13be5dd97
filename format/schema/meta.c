/* The drafts' meta-schemas, applied from the keyword table: is this value a schema? */
#include "format/schema/document.h"
#include "format/schema/walk.h"
#include "format/support/text.h"

typedef struct {
    const schema_visit *visit;
    unsigned dialect;
    bool valid;
} meta_check;

static const char *type_meant(sw_arena *arena, const char *written)
{
    const sw_strings names = sw_schema_type_names(arena, TYPE_ANY);
    const char *synonym = sw_schema_type_meant(sw_str_from(written));
    return synonym || !written ? synonym : sw_text_nearest(written, &names);
}

static bool shape_check(const schema_visit *visit, const char *keyword, schema_shape shape)
{
    const char *expected = sw_schema_shape_fault(shape, visit->value);
    if (!expected || !sw_schema_wants_report(visit))
        return !expected;
    sw_arena *arena = visit->walk->arena;
    schema_problem problem = {
        .rule = keyword, .expected = expected, .found = sw_schema_value_text(arena, visit->value)};
    if (shape == SHAPE_TYPES)
        problem.near_match = type_meant(arena, json_string_value(visit->value));
    else if (sw_equal(keyword, "required") && json_is_boolean(visit->value))
        problem.advice = "name the property in the `required` list beside `properties`";
    else if (sw_equal(keyword, "items") && json_array_size(visit->value) > 0)
        problem.advice = "draft 2020-12 calls a list of schemas `prefixItems`";
    return sw_schema_report(visit, problem);
}

static bool meta_schema_apply(const schema_visit *visit, unsigned dialect);

static bool subschema_check(void *user, const json_t *subschema, const schema_path *path)
{
    meta_check *check = user;
    const schema_visit inner = sw_schema_visit_inside(check->visit, subschema, path);
    check->valid &= meta_schema_apply(&inner, check->dialect);
    return check->valid || inner.problems;
}

static bool meta_schema_apply(const schema_visit *visit, unsigned dialect)
{
    if (!sw_schema_spend(visit, 1 + json_object_size(visit->value)) || !shape_check(visit, "type", SHAPE_SCHEMA))
        return false;
    schema_visit deeper = *visit;
    deeper.depth++;
    meta_check check = {.visit = &deeper, .dialect = dialect, .valid = true};
    size_t position = 0;
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)visit->value, name, member) {
        const schema_keyword *keyword = sw_schema_keyword_find(name, dialect);
        if (visit->evaluated)
            visit->evaluated[position++] |= keyword || sw_equal(name, "default");
        if (!keyword)
            continue;
        const schema_path path = {.parent = visit->path, .key = name};
        const schema_visit inner = sw_schema_visit_inside(visit, member, &path);
        if (sw_schema_spend(visit, json_array_size(member) * 16) && shape_check(&inner, keyword->name, keyword->shape))
            sw_schema_each_subschema(keyword->shape, member, &path, subschema_check, &check);
        else
            check.valid = false;
    }
    return check.valid;
}

static bool meta_rule_apply(const schema_visit *visit, const schema_rule *rule)
{
    return meta_schema_apply(visit, rule->dialect);
}

const schema_node *sw_schema_meta_node(sw_arena *arena, unsigned dialect)
{
    static const schema_keyword keyword = {.name = "$schema", .types = TYPE_ANY, .apply = meta_rule_apply};
    schema_node *node = SW_ARENA_NEW(arena, schema_node);
    schema_rule *rule = SW_ARENA_NEW(arena, schema_rule);
    *rule = (schema_rule){.keyword = &keyword, .dialect = dialect};
    SW_PUSH(arena, &node->rules, rule);
    return node;
}
