/* Finds the repositories, projects and agents' folders in what a skill may write. */
#include "swpm/run/guard.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/state/agents.h"
#include <dirent.h>
#include <limits.h>
#include <unistd.h>

enum { MAX_LINK_STEPS = 40 }; /* The kernel follows no more. */

bool sw_guard_is_obeyed(const char *name)
{
    static const char *const names[] = {SW_PROJECT_FILE, SW_LOCK_FILE,      SW_SKILLS_DIR, "AGENTS.md",
                                        "CLAUDE.md",     "CLAUDE.local.md", "GEMINI.md",   "opencode.json"};
    for (size_t i = 0; i < SW_COUNT(names); i++)
        if (sw_equal(name, names[i]))
            return true;
    return name[0] == '.';
}

/* Step by step, since a link on the way could be replaced, and a missing target made. */
static void add_link_target(sw_guard *guard, const char *path)
{
    sw_arena *arena = guard->arena;
    char text[PATH_MAX];
    for (int step = 0; step < MAX_LINK_STEPS; step++) {
        const ssize_t length = readlink(path, text, sizeof text - 1);
        if (length < 0)
            return;
        text[length] = '\0';
        const char *next = sw_path_join(arena, sw_path_parent(arena, path), text);
        path = sw_path_join(arena, sw_path_resolve(arena, sw_path_parent(arena, next)), sw_path_base(next));
        sw_strings_add_once(arena, &guard->paths, path);
        sw_strings_add_once(arena, &guard->paths, sw_path_resolve(arena, path));
    }
}

/* Where an obeyed name is a link, what it leads to is obeyed too. */
static void add_link_targets(sw_guard *guard, const char *folder, const sw_strings *names)
{
    SW_EACH (name, names)
        if (sw_guard_is_obeyed(*name))
            add_link_target(guard, sw_path_join(guard->arena, folder, *name));
}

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
    const char *home = sw_path_resolve(arena, project->context->user_home);
    /* Whether or not it exists, since a shell would obey a new one. */
    SW_PUSH(arena, &guard.paths, sw_path_join(arena, home, ".profile"));
    const char *const tops[] = {project->root, home};
    for (size_t i = 0; i < SW_COUNT(tops); i++) {
        sw_strings names = {0};
        if (sw_dir_list(AT_FDCWD, tops[i], arena, &names, NULL))
            add_link_targets(&guard, tops[i], &names);
    }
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

static void add_marks(const sw_guard *guard, const char *folder, sw_arena *scratch, sw_strings *found)
{
    static const char *const marks[] = {".git", SW_PROJECT_FILE};
    for (size_t i = 0; i < SW_COUNT(marks); i++) {
        const char *mark = sw_path_join(scratch, folder, marks[i]);
        if (sw_file_exists(AT_FDCWD, mark) && !sw_strings_contain(guard->named, mark))
            SW_PUSH(guard->arena, found, sw_arena_text(guard->arena, mark));
    }
}

/* It looks one level down and no further, as a whole tree could take minutes. */
static bool holds_project(const sw_guard *guard, const char *folder, sw_strings *marks)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    add_marks(guard, folder, scratch, marks);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) && entry->d_name[0] != '.')
            add_marks(guard, sw_path_join(scratch, folder, entry->d_name), scratch, marks);
    closedir(listing);
    return marks->count > 0;
}

bool sw_guard_divides(const sw_guard *guard, const char *folder, sw_strings *marks)
{
    SW_EACH (path, &guard->paths)
        if (sw_path_is_within(*path, folder) && !sw_equal(*path, folder) && !sw_strings_contain(guard->named, *path))
            return true;
    return holds_project(guard, folder, marks);
}

void sw_guard_sift(sw_guard *guard, const char *folder, sw_strings *names)
{
    add_link_targets(guard, folder, names);
    size_t kept = 0;
    SW_EACH (name, names)
        if (!sw_guard_is_obeyed(*name) && !sw_strings_contain(&guard->paths, sw_path_join(guard->arena, folder, *name)))
            names->items[kept++] = *name;
    names->count = kept;
}
