/* Plans the moves that put copies in place or out of it, never at the cost of someone's work. */
#include "format/name.h"
#include "format/support/codec.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/project/install/placer.h"

sw_placer sw_placer_new(sw_job *job)
{
    char random[5];
    sw_random_hex(random, sizeof random - 1);
    return (sw_placer){job,
                       .occasion = sw_arena_format(job->arena, "%.10s-%s", sw_time_text(sw_clock_now()).text, random)};
}

bool sw_placer_move(sw_placer *p, size_t shelf_index, const char *target, const char *staged, sw_fate fate,
                    sw_error **err)
{
    sw_job *job = p->job;
    sw_shelf *shelf = &job->shelves.items[shelf_index];
    if (!sw_job_open_stage(job, shelf, err))
        return false;
    if (shelf_index > 0)
        sw_strings_add_once(job->arena, &job->result->agent_folders, shelf->shown);
    /* A shelf that does not exist yet arrives whole, in one rename. */
    if (shelf->is_new && shelf->is_arriving)
        return true;
    if (shelf->is_new) {
        shelf->is_arriving = true;
        target = shelf->folder;
        staged = shelf->stage;
    }
    const char *name = sw_path_base(target);
    sw_move move = {.staged = staged, .target = target};
    move.quarantine =
        sw_arena_format(job->arena, "%s/quarantine/%s/%zu/%s", shelf->yard, p->occasion, shelf_index, name);
    if (fate == SW_TO_QUARANTINE)
        SW_PUSH(job->arena, &job->result->quarantined, move.displaced = move.quarantine);
    else if (fate == SW_TO_DISCARD)
        move.displaced = sw_path_join(job->arena, shelf->discards, name);
    SW_PUSH(job->arena, &job->moves, move);
    return true;
}

sw_fate sw_placer_fate(sw_placer *p, const sw_item *item, const sw_copy *copy, const sw_copy_report *report)
{
    /* Someone may have saved an edit since the survey, while we waited for the network. */
    sw_copy_report latest;
    if (report->condition < SW_COPY_DAMAGED && report->condition != SW_COPY_ABSENT && !item->revoked) {
        const sw_copy *recorded = &item->old->copies.items[report - item->reports];
        if (!sw_copy_inspect(&p->job->old, item->old, recorded, false, p->job->arena, &latest, NULL))
            return SW_TO_QUARANTINE;
        report = &latest;
    }
    if (report->condition == SW_COPY_ABSENT)
        return SW_NOTHING_THERE;
    if (report->condition == SW_COPY_EDITED && sw_job_came_with_lock(p->job, item, copy))
        return SW_TO_DISCARD;
    if (report->condition == SW_COPY_EDITED && !sw_job_may_displace(p->job, copy) && !item->barred)
        SW_PUSH(p->job->arena, &p->edits, sw_copy_changes_line(p->job->arena, copy, &report->changes));
    return report->condition >= SW_COPY_DAMAGED || item->revoked ? SW_TO_QUARANTINE : SW_TO_DISCARD;
}

bool sw_placer_retire(sw_placer *p, const sw_item *item, size_t index, sw_error **err)
{
    sw_job *job = p->job;
    const sw_copy *copy = &item->old->copies.items[index];
    const size_t shelf = sw_job_shelf_of(job, copy);
    const sw_shelf *home = &job->shelves.items[shelf];
    if (*copy->path != '/' && *home->shown == '/' && !home->agents.count)
        return true; /* A link now leads out of the project, to what is not ours to remove. */
    const sw_fate fate = sw_placer_fate(p, item, copy, &item->reports[index]);
    return fate == SW_NOTHING_THERE ||
           sw_placer_move(p, shelf, sw_path_join(job->arena, home->folder, sw_path_base(copy->path)), NULL, fate, err);
}

/* In a fresh clone, a skill that leaves the lock has no record, but may have committed copies. */
static bool retire_unrecorded(sw_placer *p, sw_error **err)
{
    sw_job *job = p->job;
    SW_EACH (each, &job->unlocked) {
        const sw_pin *pin = *each;
        sw_strings names = {0};
        SW_PUSH(job->arena, &names, sw_name_base(pin->name));
        sw_strings_add_once(job->arena, &names, sw_name_from_title(job->arena, sw_str_from(pin->name)));
        for (size_t shelf = 1; shelf < job->shelves.count; shelf++) {
            SW_EACH (name, &names) {
                const char *folder = sw_path_join(job->arena, job->shelves.items[shelf].folder, *name);
                if (sw_job_is_locked_copy(job, pin, folder) &&
                    !sw_placer_move(p, shelf, folder, NULL, SW_TO_DISCARD, err))
                    return false;
            }
        }
    }
    return true;
}

bool sw_placer_retire_departed(sw_placer *p, sw_error **err)
{
    SW_EACH (item, &p->job->departed)
        for (size_t i = 0; i < item->old->copies.count; i++)
            if (!sw_placer_retire(p, item, i, err))
                return false;
    return retire_unrecorded(p, err);
}

/* Whatever lies in a prefix that we did not make is no part of the project. */
bool sw_placer_clear_foreign_prefix(sw_placer *p, sw_error **err)
{
    sw_job *job = p->job;
    const char *folder = job->shelves.items[0].folder;
    sw_strings names = {0};
    sw_map ours = {0};
    if (!sw_dir_list(AT_FDCWD, folder, job->arena, &names, err))
        return false;
    for (size_t i = 0; names.count && i < job->items.count; i++)
        sw_map_put(job->arena, &ours, sw_prefix_folder_name(job->arena, job->items.items[i].pin.name), p);
    SW_EACH (name, &names)
        if (!sw_map_find(&ours, *name) &&
            !sw_placer_move(p, 0, sw_path_join(job->arena, folder, *name), NULL, SW_TO_QUARANTINE, err))
            return false;
    return true;
}

bool sw_placer_refuse_lost_work(sw_placer *p, sw_error **err)
{
    sw_arena *arena = p->job->arena;
    if (p->edits.count)
        sw_error_raise(err, SW_FAILED, "local_edits", "that would lose local edits:\n%s",
                       sw_strings_join(arena, &p->edits, "\n"));
    else if (p->altered.count)
        sw_error_raise(
            err, p->job->options->frozen ? SW_REFUSED : SW_FAILED, p->job->options->frozen ? "altered" : "not_ours",
            "a folder is not the skill that the lock pins there:\n%s", sw_strings_join(arena, &p->altered, "\n"));
    else if (p->strangers.count)
        sw_error_raise(err, SW_FAILED, "not_ours", "`%s` is already there, and swpm did not write it",
                       sw_strings_join(arena, &p->strangers, "`, `"));
    else
        return true;
    return sw_error_hint(err, "%s run the command again with --force, which keeps what it displaces in `%s/quarantine`",
                         p->edits.count     ? "`swpm diff` shows them;"
                         : p->altered.count ? "if someone committed an edit, undo it; or"
                                            : "move or rename it, or",
                         p->job->project->prefix);
}

bool sw_job_withdraw(sw_job *job, sw_error **err)
{
    sw_placer p = sw_placer_new(job);
    return sw_placer_retire_departed(&p, err);
}
