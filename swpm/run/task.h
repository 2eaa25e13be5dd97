/* Stops an agent that is going round in circles: a cap on the calls of one task, and on repeats of one call. */
#pragma once
#include "format/support/sha256.h"
#include "swpm/project/project.h"
#include "swpm/run/limits.h"

/* Counts one call, which `call` identifies by skill and arguments, or refuses it. */
SW_MUST_CHECK bool sw_task_admit(const sw_project *project, const char *task, const sw_digest *call,
                                 const sw_limits *limits, sw_error **err);
