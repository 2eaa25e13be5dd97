/* Finds the repositories, projects and agents' folders in what a skill may write. */
#include "swpm/run/guard.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/state/agents.h"
#include <dirent.h>

static void add_copies(sw_guard *guard, const sw_prefix *prefix)
{
    SW_EACH (record, &prefix->records)
        SW_EACH (copy, &record->copies)
            if (copy->for_agent)
                sw_strings_add_once(guard->arena, &guard->paths,
                                    sw_path_parent(guard->arena, sw_copy_folder(prefix->project, copy, guard->arena)));
}

sw_guard sw_guard_new(const sw_subject *subject, const sw_strings *write_grants, sw_arena *arena)
{
    const sw_project *project = subject->project;
    sw_guard guard = {.arena = arena, .named = write_grants};
    /* Whether or not it exists, since a shell would obey a new one. */
    SW_PUSH(arena, &guard.paths, sw_path_join(arena, sw_path_resolve(arena, project->context->user_home), ".profile"));
    const sw_agents agents = sw_agents_all(project->context, arena);
    SW_EACH (agent, &agents) {
        const char *folder = sw_path_join(arena, project->root, agent->project_dir);
        if (sw_dir_exists(AT_FDCWD, folder))
            sw_strings_add_once(arena, &guard.paths, sw_path_resolve(arena, folder));
    }
    if (subject->inventory) {
        add_copies(&guard, &subject->inventory->prefix);
        add_copies(&guard, &subject->inventory->global_prefix);
    }
    return guard;
}

static bool is_project(const sw_guard *guard, const char *folder, sw_arena *scratch)
{
    static const char *const marks[] = {".git", SW_PROJECT_FILE};
    for (size_t i = 0; i < SW_COUNT(marks); i++) {
        const char *mark = sw_path_join(scratch, folder, marks[i]);
        if (sw_file_exists(AT_FDCWD, mark) && !sw_strings_contain(guard->named, mark))
            return true;
    }
    return false;
}

/* It looks one level down and no further, as a whole tree could take minutes. */
static bool holds_project(const sw_guard *guard, const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    bool found = is_project(guard, folder, scratch);
    for (const struct dirent *entry; !found && (entry = readdir(listing));)
        found = (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) && entry->d_name[0] != '.' &&
                is_project(guard, sw_path_join(scratch, folder, entry->d_name), scratch);
    closedir(listing);
    return found;
}

bool sw_guard_divides(const sw_guard *guard, const char *folder)
{
    SW_EACH (path, &guard->paths)
        if (sw_path_is_within(*path, folder) && !sw_equal(*path, folder) && !sw_strings_contain(guard->named, *path))
            return true;
    return holds_project(guard, folder);
}

static bool is_obeyed(const char *name)
{
    static const char *const names[] = {SW_PROJECT_FILE, SW_LOCK_FILE,      SW_SKILLS_DIR, "AGENTS.md",
                                        "CLAUDE.md",     "CLAUDE.local.md", "GEMINI.md",   "opencode.json"};
    for (size_t i = 0; i < SW_COUNT(names); i++)
        if (sw_equal(name, names[i]))
            return true;
    return name[0] == '.';
}

void sw_guard_sift(sw_guard *guard, const char *folder, sw_strings *names)
{
    /* Where one is a link, what it leads to is obeyed too. */
    SW_EACH (name, names) {
        const char *path = is_obeyed(*name) ? sw_path_join(guard->arena, folder, *name) : NULL;
        const char *target = path ? sw_path_resolve(guard->arena, path) : NULL;
        if (!sw_equal(path, target))
            sw_strings_add_once(guard->arena, &guard->paths, target);
    }
    size_t kept = 0;
    SW_EACH (name, names)
        if (!is_obeyed(*name) && !sw_strings_contain(&guard->paths, sw_path_join(guard->arena, folder, *name)))
            names->items[kept++] = *name;
    names->count = kept;
}
