/* Grants as values: reading, combining and comparing them with what a manifest asks for. */
#include "swpm/run/grants.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "swpm/run/secrets.h"
#include "swpm/state/policy.h"

sw_grants sw_grants_empty(sw_arena *arena)
{
    return (sw_grants){.env = sw_json_own(arena, json_object()), .secrets = sw_json_own(arena, json_object())};
}

const char *sw_grants_whole_kind(const char *kind)
{
    static const char *const wholes[][2] = {
        {"network", "network"}, {"read", "any:read"}, {"write", "any:write"}, {"exec", "any:exec"}};
    for (size_t i = 0; i < SW_COUNT(wholes); i++)
        if (sw_equal(kind, wholes[i][0]))
            return wholes[i][1];
    return NULL;
}

const char *sw_grants_path(const sw_context *context, const char *base, const char *path, sw_arena *arena)
{
    if (!base)
        return path;
    if (path[0] == '~' && (path[1] == '/' || path[1] == '\0'))
        return sw_path_resolve(arena, sw_arena_format(arena, "%s%s", context->user_home, path + 1));
    return sw_path_resolve(arena, sw_path_join(arena, base, path));
}

static bool read_texts(const json_t *document, const char *key, sw_arena *arena, sw_strings *out, sw_error **err)
{
    const json_t *value = json_object_get(document, key);
    *out = sw_json_to_strings(arena, value);
    const size_t expected = json_is_array(value) ? json_array_size(value) : value && !json_is_null(value);
    return (out->count == expected && !sw_strings_contain(out, "")) ||
           sw_error_usage(err, "the `%s` grant needs a list of texts, none of them empty", key);
}

static bool add_paths(sw_strings *to, const json_t *document, const char *key, const sw_context *context,
                      const char *base, sw_arena *arena, sw_error **err)
{
    sw_strings paths;
    if (!read_texts(document, key, arena, &paths, err))
        return false;
    SW_EACH (path, &paths) {
        const bool program_name = sw_equal(key, "exec") && !strchr(*path, '/');
        sw_strings_add_once(arena, to, program_name ? *path : sw_grants_path(context, base, *path, arena));
    }
    return true;
}

static bool add_variables(sw_grants *grants, const json_t *document, const sw_context *context, const char *base,
                          sw_arena *arena, sw_error **err)
{
    json_t *env = json_object_get(document, "env");
    json_t *secrets = json_object_get(document, "secrets");
    if (!sw_variables_check(env, "env", err) || !sw_variables_check(secrets, "secrets", err))
        return false;

    const char *name;
    json_t *value;
    json_object_foreach (env, name, value) {
        json_object_set_new(grants->env, name, json_copy(value));
        json_object_del(grants->secrets, name);
    }
    json_object_foreach (secrets, name, value) {
        sw_str file = sw_json_view(value);
        const char *source = file.data;
        if (!sw_secret_source_check(name, source, err))
            return false;
        if (sw_str_take_prefix(&file, "file:") && base && file.data[0] != '/')
            source = sw_arena_format(arena, "file:%s", sw_grants_path(context, base, file.data, arena));
        sw_json_set_text(grants->secrets, name, source);
        json_object_del(grants->env, name);
    }
    return true;
}

static bool check_members(const json_t *document, sw_error **err)
{
    const char *names[] = {"network", "read", "write", "exec", "env", "secrets", "declined"};
    const sw_strings known = {names, SW_COUNT(names), 0};
    if (!json_is_object(document))
        return sw_error_usage(err, "grants must be an object");
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)document, key, value) {
        if (!sw_strings_contain(&known, key)) {
            sw_error_usage(err, "there is no grant called `%s`", key);
            return sw_error_hint(err, "use `network`, `read`, `write`, `exec`, `env` or `secrets`");
        }
        if (sw_equal(key, "network") && !json_is_boolean(value))
            return sw_error_usage(err, "the `network` grant is true or false");
    }
    return true;
}

