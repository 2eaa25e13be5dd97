/* JSON values as JSON Schema sees them: their types, their equality, and their names in messages. */
#include "format/schema/document.h"
#include "format/schema/model.h"
#include "format/support/text.h"
#include <math.h>

enum { SHOWN_CHARACTERS = 60, SHOWN_KEY_CHARACTERS = 200, BYTES_PER_STEP = 64 };

static const char *const type_names[] = {"null", "boolean", "integer", "number", "string", "array", "object"};

unsigned sw_schema_type_of(const json_t *value)
{
    switch (json_typeof(value)) {
    case JSON_OBJECT: return TYPE_OBJECT;
    case JSON_ARRAY: return TYPE_ARRAY;
    case JSON_STRING: return TYPE_STRING;
    case JSON_INTEGER: return TYPE_NUMBER | TYPE_INTEGER;
    case JSON_REAL:
        return json_real_value(value) == floor(json_real_value(value)) ? TYPE_NUMBER | TYPE_INTEGER : TYPE_NUMBER;
    case JSON_NULL: return TYPE_NULL;
    default: return TYPE_BOOLEAN;
    }
}

unsigned sw_schema_type_named(const char *name)
{
    for (size_t i = 0; i < SW_COUNT(type_names); i++)
        if (sw_equal(type_names[i], name))
            return 1U << i;
    return 0;
}

sw_strings sw_schema_type_names(sw_arena *arena, unsigned types)
{
    sw_strings names = {0};
    for (size_t i = 0; i < SW_COUNT(type_names); i++)
        if (types & (1U << i))
            SW_PUSH(arena, &names, type_names[i]);
    return names;
}

/* A long double holds every 64-bit integer and every double exactly. */
static long double exact_number(const json_t *value)
{
    return json_is_integer(value) ? (long double)json_integer_value(value) : (long double)json_real_value(value);
}

int sw_schema_number_compare(const json_t *a, const json_t *b)
{
    return (exact_number(a) > exact_number(b)) - (exact_number(a) < exact_number(b));
}

static bool members_match(const json_t *a, const json_t *b, size_t *steps)
{
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)a, key, member) {
        const json_t *other = json_object_get(b, key);
        if (!other || !sw_schema_values_match(member, other, steps))
            return false;
    }
    return true;
}

bool sw_schema_values_match(const json_t *a, const json_t *b, size_t *steps)
{
    *steps += 1 + SW_MIN(json_string_length(a), json_string_length(b)) / BYTES_PER_STEP;
    if (json_is_number(a) && json_is_number(b))
        return sw_schema_number_compare(a, b) == 0;
    if (json_is_object(a) && json_is_object(b))
        return json_object_size(a) == json_object_size(b) && members_match(a, b, steps);
    if (!json_is_array(a) || !json_is_array(b))
        return json_equal(a, b);
    if (json_array_size(a) != json_array_size(b))
        return false;
    for (size_t i = 0; i < json_array_size(a); i++)
        if (!sw_schema_values_match(json_array_get(a, i), json_array_get(b, i), steps))
            return false;
    return true;
}

bool sw_schema_values_equal(const json_t *a, const json_t *b)
{
    size_t steps = 0;
    return sw_schema_values_match(a, b, &steps);
}

/* Equal values, and only those, have the same bytes here. */
static void canonical_write(const json_t *value, sw_arena *arena, sw_buf *out)
{
    if (json_is_number(value)) {
        sw_buf_printf(out, "%La,", exact_number(value) + 0.0L); /* The sum turns -0 into 0. */
    } else if (json_is_array(value)) {
        sw_buf_add_char(out, '[');
        for (size_t i = 0; i < json_array_size(value); i++)
            canonical_write(json_array_get(value, i), arena, out);
        sw_buf_add_char(out, ']');
    } else if (json_is_object(value)) {
        sw_strings keys = sw_schema_keys(arena, value);
        sw_strings_sort(&keys);
        sw_buf_add_char(out, '{');
        SW_EACH (key, &keys) {
            sw_buf_printf(out, "%zu:%s", strlen(*key), *key);
            canonical_write(json_object_get(value, *key), arena, out);
        }
        sw_buf_add_char(out, '}');
    } else {
        sw_buf_printf(out, "<%d %zu>", (int)json_typeof(value), json_string_length(value));
        sw_buf_add(out, sw_json_view(value));
    }
}

bool sw_schema_array_find_repeat(const json_t *array, size_t *index, size_t *steps)
{
    if (json_array_size(array) < 2)
        return false;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_BUF sw_buf form = {0};
    sw_map seen = {0};
    for (*index = 0; *index < json_array_size(array); ++*index) {
        sw_buf_set_length(&form, 0);
        canonical_write(json_array_get(array, *index), arena, &form);
        *steps += form.length;
        if (sw_map_get(&seen, sw_buf_view(&form)))
            return true;
        sw_map_set(arena, &seen, (sw_str){sw_arena_str(arena, sw_buf_view(&form)), form.length}, array);
    }
    return false;
}

/* The first `limit` characters of UTF-8 text. */
static sw_str first_characters(sw_str text, size_t limit)
{
    for (size_t i = 0; i < text.length; i++)
        if ((text.data[i] & 0xC0) != 0x80 && limit-- == 0)
            return sw_str_slice(text, 0, i);
    return text;
}

static int collect_shown(const char *bytes, size_t length, void *user)
{
    sw_buf *shown = user;
    sw_buf_add_bytes(shown, bytes, SW_MIN(length, (size_t)SHOWN_CHARACTERS * 8));
    return shown->length > (size_t)SHOWN_CHARACTERS * 4 ? -1 : 0; /* Stops the writing of a huge value. */
}

char *sw_schema_value_text(sw_arena *arena, const json_t *value)
{
    SW_AUTO_BUF sw_buf text = {0};
    if (json_dump_callback(value, collect_shown, &text, JSON_ENCODE_ANY | JSON_COMPACT) == 0) {
        sw_buf_set_length(&text, 0);
        sw_json_write(value, 0, &text);
    }
    const sw_str shown = first_characters(sw_buf_view(&text), SHOWN_CHARACTERS);
    return sw_arena_format(arena, "%.*s%s", SW_STR_ARG(shown), shown.length < text.length ? "..." : "");
}

static void pointer_write(const schema_path *path, sw_buf *out)
{
    if (!path)
        return;
    pointer_write(path->parent, out);
    sw_buf_add_char(out, '/');
    if (!path->key)
        sw_buf_printf(out, "%zu", path->index);
    const sw_str key = first_characters(sw_str_from(path->key), SHOWN_KEY_CHARACTERS);
    for (size_t i = 0; i < key.length; i++) {
        if (key.data[i] == '~' || key.data[i] == '/')
            sw_buf_add_text(out, key.data[i] == '~' ? "~0" : "~1");
        else
            sw_buf_add_char(out, key.data[i]);
    }
}

char *sw_schema_path_text(sw_arena *arena, const schema_path *path)
{
    SW_AUTO_BUF sw_buf pointer = {0};
    pointer_write(path, &pointer);
    return sw_arena_text(arena, sw_buf_text(&pointer));
}
