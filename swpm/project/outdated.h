/* What each locked skill's source offers today. Changes nothing. */
#pragma once
#include "format/lock.h"
#include "swpm/project/project.h"

typedef enum { SW_UP_TO_DATE, SW_OUTDATED, SW_FRESHNESS_UNKNOWN } sw_freshness;

typedef struct {
    const sw_pin *pin;
    sw_freshness freshness;
    const char *wanted, *latest; /* The best that the ranges allow, and the best of all. NULL when unknown. */
    const char *note;            /* Why it is unknown; or that it is yanked or revoked. */
} sw_offer;
typedef SW_VEC(sw_offer) sw_offers;

/* One for each pin. A source that cannot be asked is no error. All of *out belongs to the arena. */
SW_MUST_CHECK bool sw_project_outdated(sw_project *project, sw_arena *arena, sw_offers *out, sw_error **err);
