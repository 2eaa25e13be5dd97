/* Reads the `run:` section of the configuration. */
#include "swpm/run/limits.h"
#include <limits.h>

static bool apply(const json_t *section, sw_limits *limits, sw_error **err)
{
    const char *names[] = {"timeout", "memory-mib", "calls-per-task", "repeats"};
    int *const values[] = {&limits->timeout_seconds, &limits->memory_mib, &limits->calls_per_task, &limits->repeats};
    const int most[] = {SW_MAX_TIMEOUT_SECONDS, INT_MAX, INT_MAX, SW_REPEAT_WINDOW};
    if (section && !json_is_null(section) && !json_is_object(section))
        return sw_error_set(err, "it must be a map");

    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)section, key, value) {
        size_t i = 0;
        while (i < SW_COUNT(names) && !sw_equal(key, names[i]))
            i++;
        if (i == SW_COUNT(names)) {
            sw_error_set(err, "there is no limit called `%s`", key);
            return sw_error_hint(err, "use `timeout`, `memory-mib`, `calls-per-task` or `repeats`");
        }
        if (json_integer_value(value) < 1 || json_integer_value(value) > most[i])
            return sw_error_set(err, "`%s` must be a whole number from 1 to %d", key, most[i]);
        *values[i] = (int)json_integer_value(value);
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
