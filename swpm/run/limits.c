/* Reads the `run:` section of the configuration. */
#include "swpm/run/limits.h"
#include "swpm/state/settings.h"
#include <limits.h>

static bool apply(const json_t *section, sw_limits *limits, sw_error **err)
{
    static const char *const names[] = {"timeout", "memory-mib", "calls-per-task", "repeats", NULL};
    static const int most[] = {SW_MAX_TIMEOUT_SECONDS, INT_MAX, INT_MAX, SW_REPEAT_WINDOW};
    int *const targets[] = {&limits->timeout_seconds, &limits->memory_mib, &limits->calls_per_task, &limits->repeats};
    const json_t *values[SW_COUNT(targets)];
    if (!sw_settings_read(section, names, values, err))
        return false;
    for (size_t i = 0; i < SW_COUNT(targets); i++) {
        if (!values[i])
            continue;
        if (json_integer_value(values[i]) < 1 || json_integer_value(values[i]) > most[i])
            return sw_error_set(err, "`%s` must be a whole number from 1 to %d", names[i], most[i]);
        *targets[i] = (int)json_integer_value(values[i]);
    }
    return true;
}

bool sw_limits_load(sw_context *context, sw_limits *out, sw_error **err)
{
    static const sw_config_level levels[] = {SW_CONFIG_SITE, SW_CONFIG_USER};
    *out =
        (sw_limits){SW_DEFAULT_TIMEOUT_SECONDS, SW_DEFAULT_MEMORY_MIB, SW_DEFAULT_CALLS_PER_TASK, SW_DEFAULT_REPEATS};
    for (size_t i = 0; i < SW_COUNT(levels); i++) {
        const json_t *config;
        if (!sw_context_config(context, levels[i], &config, err))
            return false;
        if (!apply(json_object_get(config, "run"), out, err))
            return sw_error_wrap(err, "cannot use `run` in `%s`", sw_context_config_path(context, levels[i]));
    }
    return true;
}

int sw_limits_timeout(const sw_limits *limits, const sw_skill *skill, int requested)
{
    if (requested > 0)
        return requested;
    return skill->timeout_seconds > 0 ? SW_MIN((int)skill->timeout_seconds, SW_MAX_TIMEOUT_SECONDS)
                                      : limits->timeout_seconds;
}
