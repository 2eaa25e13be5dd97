/* Asks each pin's source what it has now. */
#include "swpm/project/outdated.h"
#include "format/version.h"
#include "swpm/project/install/job.h"

typedef struct {
    sw_job *job;
    sw_map ranges;   /* By name: the sw_strings that the project and its skills ask for. */
    sw_map failures; /* By source, so that one which is out of reach is tried once. */
} inquiry;

static void add_range(inquiry *q, const char *name, const char *range)
{
    sw_strings *ranges = sw_map_find(&q->ranges, name);
    if (!ranges)
        sw_map_put(q->job->arena, &q->ranges, name, ranges = SW_ARENA_NEW(q->job->arena, sw_strings));
    sw_strings_add_once(q->job->arena, ranges, range ? range : "*");
}

static bool is_allowed(inquiry *q, const char *name, const char *version)
{
    const sw_strings *ranges = sw_map_find(&q->ranges, name);
    const sw_range *range;
    for (size_t i = 0; ranges && i < ranges->count; i++)
        if (!sw_range_parse(sw_str_from(ranges->items[i]), q->job->arena, &range, NULL) ||
            !sw_range_matches_text(range, version))
            return false;
    return true;
}

static bool ask_registry(inquiry *q, sw_offer *offer, sw_error **err)
{
    const sw_pin *pin = offer->pin;
    sw_link *link;
    sw_entries releases = {0};
    const sw_revocations *revocations;
    if (!sw_job_link(q->job, pin->source, &link, err))
        return false;
    if (!sw_client_state(link->client)) {
        sw_strings names = {0};
        SW_EACH (other, &q->job->old_lock.pins)
            if (other->kind == SW_PIN_REGISTRY && sw_equal(other->source, pin->source))
                SW_PUSH(q->job->arena, &names, other->name);
        if (!sw_client_load(link->client, names.items, names.count, err) ||
            !sw_client_obtain(link->client, NULL, 0, NULL, NULL, err))
            return false;
    }
    if (!sw_client_releases(link->client, pin->name, &releases, err) ||
        !sw_client_revocations(link->client, &revocations, err))
        return false;
    SW_EACH (each, &releases) {
        const sw_entry *entry = *each;
        const sw_release_state state =
            sw_revocations_status(revocations, pin->name, entry->version, &entry->signer).state;
        if (state != SW_RELEASE_LIVE) {
            offer->note = sw_equal(entry->version, pin->version) ? sw_release_state_name(state) : offer->note;
            continue;
        }
        if (!offer->wanted && is_allowed(q, pin->name, entry->version))
            offer->wanted = entry->version;
        if (!offer->latest && (offer->wanted || !strchr(entry->version, '-')))
            offer->latest = entry->version;
    }
    if (offer->note || sw_version_compare_text(offer->latest ? offer->latest : "", pin->version) > 0)
        offer->freshness = SW_OUTDATED;
    else if (!releases.count)
        *offer = (sw_offer){pin, SW_FRESHNESS_UNKNOWN, .note = "the registry does not have it"};
    return true;
}

static bool ask_source(inquiry *q, sw_offer *offer, sw_error **err)
{
    const sw_pin *pin = offer->pin;
    sw_item item;
    if (!sw_job_pin_source(q->job, &(sw_want){pin->name, .source = pin->source}, true, &item, err))
        return false;
    offer->wanted = offer->latest = sw_pin_label(q->job->arena, &item.pin);
    offer->freshness = sw_equal(item.pin.content, pin->content) ? SW_UP_TO_DATE : SW_OUTDATED;
    return true;
}

bool sw_project_outdated(sw_project *project, sw_arena *arena, sw_offers *out, sw_error **err)
{
    static const sw_install_options options = {.update_all = true};
    inquiry q = {.job = sw_job_new(project, &options, arena, NULL)};
    if (!sw_journal_settle(project, err) || !sw_job_read_all(q.job, err))
        return false;
    SW_EACH (want, &q.job->wants.entries)
        add_range(&q, want->key.data, ((const sw_want *)want->value)->range);
    SW_EACH (pin, &q.job->old_lock.pins)
        SW_EACH (dependency, &pin->dependencies)
            add_range(&q, dependency->name, dependency->range);
    SW_EACH (pin, &q.job->old_lock.pins) {
        sw_offer offer = {.pin = pin};
        SW_AUTO(sw_error) failure = NULL;
        const char *problem = sw_map_find(&q.failures, pin->source);
        if (!problem && !(pin->kind == SW_PIN_REGISTRY ? ask_registry : ask_source)(&q, &offer, &failure)) {
            if (failure->kind == SW_REFUSED)
                return sw_error_move(err, &failure);
            problem = sw_arena_own(arena, sw_error_text(failure), free);
            if (pin->kind == SW_PIN_REGISTRY || !sw_map_find(&q.job->collections, pin->source))
                sw_map_put(arena, &q.failures, pin->source, problem);
        }
        SW_PUSH(arena, out, problem ? (sw_offer){pin, SW_FRESHNESS_UNKNOWN, .note = problem} : offer);
    }
    return true;
}
