/* Finds what other installers have left in a project or a home. */
#pragma once
#include "swpm/sources/import_formats.h"
#include "swpm/state/context.h"

/* Reads the files at the top of the project `root`, or with NULL, the user's own. Having none is an error. */
SW_MUST_CHECK bool sw_import_read(sw_context *context, sw_arena *arena, const char *root, sw_import *out,
                                  sw_error **err);
