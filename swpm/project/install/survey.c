/* Compares what is installed with the pins, and decides whose files are needed. */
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
    const sw_record *record;
    const sw_copy *copy;
    sw_copy_report *report;
} suspect;

typedef struct {
    sw_job *job;
    SW_VEC(suspect) suspects;
} inspection;

static void add_suspects(inspection *look, const sw_item *item)
{
    sw_job *job = look->job;
    for (size_t i = 0; item->old && i < item->old->copies.count; i++)
        if (!job->untouched || !sw_untouched_copies(job->untouched, item->old)[i])
            SW_PUSH(job->arena, &look->suspects, (suspect){item->old, &item->old->copies.items[i], &item->reports[i]});
}

static bool inspect_suspect(void *user, size_t index, size_t worker, sw_error **err)
{
    const inspection *look = user;
    const suspect *next = &look->suspects.items[index];
    return sw_copy_inspect(&look->job->old, next->record, next->copy, true, look->job->worker_arenas[worker],
                           next->report, err);
}

/* The reports of the others stay zero, which says that they are intact. */
static bool inspect_all(sw_job *job, sw_error **err)
{
    inspection look = {job};
    if (job->untouched)
        sw_untouched_finish(job->untouched);
    SW_EACH (item, &job->items)
        add_suspects(&look, item);
    SW_EACH (item, &job->departed)
        add_suspects(&look, item);
    return sw_parallel_for_light(look.suspects.count, 2, inspect_suspect, &look, err);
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
    if (!look_for_revocations(job, err) || !inspect_all(job, err))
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
