/* A locked skill's files as they were released, for comparing. */
#include "format/support/file.h"
#include "swpm/project/install/job.h"

bool sw_project_pristine(sw_project *project, const char *name, sw_arena *arena, const char **out, sw_error **err)
{
    static const sw_install_options options = {0};
    sw_job *job = sw_job_new(project, &options, arena, NULL);
    if (!sw_job_read_all(job, err))
        return false;
    sw_item item = {.locked = sw_lock_find(&job->old_lock, name), .needs_files = true};
    if (!item.locked)
        return sw_job_refuse_unknown(job, name, err);
    item.pin = *item.locked;
    const char *folder;
    if ((item.pin.kind == SW_PIN_REGISTRY && !sw_job_link(job, item.pin.source, &item.link, err)) ||
        !sw_dir_make_temporary(arena, NULL, &folder, err))
        return false;
    SW_PUSH(arena, &job->items, item);
    if (!sw_job_unpack(job, folder, err))
        return false;
    *out = job->items.items[0].staged;
    return true;
}
