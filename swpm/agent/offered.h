/* Whether a model may be offered a skill, and the instructions to hand it. */
#pragma once
#include "swpm/project/inventory.h"

/* NULL for a skill that no model may be offered; one that is for users only has the code "user_only". */
const sw_skill *sw_offered_skill(sw_inventory *inventory, sw_installed *installed, sw_error **err);
/* Verifies the skill's files first. *out belongs to the inventory. */
SW_MUST_CHECK bool sw_installed_load_verified(sw_inventory *inventory, sw_installed *installed, const sw_skill **out,
                                              sw_error **err);
