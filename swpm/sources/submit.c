/* Sends changes in batches, and again after a conflict with another publisher. */
#include "swpm/sources/submit.h"
#include "swpm/sources/client_private.h"
#include <sodium.h>
#include <time.h>

enum { MAX_CONFLICTS = 20, CONFLICT_PAUSE_MS = 15 };

typedef struct {
    sw_client *client;
    const sw_secret_key *key;
    sw_change *changes;
    size_t count;
    sw_error *rejection; /* The registry's verdict, which is no fault of the place that it was read from. */
} batch;

static bool deliver_with(void *user, sw_reader *reader, sw_error **err)
{
    batch *next = user;
    sw_store *store = NULL;
    sw_error_clear(&next->rejection);
    if (!sw_client_store(next->client, 0, &store, err))
        return false;
    if (sw_deliver(next->client->context, store, reader, next->key, next->changes, next->count, &next->rejection))
        return true;
    sw_place_explain_denial(next->client->config, store->location, &next->rejection);
    return !sw_error_is(next->rejection, "superseded") || sw_error_move(err, &next->rejection);
}

static bool send_batch(batch *next, sw_error **err)
{
    for (uint32_t conflicts = 1;; conflicts++) {
        next->client->reader = NULL;
        if (!sw_client_read(next->client, deliver_with, next, err))
            return false;
        if (!sw_error_is(next->rejection, "conflict") || conflicts == MAX_CONFLICTS)
            return !next->rejection || sw_error_move(err, &next->rejection);
        sw_error_clear(&next->rejection);
        nanosleep(&(struct timespec){.tv_nsec = 1000000L * randombytes_uniform(conflicts * CONFLICT_PAUSE_MS)}, NULL);
    }
}

static size_t batch_length(const sw_change *changes, size_t count)
{
    size_t length = 1;
    uint64_t bytes = changes[0].draft.package_size;
    for (; length < SW_MIN(count, SW_SUBMIT_BATCH_COUNT); length++) {
        bytes += changes[length].draft.package_size;
        if (bytes > SW_SUBMIT_BATCH_BYTES)
            break;
    }
    return length;
}

bool sw_submit(sw_context *context, const sw_registry_config *registry, const sw_secret_key *key, sw_change *changes,
               size_t count, sw_error **err)
{
    SW_AUTO(sw_client) client =
        sw_client_new(context, registry, &(sw_client_options){.skip_mirrors = true, .will_resolve = true});
    bool only_releases = true;
    for (size_t i = 0; i < count; i++)
        only_releases &= changes[i].draft.kind == SW_LOG_PUBLISH;
    for (size_t sent = 0; sent < count;) {
        batch next = {client, key, changes + sent, batch_length(changes + sent, count - sent), NULL};
        if (!send_batch(&next, err))
            return sent > 0 && sw_error_wrap(err, "only the first %zu of %zu were taken", sent, count);
        sent += next.count;
    }
    /* Reads the new head, so that a yank or revocation holds on this machine at once. */
    client->reader = NULL;
    client->options.will_resolve = false;
    return only_releases || sw_client_connect(client, err) ||
           sw_error_wrap(err, "the registry took the change, but its new head cannot be read");
}
