/* Reads manifest keys. What only describes a skill is tolerated in any shape; what governs it must be right. */
#include "format/manifest.h"
#include "format/parameters.h"
#include "format/support/clock.h"
#include "format/yaml.h"

json_t *sw_manifest_take(json_t *keys, const char *key, sw_arena *arena)
{
    json_t *value = json_object_get(keys, key);
    value = value && !json_is_null(value) ? sw_json_own(arena, json_incref(value)) : NULL;
    json_object_del(keys, key);
    return value;
}

static const char *as_text(sw_arena *arena, const json_t *value)
{
    if (!value || json_is_string(value))
        return json_string_value(value);
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(value, JSON_ENCODE_ANY, &text);
    return sw_arena_str(arena, sw_buf_view(&text));
}

const char *sw_manifest_take_text(json_t *keys, const char *key, sw_arena *arena, sw_skill *skill)
{
    const json_t *value = sw_manifest_take(keys, key, arena);
    if (json_is_array(value) || json_is_object(value))
        SW_SKILL_WARN(arena, skill, "`%s` should be text, and YAML reads it as a %s; put it in quotes", key,
                      json_is_array(value) ? "list" : "map");
    return as_text(arena, value);
}

/* A list, or one value for a list of one. */
static sw_strings take_texts(json_t *keys, const char *key, sw_arena *arena)
{
    const json_t *value = sw_manifest_take(keys, key, arena);
    sw_strings texts = {0};
    if (value && !json_is_array(value))
        SW_PUSH(arena, &texts, as_text(arena, value));
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_is_null(json_array_get(value, i)))
            SW_PUSH(arena, &texts, as_text(arena, json_array_get(value, i)));
    return texts;
}

static bool is_variable_name(const char *name)
{
    return name && name[0] && !(name[0] >= '0' && name[0] <= '9') &&
           name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_")] == 0;
}

/* `details` is {description, required}; anything else means required, as in Skillware. */
static bool add_env_var(const char *name, const json_t *details, sw_arena *arena, sw_skill *skill, sw_error **err)
{
    if (!is_variable_name(name))
        return sw_manifest_error(err, "`env_vars` holds `%.100s`, which is not a variable's name", name ? name : "");
    sw_env_var variable = {.name = name, .required = !json_is_object(details)};
    variable.description = json_is_string(details) ? json_string_value(details) : sw_json_text(details, "description");
    sw_yaml_to_bool(json_object_get(details, "required"), &variable.required);
    SW_PUSH(arena, &skill->env_vars, variable);
    return true;
}

static bool read_env_vars(json_t *variables, sw_arena *arena, sw_skill *skill, sw_error **err)
{
    if (variables && !json_is_object(variables) && !json_is_array(variables))
        return add_env_var(as_text(arena, variables), NULL, arena, skill, err);
    const char *name;
    json_t *details;
    json_object_foreach (variables, name, details)
        if (!add_env_var(name, details, arena, skill, err))
            return false;
    for (size_t i = 0; i < json_array_size(variables); i++) {
        const json_t *item = json_array_get(variables, i);
        const bool is_map = json_is_object(item);
        if (!add_env_var(is_map ? sw_json_text(item, "name") : as_text(arena, item), is_map ? item : NULL, arena, skill,
                         err))
            return false;
    }
    return true;
}

/* A misspelt `destructive` must not switch the gate off, so an unknown effect is an error. */
static bool read_effects(json_t *keys, sw_arena *arena, sw_skill *skill, sw_error **err)
{
    const sw_strings effects = take_texts(keys, "effects", arena);
    SW_EACH (effect, &effects) {
        const sw_str word = sw_str_trim(sw_str_from(*effect));
        if (sw_str_is_ignoring_case(word, "destructive"))
            skill->destructive = true;
        else if (!sw_str_is_ignoring_case(word, "none") && !sw_str_is_ignoring_case(word, "read-only"))
            return sw_manifest_error(err, "`effects` is `%.100s`, and can be `destructive`, `read-only` or `none`",
                                     *effect);
    }
    return true;
}

static bool read_entry(json_t *keys, sw_arena *arena, sw_skill *skill, sw_error **err)
{
    const json_t *entry = sw_manifest_take(keys, "entry", arena);
    if (!entry)
        return true;
    if (!json_is_string(entry))
        return sw_manifest_error(err, "`entry` must be the path of one file in the skill");
    sw_str path = sw_json_view(entry);
    sw_str_take_prefix(&path, "./");
    skill->entry = path.data;
    return sw_file_path_check(skill->entry, err) || sw_error_wrap(err, "`entry` must be a file inside the skill");
}

