/* The drafts' meta-schemas, applied from the keyword table: is this value a schema? */
#include "format/schema/walk.h"
#include "format/support/text.h"

typedef struct {
    const schema_visit *visit;
    unsigned dialect;
    bool valid;
} meta_check;

/* Authors who think in Python write its names for types. */
static const char *type_meant(sw_arena *arena, const char *written)
{
    static const char *const synonyms[][2] = {
        {"str", "string"},   {"text", "string"}, {"int", "integer"}, {"float", "number"},
        {"bool", "boolean"}, {"list", "array"},  {"dict", "object"}, {"map", "object"},
    };
    for (size_t i = 0; i < SW_COUNT(synonyms); i++)
        if (sw_equal(synonyms[i][0], written))
            return synonyms[i][1];
    const sw_strings names = sw_schema_type_names(arena, TYPE_ANY);
    return written ? sw_text_nearest(written, &names) : NULL;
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

static bool subschema_check(void *user, const json_t *subschema, const schema_path *path)
{
    meta_check *check = user;
    const schema_visit inner = sw_schema_visit_inside(check->visit, subschema, path);
    check->valid &= sw_schema_apply_meta_schema(&inner, check->dialect);
    return check->valid || inner.problems;
}

bool sw_schema_apply_meta_schema(const schema_visit *visit, unsigned dialect)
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

bool sw_schema_check(const json_t *document, sw_error **err)
{
    const unsigned dialect = sw_schema_dialect_named(sw_json_text(document, "$schema"));
    const schema_node meta_schema = {.meta_schema_of = dialect ? dialect : DIALECT_2020_12};
    if (!sw_schema_validate(&(sw_schema){.root = &meta_schema}, document, err))
        return sw_error_reclassify(err, SW_FAILED, "invalid_schema");
    SW_AUTO(sw_schema) schema = NULL;
    return sw_schema_compile(document, NULL, &schema, err);
}
