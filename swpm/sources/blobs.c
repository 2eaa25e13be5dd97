/* Finds a git skill or a wheel in the mirrors of the user's and the site's registries. */
#include "swpm/sources/blobs.h"
#include "swpm/sources/cache.h"
#include "swpm/sources/places.h"

static bool ask_place(sw_context *context, const sw_registry_config *config, const char *location,
                      const sw_blob_request *request, sw_error **refusal)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_cache) cache = sw_cache_new(context);
    SW_AUTO_BODY sw_body body = {0};
    const sw_registry_path path = sw_digest_path(SW_BLOBS_FOLDER, &request->digest);
    const sw_store_request file = {path.text, SW_BLOB_MAX_BYTES, .large = true, .optional = true};
    sw_store *store = NULL;
    bool found = false;
    /* A place that cannot be reached has nothing, and the thing's own source is still to be tried. */
    if (!sw_place_open(context, config, location, 0, arena, &store, NULL) ||
        !sw_store_get(store, &file, sw_cache_spool_dir(cache), &body, &found, NULL) || !found)
        return false;
    return request->accept(request->user, &body, refusal) ||
           sw_error_wrap(refusal, "cannot use `%s` of the mirror `%s`", path.text, location);
}

bool sw_blob_fetch(sw_context *context, const sw_blob_request *request, bool *found, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) refusal = NULL;
    sw_registries registries;
    *found = false;
    if (!sw_registries_load(context, NULL, NULL, arena, &registries, err))
        return false;
    SW_EACH (config, &registries.all) {
        const sw_strings places = sw_registry_places(config, false, arena);
        SW_EACH (location, &places) {
            const bool likely = config->mirrors.count > 0 || !sw_location_is_remote(*location);
            if (config->origin != SW_REGISTRY_EMBEDDED && (likely || request->ask_everywhere) && !*found)
                *found = ask_place(context, config, *location, request, &refusal);
        }
    }
    return *found || !refusal || sw_error_move(err, &refusal);
}
