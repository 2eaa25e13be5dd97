/* The keywords of both drafts: the one table behind compiling, validating and the meta-schema check. */
#include "format/schema/walk.h"

enum {
    CORE = DIALECT_DRAFT_7 | VOCABULARY_CORE,
    APPLICATOR = DIALECT_DRAFT_7 | VOCABULARY_APPLICATOR,
    VALIDATION = DIALECT_DRAFT_7 | VOCABULARY_VALIDATION,
};

static const schema_keyword keywords[] = {
    {"type", SHAPE_TYPES, VALIDATION, TYPE_ANY, sw_schema_rule_type},
    {"description", SHAPE_STRING, CORE, 0, NULL},
    {"const", SHAPE_ANYTHING, VALIDATION, TYPE_ANY, sw_schema_rule_const},
    {"enum", SHAPE_ARRAY, VALIDATION, TYPE_ANY, sw_schema_rule_enum},

    {"multipleOf", SHAPE_POSITIVE_NUMBER, VALIDATION, TYPE_NUMBER, sw_schema_rule_multiple_of},
    {"minimum", SHAPE_NUMBER, VALIDATION, TYPE_NUMBER, sw_schema_rule_bound},
    {"maximum", SHAPE_NUMBER, VALIDATION, TYPE_NUMBER, sw_schema_rule_bound},
    {"exclusiveMinimum", SHAPE_NUMBER, VALIDATION, TYPE_NUMBER, sw_schema_rule_bound},
    {"exclusiveMaximum", SHAPE_NUMBER, VALIDATION, TYPE_NUMBER, sw_schema_rule_bound},

    {"minLength", SHAPE_COUNT, VALIDATION, TYPE_STRING, sw_schema_rule_size},
    {"maxLength", SHAPE_COUNT, VALIDATION, TYPE_STRING, sw_schema_rule_size},
    {"pattern", SHAPE_PATTERN, VALIDATION, TYPE_STRING, sw_schema_rule_pattern},
    {"format", SHAPE_FORMAT, CORE, TYPE_STRING, sw_schema_rule_format},

    {"properties", SHAPE_SCHEMA_MAP, APPLICATOR, TYPE_OBJECT, sw_schema_rule_properties},
    {"patternProperties", SHAPE_PATTERN_MAP, APPLICATOR, TYPE_OBJECT, sw_schema_rule_pattern_properties},
    {"additionalProperties", SHAPE_SCHEMA, APPLICATOR, TYPE_OBJECT, sw_schema_rule_other_properties},
    {"unevaluatedProperties", SHAPE_SCHEMA, VOCABULARY_UNEVALUATED, TYPE_OBJECT, sw_schema_rule_other_properties},
    {"propertyNames", SHAPE_SCHEMA, APPLICATOR, TYPE_OBJECT, sw_schema_rule_property_names},
    {"required", SHAPE_NAMES, VALIDATION, TYPE_OBJECT, sw_schema_rule_required},
    {"minProperties", SHAPE_COUNT, VALIDATION, TYPE_OBJECT, sw_schema_rule_size},
    {"maxProperties", SHAPE_COUNT, VALIDATION, TYPE_OBJECT, sw_schema_rule_size},
    {"dependentRequired", SHAPE_NAMES_MAP, VOCABULARY_VALIDATION, TYPE_OBJECT, sw_schema_rule_dependencies},
    {"dependentSchemas", SHAPE_SCHEMA_MAP, VOCABULARY_APPLICATOR, TYPE_OBJECT, sw_schema_rule_dependencies},
    /* Draft 2020-12 leaves this one optional. An author who wrote it meant it. */
    {"dependencies", SHAPE_DEPENDENCY_MAP, APPLICATOR, TYPE_OBJECT, sw_schema_rule_dependencies},

    {"prefixItems", SHAPE_SCHEMA_LIST, VOCABULARY_APPLICATOR, TYPE_ARRAY, sw_schema_rule_items},
    {"items", SHAPE_SCHEMA, VOCABULARY_APPLICATOR, TYPE_ARRAY, sw_schema_rule_items},
    {"items", SHAPE_SCHEMA_OR_LIST, DIALECT_DRAFT_7, TYPE_ARRAY, sw_schema_rule_items},
    {"additionalItems", SHAPE_SCHEMA, DIALECT_DRAFT_7, TYPE_ARRAY, sw_schema_rule_additional_items},
    {"unevaluatedItems", SHAPE_SCHEMA, VOCABULARY_UNEVALUATED, TYPE_ARRAY, sw_schema_rule_unevaluated_items},
    {"contains", SHAPE_SCHEMA, APPLICATOR, TYPE_ARRAY, sw_schema_rule_contains},
    {"minContains", SHAPE_COUNT, VOCABULARY_VALIDATION, TYPE_ARRAY, NULL},
    {"maxContains", SHAPE_COUNT, VOCABULARY_VALIDATION, TYPE_ARRAY, NULL},
    {"minItems", SHAPE_COUNT, VALIDATION, TYPE_ARRAY, sw_schema_rule_size},
    {"maxItems", SHAPE_COUNT, VALIDATION, TYPE_ARRAY, sw_schema_rule_size},
    {"uniqueItems", SHAPE_BOOLEAN, VALIDATION, TYPE_ARRAY, sw_schema_rule_unique_items},

    {"allOf", SHAPE_SCHEMA_LIST, APPLICATOR, TYPE_ANY, sw_schema_rule_all_of},
    {"anyOf", SHAPE_SCHEMA_LIST, APPLICATOR, TYPE_ANY, sw_schema_rule_any_of},
    {"oneOf", SHAPE_SCHEMA_LIST, APPLICATOR, TYPE_ANY, sw_schema_rule_one_of},
    {"not", SHAPE_SCHEMA, APPLICATOR, TYPE_ANY, sw_schema_rule_not},
    {"if", SHAPE_SCHEMA, APPLICATOR, TYPE_ANY, sw_schema_rule_if},
    {"then", SHAPE_SCHEMA, APPLICATOR, TYPE_ANY, NULL},
    {"else", SHAPE_SCHEMA, APPLICATOR, TYPE_ANY, NULL},

    {"$ref", SHAPE_REFERENCE, CORE, TYPE_ANY, sw_schema_rule_reference},
    {"$dynamicRef", SHAPE_REFERENCE, VOCABULARY_CORE, TYPE_ANY, sw_schema_rule_reference},
    {"$defs", SHAPE_SCHEMA_MAP, VOCABULARY_CORE, TYPE_ANY, NULL},
    {"definitions", SHAPE_SCHEMA_MAP, CORE, TYPE_ANY, NULL},

    {"$schema", SHAPE_STRING, CORE, 0, NULL},
    {"$id", SHAPE_IDENTIFIER, VOCABULARY_CORE, 0, NULL},
    {"$id", SHAPE_STRING, DIALECT_DRAFT_7, 0, NULL},
    {"$anchor", SHAPE_ANCHOR, VOCABULARY_CORE, 0, NULL},
    {"$dynamicAnchor", SHAPE_ANCHOR, VOCABULARY_CORE, 0, NULL},
    {"$recursiveAnchor", SHAPE_ANCHOR, VOCABULARY_CORE, 0, NULL},
    {"$recursiveRef", SHAPE_STRING, VOCABULARY_CORE, 0, NULL},
    {"$vocabulary", SHAPE_BOOLEAN_MAP, VOCABULARY_CORE, 0, NULL},
    {"$comment", SHAPE_STRING, CORE, 0, NULL},
    {"title", SHAPE_STRING, CORE, 0, NULL},
    {"examples", SHAPE_ARRAY, CORE, 0, NULL},
    {"deprecated", SHAPE_BOOLEAN, VOCABULARY_CORE, 0, NULL},
    {"readOnly", SHAPE_BOOLEAN, CORE, 0, NULL},
    {"writeOnly", SHAPE_BOOLEAN, VOCABULARY_CORE, 0, NULL},
    {"contentEncoding", SHAPE_STRING, CORE, 0, NULL},
    {"contentMediaType", SHAPE_STRING, CORE, 0, NULL},
    {"contentSchema", SHAPE_SCHEMA, VOCABULARY_CORE, 0, NULL},
};

const schema_keyword *sw_schema_keyword_find(const char *name, unsigned dialect)
{
    for (size_t i = 0; i < SW_COUNT(keywords); i++)
        if ((keywords[i].dialects & dialect) && strcmp(keywords[i].name, name) == 0)
            return &keywords[i];
    return NULL;
}

unsigned sw_schema_dialect_named(const char *uri)
{
    sw_str name = sw_str_from(uri);
    if (!sw_str_take_prefix(&name, "https://json-schema.org/") && !sw_str_take_prefix(&name, "http://json-schema.org/"))
        return 0;
    sw_str_take_suffix(&name, "#");
    if (sw_str_is(name, "draft/2020-12/schema") || sw_str_is(name, "schema"))
        return DIALECT_2020_12;
    /* What draft 7 changed in these two, such as a boolean `exclusiveMinimum`, is refused when it compiles. */
    if (sw_str_is(name, "draft-07/schema") || sw_str_is(name, "draft-06/schema") || sw_str_is(name, "draft-04/schema"))
        return DIALECT_DRAFT_7;
    return 0;
}