bool sw_grants_add(sw_grants *grants, const json_t *document, const sw_context *context, const char *base,
                   sw_arena *arena, sw_error **err)
{
    sw_permissions *permissions = &grants->permissions;
    sw_strings declined;
    if (!document)
        return true;
    if (!check_members(document, err) || !add_paths(&permissions->read, document, "read", context, base, arena, err) ||
        !add_paths(&permissions->write, document, "write", context, base, arena, err) ||
        !add_paths(&permissions->exec, document, "exec", context, base, arena, err) ||
        !add_variables(grants, document, context, base, arena, err) ||
        !read_texts(document, "declined", arena, &declined, err))
        return false;
    permissions->network |= json_is_true(json_object_get(document, "network"));
    SW_EACH (permission, &declined)
        sw_strings_add_once(arena, &grants->declined, *permission);
    return true;
}

static void add_each(sw_strings *to, const sw_strings *more, sw_arena *arena)
{
    SW_EACH (text, more)
        sw_strings_add_once(arena, to, *text);
}

static void remove_each(sw_strings *from, const sw_strings *less)
{
    size_t kept = 0;
    SW_EACH (text, from)
        if (!sw_strings_contain(less, *text))
            from->items[kept++] = *text;
    from->count = kept;
}

static void remove_variables(sw_grants *grants, json_t *variables)
{
    const char *name;
    json_t *value;
    json_object_foreach (variables, name, value) {
        json_object_del(grants->env, name);
        json_object_del(grants->secrets, name);
    }
}

void sw_grants_merge(sw_grants *grants, const sw_grants *more, sw_arena *arena)
{
    grants->permissions.network |= more->permissions.network;
    add_each(&grants->permissions.read, &more->permissions.read, arena);
    add_each(&grants->permissions.write, &more->permissions.write, arena);
    add_each(&grants->permissions.exec, &more->permissions.exec, arena);
    add_each(&grants->declined, &more->declined, arena);
    remove_variables(grants, more->env);
    remove_variables(grants, more->secrets);
    json_object_update(grants->env, more->env);
    json_object_update(grants->secrets, more->secrets);
}

void sw_grants_subtract(sw_grants *grants, const sw_grants *less)
{
    grants->permissions.network &= !less->permissions.network;
    remove_each(&grants->permissions.read, &less->permissions.read);
    remove_each(&grants->permissions.write, &less->permissions.write);
    remove_each(&grants->permissions.exec, &less->permissions.exec);
    remove_each(&grants->declined, &less->declined);
    remove_variables(grants, less->env);
    remove_variables(grants, less->secrets);
}

json_t *sw_grants_to_json(const sw_grants *grants)
{
    const sw_permissions *permissions = &grants->permissions;
    return json_pack("{sb so so so sO sO so}", "network", permissions->network, "read",
                     sw_json_from_strings(&permissions->read), "write", sw_json_from_strings(&permissions->write),
                     "exec", sw_json_from_strings(&permissions->exec), "env", grants->env, "secrets", grants->secrets,
                     "declined", sw_json_from_strings(&grants->declined));
}

sw_strings sw_grants_list(const sw_grants *grants, sw_arena *arena)
{
    sw_strings list = sw_permissions_list(arena, &grants->permissions);
    const char *name;
    json_t *value;
    json_object_foreach (grants->env, name, value)
        SW_PUSH(arena, &list, sw_arena_format(arena, "env:%s", name));
    json_object_foreach (grants->secrets, name, value)
        SW_PUSH(arena, &list, sw_arena_format(arena, "secret:%s", name));
    return list;
}

bool sw_grants_have_kind(const sw_grants *grants, const char *permission)
{
    sw_str kind;
    sw_str_cut(sw_str_from(permission), ':', &kind, NULL);
    return (sw_str_is(kind, "network") && grants->permissions.network) ||
           (sw_str_is(kind, "read") && grants->permissions.read.count) ||
           (sw_str_is(kind, "write") && grants->permissions.write.count) ||
           (sw_str_is(kind, "exec") && grants->permissions.exec.count) ||
           (sw_str_is(kind, "secrets") && json_object_size(grants->secrets));
}

