/* Runs `swpm-registry` on a folder registry of this user's, whose private folder is beside it. */
#pragma once
#include "swpm/state/context.h"

/* Makes an open registry. `lock` is its standard input, so that it stays held if we are killed and it goes on. */
SW_MUST_CHECK bool sw_registry_found(sw_context *context, const char *folder, int lock, sw_error **err);

/* After a restart, has it write again what a power cut may have emptied. Otherwise this reads one small file. What
 * cannot be mended is left for the reader to refuse. */
void sw_registry_recover(sw_context *context, const char *folder);
