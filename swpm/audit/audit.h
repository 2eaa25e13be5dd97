/* What is installed here, who made it, from what, and whether anything has changed. */
#pragma once
#include "swpm/audit/findings.h"

typedef struct {
    const char *name;  /* NULL: every skill. */
    bool rebuild;      /* Fetch each recorded commit, and compare content digests. */
    bool quick;        /* Look for no new revocations, and scan no content. */
    bool project_only; /* Leave out what the user and swpm itself bring. */
} sw_audit_options;

/* Changes nothing in the project. Looks for new revocations unless the context is offline, and needs neither network
 * nor cache. A finding is no error. All of *out is the arena's. */
SW_MUST_CHECK bool sw_audit_project(sw_project *project, const sw_audit_options *options, sw_arena *arena,
                                    sw_audit *out, sw_error **err);

/* Installs again whatever the audit found altered, missing or revoked, under the lock as it is. Adds to *quarantined
 * where the displaced folders went. */
SW_MUST_CHECK bool sw_audit_repair(const sw_audit *audit, sw_arena *arena, sw_strings *restored,
                                   sw_strings *quarantined, sw_error **err);
