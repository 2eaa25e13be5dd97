/* A skill's dependencies, to and from their manifest form: a map from name to range, or a list of `name@range`. */
#include "format/manifest_error.h"
#include "format/name.h"
#include "format/skill.h"
#include "format/version.h"

static bool add_dependency(sw_str name, sw_str range, bool optional, sw_arena *arena, sw_dependencies *out,
                           sw_error **err)
{
    range = sw_str_trim(range);
    sw_dependency dependency = {.range = range.length ? sw_arena_str(arena, range) : "*", .optional = optional};
    const sw_range *parsed;
    if (!sw_name_parse(name, arena, &dependency.name, err))
        return sw_error_hint(err, "this lists other skills; Python packages go under `requirements`");
    if (!sw_range_parse(range, arena, &parsed, err))
        return sw_error_wrap(err, "cannot read the range of `%s`", dependency.name);
    if (sw_range_is_impossible(parsed))
        return sw_manifest_error(err, "no version of `%s` can ever match `%s`", dependency.name, dependency.range);
    if (out->count == SW_SKILL_MAX_DEPENDENCIES)
        return sw_manifest_error(err, "there are more than %d", SW_SKILL_MAX_DEPENDENCIES);
    SW_EACH (earlier, out)
        if (sw_equal(earlier->name, dependency.name))
            return sw_manifest_error(err, "`%s` is listed twice", dependency.name);
    SW_PUSH(arena, out, dependency);
    return true;
}

static bool add_all(const json_t *json, bool optional, sw_arena *arena, sw_dependencies *out, sw_error **err)
{
    if (!json || json_is_null(json))
        return true;
    if (json_is_string(json)) {
        sw_str name, range;
        sw_str_cut(sw_json_view(json), '@', &name, &range);
        return add_dependency(name, range, optional, arena, out, err);
    }
    if (!json_is_object(json) && !json_is_array(json))
        return sw_manifest_error(err, "it must be a map from each skill's name to a version range");
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!add_all(json_array_get(json, i), optional, arena, out, err))
            return false;
    const char *name;
    json_t *range;
    json_object_foreach ((json_t *)json, name, range) {
        if (!json_is_string(range) && !json_is_null(range))
            return sw_manifest_error(err, "the range of `%.200s` must be text, such as `^1.2`", name);
        if (!add_dependency(sw_str_from(name), sw_json_view(range), optional, arena, out, err))
            return false;
    }
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const sw_dependency *)a)->name, ((const sw_dependency *)b)->name);
}

bool sw_dependencies_from_json(const json_t *json, bool optional, sw_arena *arena, sw_dependencies *out, sw_error **err)
{
    if (!add_all(json, optional, arena, out, err))
        return sw_error_wrap(err, "cannot read `%sdependencies`", optional ? "optional_" : "");
    SW_SORT(out, compare_names);
    return true;
}

json_t *sw_dependencies_to_json(const sw_dependencies *dependencies, bool optional)
{
    json_t *out = json_object();
    SW_EACH (dependency, dependencies)
        if (dependency->optional == optional)
            sw_json_set_text(out, dependency->name, dependency->range);
    return out;
}
