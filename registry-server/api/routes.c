/* The routes that change a registry. */
#include "registry-server/api/routes.h"
#include "format/support/json.h"
#include "keys/registry/submission.h"
#include "registry-server/api/submit.h"
#include "registry-server/store/commit.h"

enum { SIGN_AGAIN_AFTER_SECONDS = SW_DAY };

static bool is_fresh(int64_t signed_at)
{
    return llabs(sw_clock_now() - signed_at) < SIGN_AGAIN_AFTER_SECONDS;
}

bool api_keep_fresh(http_exchange *exchange, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    store *registry = NULL;
    sw_head head;
    if (!store_open(exchange->directory, arena, &registry, err))
        return false;
    if (registry->is_mirror || (store_peek_level(registry, &head) && is_fresh(head.signed_at)))
        return true;
    store_change change;
    return store_lock(registry, err) && store_change_begin(registry, &change, err) &&
           (is_fresh(sw_reader_state(change.reader)->signed_at) || store_change_commit(&change, err));
}

static bool refresh(http_exchange *exchange, sw_error **err)
{
    if (!api_keep_fresh(exchange, err))
        return false;
    SW_AUTO(json_t) answer = json_object();
    http_add_header(exchange, "Cache-Control", "no-store");
    http_reply_json(exchange, 200, answer);
    return true;
}

const http_route api_routes[] = {
    {"POST", "/" SW_SUBMIT_PATH, api_submit},
    {"GET", "/api/v1/refresh", refresh},
    {0},
};
