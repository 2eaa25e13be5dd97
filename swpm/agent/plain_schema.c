/* Reduces a JSON Schema to its plain form, and maps arguments back. */
#include "swpm/agent/plain_schema.h"
#include "format/schema/document.h"

enum { MAX_PROPERTY_BYTES = 64, ROOM_FOR_NUMBER = 6, MAX_OVERSIZED_VALUES = 16 };

typedef struct ancestor {
    const json_t *schema;
    const struct ancestor *parent;
    size_t depth;
} ancestor;

typedef struct {
    const json_t *root;
    size_t nodes, bytes; /* Spent so far: references can repeat a part many times over. */
} reducer;

/* The member of that name, which is first set to `fresh` if there is none of its type. */
static json_t *member(json_t *object, const char *key, json_t *fresh)
{
    json_t *present = json_object_get(object, key);
    if (present && json_typeof(present) == json_typeof(fresh)) {
        json_decref(fresh);
        return present;
    }
    json_object_set_new(object, key, fresh);
    return fresh;
}

/* Makes `plain` say what `other` says too. Where they differ, `plain` stands. */
static void absorb(json_t *plain, json_t *other)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(other, "properties"), key, value)
        absorb(member(member(plain, "properties", json_object()), key, json_object()), value);
    if (json_is_array(json_object_get(other, "required")))
        json_array_extend(member(plain, "required", json_array()), json_object_get(other, "required"));
    json_object_update_missing(plain, other);
}

static bool afford(reducer *state, size_t bytes)
{
    bool fits = state->bytes + bytes <= SW_PLAIN_SCHEMA_MAX_BYTES;
    state->bytes += fits ? bytes : 0;
    state->nodes += fits ? 0 : SW_PLAIN_SCHEMA_MAX_NODES / MAX_OVERSIZED_VALUES; /* Measuring it took time too. */
    return fits;
}

static bool afford_value(reducer *state, const char *key, const json_t *value)
{
    return afford(state, strlen(key) + json_dumpb(value, NULL, 0, JSON_ENCODE_ANY | JSON_COMPACT));
}

static json_t *reduce(reducer *state, const json_t *schema, const ancestor *parent);

static void reduce_member(reducer *state, const char *key, json_t *value, const ancestor *self, json_t *plain)
{
    const char *name = NULL;
    json_t *child = NULL;
    if (sw_equal(key, "properties")) {
        json_object_foreach (value, name, child)
            if (state->nodes++ < SW_PLAIN_SCHEMA_MAX_NODES && !json_is_false(child) && afford(state, strlen(name)))
                json_object_set_new(member(plain, key, json_object()), name, reduce(state, child, self));
    } else if (sw_equal(key, "anyOf") || sw_equal(key, "oneOf")) {
        for (size_t i = 0; i < json_array_size(value) && state->nodes < SW_PLAIN_SCHEMA_MAX_NODES; i++)
            json_array_append_new(member(plain, "anyOf", json_array()), reduce(state, json_array_get(value, i), self));
    } else if ((sw_equal(key, "items") || sw_equal(key, "additionalProperties")) && json_is_object(value)) {
        json_object_set_new(plain, key, reduce(state, value, self));
    } else if (key[0] == '$' || sw_equal(key, "definitions") || sw_equal(key, "allOf") ||
               sw_equal(key, SW_PLAIN_SCHEMA_NAME) || !afford_value(state, key, value)) {
        return;
    } else if (sw_equal(key, "const")) {
        json_object_set_new(plain, "enum", json_pack("[O]", value));
    } else if (sw_equal(key, "items")) {
        if (json_is_array(value)) /* A tuple, as draft 7 writes it. */
            json_object_set(plain, "prefixItems", value);
    } else {
        json_object_set_new(plain, key, json_copy(value));
    }
}

/* What people leave out because it goes without saying. */
static const char *implied_type(const json_t *plain)
{
    const json_t *choices = json_object_get(plain, "enum");
    size_t strings = 0;
    for (size_t i = 0; i < json_array_size(choices); i++)
        strings += json_is_string(json_array_get(choices, i));
    if (strings > 0 && strings == json_array_size(choices))
        return "string";
    if (json_object_get(plain, "properties"))
        return "object";
    return json_object_get(plain, "items") ? "array" : NULL;
}

