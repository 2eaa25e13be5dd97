/* Skills that hide one another, and the user's consent to a takeover. */
#pragma once
#include "swpm/project/inventory.h"

/* Sets `takes_over` and `takeover_allowed` on a winner. */
SW_MUST_CHECK bool sw_shadows_judge(sw_inventory *inventory, sw_installed *winner, sw_error **err);
/* Remembers that the user accepts this winner's takeover. */
SW_MUST_CHECK bool sw_shadows_allow(sw_inventory *inventory, sw_installed *winner, sw_error **err);
