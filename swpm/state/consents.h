/* What the user has agreed to, kept with the user, where no project can write. */
#pragma once
#include "swpm/state/context.h"

#define SW_CONSENT_SHADOW "shadow" /* A takeover. The site accepts one for all with `allow-shadows: [NAME]`. */
#define SW_CONSENT_FOLDER "folder" /* An agent folder outside the project. */

typedef struct {
    const char *kind;
    const char *project; /* Its root. */
    const char *subject; /* A skill's name, or a folder. */
    const char *who;     /* Who that skill is, or "". */
} sw_consent;

SW_MUST_CHECK bool sw_consent_check(sw_context *context, const sw_consent *consent, bool *given, sw_error **err);
SW_MUST_CHECK bool sw_consent_give(sw_context *context, const sw_consent *consent, sw_error **err);
const char *sw_consents_path(const sw_context *context, sw_arena *arena);
