/* The look for a new head that carries revocations to installed copies, without holding up work that needs none. */
#include "swpm/sources/client_private.h"

enum {
    LOOK_INTERVAL = SW_DAY,
    PAUSE_AFTER_FAILURE = SW_HOUR,
    LOOK_TIMEOUT_SECONDS = 3,
    ASKED_LOOK_TIMEOUT_SECONDS = 15,
    MAX_HEAD_BYTES = 1024 * 1024,
};

/* A time in the future is a clock that was set back, and must not put off looking. */
static bool is_within(int64_t time, int64_t seconds)
{
    const int64_t age = sw_clock_now() - time;
    return age >= -1 && age < seconds;
}

static char *failure_mark_path(const sw_client *client)
{
    return sw_format("%s/unreachable/%s", client->context->cache_dir, sw_digest_hex(&client->config->identity).text);
}

static bool is_due(const sw_client *client)
{
    if (is_within(client->expected.memory.checked_at, LOOK_INTERVAL))
        return false;
    SW_AUTO_FREE char *mark = failure_mark_path(client);
    struct stat status;
    return stat(mark, &status) != 0 || !is_within(status.st_mtime, PAUSE_AFTER_FAILURE);
}

static bool head_is_unchanged(sw_client *client)
{
    sw_store *store = NULL;
    SW_AUTO_BODY sw_body head = {0};
    bool found = false;
    return sw_client_store(client, 0, &store, NULL) &&
           sw_store_get(store, &(sw_store_request){.path = SW_HEAD_PATH, .max_bytes = MAX_HEAD_BYTES}, NULL, &head,
                        &found, NULL) &&
           found && sw_str_equal(sw_buf_view(&head.bytes), client->expected.memory.head);
}

/* With a client of its own, whose haste must not pass to later downloads. */
static bool fetch_head(sw_client *client, int timeout_seconds, sw_error **err)
{
    SW_AUTO(sw_client) hasty =
        sw_client_new(client->context, client->config, &(sw_client_options){.locked = client->options.locked});
    hasty->timeout_seconds = timeout_seconds;
    client->expected.loaded = false;
    return sw_client_connect(hasty, err);
}

bool sw_client_look(sw_client *client, bool force, sw_error **err)
{
    /* Only this user writes to `local`, and each write ends by remembering its head. */
    if (client->reader || client->config->origin == SW_REGISTRY_EMBEDDED)
        return true;
    if (!sw_expectation_load(&client->expected, NULL, err))
        return false;
    const bool remote = sw_location_is_remote(client->places.items[0]);
    if (remote && !force && !is_due(client))
        return true;
    if (!remote && !force && head_is_unchanged(client)) {
        sw_expectation_confirm(&client->expected, NULL);
        return true;
    }
    SW_AUTO(sw_error) failure = NULL;
    if (fetch_head(client, force ? ASKED_LOOK_TIMEOUT_SECONDS : LOOK_TIMEOUT_SECONDS, &failure) ||
        sw_error_is(failure, "offline"))
        return true;
    if (sw_error_is(failure, "cancelled") || (failure->kind == SW_REFUSED && (force || !remote)))
        return sw_error_move(err, &failure);
    /* Even a refusal is only a warning here, since any hotel's sign-in page causes one. */
    SW_AUTO_FREE char *cause = sw_error_text(failure);
    sw_context_warn(client->context, "could not look for new revocations: %s", cause);
    SW_AUTO_FREE char *mark = failure_mark_path(client);
    const bool marked = remote && sw_file_write(AT_FDCWD, mark, SW_STR(""), 0, NULL);
    (void)marked; /* Without the mark, the next command merely looks again. */
    return true;
}
