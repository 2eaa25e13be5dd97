/* Whether a skill that hides another takes it over. */
#pragma once
#include "swpm/project/installed.h"
#include "swpm/state/consents.h"

/* Sets `takes_over` and `takeover_allowed` on a winner. */
SW_MUST_CHECK bool sw_takeover_judge(sw_inventory *inventory, sw_installed *winner, sw_error **err);
sw_consent sw_takeover_consent(sw_inventory *inventory, const sw_installed *winner); /* The one that allows it. */
