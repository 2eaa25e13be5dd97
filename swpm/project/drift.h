/* Notices that `swpm.lock` has moved, as after a pull, and that nobody has installed since. */
#pragma once
#include "swpm/project/installed.h"

/* Sets `drift` on each skill that is not what the lock pins, and warns of pins that are not installed. */
void sw_drift_mark(sw_inventory *inventory);
