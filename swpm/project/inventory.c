/* Gathers the tiers, and picks the winner of each name. */
#include "swpm/project/inventory.h"
#include "format/name.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "swpm/project/drift.h"
#include "swpm/project/fingerprint.h"
#include "swpm/project/journal.h"
#include "swpm/project/loose.h"
#include "swpm/project/takeover.h"
#include "swpm/sources/registries.h"
#include "swpm/sources/registry_memory.h"
#include "swpm/state/consents.h"

typedef struct {
    sw_inventory *inventory;
    sw_map claimed; /* Folders that are in the inventory already, or are agents' copies and so no tier. */
    sw_strings watched;
} gathering;

bool sw_record_status(sw_context *context, const sw_record *record, sw_arena *arena, sw_map *seen,
                      sw_release_status *out, sw_error **err)
{
    *out = (sw_release_status){SW_RELEASE_LIVE, NULL};
    if (!record->signer)
        return true;
    const sw_revocations *list = record->identity ? sw_map_find(seen, record->identity) : NULL;
    if (record->identity && !list) {
        sw_digest identity;
        sw_registry_memory memory;
        const bool is_local = !sw_digest_parse(sw_str_from(record->identity), &identity);
        if (!sw_registry_memory_load(context, is_local ? NULL : &identity, arena, &memory, err))
            return false;
        list = memory.revocations;
        sw_map_put(arena, seen, record->identity, list);
    }
    if (list && !list->entries.count)
        return true;
    sw_public_key signer;
    if (!sw_public_key_parse(sw_str_from(record->signer), &signer, err))
        return false;
    if (!list)
        return sw_registry_memory_status(context, record->pin.name, record->pin.version, &signer, arena, out, err);
    *out = sw_revocations_status(list, record->pin.name, record->pin.version, &signer);
    return true;
}

static void add_skill(sw_inventory *inventory, sw_installed *skill)
{
    skill->description = skill->description ? skill->description : "";
    SW_PUSH(inventory->arena, &inventory->all, skill);
    skill->hidden_by = sw_map_find(&inventory->by_name, skill->name);
    if (!skill->hidden_by) {
        sw_map_put(inventory->arena, &inventory->by_name, skill->name, skill);
        SW_PUSH(inventory->arena, &inventory->winners, skill);
        return;
    }
    sw_installed *last = skill->hidden_by;
    while (last->hides)
        last = last->hides;
    last->hides = skill;
}

static bool add_prefix(gathering *g, const sw_prefix *prefix, sw_tier tier, sw_error **err)
{
    sw_inventory *inventory = g->inventory;
    sw_arena *arena = inventory->arena;
    const char *folder = sw_path_join(arena, prefix->project->prefix, SW_SKILLS_DIR);
    SW_EACH (record, &prefix->records) {
        sw_installed *skill = SW_ARENA_NEW(arena, sw_installed);
        *skill = (sw_installed){.name = record->pin.name,
                                .version = record->pin.version,
                                .description = record->description,
                                .tier = tier,
                                .path = sw_path_join(arena, folder, sw_prefix_folder_name(arena, record->pin.name)),
                                .record = record,
                                .prefix = prefix,
                                .content = record->pin.content};
        memcpy(&skill->stamp, record->pin.content + strlen(SW_CONTENT_PREFIX), sizeof skill->stamp);
        if (!sw_record_status(prefix->project->context, record, arena, &inventory->revocations, &skill->status, err))
            return false;
        add_skill(inventory, skill);
    }
    return true;
}

static void claim_agent_copies(gathering *g, const sw_prefix *prefix)
{
    sw_arena *arena = g->inventory->arena;
    SW_EACH (record, &prefix->records)
        SW_EACH (copy, &record->copies)
            if (copy->for_agent)
                sw_map_put(arena, &g->claimed, sw_copy_folder(prefix->project, copy, arena), copy);
}

static bool add_folder(gathering *g, const char *root, const char *fence, sw_tier tier, sw_error **err)
{
    sw_inventory *inventory = g->inventory;
    sw_context *context = inventory->project->context;
    sw_loose_skills found;
    if (!sw_loose_skills_find(context, root, fence, inventory->arena, &found, err))
        return false;
    SW_EACH (loose, &found) {
        if (sw_map_find(&g->claimed, loose->path))
            continue;
        sw_map_put(inventory->arena, &g->claimed, loose->path, loose);
        if (loose->problem)
            sw_context_warn(context, "%s", loose->problem);
        sw_installed *skill = SW_ARENA_NEW(inventory->arena, sw_installed);
        *skill = (sw_installed){.name = loose->name,
                                .version = loose->version,
                                .description = loose->description,
                                .tier = tier,
                                .path = loose->path,
                                .problem = loose->problem,
                                .manifest = loose->manifest};
        const sw_digest digest = loose->fingerprint ? (sw_digest){0} : sw_sha256(sw_str_from(loose->manifest));
        memcpy(&skill->stamp, digest.bytes, sizeof skill->stamp);
        skill->stamp |= loose->fingerprint;
        if (skill->name)
            add_skill(inventory, skill);
    }
    return true;
}

