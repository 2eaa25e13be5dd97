/* Reads a schema's JSON as it stands. */
#include "format/schema/document.h"
#include "format/support/codec.h"

json_t *sw_schema_pointer_step(const json_t *value, sw_str token)
{
    uint64_t index = 0;
    if (json_is_array(value))
        return sw_str_to_u64(token, &index) ? json_array_get(value, index) : NULL;
    SW_AUTO_BUF sw_buf key = {0};
    for (size_t i = 0; i < token.length; i++) {
        if (token.data[i] == '~' && i + 1 < token.length)
            sw_buf_add_char(&key, token.data[++i] == '1' ? '/' : '~');
        else
            sw_buf_add_char(&key, token.data[i]);
    }
    return json_object_get(value, sw_buf_text(&key));
}

json_t *sw_schema_target(const json_t *root, const char *reference)
{
    SW_AUTO_BUF sw_buf decoded = {0};
    if (!sw_percent_decode(sw_str_from(reference), &decoded))
        return NULL;
    sw_str rest = sw_buf_view(&decoded);
    if (!sw_str_take_prefix(&rest, "#") || (rest.length > 0 && !sw_str_take_prefix(&rest, "/")))
        return NULL;
    json_t *target = (json_t *)root;
    for (sw_str step; sw_str_next(&rest, '/', &step);)
        target = sw_schema_pointer_step(target, step);
    return target;
}

bool sw_schema_list_has(const json_t *list, const char *text)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (sw_equal(json_string_value(json_array_get(list, i)), text))
            return true;
    return false;
}

bool sw_schema_requires(const json_t *schema, const char *property)
{
    return sw_schema_list_has(json_object_get(schema, "required"), property);
}

sw_strings sw_schema_keys(sw_arena *arena, const json_t *object)
{
    sw_strings keys = {0};
    for (void *at = json_object_iter((json_t *)object); at; at = json_object_iter_next((json_t *)object, at))
        SW_PUSH(arena, &keys, json_object_iter_key(at));
    return keys;
}

const char *sw_schema_type_meant(sw_str word)
{
    static const char *const words[][3] = {
        {"string", "str", "text"},    {"integer", "int", "long"}, {"number", "float", "double"},
        {"boolean", "bool", "flag"},  {"array", "list", "tuple"}, {"object", "dict", "map"},
        {"null", "none", "nonetype"},
    };
    for (size_t i = 0; i < SW_COUNT(words); i++)
        for (size_t j = 0; j < SW_COUNT(words[i]); j++)
            if (sw_str_is_ignoring_case(word, words[i][j]))
                return words[i][0];
    return NULL;
}
