/* The only code that changes a project: a list of renames, written down first, so that any later command can finish it.
 * Everything is prepared in a stage on the same mount as its target. */
#pragma once
#include "swpm/project/moves.h"
#include "swpm/project/prefix.h"
#include "swpm/state/receipts.h"

typedef struct {
    sw_moves moves;
    SW_VEC(sw_receipt) receipts; /* With no further members. */
} sw_plan;

/* Waits for any other swpm that is changing the project, and finishes what an interrupted one left. Closing *out_fd
 * lets the next one in. */
SW_MUST_CHECK bool sw_journal_lock(sw_project *project, int *out_fd, sw_error **err);
/* For a command that only reads: costs one stat when there is nothing to finish. */
SW_MUST_CHECK bool sw_journal_settle(sw_project *project, sw_error **err);

/* Stores a fingerprint for the prefix's own copy of a skill that was just found intact, so that the next call need not
 * hash it. Does nothing while another command is at work. */
void sw_journal_remember(sw_project *project, const sw_record *verified, uint64_t fingerprint);

/* Makes the moves, takes the fingerprints that are SW_FINGERPRINT_WANTED in `state`, stores it, and adds the receipts.
 * `checked_at` is sw_fingerprint_now from before any copy that has no glance was last read. From *begun on, the stage
 * is needed until some command has finished. */
SW_MUST_CHECK bool sw_journal_commit(sw_prefix *state, const sw_plan *plan, int64_t checked_at, bool *begun,
                                     sw_error **err);
