/* The embedded registry, `local`: a folder in the user's state that starts out with the shipped skills. */
#pragma once
#include "swpm/state/context.h"

/* Makes it at `location` on first use, and adds what a newer swpm ships. Otherwise it reads one small file. */
SW_MUST_CHECK bool sw_local_prepare(sw_context *context, const char *location, sw_error **err);
