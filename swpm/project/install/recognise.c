/* Tells a copy that some swpm wrote, and git brought here, from a folder that a person made. */
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/project/install/agent_copy.h"
#include "swpm/project/install/job.h"

static bool read_with_lf(const char *folder, const char *path, sw_arena *arena, sw_buf *out)
{
    if (!sw_file_read(AT_FDCWD, sw_path_join(arena, folder, path), SW_SKILL_MAX_TEXT_BYTES, out, NULL))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < out->length; i++)
        if (out->data[i] != '\r' || out->data[i + 1] != '\n')
            out->data[kept++] = out->data[i];
    sw_buf_set_length(out, kept);
    return true;
}

bool sw_folder_is_checkout_of(const char *folder, const char *ours)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    struct stat status;
    sw_file_list written, found;
    if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || !sw_folder_files(ours, arena, &written, NULL) ||
        !sw_folder_files(folder, arena, &found, NULL))
        return false;
    const sw_file_changes changes = sw_file_list_compare(arena, &written, &found);
    SW_EACH (change, &changes) {
        SW_AUTO_BUF sw_buf before = {0}, after = {0};
        if (!change->before || !change->after || change->after->irregular ||
            !read_with_lf(ours, change->path, arena, &before) || !read_with_lf(folder, change->path, arena, &after) ||
            !sw_str_equal(sw_buf_view(&before), sw_buf_view(&after)))
            return false;
    }
    return true;
}

bool sw_changes_are_only_losses(const sw_file_changes *changes)
{
    bool any_emptied = false;
    SW_EACH (change, changes) {
        if (!change->before || (change->after && (change->after->size > 0 || change->after->irregular)))
            return false;
        any_emptied |= change->after && change->before->size > 0;
    }
    return any_emptied;
}

bool sw_job_is_locked_copy(sw_job *job, const sw_pin *locked, const char *folder)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) failure = NULL;
    struct stat status;
    sw_file_list files;
    if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || !sw_folder_files(folder, arena, &files, &failure))
        return false;
    if (sw_files_have_content(&files, locked->content))
        return true;
    /* It may bear another name, or be a generated one. Only the release itself can tell. */
    const char *released;
    if (!sw_project_pristine(job->project, locked->name, arena, &released, &failure))
        return false;
    const char *remade = sw_arena_format(arena, "%s.copy", released);
    return sw_agent_copy_make(locked, released, remade, arena, &(sw_copy){.path = folder}, &files, &failure) &&
           sw_folder_is_checkout_of(folder, remade);
}

bool sw_job_came_with_lock(sw_job *job, const sw_item *item, const sw_copy *copy)
{
    const sw_pin *locked = sw_lock_find(&job->old_lock, item->old->pin.name);
    return copy->for_agent && locked && !sw_equal(locked->content, item->old->pin.content) &&
           sw_job_is_locked_copy(job, locked, sw_copy_folder(job->project, copy, job->arena));
}
