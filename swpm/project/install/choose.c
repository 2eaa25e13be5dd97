/* Settles the pins: the lock's where they still answer what is wanted, and otherwise the resolver's choice. */
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/version.h"
#include "swpm/project/install/job.h"
#include "swpm/resolve/resolver.h"

typedef struct {
    sw_job *job;
    sw_map sources; /* By name: the items that come from no registry. */
    sw_map homes;   /* By name: the link that a name comes from. */
} chooser;

/* A name comes from one registry: the one that the project names for it, else the lock's, else its dependent's. */
static bool find_home(chooser *c, const char *name, const char *dependent, sw_link **out, sw_error **err)
{
    if ((*out = sw_map_find(&c->homes, name)))
        return true;
    sw_job *job = c->job;
    const sw_want *want = sw_wants_find(&job->wants, name);
    const sw_pin *locked = sw_lock_find(&job->old_lock, name);
    const sw_link *dependents_home = dependent ? sw_map_find(&c->homes, dependent) : NULL;
    const char *registry = !want ? NULL : want->registry ? want->registry : sw_json_text(job->settings, "registry");
    if (!want && dependents_home)
        registry = dependents_home->config->name;
    if (!registry && locked && locked->kind == SW_PIN_REGISTRY)
        registry = locked->source;
    job->uses_default_registry |= !registry;
    if (!sw_job_link(job, registry, out, err))
        return false;
    sw_map_put(job->arena, &c->homes, name, *out);
    return true;
}

static const sw_pin *find_kept_pin(const chooser *c, const char *name, const sw_link *home)
{
    const sw_pin *locked = sw_lock_find(&c->job->old_lock, name);
    const bool kept = locked && locked->kind == SW_PIN_REGISTRY && sw_equal(locked->source, home->config->name);
    return kept && !sw_job_updates(c->job, name) ? locked : NULL;
}

static bool explain_unknown_name(sw_job *job, const char *name, const char *dependent, const sw_link *home,
                                 sw_error **err)
{
    sw_error_raise(err, SW_FAILED, "not_found", "the registry `%s` has no skill `%s`", home->config->name, name);
    if (dependent)
        sw_error_wrap(err, "`%s` needs `%s`", dependent, name);
    const char *shipped = sw_arena_format(job->arena, "%s/" SW_SKILLS_DIR "/%s", job->context->share_dir, name);
    if (sw_dir_exists(AT_FDCWD, shipped) && home->config->has_identity)
        return sw_error_hint(err, "it is shipped with swpm: run `swpm install %s --registry local`", name);
    const char *nearest = sw_client_nearest_name(home->client, name), *git = NULL;
    SW_EACH (addition, &job->options->add)
        if (!git && strchr(name, '/') && strchr(addition->spec, '/'))
            git = sw_spec_suggest_git(job->arena, addition->spec);
    if (nearest || git)
        return sw_error_hint(err, "did you mean `%s%s%s`?", nearest ? nearest : "", nearest && git ? "`, or `" : "",
                             git ? git : "");
    return sw_error_hint(err, "try `swpm search %s`; --registry chooses another registry, and `./` a folder", name);
}

static void find_obstacle(chooser *c, const sw_link *home, const sw_entry *entry, const sw_revocations *revocations,
                          sw_candidate *candidate)
{
    sw_job *job = c->job;
    const sw_release_status status = sw_revocations_status(revocations, entry->subject, entry->version, &entry->signer);
    const int64_t minimum_age = home->config->has_identity ? sw_policy_minimum_age(job->policy) : 0;
    const sw_pin *locked = sw_lock_find(&job->old_lock, entry->subject);
    if (status.state != SW_RELEASE_LIVE) {
        const char *reason = status.cause->reason;
        candidate->obstacle =
            sw_arena_format(job->arena, reason ? "is %s (%s)" : "is %s", sw_release_state_name(status.state), reason);
        candidate->refused = status.state == SW_RELEASE_REVOKED;
    } else if (minimum_age && sw_clock_now() - entry->logged_at < minimum_age &&
               !(locked && sw_equal(locked->version, entry->version))) {
        candidate->obstacle = sw_arena_format(job->arena, "is younger than the %s that the policy's minimum age asks",
                                              sw_duration_text(minimum_age).text);
        candidate->refused = true;
    }
}

static bool check_may_look_up(sw_job *job, const char *name, const sw_link *home, sw_error **err)
{
    if (job->options->frozen)
        return sw_job_refuse_frozen(sw_arena_format(job->arena, "it has no `%s` that fits what is wanted", name), err);
    /* `local` serves the shipped skills, which the policy judges one by one. */
    return !home->config->has_identity || sw_policy_check_registry(job->policy, home->identity, err);
}

