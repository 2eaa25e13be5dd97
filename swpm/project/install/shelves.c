/* The folders that hold copies, and the stages where those are prepared. */
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/platform.h"
#include "format/support/presence.h"
#include "swpm/project/install/job.h"
#include "swpm/state/consents.h"
#include <unistd.h>

#define STAGE_DIR "stage"
#define FOREIGN_YARD ".swpm-work" /* Beside an agent's folder that is on another mount than the prefix. */

static size_t add_shelf(sw_job *job, const char *folder)
{
    for (size_t i = 0; i < job->shelves.count; i++)
        if (sw_equal(job->shelves.items[i].folder, folder))
            return i;
    const char *root = job->project->root;
    const char *shown = sw_path_is_within(folder, root) ? sw_path_relative(job->arena, root, folder) : folder;
    SW_PUSH(job->arena, &job->shelves, (sw_shelf){.folder = folder, .shown = shown});
    return job->shelves.count - 1;
}

/* A cloned swpm.yaml, or a link that came with it, must not choose where on this machine we write. */
static bool check_folder(sw_job *job, const sw_agent *agent, const char *folder, sw_error **err)
{
    const sw_project *project = job->project;
    if (sw_path_is_within(folder, project->prefix) || strstr(sw_arena_format(job->arena, "%s/", folder), "/.git/"))
        return sw_error_refuse(err, "unsafe_folder", "`%s` cannot hold an agent's skills", folder);
    if (project->global || sw_path_is_within(folder, project->root))
        return true;
    const bool typed = agent->named_folder && sw_strings_contain(&job->typed_agents, agent->id);
    bool given = false;
    if (typed)
        SW_PUSH(job->arena, &job->folders_to_allow, folder);
    else if (!sw_consent_check(job->context, &(sw_consent){SW_CONSENT_FOLDER, project->root, folder, ""}, &given, err))
        return false;
    if (typed || given)
        return true;
    sw_error_refuse(err, "unsafe_link", "the folder of the agent `%s` is `%s`, outside the project", agent->id, folder);
    return sw_error_hint(err, "if you want copies there, run the command again with `--agent %s`",
                         sw_text_shell_word(job->arena, folder));
}

static bool is_allowed_now(const sw_job *job, const char *folder)
{
    return sw_strings_contain(&job->folders_to_allow, folder);
}

bool sw_job_find_shelves(sw_job *job, sw_error **err)
{
    add_shelf(job, sw_path_join(job->arena, job->project->prefix, SW_SKILLS_DIR));
    /* Last first, so that a folder which was just typed is known before an agent that links to it. */
    for (size_t i = job->agent_ids.count; i-- > 0;) {
        sw_agent agent;
        const char *folder;
        if (!sw_agent_find(job->context, job->arena, job->agent_ids.items[i], &agent, err) ||
            !sw_agent_folder(job->arena, &agent, job->project->global ? NULL : job->project->root, &folder, err) ||
            (!is_allowed_now(job, folder) && !check_folder(job, &agent, folder, err)))
            return false;
        const size_t shelf = add_shelf(job, folder);
        SW_PUSH(job->arena, &job->shelves.items[shelf].agents, agent);
    }
    return true;
}

size_t sw_job_shelf_of(sw_job *job, const sw_copy *copy)
{
    const sw_str parent = sw_copy_parent(copy);
    for (size_t i = 0; i < job->shelves.count; i++)
        if (sw_str_is(parent, job->shelves.items[i].shown))
            return i;
    /* The folder may have been moved since, with a link left in its place. */
    return add_shelf(
        job, sw_path_resolve(job->arena, sw_path_parent(job->arena, sw_copy_folder(job->project, copy, job->arena))));
}

bool sw_shelf_wants(const sw_job *job, const sw_shelf *shelf, const char *name)
{
    const sw_want *want = shelf->agents.count ? sw_wants_find(&job->wants, name) : NULL;
    SW_EACH (agent, &shelf->agents)
        if (!want || !sw_strings_contain(&want->except_agents, agent->id))
            return true;
    return false;
}

static bool open_prefix(sw_job *job, sw_error **err)
{
    const char *prefix = job->project->prefix, *ignore = sw_path_join(job->arena, prefix, ".gitignore");
    const char *stage = sw_path_join(job->arena, prefix, STAGE_DIR);
    job->made_prefix |= mkdir(prefix, 0777) == 0;
    if ((!job->made_prefix && !sw_dir_make(AT_FDCWD, prefix, 0777, err)) ||
        (!(job->old.believed && sw_file_exists(AT_FDCWD, ignore)) &&
         !sw_file_write(AT_FDCWD, ignore, SW_STR("*\n"), 0, err)) ||
        (!job->made_prefix && !sw_dir_empty(AT_FDCWD, stage, NULL) && !sw_path_remove(AT_FDCWD, stage, err)) ||
        !sw_dir_make(AT_FDCWD, stage, 0777, err))
        return false;
    job->stage = stage;
    return true;
}

static const char *find_yard(sw_job *job, const char *folder)
{
    while (!sw_dir_exists(AT_FDCWD, folder))
        folder = sw_path_parent(job->arena, folder);
    if (sw_platform_same_mount(job->project->prefix, folder))
        return job->project->prefix;
    const char *parent = sw_path_parent(job->arena, folder);
    const bool parent_will_do = sw_platform_same_mount(parent, folder) && access(parent, W_OK) == 0;
    return sw_path_join(job->arena, parent_will_do ? parent : folder, FOREIGN_YARD);
}

static bool clear_foreign_stage(const sw_shelf *shelf, sw_error **err)
{
    return sw_path_remove(AT_FDCWD, shelf->stage, err) && sw_path_remove(AT_FDCWD, shelf->discards, err);
}

bool sw_job_open_stage(sw_job *job, sw_shelf *shelf, sw_error **err)
{
    if (!job->stage && !open_prefix(job, err))
        return false;
    if (!shelf || shelf->has_stage)
        return true;
    bool exists;
    if (!sw_path_presence(shelf->folder, &exists, err))
        return false;
    shelf->is_new = !exists;
    shelf->yard = find_yard(job, shelf->folder);
    const sw_digest id =
        sw_sha256(sw_str_from(sw_arena_format(job->arena, "%s %s", job->project->root, shelf->folder)));
    shelf->stage = sw_arena_format(job->arena, "%s/" STAGE_DIR "/%.16s", shelf->yard, sw_digest_hex(&id).text);
    shelf->discards = sw_arena_format(job->arena, "%s.old", shelf->stage);
    shelf->has_stage = (shelf->yard == job->project->prefix || clear_foreign_stage(shelf, err)) &&
                       sw_dir_make(AT_FDCWD, shelf->stage, 0777, err);
    return shelf->has_stage;
}

void sw_job_clear_stage(sw_job *job)
{
    SW_EACH (shelf, &job->shelves) {
        if (!shelf->stage || shelf->yard == job->project->prefix)
            continue;
        clear_foreign_stage(shelf, NULL);
        rmdir(sw_path_parent(job->arena, shelf->stage));
        rmdir(shelf->yard);
    }
    if (job->made_prefix)
        sw_path_remove(AT_FDCWD, job->project->prefix, NULL);
    else if (job->stage || job->old.believed) /* The folder stays: freeing a block can cost a trip to the disk. */
        sw_dir_empty(AT_FDCWD, sw_path_join(job->arena, job->project->prefix, STAGE_DIR), NULL);
}
