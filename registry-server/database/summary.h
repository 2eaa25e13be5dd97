/* What lists and searches know of a skill: the states of its releases, and a summary of the latest. */
#pragma once
#include "format/package.h"
#include "keys/registry/revocations.h"
#include "registry-server/database/database.h"

enum { SUMMARY_MAX_DESCRIPTION = 1024, SUMMARY_MAX_LABEL = 64 }; /* Characters. */

typedef struct {
    database *database;
    const sw_revocations *revocations;
    sw_package_reader *packages;
} summary_sources;

/* A skill whose latest package is damaged stays stale, with that release marked absent: call again. */
SW_MUST_CHECK bool summary_refresh(const summary_sources *sources, int64_t skill_id, sw_error **err);
