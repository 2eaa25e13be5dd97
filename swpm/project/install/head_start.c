/* What a first install can do before any registry has answered. What fails here is tried again, and reported, in its
 * own step. */
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/project/install/job.h"
#include "swpm/sources/curl_library.h"
#include "swpm/sources/places.h"
#include "swpm/sources/proof_cache.h"
#include <time.h>

enum { MAX_FOLDERS = 64 }; /* More would take longer to make than libcurl takes to load. */

static bool must_ask(sw_job *job, const sw_want *want)
{
    const sw_registry_config *config;
    return sw_registries_find(&job->registries, want->registry, &config, NULL) &&
           sw_location_is_remote(sw_registry_places(config, false, job->arena).items[0]) &&
           (!job->lock_text.length || !sw_client_has_cache(job->context, config));
}

static bool starts_with_download(sw_job *job)
{
    const sw_install_options *options = job->options;
    /* What was typed may need no registry. */
    if (job->old.records.count || options->add.count || options->remove.count || job->context->options.offline)
        return false;
    /* Another source may start libgit2, and it shares libraries with libcurl that must not start twice at once. */
    SW_EACH (entry, &job->wants.entries)
        if (((const sw_want *)entry->value)->source)
            return false;
    return job->wants.entries.count && must_ask(job, job->wants.entries.items[0].value);
}

bool sw_job_preload_curl(sw_job *job, sw_error **err)
{
    (void)err;
    if ((job->preloads_curl = starts_with_download(job)))
        sw_curl_start_loading();
    return true;
}

static void stage_ahead(sw_job *job)
{
    sw_shelf *own = job->shelves.items;
    SW_AUTO_FD int fd = -1;
    /* A prefix that is not ours is not touched for an install that may well be refused. */
    if (sw_file_exists(AT_FDCWD, job->project->prefix) && !job->old.believed)
        return;
    if (!sw_job_open_stage(job, own, NULL) || !sw_dir_open(AT_FDCWD, own->stage, &fd, NULL))
        return;
    if (!job->options->dry_run)
        mkdir(sw_path_join(job->arena, job->project->prefix, SW_DETAILS_DIR), 0777);
    tzset(); /* Or the first date that is parsed would. */
    /* Not the packages' folder: while that is absent, none is looked for. */
    sw_proof_cache_prepare(job->context);
    if (!job->lock_text.length)
        sw_scan_prepare();
    for (size_t i = 0; i < SW_MIN(job->wants.entries.count, MAX_FOLDERS); i++) {
        const sw_want *want = job->wants.entries.items[i].value;
        if (mkdirat(fd, sw_prefix_folder_name(job->arena, want->name), 0777) == 0)
            sw_map_put(job->arena, &job->staged_ahead, want->name, want);
    }
}

bool sw_job_stage_ahead(sw_job *job, sw_error **err)
{
    (void)err;
    if (job->preloads_curl)
        stage_ahead(job);
    return true;
}