static sw_strings search_path(sw_arena *arena)
{
    sw_strings roots = {0};
    sw_str rest = sw_str_from(getenv("SWPM_PATH"));
    for (sw_str root; sw_str_next(&rest, ':', &root);)
        if (root.length)
            SW_PUSH(arena, &roots, sw_path_resolve(arena, sw_arena_str(arena, root)));
    return roots;
}

/* Done before anything is read, so that a change during the reading is seen next time. */
static void start_watching(sw_inventory *inventory, const sw_project *global)
{
    sw_arena *arena = inventory->arena;
    const sw_project *project = inventory->project;
    const sw_context *context = project->context;
    sw_strings paths = {0};
    SW_EACH (root, &inventory->search_path)
        SW_PUSH(arena, &paths, *root);
    const char *const fixed[] = {sw_path_join(arena, project->root, SW_SKILLS_DIR),
                                 sw_path_join(arena, project->root, SW_PROJECT_FILE),
                                 sw_path_join(arena, project->root, SW_LOCK_FILE),
                                 sw_prefix_state_path(project, arena),
                                 sw_prefix_state_path(global, arena),
                                 sw_consents_path(context, arena),
                                 sw_path_join(arena, context->data_dir, SW_MEMORY_FOLDER),
                                 sw_path_join(arena, context->data_dir, SW_LOCAL_FOLDER "/" SW_LOCAL_MEMORY_FILE)};
    for (size_t i = 0; i < SW_COUNT(fixed); i++)
        SW_PUSH(arena, &paths, fixed[i]);
    inventory->watched_paths = sw_strings_join(arena, &paths, SW_PATH_SEPARATOR);
    inventory->watched_fingerprint = sw_fingerprint(AT_FDCWD, NULL, inventory->watched_paths, sw_fingerprint_now());
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(sw_installed *const *)a)->name, (*(sw_installed *const *)b)->name);
}

static void release_project(void *project)
{
    sw_project_free(project);
}

static bool load_prefix(sw_project *project, sw_arena *arena, sw_prefix *out, sw_error **err)
{
    return sw_journal_settle(project, err) && sw_prefix_load(project, arena, out, err);
}

/* Nobody pulls the lock of the global installs. */
static bool load_own_prefix(sw_inventory *inventory, bool *settled, sw_error **err)
{
    sw_project *project = inventory->project;
    return project->global ? load_prefix(project, inventory->arena, &inventory->prefix, err)
                           : sw_journal_settle(project, err) && sw_drift_load_prefix(inventory, settled, err);
}

/* An install cares for the shipped skills only where they share a name with another, and each is named as its folder.
 */
static bool meets_shipped_name(sw_inventory *inventory, const char *shipped)
{
    sw_strings names = {0};
    if (!sw_dir_list(AT_FDCWD, shipped, inventory->arena, &names, NULL))
        return true;
    SW_EACH (name, &names)
        if (sw_map_find(&inventory->by_name, *name))
            return true;
    return false;
}

static bool gather(sw_inventory *inventory, const sw_prefix *planned, sw_error **err)
{
    sw_project *project = inventory->project;
    sw_arena *arena = inventory->arena;
    sw_project *global =
        project->global ? project : sw_arena_own(arena, sw_project_global(project->context), release_project);
    inventory->search_path = project->global ? (sw_strings){0} : search_path(arena);
    if (planned)
        inventory->prefix = *planned;
    else
        start_watching(inventory, global);
    bool settled = true;
    if ((!planned && !load_own_prefix(inventory, &settled, err)) ||
        (!project->global && !load_prefix(global, arena, &inventory->global_prefix, err)))
        return false;

    gathering g = {.inventory = inventory};
    claim_agent_copies(&g, &inventory->prefix);
    claim_agent_copies(&g, &inventory->global_prefix);
    if (!project->global &&
        (!add_folder(&g, sw_path_join(arena, project->root, SW_SKILLS_DIR), project->root, SW_TIER_PROJECT, err) ||
         !add_prefix(&g, &inventory->prefix, SW_TIER_PROJECT, err)))
        return false;
    SW_EACH (root, &inventory->search_path)
        if (!add_folder(&g, *root, NULL, SW_TIER_EXTERNAL, err))
            return false;
    const char *shipped = sw_path_join(arena, project->context->share_dir, SW_SKILLS_DIR);
    if (!add_prefix(&g, project->global ? &inventory->prefix : &inventory->global_prefix, SW_TIER_EXTERNAL, err) ||
        ((!planned || meets_shipped_name(inventory, shipped)) && !add_folder(&g, shipped, NULL, SW_TIER_BUILTIN, err)))
        return false;

    if (!settled)
        sw_drift_mark(inventory);
    SW_SORT(&inventory->winners, compare_names);
    SW_EACH (winner, &inventory->winners)
        if (!sw_takeover_judge(inventory, *winner, err))
            return false;
    return true;
}

