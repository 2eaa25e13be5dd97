/* Notices that `swpm.lock` has moved, as after a pull, and that nobody has installed since. */
#pragma once
#include "swpm/project/installed.h"

/* Loads the project's prefix into the inventory, and says whether it answers `swpm.yaml` and the lock as they are. */
SW_MUST_CHECK bool sw_drift_load_prefix(sw_inventory *inventory, bool *settled, sw_error **err);
/* When it does not: sets `drift` on each skill that is not what the lock pins, and warns of pins that are missing. */
void sw_drift_mark(sw_inventory *inventory);
