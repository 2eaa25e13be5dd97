/* What each shape of keyword accepts, and where it holds subschemas. */
#include "format/schema/model.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"

static bool is_schema(const json_t *value)
{
    return json_is_object(value) || json_is_boolean(value);
}

static bool is_boolean(const json_t *value)
{
    return json_is_boolean(value);
}

static bool is_string(const json_t *value)
{
    return json_is_string(value);
}

static bool is_type_name(const json_t *value)
{
    return sw_schema_type_named(json_string_value(value)) != 0;
}

static bool is_set_of(const json_t *value, bool (*accepts)(const json_t *))
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!accepts(json_array_get(value, i)))
            return false;
    size_t repeat = 0;
    size_t steps = 0;
    return json_is_array(value) && !sw_schema_array_find_repeat(value, &repeat, &steps);
}

static bool is_names(const json_t *value)
{
    return is_set_of(value, is_string);
}

static bool is_dependency(const json_t *value)
{
    return is_schema(value) || is_names(value);
}

static bool is_map_of(const json_t *value, bool (*accepts)(const json_t *))
{
    for (void *at = json_object_iter((json_t *)value); at; at = json_object_iter_next((json_t *)value, at))
        if (!accepts(json_object_iter_value(at)))
            return false;
    return json_is_object(value);
}

static bool is_anchor(const char *text)
{
    return text && strspn(text, LETTERS) > 0 && text[strspn(text, LETTERS "0123456789-.")] == '\0';
}

static bool is_identifier(const char *text)
{
    return text && (!strchr(text, '#') || strchr(text, '#')[1] == '\0');
}

static const char *unless(bool holds, const char *expected)
{
    return holds ? NULL : expected;
}

const char *sw_schema_shape_fault(schema_shape shape, const json_t *value)
{
    switch (shape) {
    case SHAPE_ANYTHING: return NULL;
    case SHAPE_BOOLEAN: return unless(json_is_boolean(value), "true or false");
    case SHAPE_STRING:
    case SHAPE_REFERENCE:
    case SHAPE_PATTERN:
    case SHAPE_FORMAT: return unless(json_is_string(value), "a string");
    case SHAPE_NUMBER: return unless(json_is_number(value), "a number");
    case SHAPE_POSITIVE_NUMBER: return unless(json_number_value(value) > 0, "a number above 0");
    case SHAPE_COUNT:
        return unless((sw_schema_type_of(value) & TYPE_INTEGER) && json_number_value(value) >= 0,
                      "a whole number, 0 or more");
    case SHAPE_ARRAY: return unless(json_is_array(value), "a list");
    case SHAPE_NAMES: return unless(is_names(value), "a list of property names, each once");
    case SHAPE_NAMES_MAP: return unless(is_map_of(value, is_names), "a map to lists of property names");
    case SHAPE_BOOLEAN_MAP: return unless(is_map_of(value, is_boolean), "a map to true or false");
    case SHAPE_TYPES:
        return unless(is_type_name(value) || (json_array_size(value) > 0 && is_set_of(value, is_type_name)),
                      "null, boolean, integer, number, string, array or object, or a list of these");
    case SHAPE_IDENTIFIER: return unless(is_identifier(json_string_value(value)), "a URI with no fragment");
    case SHAPE_ANCHOR: return unless(is_anchor(json_string_value(value)), "a plain name");
    case SHAPE_SCHEMA: return unless(is_schema(value), "a schema (a map, true or false)");
    case SHAPE_SCHEMA_LIST: return unless(json_array_size(value) > 0, "a list of one or more schemas");
    case SHAPE_SCHEMA_OR_LIST:
        return unless(is_schema(value) || json_array_size(value) > 0, "a schema, or a list of one or more");
    case SHAPE_SCHEMA_MAP:
    case SHAPE_PATTERN_MAP: return unless(json_is_object(value), "a map to schemas");
    case SHAPE_DEPENDENCY_MAP:
        return unless(is_map_of(value, is_dependency), "a map to schemas or lists of property names");
    }
    return NULL;
}

bool sw_schema_each_subschema(schema_shape shape, const json_t *value, const schema_path *path,
                              schema_subschema_function *each, void *user)
{
    if (shape == SHAPE_SCHEMA || (shape == SHAPE_SCHEMA_OR_LIST && !json_is_array(value)))
        return each(user, value, path);
    if (shape == SHAPE_SCHEMA_LIST || shape == SHAPE_SCHEMA_OR_LIST) {
        for (size_t i = 0; i < json_array_size(value); i++)
            if (!each(user, json_array_get(value, i), &(schema_path){.parent = path, .index = i}))
                return false;
    } else if (shape == SHAPE_SCHEMA_MAP || shape == SHAPE_PATTERN_MAP || shape == SHAPE_DEPENDENCY_MAP) {
        const char *key;
        json_t *member;
        json_object_foreach ((json_t *)value, key, member) {
            const bool holds_names = shape == SHAPE_DEPENDENCY_MAP && json_is_array(member);
            if (!holds_names && !each(user, member, &(schema_path){.parent = path, .key = key}))
                return false;
        }
    }
    return true;
}
