/* What both a registry and its owner's swpm know of the private folder: where it is, and whether a restart of the
 * machine may have cost the public folder files that only the journal can bring back. */
#pragma once
#include "format/support/arena.h"

/* Names the private folder, for an operator who keeps it elsewhere. */
#define SW_PRIVATE_VARIABLE "SWPM_REGISTRY_PRIVATE"
#define SW_PRIVATE_SUFFIX ".private" /* Otherwise it is the public folder's path with this. */
#define SW_JOURNAL_FILE "journal"
#define SW_STATE_FILE "state"

enum { SW_STATE_MAX_BYTES = 1024 };

/* How a state file starts that was written since the machine started. */
char *sw_state_boot_lines(sw_arena *arena);
/* False for a folder with no registry's private folder beside it, or with one that this user cannot enter. */
bool sw_registry_awaits_recovery(const char *directory);
