/* Looks for new revocations in the background, for a server that may run for weeks. */
#pragma once
#include "swpm/project/project.h"

typedef struct sw_lookout sw_lookout;

sw_lookout *sw_lookout_start(sw_project *project); /* Borrows `project`. NULL, after a warning, when it cannot start. */
void sw_lookout_stop(sw_lookout *lookout);         /* Accepts NULL. */
