/* The last commit in which a git skill's files were seen, so that a remote which has not moved need not be fetched.
 * The lock cannot tell: it keeps its commit while the files stay the same, and it may have been edited. */
#pragma once
#include "format/lock.h"
#include "swpm/state/context.h"

void sw_sighting_note(const sw_context *context, const sw_pin *pin); /* For a pin that was just read from its commit. */
/* Of the pin's content, in its folder. NULL when the cache does not know. */
const char *sw_sighting_commit(const sw_context *context, const sw_pin *pin, sw_arena *arena);
