/* The one way through for install, update and remove. */
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/project/fingerprint.h"
#include "swpm/project/install/job.h"
#include "swpm/project/shadows.h"
#include "swpm/sources/curl_library.h"
#include "swpm/sources/python.h"
#include "swpm/state/consents.h"

static bool check_copies_meanwhile(sw_job *job, sw_error **err)
{
    (void)err;
    if (!job->options->rehash && job->old.records.count)
        job->untouched = sw_untouched_start(&job->old);
    return true;
}

typedef bool step(sw_job *job, sw_error **err);
static step *const steps[] = {sw_job_read_prefix, check_copies_meanwhile, sw_job_read_project, sw_job_preload_curl,
                              sw_job_read_lock,   sw_job_take_agents,     sw_job_find_shelves, sw_job_take_skills,
                              sw_job_stage_ahead, sw_job_choose,          sw_job_survey,       sw_job_stage,
                              sw_job_review,      sw_job_place,           sw_job_summarise,    sw_job_write_project};

static bool take_steps(sw_job *job, sw_error **err)
{
    for (size_t i = 0; i < SW_COUNT(steps); i++)
        if (!steps[i](job, err) || !sw_context_proceed(job->context, err))
            return false;
    return true;
}

static bool changes_nothing(const sw_job *job)
{
    if (job->moves.count || job->result->changes.count || job->old.restarted || job->departed.count)
        return false;
    if (!job->old.believed)
        return job->items.count == 0;
    SW_EACH (item, &job->items) {
        if (item->record.copies.count != item->old->copies.count)
            return false;
        SW_EACH (copy, &item->record.copies)
            if (copy->fingerprint == SW_FINGERPRINT_WANTED)
                return false;
    }
    return sw_equal(job->planned.inputs, job->old.inputs);
}

static bool give_consents(sw_job *job, sw_error **err)
{
    SW_EACH (folder, &job->folders_to_allow)
        if (!sw_consent_give(job->context, &(sw_consent){SW_CONSENT_FOLDER, job->project->root, *folder, ""}, err))
            return false;
    SW_AUTO(sw_inventory) inventory = NULL;
    if (job->shadows_to_allow.count && !sw_inventory_preview(&job->planned, &inventory, err))
        return false;
    SW_EACH (name, &job->shadows_to_allow)
        if (!sw_shadows_allow(inventory, sw_map_find(&inventory->by_name, *name), err))
            return false;
    return true;
}

static sw_plan plan_with_receipts(const sw_job *job)
{
    static const char *const kinds[] = {"install", "update", "install", "remove"};
    sw_plan plan = {job->moves};
    SW_EACH (change, &job->result->changes) {
        const sw_pin *pin = change->after ? change->after : change->before;
        SW_PUSH(job->arena, &plan.receipts,
                (sw_receipt){kinds[change->kind], job->project->root, pin->name, pin->version, pin->content});
    }
    return plan;
}

static bool commit(sw_job *job, sw_error **err)
{
    if (!give_consents(job, err))
        return false;
    if (!changes_nothing(job)) {
        const sw_plan plan = plan_with_receipts(job);
        if (!sw_journal_commit(&job->planned, &plan, job->started_at, &job->committing, err))
            return job->committing ? sw_error_wrap(err, "the change is half made, and the next command will finish it")
                                   : false;
        if (!job->made_prefix)
            sw_details_collect(&job->planned);
        job->made_prefix = job->committing = false;
        job->project->settings = NULL;
    }
    return sw_python_sync(job->context, job->project->prefix, job->python, err) ||
           sw_error_wrap(err, "the skills are in place, but their Python packages are not");
}

static bool find_revoked(sw_job *job, sw_error **err)
{
    sw_map seen = {0};
    SW_EACH (record, &job->planned.records) {
        for (size_t i = 0; job->old.restarted && i < record->copies.count; i++)
            record->copies.items[i].fingerprint = SW_NO_FINGERPRINT;
        sw_release_status status;
        if (!sw_record_status(job->context, record, job->arena, &seen, &status, err))
            return false;
        if (status.state != SW_RELEASE_REVOKED || !record->copies.count)
            continue;
        sw_item item = {.old = sw_prefix_find(&job->old, record->pin.name), .revoked = true, .barred = true};
        item.reports = SW_ARENA_ARRAY(job->arena, sw_copy_report, record->copies.count);
        SW_PUSH(job->arena, &job->departed, item);
        record->copies.count = 0;
        sw_context_warn(job->context, "`%s` %s is revoked, and its copies go to quarantine", record->pin.name,
                        record->pin.version);
    }
    return true;
}

/* Whatever else has failed, a revoked skill does not stay within an agent's reach. */
static void withdraw_revoked(const sw_job *failed)
{
    SW_AUTO(sw_error) unproven = NULL;
    SW_EACH (link, &failed->links) /* A head that was read is remembered only once its log is proved. */
        if (sw_client_state((*link)->client) && !sw_client_obtain((*link)->client, NULL, 0, NULL, NULL, &unproven))
            sw_error_clear(&unproven);
    sw_job *job = sw_job_new(failed->project, failed->options, failed->arena, failed->result);
    SW_AUTO(sw_error) err = NULL;
    if (sw_job_read_prefix(job, &err) && sw_prefix_load(job->project, job->arena, &job->planned, &err) &&
        find_revoked(job, &err) && job->departed.count && sw_job_find_shelves(job, &err) &&
        sw_job_withdraw(job, &err) &&
        sw_journal_commit(&job->planned, &(sw_plan){job->moves}, 0, &job->committing, &err))
        sw_job_clear_stage(job);
    if (err && job->departed.count)
        sw_context_warn(job->context, "%s", err->messages[0]);
}

bool sw_project_install(sw_project *project, const sw_install_options *options, sw_arena *arena, sw_install_result *out,
                        sw_error **err)
{
    *out = (sw_install_result){0};
    SW_AUTO_FD int lock = -1;
    if (!sw_journal_lock(project, &lock, err))
        return false;
    sw_job *job = sw_job_new(project, options, arena, out);
    job->started_at = sw_fingerprint_now();
    const bool done = take_steps(job, err) && (options->dry_run || commit(job, err));
    sw_untouched_free(SW_STEAL(job->untouched));
    if (!job->committing)
        sw_job_clear_stage(job);
    if (!done && !job->committing && !options->dry_run && job->old.records.count && !job->context->cancelled)
        withdraw_revoked(job);
    if (job->preloads_curl)
        sw_curl_await(NULL);
    return done;
}