static bool open_inventory(sw_project *project, const sw_prefix *planned, sw_inventory **out, sw_error **err)
{
    sw_arena *arena = sw_arena_new();
    SW_AUTO(sw_inventory) inventory = SW_ARENA_NEW(arena, sw_inventory);
    *inventory =
        (sw_inventory){.project = sw_arena_own(arena, sw_project_copy(project), release_project), .arena = arena};
    if (!gather(inventory, planned, err))
        return false;
    *out = SW_STEAL(inventory);
    return true;
}

bool sw_inventory_open(sw_project *project, sw_inventory **out, sw_error **err)
{
    return open_inventory(project, NULL, out, err);
}

static void release_inventory(void *inventory)
{
    sw_inventory_free(inventory);
}

bool sw_inventory_open_in(sw_project *project, sw_arena *arena, sw_inventory **out, sw_error **err)
{
    return open_inventory(project, NULL, out, err) && sw_arena_own(arena, *out, release_inventory);
}

bool sw_inventory_preview(const sw_prefix *planned, sw_inventory **out, sw_error **err)
{
    return open_inventory(planned->project, planned, out, err);
}

void sw_inventory_free(sw_inventory *inventory)
{
    if (inventory)
        sw_arena_free(inventory->arena);
}

bool sw_inventory_find(sw_inventory *inventory, const char *name, sw_installed **out, sw_error **err)
{
    if ((*out = sw_map_find(&inventory->by_name, name)))
        return true;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    if (!sw_name_parse(sw_str_from(name), arena, &name, err))
        return false;
    if ((*out = sw_map_find(&inventory->by_name, name)))
        return true;
    sw_strings names = {0}, scoped = {0};
    SW_EACH (skill, &inventory->winners) {
        SW_PUSH(arena, &names, (*skill)->name);
        if (sw_equal(sw_name_base((*skill)->name), name))
            SW_PUSH(arena, &scoped, (*skill)->name);
    }
    if (scoped.count == 1) {
        *out = sw_map_find(&inventory->by_name, scoped.items[0]);
        return true;
    }
    sw_error_raise(err, SW_FAILED, "not_found", "no skill named `%s` is installed", name);
    const char *nearest = scoped.count ? sw_strings_join(arena, &scoped, "` or `") : sw_text_nearest(name, &names);
    if (nearest)
        return sw_error_hint(err, "did you mean `%s`?", nearest);
    if (!inventory->prefix.believed &&
        sw_file_exists(AT_FDCWD, sw_path_join(arena, inventory->project->root, SW_LOCK_FILE)))
        return sw_error_hint(err, "run `swpm install` to install what this project has locked");
    return sw_error_hint(err, "`swpm list` shows what is; `swpm install %s` adds it", name);
}

bool sw_inventory_is_current(const sw_inventory *inventory)
{
    return sw_fingerprint_holds(AT_FDCWD, NULL, inventory->watched_paths, inventory->watched_fingerprint);
}

sw_digest sw_inventory_stamp(const sw_inventory *inventory)
{
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    SW_EACH (winner, &inventory->winners) {
        if (!sw_installed_is_offered(*winner, NULL))
            continue;
        sw_hasher_add(&hasher, (*winner)->path, strlen((*winner)->path) + 1);
        sw_hasher_add(&hasher, &(*winner)->stamp, sizeof(*winner)->stamp);
    }
    return sw_hasher_finish(&hasher);
}

bool sw_installed_is_current(const sw_inventory *inventory, const sw_installed *skill)
{
    return sw_inventory_is_current(inventory) &&
           sw_fingerprint_holds(AT_FDCWD, skill->path, skill->watched_paths, skill->watched_fingerprint);
}