static json_t *reduce(reducer *state, const json_t *schema, const ancestor *parent)
{
    json_t *plain = json_object();
    const ancestor self = {schema, parent, parent ? parent->depth + 1 : 0};
    bool stop = ++state->nodes > SW_PLAIN_SCHEMA_MAX_NODES || self.depth > SW_PLAIN_SCHEMA_MAX_DEPTH;
    for (; parent && !stop; parent = parent->parent)
        stop = parent->schema == schema;
    if (stop) {
        sw_json_set_text(plain, "type", sw_json_text(schema, "type"));
        return plain;
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)schema, key, value)
        reduce_member(state, key, value, &self, plain);

    SW_AUTO(json_t) parts = json_array();
    json_array_append(parts, sw_schema_target(state->root, sw_json_text(schema, "$ref")));
    json_array_extend(parts, json_object_get(schema, "allOf"));
    for (size_t i = 0; i < json_array_size(parts); i++) {
        SW_AUTO(json_t) part = reduce(state, json_array_get(parts, i), &self);
        absorb(plain, part);
    }
    if (!json_object_get(plain, "type"))
        sw_json_set_text(plain, "type", implied_type(plain));
    return plain;
}

/* Makes `plain` take what `other` takes too. */
static void widen(json_t *plain, json_t *other)
{
    json_t *choices = json_object_get(plain, "enum"), *more = json_object_get(other, "enum");
    if (json_equal(plain, other))
        return;
    if (json_is_array(choices) && json_array_size(more) == 1 && json_is_string(json_array_get(more, 0))) {
        if (!sw_schema_list_has(choices, json_string_value(json_array_get(more, 0))))
            json_array_extend(choices, more);
        return;
    }
    if (json_object_size(plain) != 1 || !json_object_get(plain, "anyOf")) {
        json_t *first = json_pack("[o]", json_copy(plain));
        json_object_clear(plain);
        json_object_set_new(plain, "anyOf", first);
    }
    json_array_append(json_object_get(plain, "anyOf"), other);
}

/* Vendors want one object there, so it gets the properties of all its choices, and a note of what each requires. */
static void dissolve_choice(json_t *plain)
{
    SW_AUTO(json_t) choices = json_incref(json_object_get(plain, "anyOf"));
    SW_AUTO(json_t) offered = json_object();
    json_object_del(plain, "anyOf");
    for (size_t i = 0; i < json_array_size(choices); i++) {
        json_t *choice = json_array_get(choices, i), *value = NULL;
        const char *name = NULL;
        dissolve_choice(choice);
        json_object_foreach (json_object_get(choice, "properties"), name, value) {
            if (json_object_get(offered, name))
                widen(json_object_get(offered, name), value);
            else
                json_object_set(offered, name, value);
        }
        if (json_array_size(json_object_get(choice, "required")) > 0)
            json_array_append(member(plain, "requiredOneOf", json_array()), json_object_get(choice, "required"));
    }
    json_object_update_missing(member(plain, "properties", json_object()), offered);
}

static bool is_name_character(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte >= '0' && byte <= '9') || byte == '_';
}

/* `name` where vendors take it; else something like it that no property in `old` or `renamed` has. */
static void choose_name(const char *name, const json_t *old, const json_t *renamed, sw_buf *out)
{
    if (!is_name_character(name[0]) || name[0] <= '9' || name[0] == '_')
        sw_buf_add_char(out, 'p');
    for (const char *at = name; *at; at++)
        sw_buf_add_char(out, (char)(is_name_character(*at) ? *at : '_'));
    if (out->length <= MAX_PROPERTY_BYTES && sw_equal(sw_buf_text(out), name))
        return;
    size_t stem = SW_MIN(out->length, (size_t)MAX_PROPERTY_BYTES - ROOM_FOR_NUMBER);
    sw_buf_set_length(out, stem);
    if (json_object_get(old, out->data) || json_object_get(renamed, out->data))
        sw_buf_printf(out, "_%zu", json_object_size(renamed));
    while (json_object_get(old, out->data) || json_object_get(renamed, out->data))
        sw_buf_add_char(out, '_');
}

