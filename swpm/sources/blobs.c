/* Finds a git skill or a wheel in the mirrors of the user's and the site's registries. */
#include "swpm/sources/blobs.h"
#include "swpm/sources/cache.h"
#include "swpm/sources/places.h"

typedef struct {
    const sw_registry_config *config;
    const char *location;
    bool likely; /* A mirror, or on this machine. */
    bool failed;
    sw_store *store;
} place;

struct sw_blob_places {
    sw_arena *arena;
    sw_cache *cache; /* NULL until the places are listed. */
    SW_VEC(place) places;
};

sw_blob_places *sw_blob_places_new(sw_arena *arena)
{
    sw_blob_places *known = SW_ARENA_NEW(arena, sw_blob_places);
    known->arena = arena;
    return known;
}

static void release_cache(void *cache)
{
    sw_cache_free(cache);
}

static bool list_places(sw_context *context, sw_blob_places *known, sw_error **err)
{
    sw_registries registries;
    if (!sw_registries_load(context, NULL, NULL, known->arena, &registries, err))
        return false;
    SW_EACH (config, &registries.all) {
        if (config->origin == SW_REGISTRY_EMBEDDED)
            continue;
        const sw_strings locations = sw_registry_places(config, false, known->arena);
        SW_EACH (location, &locations)
            SW_PUSH(
                known->arena, &known->places,
                (place){config, *location, .likely = config->mirrors.count > 0 || !sw_location_is_remote(*location)});
    }
    known->cache = sw_arena_own(known->arena, sw_cache_new(context), release_cache);
    return true;
}

static bool ask(sw_context *context, const sw_blob_places *known, place *at, const sw_blob_request *request,
                sw_error **refusal)
{
    const sw_registry_path path = sw_digest_path(SW_BLOBS_FOLDER, &request->digest);
    const sw_store_request file = {path.text, SW_BLOB_MAX_BYTES, .large = true, .optional = true};
    SW_AUTO_BODY sw_body body = {0};
    bool found = false;
    /* A place that cannot be reached has nothing, and the thing's own source is still to be tried. */
    at->failed = (!at->store && !sw_place_open(context, at->config, at->location, 0, known->arena, &at->store, NULL)) ||
                 !sw_store_get(at->store, &file, sw_cache_spool_dir(known->cache), &body, &found, NULL);
    return found && (request->accept(request->user, &body, refusal) ||
                     sw_error_wrap(refusal, "cannot use `%s` of the mirror `%s`", path.text, at->location));
}

bool sw_blob_fetch(sw_context *context, const sw_blob_request *request, bool *found, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) refusal = NULL;
    sw_blob_places *known = request->places ? request->places : sw_blob_places_new(arena);
    *found = false;
    if (!known->cache && !list_places(context, known, err))
        return false;
    SW_EACH (next, &known->places) {
        if (!*found && !next->failed && (next->likely || request->ask_everywhere))
            *found = ask(context, known, next, request, &refusal);
    }
    return *found || !refusal || sw_error_move(err, &refusal);
}
