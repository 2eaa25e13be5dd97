/* Plans each copy: which stay, which are made, and which go, never at the cost of someone's work. */
#include "format/name.h"
#include "format/support/codec.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/presence.h"
#include "swpm/project/fingerprint.h"
#include "swpm/project/install/agent_copy.h"
#include "swpm/project/install/job.h"

/* A copy that has to be made. */
typedef struct {
    sw_item *item;
    size_t shelf, copy;           /* Indexes of the job's shelves and of the record's copies. */
    const sw_copy_report *report; /* On our copy that is there now, if any. */
    const char *staged;
    bool occupied, already_right, is_checkout, is_remnant; /* Of whatever is there now. */
} placement;

typedef struct {
    sw_job *job;
    SW_VEC(placement) placements;
    sw_strings edits, strangers;
    const char *occasion; /* Names this command's part of the quarantine. */
} placer;

typedef enum { NOTHING_THERE, TO_DISCARD, TO_QUARANTINE } displacement;

static bool plan_move(placer *p, size_t shelf_index, const char *target, const char *staged, displacement fate,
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
    if (fate == TO_QUARANTINE)
        SW_PUSH(job->arena, &job->result->quarantined, move.displaced = move.quarantine);
    else if (fate == TO_DISCARD)
        move.displaced = sw_path_join(job->arena, shelf->discards, name);
    SW_PUSH(job->arena, &job->moves, move);
    return true;
}

static displacement fate_of(placer *p, const sw_item *item, const sw_copy *copy, const sw_copy_report *report)
{
    if (report->condition == SW_COPY_ABSENT)
        return NOTHING_THERE;
    if (report->condition == SW_COPY_EDITED && !sw_job_may_displace(p->job, copy) && !item->barred)
        SW_PUSH(p->job->arena, &p->edits,
                sw_arena_format(p->job->arena, "in `%s`: %s", copy->path,
                                sw_copy_changes_text(p->job->arena, &report->changes)));
    return report->condition >= SW_COPY_DAMAGED || item->revoked ? TO_QUARANTINE : TO_DISCARD;
}

static bool retire(placer *p, const sw_item *item, size_t index, sw_error **err)
{
    sw_job *job = p->job;
    const sw_copy *copy = &item->old->copies.items[index];
    const size_t shelf = sw_job_shelf_of(job, copy);
    const sw_shelf *home = &job->shelves.items[shelf];
    if (*copy->path != '/' && *home->shown == '/' && !home->agents.count)
        return true; /* A link now leads out of the project, to what is not ours to remove. */
    const displacement fate = fate_of(p, item, copy, &item->reports[index]);
    return fate == NOTHING_THERE ||
           plan_move(p, shelf, sw_path_join(job->arena, home->folder, sw_path_base(copy->path)), NULL, fate, err);
}

static bool belongs_on(const sw_job *job, const sw_item *item, size_t shelf)
{
    if (shelf == 0)
        return !item->revoked;
    return !item->barred && item->record.for_agents && sw_shelf_wants(job, &job->shelves.items[shelf], item->pin.name);
}

static bool keep_edited(sw_job *job, const sw_item *item, const sw_copy *copy, const sw_copy_report *report,
                        sw_error **err)
{
    const char *changes = sw_copy_changes_text(job->arena, &report->changes);
    if (job->options->frozen && !job->options->displace.count)
        return sw_error_refuse(err, "altered", "`%s` is not what the lock pins: %s", copy->path, changes) ||
               sw_error_hint(err, "`swpm diff %s` shows the edits; --force restores the files", item->pin.name);
    sw_context_warn(job->context, "`%s` has local edits, which are kept: %s; `swpm install --force` restores it",
                    copy->path, changes);
    return true;
}

static void plan_copy(placer *p, sw_item *item, size_t shelf, const char *path, const sw_copy_report *report)
{
    SW_PUSH(p->job->arena, &p->placements, (placement){item, shelf, item->record.copies.count, report});
    SW_PUSH(p->job->arena, &item->record.copies,
            (sw_copy){.path = path, .for_agent = shelf > 0, .fingerprint = SW_FINGERPRINT_WANTED});
}

static bool has_copy_on(sw_job *job, const sw_item *item, size_t shelf)
{
    SW_EACH (copy, &item->record.copies)
        if (sw_job_shelf_of(job, copy) == shelf)
            return true;
    return false;
}