/* Also leaves in `required` only declared properties, once each, as some vendors refuse others. */
static void settle_names(json_t *plain)
{
    if (!plain)
        return;
    settle_names(json_object_get(plain, "items"));
    for (size_t i = 0; i < json_array_size(json_object_get(plain, "anyOf")); i++)
        settle_names(json_array_get(json_object_get(plain, "anyOf"), i));
    json_t *old = json_object_get(plain, "properties"), *property = NULL;
    if (!old) {
        json_object_del(plain, "required");
        return;
    }
    json_t *renamed = json_object(), *required = json_array();
    const char *name = NULL;
    json_object_foreach (old, name, property) {
        SW_AUTO_BUF sw_buf chosen = {0};
        choose_name(name, old, renamed, &chosen);
        settle_names(property);
        if (!sw_equal(chosen.data, name))
            sw_json_set_text(property, SW_PLAIN_SCHEMA_NAME, name);
        if (sw_schema_requires(plain, name))
            json_array_append_new(required, json_string(chosen.data));
        json_object_set(renamed, chosen.data, property);
    }
    json_object_set_new(plain, "properties", renamed);
    json_object_set_new(plain, "required", required);
    if (json_array_size(required) == 0)
        json_object_del(plain, "required");
}

json_t *sw_plain_schema(const json_t *parameters)
{
    reducer state = {.root = parameters};
    SW_AUTO(json_t) reduced = reduce(&state, parameters, NULL);
    json_t *plain = json_deep_copy(reduced); /* Shares nothing, so that what follows may change it. */
    json_object_set_new(plain, "type", json_string("object"));
    dissolve_choice(plain);
    settle_names(plain);
    return plain;
}

static bool takes_null(const json_t *plain)
{
    const json_t *type = json_object_get(plain, "type"), *choices = json_object_get(plain, "anyOf");
    for (size_t i = 0; i < json_array_size(choices); i++)
        if (takes_null(json_array_get(choices, i)))
            return true;
    return sw_equal(json_string_value(type), "null") || sw_schema_list_has(type, "null");
}

/* `plain`, or the first of its choices, that has `keyword`, and in that `name` if one is given. */
static const json_t *holder_of(const json_t *plain, const char *keyword, const char *name)
{
    const json_t *value = json_object_get(plain, keyword), *choices = json_object_get(plain, "anyOf");
    const json_t *holder = (name ? json_object_get(value, name) : value) ? plain : NULL;
    for (size_t i = 0; !holder && i < json_array_size(choices); i++)
        holder = holder_of(json_array_get(choices, i), keyword, name);
    return holder;
}

json_t *sw_plain_schema_restore(const json_t *plain, const json_t *arguments)
{
    if (plain && json_is_array(arguments)) {
        const json_t *items = json_object_get(holder_of(plain, "items", NULL), "items");
        json_t *restored = json_array();
        for (size_t i = 0; i < json_array_size(arguments); i++)
            json_array_append_new(restored, sw_plain_schema_restore(items, json_array_get(arguments, i)));
        return restored;
    }
    if (!plain || !json_is_object(arguments))
        return json_incref((json_t *)arguments);
    json_t *restored = json_object(), *value = NULL;
    const char *name = NULL;
    json_object_foreach ((json_t *)arguments, name, value) {
        const json_t *holder = holder_of(plain, "properties", name);
        const json_t *property = json_object_get(json_object_get(holder, "properties"), name);
        if (property && json_is_null(value) && !sw_schema_requires(holder, name) && !takes_null(property))
            continue;
        const char *own_name = sw_json_text(property, SW_PLAIN_SCHEMA_NAME);
        json_object_set_new(restored, own_name ? own_name : name, sw_plain_schema_restore(property, value));
    }
    return restored;
}