static bool read_call_settings(json_t *keys, sw_arena *arena, sw_skill *skill, sw_error **err)
{
    const json_t *worker = sw_manifest_take(keys, "worker", arena), *timeout = sw_manifest_take(keys, "timeout", arena);
    if (worker && !sw_yaml_to_bool(worker, &skill->worker))
        return sw_manifest_error(err, "`worker` must be true or false");
    int64_t seconds = json_integer_value(timeout);
    if (timeout && ((!json_is_integer(timeout) && !sw_duration_parse(sw_json_view(timeout), &seconds)) || seconds < 1 ||
                    seconds > SW_SKILL_MAX_TIMEOUT_SECONDS))
        return sw_manifest_error(err, "`timeout` must be a whole number of seconds, from 1 to %d",
                                 SW_SKILL_MAX_TIMEOUT_SECONDS);
    skill->timeout_seconds = (int)seconds;
    return true;
}

static void rename_first(json_t *object, const char *name, const char *const *aliases)
{
    for (; *aliases && !json_object_get(object, name); aliases++)
        if (json_object_get(object, *aliases)) {
            json_object_set(object, name, json_object_get(object, *aliases));
            json_object_del(object, *aliases);
        }
}

static void read_examples(const json_t *written, sw_arena *arena, sw_skill *skill)
{
    json_t *examples = sw_json_own(arena, json_array());
    for (size_t i = 0; i < json_array_size(written); i++) {
        SW_AUTO(json_t) example = json_copy(json_array_get(written, i));
        rename_first(example, "arguments", (const char *[]){"args", "input", "params", NULL});
        rename_first(example, "result", (const char *[]){"expect", "expected", "returns", "output", NULL});
        if (json_is_object(json_object_get(example, "arguments")))
            json_array_append(examples, example);
        else
            SW_SKILL_WARN(arena, skill, "example %zu was left out: it has no map of `arguments`", i + 1);
    }
    if (written && !json_is_array(written))
        SW_SKILL_WARN(arena, skill, "`examples` was left out: it is not a list");
    skill->examples = json_array_size(examples) ? examples : NULL;
}

static bool read_schema(json_t *keys, const char *key, sw_arena *arena, json_t **out, sw_error **err)
{
    json_t *written = sw_manifest_take(keys, key, arena);
    if (!written)
        return true;
    if (!sw_parameters_to_schema(written, out, err))
        return sw_error_wrap(err, "cannot read `%s`", key);
    sw_json_own(arena, *out);
    return true;
}

static void read_descriptive_keys(json_t *keys, sw_arena *arena, sw_skill *skill)
{
    const char *description = sw_manifest_take_text(keys, "description", arena, skill);
    skill->description = description ? description : "";
    skill->short_description = sw_manifest_take_text(keys, "short_description", arena, skill);
    skill->license = sw_manifest_take_text(keys, "license", arena, skill);
    skill->constitution = as_text(arena, sw_manifest_take(keys, "constitution", arena));
    skill->requirements = take_texts(keys, "requirements", arena);
    skill->use_when = take_texts(keys, "use_when", arena);
    skill->not_for = take_texts(keys, "not_for", arena);
    skill->tags = take_texts(keys, "tags", arena);
    read_examples(sw_manifest_take(keys, "examples", arena), arena, skill);

    rename_first(keys, "outputs", (const char *[]){"output", NULL});
    skill->outputs = sw_manifest_take(keys, "outputs", arena);
    json_t *issuer = sw_manifest_take(keys, "issuer", arena);
    skill->issuer = !issuer || json_is_object(issuer)
                        ? issuer
                        : sw_json_own(arena, json_pack("{ss}", "name", as_text(arena, issuer)));
    sw_yaml_to_bool(json_object_get(json_object_get(keys, "metadata"), "internal"), &skill->internal);
    sw_yaml_to_bool(json_object_get(keys, "disable-model-invocation"), &skill->user_only);
}

bool sw_manifest_read(json_t *keys, sw_arena *arena, sw_skill *skill, sw_error **err)
{
    read_descriptive_keys(keys, arena, skill);
    if (!read_schema(keys, "parameters", arena, &skill->parameters, err) ||
        !read_schema(keys, "returns", arena, &skill->returns, err) || !read_entry(keys, arena, skill, err) ||
        !read_effects(keys, arena, skill, err) || !read_call_settings(keys, arena, skill, err) ||
        !read_env_vars(sw_manifest_take(keys, "env_vars", arena), arena, skill, err) ||
        !sw_permissions_from_json(sw_manifest_take(keys, "permissions", arena), arena, &skill->permissions, err) ||
        !sw_dependencies_from_json(sw_manifest_take(keys, "dependencies", arena), false, arena, &skill->dependencies,
                                   err) ||
        !sw_dependencies_from_json(sw_manifest_take(keys, "optional_dependencies", arena), true, arena,
                                   &skill->dependencies, err))
        return false;
    skill->extra = json_object_size(keys) ? keys : NULL;
    return true;
}
