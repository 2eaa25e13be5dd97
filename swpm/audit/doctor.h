/* Why a project sees the skills that it does, and what is broken. */
#pragma once
#include "swpm/project/project.h"

/* Never fails: what cannot be read is one of the problems. Uses no network. The caller owns the result:
 *
 *     {"ok", "project", "tiers": [{"tier", "path", "skills"}], "shadows": [{"name", "path", "hides", "takeover",
 * "allowed"}], "agents": [{"path", "agents", "personal", "chosen", "managed", "unmanaged"}], "problems": [{"severity",
 * "kind", "message", "fix"}]}
 */
json_t *sw_diagnose(sw_project *project);