static bool offer_releases(chooser *c, const char *name, const char *dependent, sw_link *home, sw_candidates *out,
                           sw_error **err)
{
    sw_job *job = c->job;
    sw_entries releases = {0};
    const sw_revocations *revocations;
    if (!check_may_look_up(job, name, home, err) || !sw_client_releases(home->client, name, &releases, err) ||
        !sw_client_revocations(home->client, &revocations, err))
        return false;
    if (!releases.count)
        return explain_unknown_name(job, name, dependent, home, err);
    const sw_pin *locked = sw_lock_find(&job->old_lock, name);
    sw_candidate yanked_pin = {0};
    SW_EACH (entry, &releases) {
        sw_candidate candidate = {name, (*entry)->version, (*entry)->dependencies, .data = *entry};
        find_obstacle(c, home, *entry, revocations, &candidate);
        if (candidate.obstacle && !candidate.refused && locked && sw_equal(locked->version, candidate.version))
            yanked_pin = candidate;
        else
            SW_PUSH(job->arena, out, candidate);
    }
    yanked_pin.obstacle = NULL; /* A locked install goes on, as the last resort. */
    if (yanked_pin.name)
        SW_PUSH(job->arena, out, yanked_pin);
    return true;
}

static bool offer(void *user, const char *name, const sw_candidate *needed_by, bool everything, sw_candidates *out,
                  sw_error **err)
{
    chooser *c = user;
    const char *dependent = needed_by ? needed_by->name : NULL;
    const sw_item *source = sw_map_find(&c->sources, name);
    sw_link *home = NULL;
    if (!source && !find_home(c, name, dependent, &home, err))
        return false;
    if (home && everything)
        return offer_releases(c, name, dependent, home, out, err);
    const sw_pin *pin = source ? &source->pin : find_kept_pin(c, name, home);
    if (pin)
        SW_PUSH(c->job->arena, out, (sw_candidate){name, pin->version, pin->dependencies});
    return true;
}

typedef struct {
    const sw_dependency *need;
    const char *dependent;
    sw_link *home; /* Set when its releases have to be looked up. */
} lead;
typedef SW_VEC(lead) leads;

static void add_leads(chooser *c, sw_map *seen, const char *dependent, const sw_dependencies *needs, leads *out)
{
    SW_EACH (need, needs) {
        if (need->optional || sw_map_find(seen, need->name))
            continue;
        sw_map_put(c->job->arena, seen, need->name, need);
        SW_PUSH(c->job->arena, out, (lead){need, dependent});
    }
}

static bool fits(sw_arena *arena, const sw_dependency *need, const char *version)
{
    const sw_range *range;
    return !need->range ||
           (sw_range_parse(sw_str_from(need->range), arena, &range, NULL) && sw_range_matches_text(range, version));
}

static bool load_level(chooser *c, const leads *level, sw_error **err)
{
    SW_EACH (link, &c->job->links) {
        sw_strings names = {0};
        SW_EACH (next, level)
            if (next->home == *link)
                SW_PUSH(c->job->arena, &names, next->need->name);
        if (names.count && (!check_may_look_up(c->job, names.items[0], *link, err) ||
                            !sw_client_load((*link)->client, names.items, names.count, err)))
            return false;
    }
    return true;
}

/* Follows the likeliest versions breadth first, so that a whole level of names shares its round trips. */
static bool load_ahead(chooser *c, const sw_dependencies *wanted, sw_error **err)
{
    sw_map seen = {0};
    leads level = {0};
    for (add_leads(c, &seen, NULL, wanted, &level); level.count;) {
        leads deeper = {0};
        SW_EACH (next, &level) {
            const char *name = next->need->name;
            const sw_item *source = sw_map_find(&c->sources, name);
            if (!source && !find_home(c, name, next->dependent, &next->home, err))
                return false;
            const sw_pin *pin = source ? &source->pin : find_kept_pin(c, name, next->home);
            if (source || (pin && fits(c->job->arena, next->need, pin->version))) {
                next->home = NULL;
                add_leads(c, &seen, name, &pin->dependencies, &deeper);
            }
        }
        if (!load_level(c, &level, err))
            return false;
        SW_EACH (next, &level) {
            sw_entries releases = {0};
            if (next->home && !sw_client_releases(next->home->client, next->need->name, &releases, err))
                return false;
            size_t best = 0;
            while (best < releases.count && !fits(c->job->arena, next->need, releases.items[best]->version))
                best++;
            if (best < releases.count)
                add_leads(c, &seen, next->need->name, &releases.items[best]->dependencies, &deeper);
        }
        level = deeper;
    }
    return true;
}

static bool check_publisher(sw_job *job, sw_item *item, sw_error **err)
{
    const sw_pin *locked = item->locked;
    if (!locked || !locked->publisher || !item->pin.publisher || sw_equal(locked->publisher, item->pin.publisher) ||
        job->options->accept_publisher)
        return true;
    sw_public_key pinned;
    if (item->entry &&
        (!sw_public_key_parse(sw_str_from(locked->publisher), &pinned, err) ||
         !sw_client_publisher_follows(item->link->client, &pinned, item->entry, &item->handed_over, err)))
        return false;
    if (item->handed_over)
        return true;
    sw_error_refuse(err, "publisher_changed",
                    "`%s` %s is signed by %s, but `" SW_LOCK_FILE "` pins the publisher %s, who did not hand it over",
                    item->pin.name, item->pin.version, item->pin.publisher, locked->publisher);
    /* On an update of everything, the flag would accept every other change of publisher too. */
    if (job->options->update_all)
        return sw_error_hint(err, "check with its publisher, then run `swpm update %s%s --accept-publisher`",
                             item->pin.name, job->project->global ? " --global" : "");
    return sw_error_hint(err, "check with its publisher, then run the command again with --accept-publisher");
}