/* Copies keep their places and names from one install to the next. */
static bool revisit_copies(placer *p, sw_item *item, sw_error **err)
{
    sw_job *job = p->job;
    for (size_t i = 0; i < item->old->copies.count; i++) {
        sw_copy copy = item->old->copies.items[i];
        const sw_copy_report *report = &item->reports[i];
        const size_t shelf = sw_job_shelf_of(job, &copy);
        if (!belongs_on(job, item, shelf)) {
            if (!retire(p, item, i, err))
                return false;
            continue;
        }
        const sw_shelf *home = &job->shelves.items[shelf];
        if (!sw_path_is_within(copy.path, home->shown))
            copy.path = sw_path_join(job->arena, home->shown, sw_path_base(copy.path));
        if (has_copy_on(job, item, shelf))
            continue;
        if (shelf > 0)
            sw_map_put(job->arena, &job->shelves.items[shelf].names, sw_path_base(copy.path), item);
        const bool edit_stays = report->condition == SW_COPY_EDITED && !sw_job_may_displace(job, &copy);
        if (!sw_equal(item->old->pin.content, item->pin.content) ||
            (report->condition != SW_COPY_INTACT && !edit_stays)) {
            plan_copy(p, item, shelf, copy.path, report);
            continue;
        }
        if (edit_stays && !keep_edited(job, item, &copy, report, err))
            return false;
        if (report->hashed)
            copy.fingerprint = edit_stays ? SW_NO_FINGERPRINT : SW_FINGERPRINT_WANTED;
        SW_PUSH(job->arena, &item->record.copies, copy);
    }
    return true;
}

/* Agents take no scope, so it joins the name only where two skills would collide. */
static const char *choose_folder_name(sw_job *job, sw_shelf *shelf, const sw_item *item)
{
    const char *name = sw_name_base(item->pin.name);
    if (sw_map_find(&shelf->names, name))
        name = sw_name_from_title(job->arena, sw_str_from(item->pin.name));
    for (size_t attempt = 2; sw_map_find(&shelf->names, name); attempt++)
        name = sw_name_from_title(job->arena,
                                  sw_str_from(sw_arena_format(job->arena, "%.56s-%zu", item->pin.name, attempt)));
    sw_map_put(job->arena, &shelf->names, name, item);
    return name;
}

static void add_missing_copies(placer *p, sw_item *item)
{
    sw_job *job = p->job;
    for (size_t i = 0; i < job->shelves.count; i++) {
        if (!belongs_on(job, item, i) || has_copy_on(job, item, i))
            continue;
        sw_shelf *shelf = &job->shelves.items[i];
        const char *name = i ? choose_folder_name(job, shelf, item) : sw_prefix_folder_name(job->arena, item->pin.name);
        plan_copy(p, item, i, sw_path_join(job->arena, shelf->shown, name), NULL);
    }
}

static bool check_overlap(sw_job *job, const sw_item *item, sw_error **err)
{
    if (item->pin.kind != SW_PIN_FOLDER)
        return true;
    const char *source = sw_path_resolve(job->arena, sw_path_join(job->arena, job->project->root, item->pin.source));
    for (size_t i = 0; i < job->shelves.count; i++) {
        const char *folder = job->shelves.items[i].folder;
        if (belongs_on(job, item, i) && sw_path_is_within(source, folder)) {
            sw_error_raise(err, SW_FAILED, "overlap", "the source `%s` overlaps `%s`, where its copy would go",
                           item->pin.source, job->shelves.items[i].shown);
            return sw_error_hint(err, "an agent reads what is in its folder as it is; to have swpm manage the skill, "
                                      "move it elsewhere and install it from there");
        }
    }
    return true;
}

static bool prepare(void *user, size_t index, size_t worker, sw_error **err)
{
    const placer *p = user;
    sw_job *job = p->job;
    sw_arena *arena = job->worker_arenas[worker];
    placement *place = &p->placements.items[index];
    const sw_item *item = place->item;
    const sw_shelf *shelf = &job->shelves.items[place->shelf];
    sw_copy *copy = &item->record.copies.items[place->copy];
    sw_file_list wanted = item->details.files, found;
    place->staged = item->staged;
    if (copy->for_agent) {
        const char *from = item->staged ? item->staged : sw_copy_folder(job->project, item->record.copies.items, arena);
        place->staged = sw_path_join(arena, shelf->stage, sw_path_base(copy->path));
        if (!sw_agent_copy_make(&item->pin, from, place->staged, arena, copy, &wanted, err))
            return sw_error_wrap(err, "cannot copy `%s` to `%s`", item->pin.name, shelf->shown);
    }
    struct stat status = {0};
    const char *target = sw_copy_folder(job->project, copy, arena);
    if (!shelf->is_new && !sw_path_status(target, &status, err))
        return false;
    place->occupied = status.st_mode != 0;
    const bool is_unknown = !place->report || place->report->condition >= SW_COPY_DAMAGED;
    if (place->occupied && is_unknown && S_ISDIR(status.st_mode) && sw_folder_files(target, arena, &found, NULL)) {
        const sw_file_changes changes = sw_file_list_compare(arena, &wanted, &found);
        place->already_right = changes.count == 0;
        place->is_remnant = sw_changes_are_only_losses(&changes);
        place->is_checkout = !place->already_right && !place->report && sw_folder_is_checkout_of(target, place->staged);
    }
    return true;
}

