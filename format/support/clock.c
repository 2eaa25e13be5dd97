/* Time, always in UTC. */
#include "format/support/clock.h"
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#define TIME_FORMAT "%Y-%m-%dT%H:%M:%SZ"

static const struct {
    const char *name;
    int64_t seconds;
} units[] = {{"week", 7L * SW_DAY}, {"day", SW_DAY}, {"hour", SW_HOUR}, {"minute", 60}, {"second", 1}};

int64_t sw_clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec;
}

int64_t sw_clock_monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

sw_short_text sw_time_text(int64_t seconds)
{
    sw_short_text text = {"?"};
    const time_t time = seconds;
    struct tm parts;
    if (gmtime_r(&time, &parts))
        strftime(text.text, sizeof text.text, TIME_FORMAT, &parts);
    return text;
}

bool sw_time_parse(sw_str text, int64_t *out)
{
    SW_AUTO_FREE char *full = sw_format("%.*s%s", SW_STR_ARG(text), text.length == 10 ? "T00:00:00Z" : "");
    struct tm parts = {0};
    if (!strptime(full, TIME_FORMAT, &parts))
        return false;
    *out = timegm(&parts);
    return sw_equal(sw_time_text(*out).text, full); /* Refuses the 31st of February. */
}

sw_short_text sw_duration_text(int64_t seconds)
{
    size_t unit = 1; /* Days read better than weeks. */
    while (unit + 1 < SW_COUNT(units) && seconds < units[unit].seconds)
        unit++;
    const int64_t count = seconds / units[unit].seconds;
    sw_short_text text;
    snprintf(text.text, sizeof text.text, "%" PRId64 " %s%s", count, units[unit].name, sw_plural((size_t)count));
    return text;
}

bool sw_duration_parse(sw_str text, int64_t *out)
{
    text = sw_str_trim(text);
    size_t digits = 0;
    while (digits < text.length && text.data[digits] >= '0' && text.data[digits] <= '9')
        digits++;
    uint64_t count;
    if (digits > 10 || !sw_str_to_u64(sw_str_slice(text, 0, digits), &count))
        return false;
    sw_str name = sw_str_trim(sw_str_slice(text, digits, text.length));
    if (name.length > 2)
        sw_str_take_suffix(&name, "s");
    for (size_t i = 0; i < SW_COUNT(units); i++) {
        const char letter[] = {units[i].name[0], '\0'};
        if (sw_str_is_ignoring_case(name, units[i].name) || sw_str_is(name, letter) || (!count && !name.length)) {
            *out = (int64_t)count * units[i].seconds;
            return true;
        }
    }
    return false;
}
