/* Looks into every folder of the agent table that exists, and those that the project has chosen. */
#include "swpm/audit/agent_view.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/state/agents.h"

typedef struct {
    sw_arena *arena;
    sw_agent_view view;
    sw_map folders, owned; /* By path. */
} survey;

static void add_folder(survey *s, const sw_agent *agent, const char *root, bool chosen)
{
    const char *written = root ? agent->project_dir : agent->user_dir, *path;
    if (!written || (!chosen && !sw_dir_exists(AT_FDCWD, root ? sw_path_join(s->arena, root, written) : written)) ||
        !sw_agent_folder(s->arena, agent, root, &path, NULL))
        return;
    sw_agent_folder_view *folder = sw_map_find(&s->folders, path);
    if (!folder) {
        folder = SW_ARENA_NEW(s->arena, sw_agent_folder_view);
        *folder = (sw_agent_folder_view){.path = path, .personal = !root};
        sw_map_put(s->arena, &s->folders, path, folder);
        SW_PUSH(s->arena, &s->view, folder);
    }
    sw_strings_add_once(s->arena, &folder->agents, agent->id);
    folder->chosen |= chosen;
    folder->wins |= folder->personal && agent->user_wins;
}

static bool holds_skill_file(sw_arena *arena, const char *path)
{
    return sw_file_exists(AT_FDCWD, sw_path_join(arena, path, SW_SKILL_FILE)) ||
           sw_file_exists(AT_FDCWD, sw_path_join(arena, path, "skill.md"));
}

static bool list_entries(survey *s, sw_agent_folder_view *folder, sw_error **err)
{
    sw_strings names = {0};
    if (!sw_dir_list(AT_FDCWD, folder->path, s->arena, &names, err))
        return false;
    SW_EACH (name, &names) {
        sw_agent_entry entry = {.name = *name, .path = sw_path_join(s->arena, folder->path, *name)};
        entry.record = sw_map_find(&s->owned, entry.path);
        if (entry.record || holds_skill_file(s->arena, entry.path))
            SW_PUSH(s->arena, &folder->entries, entry);
    }
    return true;
}

static void note_owned_copies(survey *s, const sw_prefix *prefix)
{
    SW_EACH (record, &prefix->records)
        SW_EACH (copy, &record->copies)
            if (copy->for_agent)
                sw_map_put(s->arena, &s->owned, sw_copy_folder(prefix->project, copy, s->arena), record);
}

bool sw_agent_view_load(const sw_inventory *inventory, sw_arena *arena, sw_agent_view *out, sw_error **err)
{
    sw_project *project = inventory->project;
    const char *root = project->global ? NULL : project->root;
    survey s = {.arena = arena};
    note_owned_copies(&s, &inventory->prefix);
    note_owned_copies(&s, &inventory->global_prefix);

    const json_t *settings;
    if (!sw_project_settings(project, &settings, err))
        return false;
    const sw_strings chosen = sw_json_to_strings(arena, json_object_get(settings, "agents"));
    SW_EACH (id, &chosen) {
        sw_agent agent;
        if (!sw_agent_find(project->context, arena, *id, &agent, err))
            return sw_error_wrap(err, "cannot read `agents` in `" SW_PROJECT_FILE "`");
        add_folder(&s, &agent, root, true);
    }
    const sw_agents all = sw_agents_all(project->context, arena);
    /* One agent reads `skills/`, but that is the project's own tier, and no sign of the agent. */
    for (size_t i = 0; root && i < all.count; i++)
        if (!sw_equal(all.items[i].project_dir, SW_SKILLS_DIR))
            add_folder(&s, &all.items[i], root, false);
    SW_EACH (agent, &all)
        add_folder(&s, agent, NULL, false);
    SW_EACH (folder, &s.view)
        if (!list_entries(&s, *folder, err))
            return false;
    *out = s.view;
    return true;
}

static int compare_to_entry(const void *name, const void *entry)
{
    return strcmp(name, ((const sw_agent_entry *)entry)->name);
}

const sw_agent_entry *sw_agent_view_hidden_by(const sw_agent_view *view, const sw_agent_folder_view *folder,
                                              const sw_agent_entry *entry)
{
    for (size_t i = 0; folder->wins && i < view->count; i++) {
        const sw_agent_folder_view *other = view->items[i];
        if (other->personal || other->entries.count == 0 ||
            !sw_strings_contain(&other->agents, folder->agents.items[0]))
            continue;
        return bsearch(entry->name, other->entries.items, other->entries.count, sizeof *entry, compare_to_entry);
    }
    return NULL;
}