static bool make_item(chooser *c, const sw_candidate *chosen, sw_item *item, sw_error **err)
{
    sw_job *job = c->job;
    const sw_item *source = sw_map_find(&c->sources, chosen->name);
    if (source) {
        *item = *source;
        return check_publisher(job, item, err);
    }
    const sw_entry *entry = chosen->data;
    *item = (sw_item){.locked = sw_lock_find(&job->old_lock, chosen->name),
                      .entry = entry,
                      .link = sw_map_find(&c->homes, chosen->name)};
    if (!entry) {
        item->pin = *item->locked;
        return true;
    }
    item->pin = (sw_pin){.kind = SW_PIN_REGISTRY,
                         .name = chosen->name,
                         .version = entry->version,
                         .content = sw_arena_text(job->arena, sw_content_digest_text(&entry->content_digest).text),
                         .source = item->link->config->name,
                         .dependencies = entry->dependencies};
    if (item->link->config->has_identity)
        item->pin.publisher = sw_arena_text(job->arena, sw_public_key_text(&entry->signer).text);
    /* A version is never replaced, so the lock's digest still has to hold; staging checks it. */
    const sw_pin *locked = item->locked;
    if (locked && sw_equal(locked->source, item->pin.source) && sw_equal(locked->version, entry->version) &&
        !job->options->accept_publisher)
        item->pin.content = locked->content;
    return check_publisher(job, item, err);
}

/* Otherwise a stranger's registry could supply a name that a trusted skill means from its own. */
static bool check_homes(chooser *c, const sw_item *item, sw_error **err)
{
    SW_EACH (dependency, &item->pin.dependencies) {
        const sw_link *home = sw_map_find(&c->homes, dependency->name);
        if (!item->link || !home || home == item->link || dependency->optional ||
            sw_wants_find(&c->job->wants, dependency->name))
            continue;
        sw_error_refuse(err, "ambiguous_registry",
                        "`%s` needs the `%s` of the registry `%s`, and another skill that of `%s`", item->pin.name,
                        dependency->name, item->link->config->name, home->config->name);
        return sw_error_hint(err, "choose one for both: `swpm install %s --registry NAME`", dependency->name);
    }
    return true;
}

static bool list_wanted(chooser *c, sw_dependencies *out, sw_error **err)
{
    sw_job *job = c->job;
    SW_EACH (entry, &job->wants.entries) {
        const sw_want *want = entry->value;
        if (want->removed)
            continue;
        if (want->source) {
            sw_item *item = SW_ARENA_NEW(job->arena, sw_item);
            if (!sw_job_pin_source(job, want, sw_job_updates(job, want->name), item, err))
                return sw_error_wrap(err, "cannot get `%s`", want->name);
            sw_map_put(job->arena, &c->sources, want->name, item);
        }
        SW_PUSH(job->arena, out, (sw_dependency){want->name, want->source ? NULL : want->range ? want->range : "*"});
    }
    return true;
}

static int compare_items(const void *a, const void *b)
{
    return strcmp(((const sw_item *)a)->pin.name, ((const sw_item *)b)->pin.name);
}

static bool keep_installed_pins(sw_job *job, sw_error **err)
{
    job->items.items = SW_ARENA_ARRAY(job->arena, sw_item, job->old.records.count);
    SW_EACH (record, &job->old.records) {
        sw_item *item = &job->items.items[job->items.count++];
        *item = (sw_item){.pin = record->pin, .locked = &record->pin};
        if (record->pin.kind == SW_PIN_REGISTRY && !sw_job_link(job, record->pin.source, &item->link, err))
            return false;
    }
    return true;
}

bool sw_job_choose(sw_job *job, sw_error **err)
{
    if (job->settled)
        return keep_installed_pins(job, err);
    chooser c = {.job = job};
    sw_dependencies wanted = {0};
    sw_solution solution;
    if (!list_wanted(&c, &wanted, err) || !load_ahead(&c, &wanted, err) ||
        !sw_resolve(&wanted, &(sw_provider){offer, &c}, job->arena, &solution, err))
        return false;
    job->items.items = SW_ARENA_ARRAY(job->arena, sw_item, solution.count);
    SW_EACH (chosen, &solution) {
        sw_item *item = &job->items.items[job->items.count++];
        if (!make_item(&c, *chosen, item, err) || !check_homes(&c, item, err))
            return false;
        sw_want *want = sw_wants_find(&job->wants, item->pin.name);
        if (want && want->changed && !want->source && (!want->range || sw_equal(want->range, "latest")))
            want->range = sw_arena_format(job->arena, "^%s", item->pin.version);
    }
    SW_SORT(&job->items, compare_items);
    return true;
}
