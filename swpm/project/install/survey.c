/* Compares what is installed with the pins, and decides whose files are needed. */
#include "format/support/file.h"
#include "swpm/project/fingerprint.h"
#include "swpm/project/install/job.h"
#include "swpm/project/inventory.h"

static void pair_with_records(sw_job *job)
{
    sw_item *item = job->items.items;
    size_t left = job->items.count;
    SW_EACH (record, &job->old.records) {
        for (; left && strcmp(item->pin.name, record->pin.name) < 0; left--)
            item++;
        sw_copy_report *reports = SW_ARENA_ARRAY(job->arena, sw_copy_report, record->copies.count);
        if (left && sw_equal(item->pin.name, record->pin.name)) {
            item->old = record;
            item->reports = reports;
        } else
            SW_PUSH(job->arena, &job->departed, (sw_item){.pin = record->pin, .old = record, .reports = reports});
    }
}

static int compare_to_item(const void *name, const void *item)
{
    return strcmp(name, ((const sw_item *)item)->pin.name);
}

static void find_unlocked(sw_job *job)
{
    SW_EACH (pin, &job->old_lock.pins)
        if (!bsearch(pin->name, job->items.items, job->items.count, sizeof(sw_item), compare_to_item) &&
            !sw_prefix_find(&job->old, pin->name))
            SW_PUSH(job->arena, &job->unlocked, pin);
}

typedef struct {
    sw_job *job;
    int *shelf_fds; /* A path from its shelf is the shortest way to a copy's files. */
} inspection;

static bool is_untouched(const inspection *look, const sw_record *record, const sw_copy *copy)
{
    const sw_job *job = look->job;
    sw_str parent, name;
    if (job->options->rehash || job->old.restarted || !sw_str_cut_last(sw_str_from(copy->path), '/', &parent, &name))
        return false;
    for (size_t i = 0; i < job->shelves.count; i++)
        if (sw_str_is(parent, job->shelves.items[i].shown))
            return sw_fingerprint_holds(look->shelf_fds[i], name.data, sw_copy_paths(record, copy), copy->fingerprint);
    return false;
}

static bool inspect_copies(void *user, size_t index, size_t worker, sw_error **err)
{
    const inspection *look = user;
    sw_job *job = look->job;
    const sw_item *item =
        index < job->items.count ? &job->items.items[index] : &job->departed.items[index - job->items.count];
    for (size_t i = 0; item->old && i < item->old->copies.count; i++) {
        const sw_copy *copy = &item->old->copies.items[i];
        if (is_untouched(look, item->old, copy))
            item->reports[i].condition = SW_COPY_INTACT;
        else if (!sw_copy_inspect(&job->old, item->old, copy, true, job->worker_arenas[worker], &item->reports[i], err))
            return false;
    }
    return true;
}

static bool inspect_all(sw_job *job, sw_error **err)
{
    if (!job->old.records.count)
        return true;
    inspection look = {job, SW_ARENA_ARRAY(job->arena, int, job->shelves.count)};
    for (size_t i = 0; i < job->shelves.count; i++)
        if (!sw_dir_open(AT_FDCWD, job->shelves.items[i].folder, &look.shelf_fds[i], NULL))
            look.shelf_fds[i] = -1; /* No fingerprint holds there. */
    const bool inspected = sw_parallel_for_light(job->items.count + job->departed.count, SW_FINGERPRINTS_PER_THREAD,
                                                 inspect_copies, &look, err);
    for (size_t i = 0; i < job->shelves.count; i++)
        sw_auto_close(&look.shelf_fds[i]);
    return inspected;
}

/* Registries with nothing installed yet are asked anyway, when their packages are fetched. */
static bool look_for_revocations(sw_job *job, sw_error **err)
{
    SW_EACH (link, &job->links) {
        bool has_installed = false;
        for (size_t i = 0; i < job->items.count && !has_installed; i++)
            has_installed = job->items.items[i].link == *link && job->items.items[i].old;
        if (has_installed && !sw_client_look((*link)->client, job->options->rehash, err))
            return false;
    }
    return true;
}

static bool is_recorded(const sw_item *item)
{
    return item->old && sw_pin_equal(&item->old->pin, &item->pin) &&
           (!item->link || sw_equal(item->link->identity, item->old->identity));
}

/* Agents' copies are made from the prefix's, unless that has been edited. */
static bool lacks_agent_copy(sw_job *job, const sw_item *item)
{
    size_t wanted = 0, usable = 0;
    SW_EACH (shelf, &job->shelves)
        wanted += sw_shelf_wants(job, shelf, item->pin.name);
    for (size_t i = 1; i < item->old->copies.count; i++) {
        const size_t shelf = sw_job_shelf_of(job, &item->old->copies.items[i]);
        usable += sw_shelf_wants(job, &job->shelves.items[shelf], item->pin.name) &&
                  (item->reports[i].condition == SW_COPY_INTACT || item->reports[i].condition == SW_COPY_EDITED);
    }
    return item->old->for_agents && usable < wanted;
}

static bool needs_files(sw_job *job, const sw_item *item)
{
    if (!item->old->copies.count)
        return true;
    if (item->reports[0].condition == SW_COPY_EDITED)
        return sw_job_may_displace(job, item->old->copies.items) || lacks_agent_copy(job, item);
    return item->reports[0].condition != SW_COPY_INTACT;
}

/* The prefix records no dependencies, and staging checks them. */
static bool take_pins_from_lock(sw_job *job, sw_error **err)
{
    if (!sw_job_parse_lock(job, err))
        return false;
    SW_EACH (item, &job->items) {
        item->locked = sw_lock_find(&job->old_lock, item->pin.name);
        item->pin = *item->locked;
    }
    return true;
}

bool sw_job_survey(sw_job *job, sw_error **err)
{
    pair_with_records(job);
    find_unlocked(job);
    if (!inspect_all(job, err) || !look_for_revocations(job, err))
        return false;
    sw_map revocations = {0};
    bool any_needs_files = false;
    SW_EACH (item, &job->items) {
        sw_release_status status = {0};
        item->needs_files = !is_recorded(item) || needs_files(job, item);
        if (is_recorded(item)) {
            item->record = *item->old;
            if (item->needs_files && !sw_record_status(job->context, item->old, job->arena, &revocations, &status, err))
                return false;
        }
        item->needs_files &= status.state != SW_RELEASE_REVOKED;
        any_needs_files |= item->needs_files;
    }
    return !job->settled || !any_needs_files || take_pins_from_lock(job, err);
}
