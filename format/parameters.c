/* Turns the plain way of writing parameters, name: {type, required, description, example}, into JSON Schema. */
#include "format/parameters.h"
#include "format/manifest_error.h"
#include "format/schema/document.h"
#include "format/yaml.h"

static bool holds_only_schemas(json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        if (!json_is_object(value) && !json_is_boolean(value))
            return false;
    return json_is_object(object);
}

/* `{type: string, size: int}` has a parameter called `type`: no keyword of a schema but a note has such a value. */
static bool has_shorthand_beside_type(json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        if (!sw_equal(key, "type") && !sw_equal(key, "title") && !sw_equal(key, "description") &&
            !sw_equal(key, "default") && !sw_equal(key, "const") && sw_schema_type_meant(sw_json_view(value)))
            return true;
    return false;
}

/* A plain map may have a parameter called `type` or `properties`, but then that holds the parameter's own map. */
static bool is_schema(json_t *value)
{
    static const char *const lists[] = {"type", "anyOf", "oneOf", "allOf", "enum", "required"};
    for (size_t i = 0; i < SW_COUNT(lists); i++)
        if (json_is_array(json_object_get(value, lists[i])))
            return true;
    return (sw_json_text(value, "type") && !has_shorthand_beside_type(value)) || sw_json_text(value, "$ref") ||
           sw_json_text(value, "$schema") || holds_only_schemas(json_object_get(value, "properties"));
}

static bool is_date_format(sw_str word)
{
    return sw_str_is(word, "date") || sw_str_is(word, "date-time");
}

static json_t *property_schema(json_t *written)
{
    json_t *property = json_is_object(written) ? json_copy(written) : json_object();
    if (json_is_string(written))
        json_object_set(property,
                        sw_schema_type_meant(sw_json_view(written)) || is_date_format(sw_json_view(written))
                            ? "type"
                            : "description",
                        written);
    const sw_str word = sw_json_view(json_object_get(property, "type"));
    if (is_date_format(word)) {
        json_object_set(property, "format", json_object_get(property, "type"));
        sw_json_set_text(property, "type", "string");
    } else {
        sw_json_set_text(property, "type", sw_schema_type_meant(word));
    }
    json_t *example = json_object_get(property, "example");
    if (example && !json_object_get(property, "examples")) {
        json_object_set_new(property, "examples", json_pack("[O]", example));
        json_object_del(property, "example");
    }
    return property;
}

static bool add_property(json_t *schema, const char *name, json_t *written, sw_error **err)
{
    if (!json_is_object(written) && !json_is_string(written) && !json_is_null(written))
        return sw_manifest_error(err, "`%.100s` must be a type, or a map with `type` and `description`", name);
    json_t *property = property_schema(written);
    json_object_set_new(json_object_get(schema, "properties"), name, property);
    bool required = false;
    if (sw_yaml_to_bool(json_object_get(property, "required"), &required))
        json_object_del(property, "required");
    if (required)
        json_array_append_new(json_object_get(schema, "required"), json_string(name));
    return true;
}

static bool add_listed_property(json_t *schema, json_t *item, sw_error **err)
{
    const char *name = json_is_string(item) ? json_string_value(item) : sw_json_text(item, "name");
    if (!name)
        return sw_manifest_error(err, "each item of the list needs a `name`");
    SW_AUTO(json_t) details = json_is_object(item) ? json_copy(item) : json_object();
    json_object_del(details, "name");
    return add_property(schema, name, details, err);
}

bool sw_parameters_to_schema(json_t *parameters, json_t **out, sw_error **err)
{
    if (is_schema(parameters)) {
        *out = json_incref(parameters);
        return true;
    }
    if (!json_is_object(parameters) && !json_is_array(parameters))
        return sw_manifest_error(err,
                                 "it must be a JSON Schema, or a map from each name to its `type` and `description`");
    SW_AUTO(json_t) schema = json_pack("{sss{}s[]}", "type", "object", "properties", "required");
    const char *name;
    json_t *written;
    json_object_foreach (parameters, name, written)
        if (!add_property(schema, name, written, err))
            return false;
    for (size_t i = 0; i < json_array_size(parameters); i++)
        if (!add_listed_property(schema, json_array_get(parameters, i), err))
            return false;
    if (json_array_size(json_object_get(schema, "required")) == 0)
        json_object_del(schema, "required");
    /* With no names there is nothing to say of the properties, and an empty list would cut a result down to nothing. */
    if (json_object_size(json_object_get(schema, "properties")) == 0)
        json_object_del(schema, "properties");
    *out = SW_STEAL(schema);
    return true;
}
