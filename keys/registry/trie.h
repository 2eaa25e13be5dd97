/* A hash-prefix trie of files, for the index and the catalog.
 *
 * A row is the line `GROUP VALUE`, and lies in the shard whose prefix begins its group's SHA-256. A shard that is too
 * big splits by one more bit. A listing names the shards and further listings up to six bits below it. The shape
 * depends on the rows alone, so whoever has the same rows gets the same digests. */
#pragma once
#include "keys/registry/fetcher.h"

#define SW_SHARD_MAX_BYTES (8 * SW_MIB)

typedef struct {
    const char *folder; /* Of its files, and the first word of each line of a listing. */
    size_t split_bytes, split_rows;
} sw_trie_shape;

extern const sw_trie_shape sw_index_shape, sw_catalog_shape;

typedef struct sw_trie sw_trie;

typedef struct {
    sw_str group, value;
} sw_row;
typedef SW_VEC(sw_row) sw_shard_rows;

typedef struct {
    sw_file_ref ref;
    bool is_shard;
} sw_trie_file;
typedef SW_VEC(sw_trie_file) sw_trie_files;

/* `listing` is from a head. The trie lives in the fetcher's arena. */
SW_MUST_CHECK bool sw_trie_open(const sw_trie_shape *shape, sw_str listing, sw_fetcher *fetcher, sw_trie **out,
                                sw_error **err);

/* Goes toward a group's shard as far as fetched files lead. If that is not all the way, it queues the next file and
 * gives NULL. The rows are the whole shard's, and last until the trie is changed. */
SW_MUST_CHECK bool sw_trie_approach(sw_trie *trie, sw_str group, const sw_shard_rows **out, sw_error **err);
/* The same, fetching until it gets there. */
SW_MUST_CHECK bool sw_trie_find(sw_trie *trie, sw_str group, const sw_shard_rows **out, sw_error **err);

/* Both borrow the row. The second replaces the group's first row, if it has one. */
SW_MUST_CHECK bool sw_trie_append(sw_trie *trie, sw_row row, sw_error **err);
SW_MUST_CHECK bool sw_trie_set(sw_trie *trie, sw_row row, sw_error **err);

/* Puts each file that changed (`put` may be NULL), adds the paths of those that they replace to `superseded`, and gives
 * the listing for the head. */
SW_MUST_CHECK bool sw_trie_save(sw_trie *trie, sw_registry_put *put, void *user, sw_strings *superseded,
                                sw_str *listing, sw_error **err);

/* Lists the files of a trie with no unsaved change, in the order of their prefixes. With `deep` it fetches every
 * listing; without, it lists only what the head names. */
SW_MUST_CHECK bool sw_trie_list(sw_trie *trie, bool deep, sw_trie_files *out, sw_error **err);
/* Fetches those files a batch at a time, and visits each one checked. The bytes last for the call. */
typedef bool sw_trie_visit(void *user, const sw_trie_file *file, sw_str bytes, sw_error **err);
SW_MUST_CHECK bool sw_trie_visit_files(sw_trie *trie, const sw_trie_files *files, sw_trie_visit *visit, void *user,
                                       sw_error **err);

/* Takes the next row from a shard's bytes. False at their end, or at what is no row, which it leaves. */
bool sw_row_take(sw_str *shard, sw_row *out);
