/* Time, always in UTC. */
#pragma once
#include "format/support/text.h"

enum { SW_HOUR = 3600, SW_DAY = 24 * SW_HOUR };

int64_t sw_clock_now(void);          /* Seconds since 1970. */
int64_t sw_clock_monotonic_ns(void); /* For durations. */

sw_short_text sw_time_text(int64_t seconds);                 /* "2027-01-02T10:04:40Z" */
SW_MUST_CHECK bool sw_time_parse(sw_str text, int64_t *out); /* That form, or a date alone. */

sw_short_text sw_duration_text(int64_t seconds);                 /* "40 seconds", "3 days" */
SW_MUST_CHECK bool sw_duration_parse(sw_str text, int64_t *out); /* "90s", "15m", "12h", "30d", "2w", "30 days" */
