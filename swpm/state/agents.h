/* The agents that people use, and the folders where each looks for skills. The table is data/agents.tsv. */
#pragma once
#include "swpm/state/context.h"

typedef struct {
    const char *id;          /* "claude-code", or a folder as the user named it: "./tools/skills". */
    const char *project_dir; /* ".claude/skills". For a named folder, that folder. */
    const char *user_dir;    /* Absolute. NULL when the agent has none, and for a named folder. */
    bool user_wins;          /* Given one name at both levels, it uses the user's copy. */
    bool named_folder;
} sw_agent;

typedef SW_VEC(sw_agent) sw_agents;

/* The whole table, sorted by id. Results here and below belong to the arena. */
sw_agents sw_agents_all(const sw_context *context, sw_arena *arena);

/* An id in any letter case, or a folder: anything with a slash. An unknown id is a usage error with a near match. */
SW_MUST_CHECK bool sw_agent_find(const sw_context *context, sw_arena *arena, const char *id, sw_agent *out,
                                 sw_error **err);

/* Where copies go, with links resolved, so that agents which share a folder give one text. `root` is the project's,
 * or NULL for the user's level. It may lie outside `root`: the caller decides whether to allow that. */
SW_MUST_CHECK bool sw_agent_folder(sw_arena *arena, const sw_agent *agent, const char *root, const char **out,
                                   sw_error **err);

/* The ids of the agents that show themselves in a project (`root`), or in the user's home (NULL). */
sw_strings sw_agents_detect(const sw_context *context, sw_arena *arena, const char *root);
