/* Judges the project as it would be: policy, revocations and shadows. What is being added is refused outright; what
 * is there already is kept from the agents, and the refusal is reported once the rest is done. */
#include "swpm/project/install/job.h"
#include "swpm/project/shadows.h"

static bool is_arriving(const sw_item *item)
{
    return !item->old || !sw_equal(item->old->pin.content, item->pin.content);
}

static bool refuse(sw_job *job, sw_item *item, sw_error **refusal, sw_error **err)
{
    if (is_arriving(item))
        return sw_error_move(err, refusal);
    item->barred = true;
    if (job->result->refusal)
        sw_context_warn(job->context, "%s", (*refusal)->messages[0]);
    else
        job->result->refusal = sw_error_own(job->arena, SW_STEAL(*refusal));
    return true;
}

static bool is_shipped(sw_inventory *inventory, sw_installed *skill)
{
    const char *content;
    for (sw_installed *hidden = skill->hides; hidden; hidden = hidden->hides)
        if (hidden->tier == SW_TIER_BUILTIN && sw_installed_content(inventory, hidden, &content, NULL) &&
            sw_equal(content, skill->content))
            return true;
    return false;
}

static void report_shadows(sw_job *job, const sw_item *item, const sw_installed *skill)
{
    if (skill->hidden_by)
        sw_context_warn(job->context, "%s", sw_shadow_text(job->arena, skill->hidden_by, skill));
    for (const sw_installed *hidden = skill->hides; hidden; hidden = hidden->hides)
        if (!item->record.shipped || hidden->tier != SW_TIER_BUILTIN) /* Those two are the very same files. */
            sw_context_warn(job->context, "%s", sw_shadow_text(job->arena, skill, hidden));
}

/* The flag is consent for what the command is about or newly locks, and not for all else that a clone has brought. */
static bool is_within_reach(const sw_job *job, const sw_item *item)
{
    return !item->locked || sw_job_is_about(job, item->pin.name);
}

static void point_to_consent(sw_job *job, sw_inventory *inventory, const sw_item *item, const sw_installed *winner,
                             sw_error **refusal)
{
    const char *command =
        is_within_reach(job, item) ? "the command again with --allow-shadow" : "`swpm install --allow-shadow`";
    if (sw_shadows_note_refusal(inventory, winner))
        sw_error_hint(refusal, "if that is what you want, run %s, or try again after `swpm allow %s`", command,
                      winner->name);
    else
        sw_error_hint(refusal, "if that is what you want, run %s", command);
}

static void warn_of_yank(sw_job *job, const sw_installed *skill)
{
    const char *reason = skill->status.cause->reason;
    const char *step = sw_job_updates(job, skill->name)
                           ? "no other release fits its range"
                           : sw_arena_format(job->arena, "run `swpm update %s` to replace it", skill->name);
    sw_context_warn(job->context, "`%s` %s was yanked by its publisher%s%s; %s", skill->name, skill->version,
                    reason ? ": " : "", reason ? reason : "", step);
}

static bool review_item(sw_job *job, sw_inventory *inventory, sw_item *item, sw_installed *skill, sw_error **err)
{
    if (item->staged && item->link && !item->link->config->has_identity)
        item->record.shipped = is_shipped(inventory, skill);
    sw_installed *winner = skill->hidden_by ? skill->hidden_by : skill;
    if (job->options->allow_shadow && winner->takes_over && !winner->takeover_allowed && is_within_reach(job, item)) {
        winner->takeover_allowed = true;
        SW_PUSH(job->arena, &job->shadows_to_allow, sw_arena_text(job->arena, winner->name));
    }
    item->revoked = skill->status.state == SW_RELEASE_REVOKED;
    SW_AUTO(sw_error) refusal = NULL;
    if (!sw_installed_is_offered(skill, &refusal) ||
        (winner->takes_over && !sw_installed_is_offered(winner, &refusal))) {
        if (sw_error_is(refusal, "takeover") && is_arriving(item))
            point_to_consent(job, inventory, item, winner, &refusal);
        return refuse(job, item, &refusal, err);
    }
    if (!sw_policy_is_empty(job->policy)) {
        const sw_policy_subject subject = sw_record_policy_subject(job->arena, &item->record);
        if (!sw_policy_check(job->policy, &subject, &refusal))
            return refuse(job, item, &refusal, err);
    }
    if (skill->status.state == SW_RELEASE_YANKED)
        warn_of_yank(job, skill);
    if (is_arriving(item))
        report_shadows(job, item, skill);
    SW_EACH (remark, &item->remarks)
        sw_context_warn(job->context, "%s: %s", skill->name, *remark);
    return true;
}

/* The prefix's own skills were dealt with; these are a matter between other tiers. */
static void review_other_takeovers(sw_job *job, const sw_inventory *inventory)
{
    SW_EACH (each, &inventory->winners) {
        const sw_installed *winner = *each;
        SW_AUTO(sw_error) refusal = NULL;
        if (!winner->takes_over || sw_prefix_find(&inventory->prefix, winner->name) ||
            sw_installed_is_offered(winner, &refusal))
            continue;
        if (job->options->allow_shadow && sw_job_is_about(job, winner->name))
            SW_PUSH(job->arena, &job->shadows_to_allow, sw_arena_text(job->arena, winner->name));
        else
            sw_context_warn(job->context, "%s; %s", refusal->messages[0], refusal->hint ? refusal->hint : "");
    }
}

bool sw_job_review(sw_job *job, sw_error **err)
{
    job->planned = (sw_prefix){.project = job->project, .believed = true};
    job->planned.records.items = SW_ARENA_ARRAY(job->arena, sw_record, job->items.count);
    SW_EACH (item, &job->items) {
        sw_record *record = &job->planned.records.items[job->planned.records.count++];
        *record = item->record;
        if (item->old)
            record->copies = item->old->copies;
    }
    SW_AUTO(sw_inventory) inventory = NULL;
    if (!sw_inventory_preview(&job->planned, &inventory, err))
        return false;
    SW_EACH (skill, &inventory->all)
        if ((*skill)->prefix == &inventory->prefix &&
            !review_item(job, inventory, &job->items.items[(*skill)->record - job->planned.records.items], *skill, err))
            return false;
    review_other_takeovers(job, inventory);
    return true;
}
