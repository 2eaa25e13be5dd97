/* The limits on calls: `run:` in the user's configuration, else in the site's, else these. */
#pragma once
#include "format/skill.h"
#include "swpm/state/context.h"

enum {
    SW_DEFAULT_TIMEOUT_SECONDS = 60,
    SW_MAX_TIMEOUT_SECONDS = SW_SKILL_MAX_TIMEOUT_SECONDS,
    SW_DEFAULT_MEMORY_MIB = 2048,
    SW_DEFAULT_CALLS_PER_TASK = 200,
    SW_DEFAULT_REPEATS = 5,
    SW_REPEAT_WINDOW = 32, /* How many of a task's latest calls are searched for repeats. */
};

typedef struct {
    int timeout_seconds, memory_mib, calls_per_task, repeats;
} sw_limits;

SW_MUST_CHECK bool sw_limits_load(sw_context *context, sw_limits *out, sw_error **err);
/* For one call: what its caller has `requested`, unless that is 0, else the manifest's, else the configuration's. */
int sw_limits_timeout(const sw_limits *limits, const sw_skill *skill, int requested);
