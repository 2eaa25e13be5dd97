/* The user's consent to a takeover. */
#pragma once
#include "swpm/project/inventory.h"

/* Remembers that the user accepts this winner's takeover. */
SW_MUST_CHECK bool sw_shadows_allow(sw_inventory *inventory, sw_installed *winner, sw_error **err);

/* A takeover that an install refused left nothing in the project, so it is noted for `swpm allow`. False if it cannot
 * be. */
bool sw_shadows_note_refusal(sw_inventory *inventory, const sw_installed *winner);
/* Accepts the last such takeover of `name`, and appends who that skill is: nothing when there was none. */
SW_MUST_CHECK bool sw_shadows_allow_refused(sw_project *project, const char *name, sw_buf *who, sw_error **err);
