/* Reads and writes the `skills` of swpm.yaml. */
#include "swpm/project/wants.h"
#include "format/name.h"
#include "format/support/text.h"
#include "format/version.h"
#include "format/yaml_edit.h"

bool sw_keys_check(const json_t *object, const char *const *known, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_strings names = {0};
    for (; *known; known++)
        SW_PUSH(arena, &names, *known);
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        if (sw_strings_contain(&names, key))
            continue;
        const char *nearest = sw_text_nearest(key, &names);
        sw_error_set(err, "`%s` is not a key that swpm knows", key);
        return nearest ? sw_error_hint(err, "did you mean `%s`?", nearest)
                       : sw_error_hint(err, "the keys there are %s", sw_strings_join(arena, &names, ", "));
    }
    return true;
}

static bool read_want(const json_t *entry, sw_arena *arena, sw_want *want, sw_error **err)
{
    static const char *const keys[] = {"version", "registry", "source", "path", "except-agents", NULL};
    if (!sw_name_parse(sw_str_from(want->key), arena, &want->name, err))
        return false;
    if (json_is_object(entry)) {
        if (!sw_keys_check(entry, keys, err))
            return false;
        want->range = sw_json_text(entry, "version");
        want->registry = sw_json_text(entry, "registry");
        want->source = sw_json_text(entry, "source");
        want->path = sw_json_text(entry, "path");
        want->except_agents = sw_json_to_strings(arena, json_object_get(entry, "except-agents"));
    } else if (json_is_string(entry))
        *(strpbrk(json_string_value(entry), ":/") ? &want->source : &want->range) = json_string_value(entry);
    else if (!json_is_null(entry))
        return sw_error_set(err, "it is neither a range, a source nor a map");
    if (want->source && (want->range || want->registry))
        return sw_error_set(err, "it has a `source`, and so cannot have a `version` or `registry`");
    const sw_range *range;
    return !want->range || sw_range_parse(sw_str_from(want->range), arena, &range, err);
}

bool sw_wants_read(const json_t *settings, sw_arena *arena, sw_map *out, sw_error **err)
{
    json_t *skills = json_object_get(settings, "skills"), *entry;
    if (skills && !json_is_null(skills) && !json_is_object(skills)) {
        sw_error_set(err, "`skills` is not a map");
        return sw_error_hint(err, "write a line for each skill, such as `pdf: ^1.2`");
    }
    const char *key;
    json_object_foreach (skills, key, entry) {
        sw_want *want = SW_ARENA_NEW(arena, sw_want);
        want->key = key;
        if (!read_want(entry, arena, want, err))
            return sw_error_wrap(err, "in the skill `%s`", key);
        const sw_want *twin = sw_map_find(out, want->name);
        if (twin)
            return sw_error_set(err, "`%s` and `%s` are one name", twin->key, key) || sw_error_hint(err, "remove one");
        sw_map_put(arena, out, want->name, want);
    }
    return true;
}

sw_want *sw_wants_find(const sw_map *wants, const char *name)
{
    sw_want *want = sw_map_find(wants, name);
    return want && !want->removed ? want : NULL;
}

static json_t *want_to_json(const sw_want *want)
{
    if (!want->source && !want->registry && !want->except_agents.count)
        return sw_json_from_text(want->range ? want->range : "*");
    json_t *entry = json_object();
    sw_json_set_text(entry, "version", want->range);
    sw_json_set_text(entry, "registry", want->registry);
    sw_json_set_text(entry, "source", want->source);
    sw_json_set_text(entry, "path", want->path);
    if (want->except_agents.count)
        json_object_set_new(entry, "except-agents", sw_json_from_strings(&want->except_agents));
    return entry;
}

bool sw_wants_write(const sw_map *wants, const json_t *settings, sw_buf *text, sw_error **err)
{
    SW_AUTO(json_t) changes = json_object();
    SW_EACH (entry, &wants->entries) {
        const sw_want *want = entry->value;
        if (!want->changed && !want->removed)
            continue;
        const char *key = want->key ? want->key : want->name;
        SW_AUTO(json_t) value = want->removed ? json_null() : want_to_json(want);
        if (want->removed || !json_equal(value, json_object_get(json_object_get(settings, "skills"), key)))
            json_object_set(changes, key, value);
    }
    return !json_object_size(changes) || sw_yaml_update(text, SW_YAML_PATH("skills"), changes, err);
}
