/* Registers `swpm mcp` in an agent's settings for a project. */
#pragma once
#include "swpm/project/project.h"

typedef struct {
    const char *file; /* Inside the project. */
    bool changed;     /* False when a server named `swpm` was there already; it is left as the user has it. */
} sw_mcp_setup_result;

/* Keeps all else that the file holds. */
SW_MUST_CHECK bool sw_mcp_setup(sw_project *project, const char *agent, sw_mcp_setup_result *out, sw_error **err);
