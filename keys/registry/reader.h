/* The verifying reader: one head of one registry, and whatever that head vouches for, fetched when it is asked for.
 *
 * Each call below fetches in as few batches as it can and keeps what it got. Results belong to the reader. One thread
 * at a time may use it. Every failure of trust is SW_REFUSED. The code "superseded" means that a file which the head
 * names is gone: open a new reader and try again. */
#pragma once
#include "keys/log/checkpoint.h"
#include "keys/registry/files.h"
#include "keys/registry/revocations.h"

typedef struct sw_reader sw_reader;

typedef struct {
    sw_registry_fetch *fetch;
    void *user;
    const sw_digest *identity; /* NULL takes the identity that the registry presents. */
    /* Optional, from an earlier reader. Each saves its fetch while it is current, and is checked like one. A head
     * under an older root than `known_roots` is refused with the code "behind". */
    sw_str known_roots, known_revocations;
    sw_str head;  /* Optional: read this head, and do not fetch one. */
    bool preview; /* Ask for a small registry's whole index along with the head: a round trip less. */
} sw_reader_options;

/* Fetches the head and the roots that lead to it. Codes: "not_a_registry", "wrong_identity", "bad_signature",
 * "behind", "newer_format". The head's age is for the caller to judge. */
SW_MUST_CHECK bool sw_reader_open(const sw_reader_options *options, sw_reader **out, sw_error **err);
void sw_reader_free(sw_reader *reader); /* Accepts NULL. */
SW_DEFINE_AUTO(sw_reader, sw_reader_free)

typedef struct {
    sw_digest identity;
    uint64_t root_version;
    sw_public_key online_key;
    int64_t signed_at;
    sw_checkpoint checkpoint;
    sw_digest revocations_digest;
    sw_str head, roots; /* The bytes, to remember or to keep as evidence. */
} sw_registry_state;

const sw_registry_state *sw_reader_state(const sw_reader *reader);

/* Fetches all that the next four functions need for these names or scopes, revocations included. They fetch for
 * themselves otherwise, a name at a time. */
SW_MUST_CHECK bool sw_reader_load(sw_reader *reader, const char *const *subjects, size_t count, sw_error **err);
/* The releases of a name, highest version first, whatever their state; none for an unknown name. Refuses with the code
 * "not_owner" when a signer had no right to the name. The caller checks each package against its entry. */
SW_MUST_CHECK bool sw_reader_releases(sw_reader *reader, const char *name, sw_entries *out, sw_error **err);
/* Every entry about a subject, oldest first, under the same check. */
SW_MUST_CHECK bool sw_reader_history(sw_reader *reader, const char *subject, sw_entries *out, sw_error **err);

typedef struct {
    sw_public_key key;
    bool through_scope;
} sw_owner;
typedef SW_VEC(sw_owner) sw_owners;
SW_MUST_CHECK bool sw_reader_owners(sw_reader *reader, const char *subject, sw_owners *out, sw_error **err);
/* Sets *follows when signatures that the registry cannot make lead from `pinned` to the publisher of `release`. */
SW_MUST_CHECK bool sw_reader_publisher_follows(sw_reader *reader, const sw_public_key *pinned, const sw_entry *release,
                                               bool *follows, sw_error **err);

SW_MUST_CHECK bool sw_reader_revocations(sw_reader *reader, const sw_revocations **out, sw_error **err);

/* What the log is to prove: that it holds these entries, and that it grew from these checkpoints. */
typedef struct {
    const sw_entry *const *entries;
    size_t entry_count;
    const sw_checkpoint *earlier; /* Those of an earlier epoch, or not set, pass. */
    size_t earlier_count;
} sw_log_claims;

/* Codes: "not_in_log", "fork", and "behind" for a log shorter than an earlier checkpoint. */
SW_MUST_CHECK bool sw_reader_prove(sw_reader *reader, const sw_log_claims *claims, sw_error **err);
/* The tiles which that would fetch, for a caller that gets them along with packages and supplies them first. */
sw_strings sw_reader_tiles_needed(sw_reader *reader, const sw_log_claims *claims);
void sw_reader_supply_tile(sw_reader *reader, const char *path, sw_str bytes); /* Copied now, checked when used. */
/* Appends the proof of an entry, which keys/registry/proof.h checks offline. No fetch follows sw_reader_prove. */
SW_MUST_CHECK bool sw_reader_write_proof(sw_reader *reader, const sw_entry *entry, sw_buf *out, sw_error **err);

/* Visits the log from position `from` to its end, in bounded memory: an entry lasts for its call. Each is proved to be
 * in the log. Whether it had a right to be there is what keys/registry/replay.h checks. */
typedef bool sw_entry_visit(void *user, const sw_entry *entry, sw_error **err);
SW_MUST_CHECK bool sw_reader_each_entry(sw_reader *reader, uint64_t from, sw_entry_visit *visit, void *user,
                                        sw_error **err);

/* Visits the static catalog, in no order. `about` is {"version","description","tags"?} of the name's latest release,
 * on the registry's word. Both last for the call. */
typedef bool sw_catalog_visit(void *user, const char *name, const json_t *about, sw_error **err);
SW_MUST_CHECK bool sw_reader_each_name(sw_reader *reader, sw_catalog_visit *visit, void *user, sw_error **err);
