/* One registry, read with every check: through its mirrors, against what this user and the lock have seen before.
 *
 * Nothing is fetched until it is needed. A place that fails or is behind gives way to the next, and a head that is
 * superseded meanwhile to a newer one. Results belong to the client. One thread at a time may use it. */
#pragma once
#include "keys/registry/reader.h"
#include "keys/release.h"
#include "swpm/sources/http.h"
#include "swpm/sources/registries.h"

typedef struct sw_client sw_client;

typedef struct {
    sw_checkpoint locked; /* The lock's, or zero. The log must have grown from it. */
    bool will_resolve;    /* Names will be looked up: ask for a small index along with the head. */
    /* The caller calls sw_client_obtain before it acts on anything. The proof that the log has only grown then shares
     * a round trip with the packages. */
    bool will_obtain;
    bool skip_mirrors; /* For writing. */
} sw_client_options;

/* Borrows `config`. Touches nothing. `options` may be NULL. */
sw_client *sw_client_new(sw_context *context, const sw_registry_config *config, const sw_client_options *options);
void sw_client_free(sw_client *client); /* Accepts NULL. */
SW_DEFINE_AUTO(sw_client, sw_client_free)

/* Fetches the head, once. Besides the reader's codes: "offline", "unreachable", "unauthorized", "stale_head", "fork".
 */
SW_MUST_CHECK bool sw_client_connect(sw_client *client, sw_error **err);
const sw_registry_state *sw_client_state(const sw_client *client); /* NULL until it has connected. */
const char *sw_client_location(const sw_client *client);           /* The place in use. */

/* As in keys/registry/reader.h. Each connects first. */
SW_MUST_CHECK bool sw_client_load(sw_client *client, const char *const *names, size_t count, sw_error **err);
SW_MUST_CHECK bool sw_client_releases(sw_client *client, const char *name, sw_entries *out, sw_error **err);
SW_MUST_CHECK bool sw_client_publisher_follows(sw_client *client, const sw_public_key *pinned, const sw_entry *release,
                                               bool *follows, sw_error **err);
/* For "did you mean": a name of the catalog near `name`, or NULL. */
const char *sw_client_nearest_name(sw_client *client, const char *name);

/* Anything else. `use` may be called again with another reader, and must then start afresh. */
typedef bool sw_reader_use(void *user, sw_reader *reader, sw_error **err);
SW_MUST_CHECK bool sw_client_read(sw_client *client, sw_reader_use *use, void *user, sw_error **err);
/* One GET of an API path such as "api/v1/search?q=pdf", which nothing vouches for. A folder answers 404. */
SW_MUST_CHECK bool sw_client_get(sw_client *client, const char *path, sw_http_response *out, sw_error **err);

/* The newest list that this user has seen, which may be empty. Fetches nothing. */
SW_MUST_CHECK bool sw_client_revocations(sw_client *client, const sw_revocations **out, sw_error **err);
/* Looks for a new head, and with it new revocations: in a folder always, which costs one read; over the network once a
 * day, or now with `force`, and briefly. A registry out of reach is no error, and --offline is honoured. */
SW_MUST_CHECK bool sw_client_look(sw_client *client, bool force, sw_error **err);

typedef struct {
    const char *name, *version;
    /* From sw_client_releases. Or NULL for a locked release, whose entry then comes from the cache or the index. */
    const sw_entry *entry;
    const sw_digest *content_digest; /* Optional: the lock's. Any other is refused, with the code "lock_mismatch". */
    sw_str proof;                    /* Set on success, as `entry` is: for keys/registry/proof.h. */
} sw_wanted_release;

/* Called once for each, on several threads (`worker` is as in parallel.h), while others still download. The release
 * has passed every check but that of its files, and lasts for the call. wanted[index].entry is set by then. */
typedef bool sw_release_use(void *user, size_t index, size_t worker, const sw_release *release, sw_error **err);

/* Whether sw_client_obtain has ever kept anything of this registry, so that a restore may do without it. */
bool sw_client_has_cache(const sw_context *context, const sw_registry_config *config);

/* Gets releases from the cache or the registry, and proves that the log holds them. With all of them cached it opens
 * no socket but for sw_client_look. Nothing that `use` made may be kept unless this succeeds. `count` may be 0.
 * Codes: "revoked", "not_found", "not_mirrored", "digest_mismatch", "offline". */
SW_MUST_CHECK bool sw_client_obtain(sw_client *client, sw_wanted_release *wanted, size_t count, sw_release_use *use,
                                    void *user, sw_error **err);