static void warn_of_users_copy(sw_job *job, const sw_shelf *shelf, const placement *place, const char *name)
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

static bool put_in_place(placer *p, const placement *place, sw_error **err)
{
    sw_job *job = p->job;
    sw_item *item = place->item;
    const sw_copy *copy = &item->record.copies.items[place->copy];
    const char *target = sw_copy_folder(job->project, copy, job->arena);
    warn_of_users_copy(job, &job->shelves.items[place->shelf], place, sw_path_base(target));
    if (place->already_right && copy->for_agent)
        return true;
    displacement fate = TO_QUARANTINE;
    if (!place->occupied)
        fate = NOTHING_THERE;
    else if (place->already_right || place->is_checkout ||
             (!place->report && item->locked && !sw_equal(item->locked->content, item->pin.content) &&
              sw_job_is_locked_copy(job, item->locked, target)))
        fate = TO_DISCARD;
    else if (place->report)
        fate = fate_of(p, item, copy, place->report);
    else if (copy->for_agent && !place->is_remnant && !sw_job_may_displace(job, copy))
        SW_PUSH(job->arena, &p->strangers, copy->path);
    item->restored |= place->report != NULL;
    return plan_move(p, place->shelf, target, place->staged, fate, err);
}

/* Whatever lies in a prefix that we did not make is no part of the project. */
static bool clear_foreign_prefix(placer *p, sw_error **err)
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
            !plan_move(p, 0, sw_path_join(job->arena, folder, *name), NULL, TO_QUARANTINE, err))
            return false;
    return true;
}

static bool refuse_lost_work(placer *p, sw_error **err)
{
    sw_arena *arena = p->job->arena;
    if (p->edits.count)
        sw_error_raise(err, SW_FAILED, "local_edits", "that would lose local edits:\n%s",
                       sw_strings_join(arena, &p->edits, "\n"));
    else if (p->strangers.count)
        sw_error_raise(err, SW_FAILED, "not_ours", "`%s` is already there, and swpm did not write it",
                       sw_strings_join(arena, &p->strangers, "`, `"));
    else
        return true;
    return sw_error_hint(err, "%s run the command again with --force, which keeps what it displaces in `%s/quarantine`",
                         p->edits.count ? "`swpm diff` shows them;" : "move or rename it, or", p->job->project->prefix);
}

static bool retire_departed(placer *p, sw_error **err)
{
    SW_EACH (item, &p->job->departed)
        for (size_t i = 0; i < item->old->copies.count; i++)
            if (!retire(p, item, i, err))
                return false;
    return true;
}

/* In a fresh clone, a skill that leaves the lock has no record, but may have committed copies. */
static bool retire_unrecorded(placer *p, sw_error **err)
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
                if (sw_job_is_locked_copy(job, pin, folder) && !plan_move(p, shelf, folder, NULL, TO_DISCARD, err))
                    return false;
            }
        }
    }
    return true;
}

static bool plan_items(placer *p, sw_error **err)
{
    sw_job *job = p->job;
    if (!retire_departed(p, err) || !retire_unrecorded(p, err))
        return false;
    SW_EACH (item, &job->items) {
        memset(&item->record.copies, 0, sizeof item->record.copies);
        if (!check_overlap(job, item, err) || (item->old && !revisit_copies(p, item, err)))
            return false;
    }
    for (int scoped = 0; scoped < 2; scoped++)
        SW_EACH (item, &job->items)
            if ((strchr(item->pin.name, '/') != NULL) == scoped)
                add_missing_copies(p, item);
    return true;
}

/* A copy may take the place of one that is on its way out. */
static void forget_vacated(placer *p, size_t removals)
{
    sw_job *job = p->job;
    sw_map vacated = {0};
    for (size_t i = 0; i < removals; i++)
        sw_map_put(job->arena, &vacated, job->moves.items[i].target, p);
    SW_EACH (place, &p->placements) {
        const sw_copy *copy = &place->item->record.copies.items[place->copy];
        if (removals && sw_map_find(&vacated, sw_copy_folder(job->project, copy, job->arena)))
            place->occupied = place->already_right = false;
    }
}

static placer placer_for(sw_job *job)
{
    char random[5];
    sw_random_hex(random, sizeof random - 1);
    return (placer){job,
                    .occasion = sw_arena_format(job->arena, "%.10s-%s", sw_time_text(sw_clock_now()).text, random)};
}

bool sw_job_withdraw(sw_job *job, sw_error **err)
{
    placer p = placer_for(job);
    return retire_departed(&p, err);
}

bool sw_job_place(sw_job *job, sw_error **err)
{
    placer p = placer_for(job);
    if (!plan_items(&p, err) || (!job->old.believed && !clear_foreign_prefix(&p, err)))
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
    return refuse_lost_work(&p, err);
}
