/* Reads maps of settings that people write. */
#include "swpm/state/settings.h"
#include "format/support/text.h"

static bool refuse_key(const char *key, const char *const *keys, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_strings known = {0};
    for (; *keys; keys++)
        SW_PUSH(arena, &known, *keys);
    const char *nearest = sw_text_nearest(key, &known);
    sw_error_raise(err, SW_FAILED, "bad_setting", "there is no setting `%s`", key);
    if (nearest)
        return sw_error_hint(err, "did you mean `%s`?", nearest);
    return sw_error_hint(err, "the settings here are %s", sw_strings_join(arena, &known, ", "));
}

bool sw_settings_read(const json_t *map, const char *const *keys, const json_t **values, sw_error **err)
{
    for (size_t i = 0; keys[i]; i++)
        values[i] = NULL;
    if (map && !json_is_null(map) && !json_is_object(map))
        return sw_error_raise(err, SW_FAILED, "bad_setting", "expected `key: value` lines, such as `%s: ...`", keys[0]);
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)map, key, value) {
        SW_AUTO_FREE char *spelling = sw_strdup(key);
        for (char *underscore = spelling; (underscore = strchr(underscore, '_'));)
            *underscore = '-';
        size_t i = 0;
        while (keys[i] && !sw_str_is_ignoring_case(sw_str_from(spelling), keys[i]))
            i++;
        if (!keys[i])
            return refuse_key(key, keys, err);
        if (values[i])
            return sw_error_raise(err, SW_FAILED, "bad_setting", "`%s` is given twice", keys[i]);
        values[i] = json_is_null(value) ? NULL : value;
    }
    return true;
}

bool sw_setting_text(const json_t *value, const char *key, sw_arena *arena, const char **out, sw_error **err)
{
    if (json_is_string(value))
        *out = sw_arena_str(arena, sw_str_trim(sw_json_view(value)));
    else if (json_is_integer(value))
        *out = sw_arena_format(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (value)
        return sw_error_raise(err, SW_FAILED, "bad_setting", "`%s` must be text", key);
    return true;
}

bool sw_setting_list(const json_t *value, const char *key, sw_arena *arena, sw_strings *out, sw_error **err)
{
    const size_t count = json_is_array(value) ? json_array_size(value) : value != NULL;
    for (size_t i = 0; i < count; i++) {
        const char *text = NULL;
        if (!sw_setting_text(json_is_array(value) ? json_array_get(value, i) : value, key, arena, &text, NULL))
            return sw_error_raise(err, SW_FAILED, "bad_setting", "`%s` must be a list of texts", key);
        SW_PUSH(arena, out, text);
    }
    return true;
}
