/* What is known of one skill: from its installed copy, or else from a registry. */
#pragma once
#include "swpm/project/project.h"

/* `spec` is NAME[@RANGE]. A range or a `registry`, which may be NULL, asks the registry even of an installed skill.
 * *out belongs to the arena: sw_skill_to_json's members, with "source", "tier", "path", "content", "publisher",
 * "provenance", "files", "size", "state" and "versions" where they apply. */
SW_MUST_CHECK bool sw_project_about(sw_project *project, const char *spec, const char *registry, sw_arena *arena,
                                    json_t **out, sw_error **err);
