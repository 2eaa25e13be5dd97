/* Decides which copies each skill has and what they are called: those that stay, and those to be made. */
#include "format/name.h"
#include "format/support/path.h"
#include "swpm/project/fingerprint.h"
#include "swpm/project/install/placer.h"

static bool belongs_on(const sw_job *job, const sw_item *item, size_t shelf)
{
    if (shelf == 0)
        return !item->revoked;
    return !item->barred && item->record.for_agents && sw_shelf_wants(job, &job->shelves.items[shelf], item->pin.name);
}

/* --force clears a command's way, and undoes edits that are not in its way only in the skills that it is about. */
static bool undoes_edit(sw_job *job, const sw_item *item, const sw_copy *copy)
{
    return (sw_job_may_displace(job, copy) && (!job->options->force || sw_job_is_about(job, item->pin.name))) ||
           sw_job_came_with_lock(job, item, copy);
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

static void plan_copy(sw_placer *p, sw_item *item, size_t shelf, const char *path, const sw_copy_report *report)
{
    SW_PUSH(p->job->arena, &p->placements, (sw_placement){item, shelf, item->record.copies.count, report});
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
static bool revisit_copies(sw_placer *p, sw_item *item, sw_error **err)
{
    sw_job *job = p->job;
    for (size_t i = 0; i < item->old->copies.count; i++) {
        sw_copy copy = item->old->copies.items[i];
        const sw_copy_report *report = &item->reports[i];
        const size_t shelf = sw_job_shelf_of(job, &copy);
        if (!belongs_on(job, item, shelf)) {
            if (!sw_placer_retire(p, item, i, err))
                return false;
            continue;
        }
        const sw_shelf *home = &job->shelves.items[shelf];
        if (!sw_path_is_within(copy.path, home->shown)) {
            copy.path = sw_path_join(job->arena, home->shown, sw_path_base(copy.path));
            copy.fingerprint = SW_FINGERPRINT_WANTED;
        }
        if (has_copy_on(job, item, shelf))
            continue;
        if (shelf > 0)
            sw_map_put(job->arena, &job->shelves.items[shelf].names, sw_path_base(copy.path), item);
        const bool is_same = sw_equal(item->old->pin.content, item->pin.content);
        const bool edit_stays = is_same && report->condition == SW_COPY_EDITED && !undoes_edit(job, item, &copy);
        if (!is_same || (report->condition != SW_COPY_INTACT && !edit_stays)) {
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

static void add_missing_copies(sw_placer *p, sw_item *item)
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

bool sw_placer_lay_out(sw_placer *p, sw_error **err)
{
    sw_job *job = p->job;
    if (!sw_placer_retire_departed(p, err))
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
