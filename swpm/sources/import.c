/* Finds other installers' files, and the copies and links that they have put in agents' folders. */
#include "swpm/sources/import.h"
#include "format/support/file.h"
#include "format/support/map.h"
#include "format/support/path.h"
#include "swpm/state/agents.h"

/* Where `skills` keeps the one real copy, and the agent that stands for all who read that folder. */
#define SHARED_FOLDER ".agents/skills"
#define SHARED_AGENT "universal"

typedef struct {
    sw_context *context;
    sw_arena *arena;
    const char *root; /* NULL for the user's level. */
    const char *base; /* The project's folder, or the home. */
    sw_import *out;
} importing;

static bool read_file(const importing *import, const char *name, sw_buf *text, bool *found, sw_error **err)
{
    return sw_file_read_optional(AT_FDCWD, sw_path_join(import->arena, import->base, name), SW_IMPORT_MAX_BYTES, text,
                                 found, err);
}

static bool read_skills_lock(const importing *import, const char *name, sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    bool found;
    if (!read_file(import, name, &text, &found, err) ||
        (found && !sw_import_skills_lock(import->arena, sw_buf_view(&text), import->out, err)))
        return sw_error_wrap(err, "cannot import `%s`", name);
    if (found)
        SW_PUSH(import->arena, &import->out->files, name);
    return true;
}

static bool read_apm(const importing *import, const char *name, const char *lock_name, sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    SW_AUTO_BUF sw_buf lock = {0};
    bool found;
    if (!read_file(import, name, &text, &found, err) ||
        (found && (!read_file(import, lock_name, &lock, NULL, err) ||
                   !sw_import_apm(import->arena, sw_buf_view(&text), sw_buf_view(&lock), import->out, err))))
        return sw_error_wrap(err, "cannot import `%s`", name);
    if (found)
        SW_PUSH(import->arena, &import->out->files, name);
    return true;
}

/* Notes which of the other tool's entries in `folder` may go. Returns whether it has any there. */
static bool find_copies_in(const importing *import, const char *folder, bool may_hold_sources)
{
    sw_arena *arena = import->arena;
    const char *shared = sw_path_resolve(arena, sw_path_join(arena, import->base, SHARED_FOLDER));
    bool has_any = false;
    SW_EACH (copy, &import->out->copies) {
        const char *path = sw_path_join(arena, folder, copy->name);
        struct stat status;
        if (lstat(path, &status) != 0)
            continue;
        const bool is_link = S_ISLNK(status.st_mode);
        if (is_link ? !sw_equal(sw_path_resolve(arena, path), sw_path_join(arena, shared, copy->name))
                    : may_hold_sources)
            continue;
        has_any = true;
        if (is_link || sw_import_copy_is_unedited(path, copy->hash))
            SW_PUSH(arena, &import->out->displace, path);
    }
    return has_any;
}

static void find_copies(const importing *import, sw_agents candidates)
{
    sw_map seen = {0};
    SW_EACH (agent, &candidates) {
        const char *folder;
        if (!sw_agent_folder(import->arena, agent, import->root, &folder, NULL) || sw_map_find(&seen, folder))
            continue;
        sw_map_put(import->arena, &seen, folder, agent);
        /* A few agents read a plain `skills/`, where a project also keeps the skills that it writes. */
        if (sw_dir_exists(AT_FDCWD, folder) &&
            find_copies_in(import, folder, import->root && agent->project_dir[0] != '.'))
            sw_strings_add_once(import->arena, &import->out->agents, agent->id);
    }
}

/* Many agents share a folder, and the first to name it is the one recorded: those in use come first. */
static sw_agents agents_by_likelihood(const importing *import)
{
    sw_strings likely = sw_agents_detect(import->context, import->arena, import->root);
    SW_PUSH(import->arena, &likely, SHARED_AGENT);
    const sw_agents all = sw_agents_all(import->context, import->arena);
    sw_agents ordered = {0};
    for (int wanted = 1; wanted >= 0; wanted--)
        SW_EACH (agent, &all)
            if (sw_strings_contain(&likely, agent->id) == wanted)
                SW_PUSH(import->arena, &ordered, *agent);
    return ordered;
}

static void keep_known_agents(const importing *import)
{
    const sw_strings named = import->out->agents;
    import->out->agents = (sw_strings){0};
    SW_EACH (id, &named) {
        sw_agent agent;
        if (sw_agent_find(import->context, import->arena, *id, &agent, NULL))
            sw_strings_add_once(import->arena, &import->out->agents, agent.id);
        else
            SW_PUSH(import->arena, &import->out->left_out,
                    sw_arena_format(import->arena, "the target `%s`; name its folder with --agent", *id));
    }
}

bool sw_import_read(sw_context *context, sw_arena *arena, const char *root, sw_import *out, sw_error **err)
{
    *out = (sw_import){0};
    const importing import = {context, arena, root, root ? root : context->user_home, out};
    const char *skills_lock = root ? "skills-lock.json" : ".agents/.skill-lock.json";
    if (!import.base)
        return sw_error_set(err, "HOME is not set");
    if (!read_skills_lock(&import, skills_lock, err) || (root && !read_apm(&import, "apm.yml", "apm.lock.yaml", err)))
        return false;
    if (out->files.count == 0) {
        sw_error_raise(err, SW_FAILED, "not_found", "`%s` has no `%s`%s", import.base, skills_lock,
                       root ? " or `apm.yml`" : "");
        return root &&
               sw_error_hint(err, "run it in the project's folder; for skills installed with `-g`, add --global");
    }
    SW_EACH (source, &out->sources)
        if (source->spec[0] == '.')
            source->spec = sw_path_resolve(arena, sw_path_join(arena, import.base, source->spec));
    keep_known_agents(&import);
    find_copies(&import, agents_by_likelihood(&import));
    return true;
}
