/* A skill with its instructions, for a caller that will hand them to a model. */
#pragma once
#include "swpm/project/inventory.h"

/* Verifies the skill's files first. *out belongs to the inventory. */
SW_MUST_CHECK bool sw_installed_load_verified(sw_inventory *inventory, sw_installed *installed, const sw_skill **out,
                                              sw_error **err);
