/* Downloads on the caller's thread while workers check, cache and hand over what has arrived. */
#include "swpm/sources/client_packages.h"
#include "format/support/parallel.h"
#include "keys/registry/submission.h"
#include "swpm/sources/cache.h"

enum { MAX_TILE_BYTES = 256 * SW_DIGEST_BYTES };

typedef struct {
    sw_body body;
    bool downloaded, done;
    size_t attempts;   /* How many places have been asked. */
    sw_error *failure; /* What the last of them did wrong. */
} item;

typedef struct {
    sw_client *client;
    const sw_package_order *order;
    sw_arena *arena;
    sw_cache *cache; /* NULL for `local`, which is on this disk already. */
    item *items;
    sw_error *worst; /* Of all that went wrong at any place. */
    /* One round, at one place: */
    sw_pool *pool;
    size_t place;
    SW_VEC(size_t) asked; /* Items, whose requests come after those for tiles. */
    sw_strings tiles;
    uint64_t arrived_bytes, total_bytes;
} delivery;

bool sw_package_check_arrival(const sw_entry *entry, const sw_body *body, const char *location, sw_error **err)
{
    if (!body) {
        sw_error_raise(err, SW_FAILED, "not_mirrored", "`%s` %s is in the registry's index, but not mirrored at `%s`",
                       entry->subject, entry->version, location);
        return sw_error_hint(err, "add it where the registry can be reached: `swpm mirror REGISTRY DEST %s@%s`",
                             entry->subject, entry->version);
    }
    sw_digest digest;
    if (!sw_body_digest(body, &digest, err))
        return false;
    if (sw_digest_equal(&digest, &entry->package_digest))
        return true;
    sw_error_refuse(err, "digest_mismatch", "the package of `%s` %s at `%s` is %s", entry->subject, entry->version,
                    location,
                    body->size < entry->package_size ? "cut off: it is shorter than the one that was signed"
                                                     : "not the one that was signed: its digest differs");
    return sw_error_hint(err, "it was damaged or tampered with; tell whoever keeps that copy of the registry");
}

/* The registry vouches for the whole file and the publisher for its payload: two passes, which can go side by side. */
typedef struct {
    const delivery *job;
    item *package;
    const sw_entry *entry;
    const sw_body *body;
    sw_arena *arena;
    bool is_the_logged_file;
    sw_release release;
    sw_error *distrust;
} inspection;

static bool check_file(inspection *look)
{
    const delivery *job = look->job;
    if (!look->package->downloaded)
        return sw_cache_confirm(job->cache, &look->entry->package_digest, look->body);
    return sw_package_check_arrival(look->entry, look->body, job->client->places.items[job->place],
                                    &look->package->failure);
}

static bool inspect(void *user, size_t pass, size_t worker, sw_error **err)
{
    (void)worker, (void)err;
    inspection *look = user;
    if (pass == 0)
        look->is_the_logged_file = check_file(look);
    else if (!sw_release_open(sw_body_package(look->body), look->arena, &look->release, &look->distrust) ||
             !sw_entry_check_release(look->entry, &look->release, &look->distrust))
        sw_error_wrap(&look->distrust, "cannot trust `%s` %s", look->entry->subject, look->entry->version);
    return true;
}

/* A package that is missing or wrong fails no job: a later round asks another place for it. */
static bool work(void *user, size_t index, size_t worker, sw_error **err)
{
    const delivery *job = user;
    item *package = &job->items[index];
    const sw_entry *entry = job->order->wanted[index].entry;
    SW_AUTO_BODY sw_body body = sw_body_take(&package->body);
    if (!package->downloaded && !sw_cache_peek(job->cache, &entry->package_digest, &body))
        return true;
    sw_body_finish_hashing(&body);
    SW_AUTO(sw_arena) arena = sw_arena_new();
    inspection look = {job, package, entry, &body, arena};
    const bool is_heavy = !body.has_digests && body.size > SW_TWO_THREAD_PACKAGE_BYTES;
    const bool inspected = sw_parallel_for_light(2, is_heavy ? 1 : SIZE_MAX, inspect, &look, err);
    SW_AUTO(sw_error) distrust = look.distrust;
    if (!inspected || !look.is_the_logged_file)
        return inspected;
    if (package->downloaded && job->cache)
        sw_cache_put(job->cache, &entry->package_digest, &body);
    package->done = true;
    if (distrust)
        return sw_error_move(err, &distrust);
    return sw_context_proceed(job->client->context, err) &&
           job->order->use(job->order->user, index, worker, &look.release, err);
}

static bool on_arrival(void *user, size_t request, sw_body *body, sw_error **err)
{
    delivery *job = user;
    if (request < job->tiles.count) {
        if (body)
            sw_reader_supply_tile(job->client->reader, job->tiles.items[request], sw_buf_view(&body->bytes));
        return true;
    }
    const size_t index = job->asked.items[request - job->tiles.count];
    const sw_entry *entry = job->order->wanted[index].entry;
    item *package = &job->items[index];
    job->arrived_bytes += entry->package_size;
    sw_context_progress(job->client->context, "Downloading", job->arrived_bytes, job->total_bytes);
    if (!body)
        return !sw_package_check_arrival(entry, NULL, job->client->places.items[job->place], &package->failure);
    package->body = sw_body_take(body);
    package->downloaded = true;
    if (!sw_pool_submit(job->pool, index))
        return sw_error_raise(err, SW_FAILED, "cancelled", "another package has failed");
    while (sw_pool_backlog(job->pool) > SW_MAX_WAITING_PACKAGES)
        sw_pool_help(job->pool);
    return true;
}

