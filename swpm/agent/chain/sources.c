/* Where chains are defined: the project's files, the user's configuration, and installed packages. */
#include "swpm/agent/chain/sources.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "swpm/project/inventory.h"
#include "swpm/state/settings_file.h"

#define SKILLWARE_FILE ".skillware.yaml"

/* Names fold as those of skills do. */
static const char *folded(sw_arena *arena, const char *name)
{
    char *copy = sw_arena_text(arena, name);
    for (char *at = copy; *at; at++)
        *at = *at == '_' || *at == ' ' ? '-' : *at >= 'A' && *at <= 'Z' ? (char)(*at - 'A' + 'a') : *at;
    return copy;
}

typedef struct {
    sw_arena *arena;
    sw_chain_entries entries;
    sw_map positions; /* In `entries`, by folded name. */
} chain_list;

static void entry_add(chain_list *list, sw_chain_entry entry)
{
    const char *key = folded(list->arena, entry.name);
    if (sw_map_find(&list->positions, key))
        return;
    SW_PUSH(list->arena, &list->entries, entry);
    size_t *position = SW_ARENA_NEW(list->arena, size_t);
    *position = list->entries.count - 1;
    sw_map_put(list->arena, &list->positions, key, position);
}

/* Read afresh each time, so that a process that stays sees an edit. */
static bool file_add(chain_list *list, const char *path, sw_error **err)
{
    json_t *settings = NULL;
    if (!sw_settings_file_load(path, &settings, err))
        return false;
    json_t *chains = json_object_get(sw_json_own(list->arena, settings), "chains");
    if (chains && !json_is_null(chains) && !json_is_object(chains))
        return sw_error_set(err, "`chains` in `%s` must be a map from names to chains", path);
    const char *name;
    json_t *definition;
    json_object_foreach (chains, name, definition)
        entry_add(list, (sw_chain_entry){name, sw_json_text(definition, "description"), path, definition});
    return true;
}

static bool files_add(chain_list *list, sw_project *project, sw_error **err)
{
    return file_add(list, sw_path_join(list->arena, project->root, SW_PROJECT_FILE), err) &&
           file_add(list, sw_path_join(list->arena, project->root, SKILLWARE_FILE), err) &&
           file_add(list, sw_context_config_path(project->context, SW_CONFIG_USER), err);
}

static void packages_add(chain_list *list, sw_inventory *inventory)
{
    SW_EACH (each, &inventory->winners) {
        const sw_skill *skill = NULL;
        if (sw_installed_is_offered(*each, NULL) && sw_installed_skill(inventory, *each, &skill, NULL) &&
            sw_skill_is_chain(skill))
            entry_add(list, (sw_chain_entry){skill->name, skill->description, (*each)->path, NULL});
    }
}

bool sw_chains_list(sw_project *project, sw_arena *arena, sw_chain_entries *out, sw_error **err)
{
    chain_list list = {.arena = arena};
    sw_inventory *inventory = NULL;
    if (!files_add(&list, project, err) || !sw_inventory_open_in(project, arena, &inventory, err))
        return false;
    packages_add(&list, inventory);
    *out = list.entries;
    return true;
}

static bool missing_refuse(const chain_list *list, const char *name, sw_error **err)
{
    sw_strings names = {0};
    SW_EACH (entry, &list->entries)
        SW_PUSH(list->arena, &names, entry->name);
    sw_error_raise(err, SW_FAILED, "not_found", "there is no chain `%s`", name);
    const char *near = sw_text_nearest(name, &names);
    if (near)
        return sw_error_hint(err, "did you mean `%s`?", near);
    return sw_error_hint(err, "`swpm chain list` shows the chains; define one under `chains:` in `%s`",
                         SW_PROJECT_FILE);
}

bool sw_chain_find(sw_project *project, const char *name, sw_arena *arena, sw_chain **out, bool *packaged,
                   sw_error **err)
{
    chain_list list = {.arena = arena};
    if (!files_add(&list, project, err))
        return false;
    const size_t *position = sw_map_find(&list.positions, folded(arena, name));
    *packaged = !position;
    if (position) {
        const sw_chain_entry *entry = &list.entries.items[*position];
        return sw_chain_parse(entry->name, entry->definition, arena, out, err);
    }
    sw_inventory *inventory = NULL;
    sw_installed *installed = NULL;
    const sw_skill *skill = NULL;
    if (!sw_inventory_open_in(project, arena, &inventory, err))
        return false;
    *out = NULL;
    if (sw_inventory_find(inventory, name, &installed, NULL) &&
        !(sw_installed_skill(inventory, installed, &skill, err) && sw_chain_of_skill(skill, arena, out, err)))
        return false;
    if (*out)
        return true;
    packages_add(&list, inventory);
    return missing_refuse(&list, name, err);
}