bool sw_grants_check_policy(const sw_grants *grants, bool unconfined, sw_project *project, sw_error **err)
{

    SW_AUTO(sw_arena) arena = sw_arena_new();
    const sw_policy *policy = NULL;
    for (size_t i = 0; i < SW_POLICY_KIND_COUNT; i++) {
        /* Nothing holds back a skill that is not confined, so it counts as having every permission. */
        if (!sw_grants_have_kind(grants, sw_policy_kinds[i]) &&
            (!unconfined || sw_equal(sw_policy_kinds[i], "secrets")))
            continue;
        const json_t *settings;
        if (!policy && (!sw_project_settings(project, &settings, err) ||
                        !sw_policy_load(project->context, settings, arena, &policy, err)))
            return false;
        if (!sw_policy_check_permission(policy, sw_policy_kinds[i], err))
            return false;
    }
    return true;
}

bool sw_grants_asked(const sw_subject *subject, sw_arena *arena, sw_grants *out, sw_error **err)
{
    const sw_project *project = subject->project;
    *out = sw_grants_empty(arena);
    SW_AUTO(json_t) document = sw_permissions_to_json(&subject->skill->permissions);
    json_t *secrets = json_object();
    json_object_set_new(document, "secrets", secrets);
    SW_EACH (variable, &subject->skill->env_vars)
        if (!sw_str_starts_with(sw_str_from(variable->name), "SWPM_")) /* Such as the signing key. */
            sw_json_set_text(secrets, variable->name, "env");
    return sw_grants_add(out, document, project->context, project->root, arena, err);
}

static bool is_beneath_any(const char *path, const sw_strings *folders)
{
    SW_EACH (folder, folders)
        if (sw_path_is_within(path, *folder))
            return true;
    return false;
}

/* The path or program of a permission as a grant would have it. NULL for the network. */
static const char *target_of(const sw_project *project, const char *permission, sw_str *kind, sw_arena *arena)
{
    sw_str what;
    if (!sw_str_cut(sw_str_from(permission), ':', kind, &what))
        return NULL;
    const bool program_name = sw_str_is(*kind, "exec") && !strchr(what.data, '/');
    return program_name ? what.data : sw_grants_path(project->context, project->root, what.data, arena);
}

static bool is_granted(const sw_project *project, const sw_permissions *granted, const char *permission,
                       sw_arena *arena)
{
    sw_str kind;
    const char *path = target_of(project, permission, &kind, arena);
    if (!path)
        return granted->network;
    if (sw_str_is(kind, "exec"))
        return sw_strings_contain(&granted->exec, path) || sw_strings_contain(&granted->exec, "*");
    return is_beneath_any(path, &granted->write) || (sw_str_is(kind, "read") && is_beneath_any(path, &granted->read));
}

const char *sw_grants_flags(const sw_subject *subject, const sw_strings *permissions, sw_arena *arena)
{
    SW_AUTO_BUF sw_buf flags = {0};
    SW_EACH (permission, permissions) {
        sw_str kind;
        const char *target = target_of(subject->project, *permission, &kind, arena);
        sw_buf_printf(&flags, " --%.*s%s%s", SW_STR_ARG(kind), target ? " " : "",
                      target ? sw_text_shell_word(arena, target) : "");
    }
    return sw_arena_text(arena, sw_buf_text(&flags));
}

bool sw_grants_tolerate(const sw_grants *grants, const char *kind, const char *path)
{
    SW_EACH (entry, &grants->declined) {
        sw_str folder = sw_str_from(*entry);
        if (sw_equal(*entry, sw_grants_whole_kind(kind)) ||
            (sw_str_take_prefix(&folder, SW_TOLERATED) && sw_path_is_within(path, folder.data)))
            return true;
    }
    return false;
}

sw_strings sw_grants_unanswered(const sw_subject *subject, const sw_grants *grants, sw_arena *arena)
{
    const sw_strings asked = sw_permissions_list(arena, &subject->skill->permissions);
    sw_strings open = {0};
    SW_EACH (permission, &asked)
        if (!sw_strings_contain(&grants->declined, *permission) &&
            !is_granted(subject->project, &grants->permissions, *permission, arena))
            SW_PUSH(arena, &open, *permission);
    return open;
}