static bool download(delivery *job, sw_error **err)
{
    sw_store *store = NULL;
    if (!sw_client_store(job->client, job->place, &store, err))
        return false;
    sw_store_batch batch = {.count = job->tiles.count + job->asked.count, .arrived = on_arrival, .user = job};
    sw_store_request *requests = SW_ARENA_ARRAY(job->arena, sw_store_request, batch.count);
    batch.requests = requests;
    SW_EACH (tile, &job->tiles)
        *requests++ = (sw_store_request){*tile, MAX_TILE_BYTES, .optional = true};
    job->arrived_bytes = job->total_bytes = 0;
    SW_EACH (index, &job->asked)
        job->total_bytes += job->order->wanted[*index].entry->package_size;
    SW_EACH (index, &job->asked) {
        const sw_entry *entry = job->order->wanted[*index].entry;
        const char *path = sw_arena_text(job->arena, sw_package_path(&entry->package_digest).text);
        /* Other packages would keep the workers busy meanwhile. */
        const bool dominates = entry->package_size > job->total_bytes / 2;
        *requests++ = (sw_store_request){path, entry->package_size, .large = true, .hash_ahead = dominates};
        if (entry->package_size > SW_BODY_MEMORY_MAX && job->cache)
            batch.spool_dir = sw_cache_spool_dir(job->cache);
    }
    const bool complete = store->get(store, &batch, err);
    if (job->arrived_bytes < job->total_bytes)
        sw_context_progress(job->client->context, "Downloading", job->total_bytes, job->total_bytes);
    if (!complete && sw_error_is(*err, "too_large"))
        sw_error_reclassify(err, SW_REFUSED, "digest_mismatch");
    return complete;
}

static bool all_done(const delivery *job, size_t *first_undone)
{
    for (*first_undone = 0; *first_undone < job->order->count; ++*first_undone) {
        if (!job->items[*first_undone].done)
            return false;
    }
    return true;
}

/* Asks job->place for job->asked, and waits for all that the pool has been given. */
static bool finish_round(delivery *job, bool first, sw_error **err)
{
    SW_AUTO(sw_error) failure = NULL;
    const bool downloaded = job->tiles.count + job->asked.count == 0 || download(job, &failure);
    if (first && downloaded && !job->order->meanwhile(job->order->meanwhile_user, err))
        return false;
    if (!sw_pool_finish(job->pool, err) || !sw_context_proceed(job->client->context, err))
        return false;
    SW_EACH (index, &job->asked) {
        item *package = &job->items[*index];
        package->attempts++;
        if (package->failure && (!failure || (failure->kind != SW_REFUSED && package->failure->kind == SW_REFUSED)))
            sw_error_move(&failure, &package->failure);
    }
    if (failure)
        sw_client_pass_over(job->client, job->place, &failure, &job->worst);
    return true;
}

static bool first_round(delivery *job, sw_error **err)
{
    sw_client *client = job->client;
    SW_VEC(size_t) cached = {0};
    for (size_t i = 0; i < job->order->count; i++) {
        if (job->cache && sw_cache_has(job->cache, &job->order->wanted[i].entry->package_digest))
            SW_PUSH(job->arena, &cached, i);
        else
            SW_PUSH(job->arena, &job->asked, i);
    }
    job->place = client->place;
    if (client->reader)
        job->tiles = sw_reader_tiles_needed(client->reader, &job->order->claims);
    SW_AUTO(sw_pool) pool = sw_pool_new(work, job);
    job->pool = pool;
    SW_EACH (index, &cached)
        sw_pool_submit(pool, *index);
    return finish_round(job, true, err);
}

static bool later_round(delivery *job, size_t place, size_t attempts, sw_error **err)
{
    job->place = place;
    job->tiles.count = job->asked.count = 0;
    for (size_t i = 0; i < job->order->count; i++) {
        if (!job->items[i].done && job->items[i].attempts == attempts)
            SW_PUSH(job->arena, &job->asked, i);
    }
    SW_AUTO(sw_pool) pool = sw_pool_new(work, job);
    job->pool = pool;
    return finish_round(job, false, err);
}

static bool deliver(delivery *job, sw_error **err)
{
    const size_t first_place = job->client->place;
    const size_t places = job->client->places.count;
    size_t undone = 0;
    if (!first_round(job, err))
        return false;
    /* The first place is asked again only for what turned out to be damaged in the cache. */
    for (size_t attempts = 0; !all_done(job, &undone); attempts++) {
        if (attempts == places) {
            const sw_entry *entry = job->order->wanted[undone].entry;
            if (sw_error_is(job->worst, "offline"))
                sw_error_wrap(&job->worst, "`%s` %s is not in the cache", entry->subject, entry->version);
            return sw_error_move(err, &job->worst);
        }
        if (!later_round(job, (first_place + attempts) % places, attempts, err))
            return false;
    }
    return true;
}

bool sw_client_get_packages(sw_client *client, const sw_package_order *order, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_cache) cache = client->config->origin == SW_REGISTRY_EMBEDDED ? NULL : sw_cache_new(client->context);
    delivery job = {client, order, arena, cache, .items = SW_ARENA_ARRAY(arena, item, order->count + 1)};
    const bool delivered = deliver(&job, err);
    for (size_t i = 0; i < order->count; i++) {
        sw_body_release(&job.items[i].body);
        sw_error_free(job.items[i].failure);
    }
    sw_error_free(job.worst);
    return delivered;
}
