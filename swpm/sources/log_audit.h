/* The audit of a registry's whole log, and of all that was done there with this user's keys and names. */
#pragma once
#include "swpm/sources/registry_client.h"

typedef struct {
    const sw_entry *entry;
    bool by_my_key; /* Otherwise someone else did it, to a name, scope or key of this user's. */
} sw_log_finding;

typedef struct {
    sw_digest identity;
    sw_checkpoint checkpoint;
    int64_t signed_at;
    const char *location;
    uint64_t releases, revocations;
    SW_VEC(sw_log_finding) mine; /* In log order. */
    sw_strings evidence;         /* Files with heads that contradict each other, kept from earlier. */
} sw_log_report;

/* Replays the log and proves that the index and the revocation list follow from it. "Mine" goes by the keyring.
 * The report is the arena's. Codes: those of sw_client_connect and sw_registry_replay. */
SW_MUST_CHECK bool sw_log_audit(sw_context *context, const sw_registry_config *registry, sw_arena *arena,
                                sw_log_report *out, sw_error **err);
json_t *sw_log_report_to_json(const sw_log_report *report);
