/* Resolves a name to a verified skill and its dependencies. */
#include "swpm/run/subject.h"
#include "format/support/path.h"

enum { KEY_DIGITS = 32 };

const char *sw_subject_key(const sw_subject *subject, sw_arena *arena)
{
    const char *const parts[] = {subject->project->root, subject->skill->name, subject->who};
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    for (size_t i = 0; i < SW_COUNT(parts); i++)
        sw_hasher_add(&hasher, parts[i], strlen(parts[i]) + 1);
    const sw_digest digest = sw_hasher_finish(&hasher);
    return sw_arena_format(arena, "%.*s", KEY_DIGITS, sw_digest_hex(&digest).text);
}

static bool add_needs_of(sw_inventory *inventory, const sw_skill *skill, sw_subject *subject, sw_error **err)
{
    SW_EACH (dependency, &skill->dependencies) {
        sw_installed *found = sw_map_find(&inventory->by_name, dependency->name);
        if ((!found && dependency->optional) || sw_equal(dependency->name, subject->skill->name) ||
            json_object_get(subject->dependencies, dependency->name))
            continue;
        if (!found) {
            sw_error_raise(err, SW_FAILED, "not_runnable", "`%s` needs `%s`, which is not installed", skill->name,
                           dependency->name);
            return sw_error_hint(err, "run `swpm install %s`", dependency->name);
        }
        if (!sw_installed_verify(inventory, found, err))
            return sw_error_wrap(err, "`%s` needs `%s`", skill->name, dependency->name);
        sw_json_set_text(subject->dependencies, found->name, sw_path_resolve(inventory->arena, found->path));
        SW_PUSH(inventory->arena, &subject->members, found);
    }
    return true;
}

bool sw_subject_add_dependencies(sw_inventory *inventory, sw_subject *subject, sw_error **err)
{
    subject->dependencies = sw_json_own(inventory->arena, json_object());
    size_t next = subject->members.count;
    for (const sw_skill *skill = subject->skill; add_needs_of(inventory, skill, subject, err);) {
        if (next == subject->members.count)
            return true;
        if (!sw_installed_skill(inventory, subject->members.items[next++], &skill, err))
            return false;
    }
    return false;
}

static bool describe(sw_inventory *inventory, sw_installed *found, sw_subject *out, sw_error **err)
{
    const bool global = found->prefix == &inventory->global_prefix;
    SW_AUTO(sw_project) users = global ? sw_project_global(inventory->project->context) : NULL;
    *out = (sw_subject){.project = inventory->project,
                        .inventory = inventory,
                        .folder = sw_path_resolve(inventory->arena, found->path),
                        .who = sw_installed_who(inventory, found),
                        .prefix = sw_arena_text(inventory->arena, (users ? users : inventory->project)->prefix)};
    SW_PUSH(inventory->arena, &out->members, found);
    return sw_installed_skill(inventory, found, &out->skill, err) &&
           sw_installed_content(inventory, found, &out->digest, err);
}

bool sw_subject_identify(sw_inventory *inventory, const char *name, sw_subject *out, sw_error **err)
{
    sw_installed *found;
    return sw_inventory_find(inventory, name, &found, err) && describe(inventory, found, out, err);
}

bool sw_subject_find(sw_inventory *inventory, const char *name, sw_subject *out, sw_error **err)
{
    sw_installed *found;
    return sw_inventory_find(inventory, name, &found, err) && sw_installed_verify(inventory, found, err) &&
           describe(inventory, found, out, err) && sw_subject_add_dependencies(inventory, out, err);
}
