/* Makes the copies that the layout asks for in the stage, and judges what lies in the way of each. */
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/presence.h"
#include "swpm/project/install/agent_copy.h"
#include "swpm/project/install/placer.h"

static void examine_folder(sw_placement *place, const char *target, const sw_file_list *wanted, sw_arena *arena)
{
    sw_file_list found;
    if (!sw_folder_files(target, arena, &found, NULL))
        return;
    place->differences = sw_file_list_compare(arena, wanted, &found);
    if (place->differences.count == 0)
        place->spot = SW_SPOT_RIGHT;
    else if (!place->report && sw_folder_is_checkout_of(target, place->staged))
        place->spot = SW_SPOT_CHECKOUT;
    else if (sw_changes_are_only_losses(&place->differences))
        place->spot = SW_SPOT_REMNANT;
}

static bool prepare(void *user, size_t index, size_t worker, sw_error **err)
{
    const sw_placer *p = user;
    sw_job *job = p->job;
    sw_arena *arena = job->worker_arenas[worker];
    sw_placement *place = &p->placements.items[index];
    const sw_item *item = place->item;
    const sw_shelf *shelf = &job->shelves.items[place->shelf];
    sw_copy *copy = &item->record.copies.items[place->copy];
    sw_file_list wanted = item->details.files;
    place->staged = item->staged;
    place->glance = item->glance;
    if (copy->for_agent) {
        const char *from = item->staged ? item->staged : sw_copy_folder(job->project, item->record.copies.items, arena);
        place->staged = sw_path_join(arena, shelf->stage, sw_path_base(copy->path));
        if (!sw_agent_copy_make(&item->pin, from, place->staged, arena, copy, &wanted, err))
            return sw_error_wrap(err, "cannot copy `%s` to `%s`", item->pin.name, shelf->shown);
        place->glance = sw_fingerprint_glance(AT_FDCWD, place->staged, sw_copy_paths(&item->record, copy));
    }
    struct stat status = {0};
    const char *target = sw_copy_folder(job->project, copy, arena);
    if (!shelf->is_new && !sw_path_status(target, &status, err))
        return false;
    place->spot = status.st_mode ? SW_SPOT_OTHER : SW_SPOT_VACANT;
    if (S_ISDIR(status.st_mode) && (!place->report || place->report->condition >= SW_COPY_DAMAGED))
        examine_folder(place, target, &wanted, arena);
    return true;
}

static void warn_of_users_copy(sw_job *job, const sw_shelf *shelf, const sw_placement *place, const char *name)
{
    SW_EACH (agent, &shelf->agents) {
        const char *theirs =
            agent->user_wins && !job->project->global ? sw_path_join(job->arena, agent->user_dir, name) : NULL;
        sw_file_list files;
        if (theirs && sw_folder_files(theirs, job->arena, &files, NULL) &&
            !sw_files_have_content(&files, place->item->pin.content))
            sw_context_warn(job->context,
                            "%s will use the user's copy of `%s` in `%s`, and not this project's; remove or "
                            "rename that one",
                            agent->id, name, theirs);
    }
}

/* For what is there and has no record. */
static sw_fate fate_of_stranger(sw_placer *p, const sw_placement *place, const sw_copy *copy, const char *target)
{
    sw_job *job = p->job;
    const sw_pin *locked = place->item->locked;
    const bool moves = locked && !sw_equal(locked->content, place->item->pin.content);
    if (moves && sw_job_is_locked_copy(job, locked, target))
        return SW_TO_DISCARD;
    const bool is_ours_after_power_loss = place->spot == SW_SPOT_REMNANT && !job->made_prefix;
    if (!copy->for_agent || is_ours_after_power_loss || sw_job_may_displace(job, copy))
        return SW_TO_QUARANTINE;
    if (locked && !moves && place->differences.count)
        SW_PUSH(job->arena, &p->altered, sw_copy_changes_line(job->arena, copy, &place->differences));
    else
        SW_PUSH(job->arena, &p->strangers, copy->path);
    return SW_TO_QUARANTINE;
}

static bool put_in_place(sw_placer *p, const sw_placement *place, sw_error **err)
{
    sw_job *job = p->job;
    sw_item *item = place->item;
    sw_copy *copy = &item->record.copies.items[place->copy];
    const char *target = sw_copy_folder(job->project, copy, job->arena);
    warn_of_users_copy(job, &job->shelves.items[place->shelf], place, sw_path_base(target));
    if (place->spot == SW_SPOT_RIGHT && copy->for_agent)
        return true;
    copy->glance = &place->glance;
    sw_fate fate;
    if (place->spot == SW_SPOT_VACANT)
        fate = SW_NOTHING_THERE;
    else if (place->spot == SW_SPOT_RIGHT || place->spot == SW_SPOT_CHECKOUT)
        fate = SW_TO_DISCARD;
    else
        fate = place->report ? sw_placer_fate(p, item, copy, place->report) : fate_of_stranger(p, place, copy, target);
    item->restored |= place->report != NULL;
    return sw_placer_move(p, place->shelf, target, place->staged, fate, err);
}

/* A copy may take the place of one that is on its way out. */
static void forget_vacated(sw_placer *p, size_t removals)
{
    sw_job *job = p->job;
    sw_map vacated = {0};
    for (size_t i = 0; i < removals; i++)
        sw_map_put(job->arena, &vacated, job->moves.items[i].target, p);
    SW_EACH (place, &p->placements) {
        const sw_copy *copy = &place->item->record.copies.items[place->copy];
        if (removals && sw_map_find(&vacated, sw_copy_folder(job->project, copy, job->arena)))
            place->spot = SW_SPOT_VACANT;
    }
}

bool sw_job_place(sw_job *job, sw_error **err)
{
    sw_placer p = sw_placer_new(job);
    if (!sw_placer_lay_out(&p, err) || (!job->old.believed && !sw_placer_clear_foreign_prefix(&p, err)))
        return false;
    SW_EACH (place, &p.placements)
        if (!sw_job_open_stage(job, &job->shelves.items[place->shelf], err))
            return false;
    const bool is_light = job->shelves.count == 1 && job->shelves.items[0].is_new;
    if (!sw_parallel_for_light(p.placements.count, is_light ? SIZE_MAX : 1, prepare, &p, err))
        return false;
    forget_vacated(&p, job->moves.count);
    SW_EACH (place, &p.placements)
        if (!put_in_place(&p, place, err))
            return false;
    return sw_placer_refuse_lost_work(&p, err);
}
