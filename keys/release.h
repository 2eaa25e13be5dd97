/* A release: what its publisher signed, and the package that this vouches for. Every failure of trust is SW_REFUSED. */
#pragma once
#include "format/package.h"
#include "format/skill.h"
#include "keys/key.h"

/* Where the files came from, on the publisher's word. Each text is NULL when unknown. */
typedef struct {
    const char *repository; /* Without credentials. */
    const char *commit;
    const char *folder; /* Inside the repository; "." for its top. */
    bool dirty;         /* The files differ from the commit's. */
} sw_provenance;

typedef struct {
    const char *name, *version; /* Valid and canonical. */
    const char *description;
    sw_dependencies dependencies;
    sw_permissions permissions;
    sw_strings env_vars; /* Their names. */
    json_t *supplement;  /* As in sw_skill. */
    sw_digest content_digest, payload_digest;
    uint64_t payload_size, unpacked_size;
    size_t file_count;
    sw_provenance provenance;
    int64_t signed_at;
    sw_public_key publisher; /* Its signature holds. The caller decides whether it may sign this name. */
    sw_str envelope;         /* The bytes that all the above was read from. */
    sw_package package;      /* Zeroed by sw_release_open_envelope. */
} sw_release;

/* Checks the signature and then the payload's size and digest, inflating nothing. Borrows the source. */
SW_MUST_CHECK bool sw_release_open(sw_package_source source, sw_arena *arena, sw_release *out, sw_error **err);
/* The signature alone, for an envelope kept without its payload. Borrows `envelope`. */
SW_MUST_CHECK bool sw_release_open_envelope(sw_str envelope, sw_arena *arena, sw_release *out, sw_error **err);

/* The files, held to the signed count and size. `reader` may be NULL. The release must outlive the tree. */
sw_tree *sw_release_tree(const sw_release *release, sw_package_reader *reader);
/* Refuses files that are not the signed ones. */
SW_MUST_CHECK bool sw_release_check_files(const sw_release *release, const sw_file_list *files, sw_error **err);
/* The skill in `tree` (the release's own, an unpacked copy or the files kept from a pass) under the signed name and
 * version. Refuses one whose manifest asks for other dependencies, permissions or variables than were signed. */
SW_MUST_CHECK bool sw_release_load_skill(const sw_release *release, sw_tree *tree, sw_arena *arena, sw_skill **out,
                                         sw_error **err);
/* All checks in one pass that writes nothing: for a registry that is offered a package. */
SW_MUST_CHECK bool sw_release_inspect(const sw_release *release, sw_package_reader *reader, sw_arena *arena,
                                      sw_file_list *files, sw_skill **skill, sw_error **err);

/* Packs and signs `tree`, whose `skill` must have a version. `provenance` may be NULL. The result is in out->package:
 * a small one in the empty buffer `package`, a large one in a temporary file that is closed with the arena. */
SW_MUST_CHECK bool sw_release_create(sw_tree *tree, const sw_skill *skill, const sw_provenance *provenance,
                                     const sw_secret_key *key, sw_arena *arena, sw_buf *package, sw_release *out,
                                     sw_error **err);

json_t *sw_provenance_to_json(const sw_provenance *provenance); /* JSON's null when nothing is known. */
