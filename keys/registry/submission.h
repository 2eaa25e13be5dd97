/* Signed requests on their way to a registry: one POST, of which all is logged or none.
 *
 * The body is sw_submission_write's text and then the packages of its releases, in order, with nothing between.
 * The answer is {"entries":[...]}, each as sw_entry_to_json gives it, or {"error":{"code","message","hint"}}.
 * The code "conflict" (status 409) means that someone else got in first: open a new reader and build it again.
 * Sending the same bytes twice is harmless. */
#pragma once
#include "keys/registry/reader.h"
#include "keys/release.h"

#define SW_SUBMIT_PATH "api/v1/submit"
#define SW_SUBMIT_CONTENT_TYPE "application/vnd.swpm.submission"
#define SW_SUBMISSION_MAX_BYTES SW_PACKAGE_MAX_BYTES /* Of all its packages together. */
#define SW_SUBMISSION_MAX_TEXT_BYTES (4 * SW_MIB)
enum { SW_SUBMISSION_MAX_REQUESTS = 4096 };

typedef struct sw_submission sw_submission;

/* Borrows both. Call sw_reader_load first when there are many names. */
sw_submission *sw_submission_new(sw_reader *reader, const sw_secret_key *key);
void sw_submission_free(sw_submission *submission); /* Accepts NULL. */
SW_DEFINE_AUTO(sw_submission, sw_submission_free)

/* Signs a request for `draft` (its kind, its subject and the members of that kind), and fails as the registry would.
 * *added is false, and nothing is signed, when the registry says so already: "already published", or yanked.
 * A first release in a scope that nobody owns claims the scope too. Codes: "not_allowed", "not_owner",
 * "version_exists", "not_found", "key_retired", "last_owner". */
SW_MUST_CHECK bool sw_submission_add(sw_submission *submission, const sw_entry *draft, bool *added, sw_error **err);
/* The draft that publishes a release, whose texts it borrows. It holds nothing of the package, which may be freed. */
SW_MUST_CHECK bool sw_entry_draft_release(const sw_release *release, sw_entry *out, sw_error **err);
/* Refuses ("release_mismatch") a release whose name, version, publisher, content or dependencies are not the entry's.
 * The package's own digest is for whoever fetched it to compare. */
SW_MUST_CHECK bool sw_entry_check_release(const sw_entry *entry, const sw_release *release, sw_error **err);

const sw_strings *sw_submission_requests(const sw_submission *submission); /* None: there is nothing to send. */
void sw_submission_write(const sw_submission *submission, sw_buf *out);

/* For the server. The text opens with SW_SUBMISSION_PREFIX_BYTES that give the length of the rest. */
enum { SW_SUBMISSION_PREFIX_BYTES = 27 };
SW_MUST_CHECK bool sw_submission_parse_prefix(sw_str prefix, size_t *length, sw_error **err);
SW_MUST_CHECK bool sw_submission_parse_requests(sw_str text, sw_arena *arena, sw_strings *out, sw_error **err);
