/* Finds the project that a folder belongs to. */
#include "swpm/project/project.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/presence.h"
#include "swpm/state/settings_file.h"
#include <errno.h>
#include <unistd.h>

static sw_project *project_new(sw_context *context, const char *root)
{
    sw_arena *arena = sw_arena_new();
    sw_project *project = SW_ARENA_NEW(arena, sw_project);
    *project = (sw_project){.context = context, .arena = arena, .root = sw_arena_text(arena, root)};
    project->prefix = sw_path_join(arena, root, SW_PREFIX_DIR);
    return project;
}

/* Anyone can leave a file in /tmp, and it must not choose the skills of everyone who works below. */
static bool check_owner(const char *path, const struct stat *status, sw_error **err)
{
    if (status->st_uid == geteuid() || status->st_uid == 0)
        return true;
    sw_error_refuse(err, "foreign_project", "`%s` belongs to another user", path);
    return sw_error_hint(err, "run swpm in that folder if you trust it, or put a `" SW_PROJECT_FILE "` in this one");
}

bool sw_project_find(sw_context *context, const char *start, sw_project **out, sw_error **err)
{
    SW_AUTO_FREE char *origin = sw_equal(start, ".") ? getcwd(NULL, 0) : realpath(start, NULL);
    if (!origin)
        return sw_error_set_errno(err, errno, "cannot find the folder `%s`", start);
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const char *git_top = NULL;
    for (const char *folder = origin;; folder = sw_path_parent(arena, folder)) {
        const char *path = sw_path_join(arena, folder, SW_PROJECT_FILE);
        struct stat status;
        if (!sw_path_status(path, &status, err))
            return false;
        if (status.st_mode) {
            if (folder != origin && !check_owner(path, &status, err))
                return false;
            *out = project_new(context, folder);
            return true;
        }
        if (!git_top && lstat(sw_path_join(arena, folder, ".git"), &status) == 0 &&
            (folder == origin || check_owner(folder, &status, NULL)))
            git_top = folder;
        if (sw_equal(folder, "/"))
            break;
    }
    *out = project_new(context, git_top ? git_top : origin);
    return true;
}

sw_project *sw_project_global(sw_context *context)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_project *project = project_new(
        context,
        sw_path_join(arena, context->options.home ? context->data_dir : sw_path_resolve(arena, context->data_dir),
                     "global"));
    project->global = true;
    return project;
}

sw_project *sw_project_copy(const sw_project *project)
{
    sw_project *copy = project_new(project->context, project->root);
    copy->global = project->global;
    return copy;
}

void sw_project_free(sw_project *project)
{
    if (project)
        sw_arena_free(project->arena);
}

bool sw_project_settings(sw_project *project, const json_t **out, sw_error **err)
{
    if (!project->settings) {
        if (!sw_settings_file_load(sw_path_join(project->arena, project->root, SW_PROJECT_FILE), &project->settings,
                                   err))
            return false;
        sw_json_own(project->arena, project->settings);
    }
    *out = project->settings;
    return true;
}
