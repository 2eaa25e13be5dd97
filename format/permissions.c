/* The permissions that a skill asks for, to and from their manifest form. */
#include "format/manifest_error.h"
#include "format/skill.h"
#include "format/yaml.h"

enum { MAX_TARGETS = 256 };

static bool is_target(const json_t *value)
{
    const sw_str text = sw_json_view(value);
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.data[i] < ' ')
            return false;
    return text.length > 0 && text.length <= SW_TREE_MAX_PATH;
}

/* A list, one text, or `true` for `whole`. */
static bool read_targets(const char *key, const json_t *value, const char *whole, sw_arena *arena, sw_strings *out,
                         sw_error **err)
{
    bool all = false;
    if (json_is_null(value) || sw_yaml_to_bool(value, &all)) {
        if (all)
            sw_strings_add_once(arena, out, whole);
        return true;
    }
    const size_t count = json_is_array(value) ? json_array_size(value) : 1;
    if (count > MAX_TARGETS)
        return sw_manifest_error(err, "`permissions.%s` has more than %d items", key, MAX_TARGETS);
    for (size_t i = 0; i < count; i++) {
        const json_t *target = json_is_array(value) ? json_array_get(value, i) : value;
        if (!is_target(target))
            return sw_manifest_error(err, "`permissions.%s` must be a list of one-line texts (a lone `~` needs quotes)",
                                     key);
        sw_strings_add_once(arena, out, sw_arena_str(arena, sw_json_view(target)));
    }
    return true;
}

static bool read_permission(const char *key, const json_t *value, sw_arena *arena, sw_permissions *out, sw_error **err)
{
    if (sw_equal(key, "read"))
        return read_targets(key, value, ".", arena, &out->read, err);
    if (sw_equal(key, "write"))
        return read_targets(key, value, ".", arena, &out->write, err);
    if (sw_equal(key, "exec"))
        return read_targets(key, value, "*", arena, &out->exec, err);
    if (!sw_equal(key, "network"))
        return sw_manifest_error(err, "`%.100s` is no permission: they are `network`, `read`, `write` and `exec`", key);
    /* The sandbox cannot tell hosts apart, so a list of them asks for the network as a whole. */
    sw_strings hosts = {0};
    if (!read_targets(key, value, "*", arena, &hosts, err))
        return false;
    out->network = hosts.count > 0 && !sw_equal(hosts.items[0], "none");
    return true;
}

bool sw_permissions_from_json(const json_t *json, sw_arena *arena, sw_permissions *out, sw_error **err)
{
    *out = (sw_permissions){0};
    if (json && !json_is_null(json) && !json_is_object(json) && !json_is_array(json))
        return sw_manifest_error(err, "`permissions` must be a map of `network`, `read`, `write` and `exec`");
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)json, key, value)
        if (!read_permission(key, value, arena, out, err))
            return false;
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!read_permission(sw_arena_str(arena, sw_json_view(json_array_get(json, i))), json_true(), arena, out, err))
            return false;
    return true;
}

json_t *sw_permissions_to_json(const sw_permissions *permissions)
{
    json_t *out = json_object();
    if (permissions->network)
        json_object_set_new(out, "network", json_true());
    if (permissions->read.count)
        json_object_set_new(out, "read", sw_json_from_strings(&permissions->read));
    if (permissions->write.count)
        json_object_set_new(out, "write", sw_json_from_strings(&permissions->write));
    if (permissions->exec.count)
        json_object_set_new(out, "exec", sw_json_from_strings(&permissions->exec));
    return out;
}

sw_strings sw_permissions_list(sw_arena *arena, const sw_permissions *permissions)
{
    sw_strings list = {0};
    if (permissions->network)
        SW_PUSH(arena, &list, "network");
    SW_EACH (path, &permissions->read)
        SW_PUSH(arena, &list, sw_arena_format(arena, "read:%s", *path));
    SW_EACH (path, &permissions->write)
        SW_PUSH(arena, &list, sw_arena_format(arena, "write:%s", *path));
    SW_EACH (program, &permissions->exec)
        SW_PUSH(arena, &list, sw_arena_format(arena, "exec:%s", *program));
    return list;
}
