/* What each agent sees: the folders where agents look for skills, in the project and the user's home, and their
 * contents. */
#pragma once
#include "swpm/project/inventory.h"

typedef struct {
    const char *name;        /* Of its folder, which is what the agent calls it. */
    const char *path;        /* Absolute. */
    const sw_record *record; /* When it is a copy that swpm owns. */
} sw_agent_entry;

typedef struct {
    const char *path;
    sw_strings agents;              /* The ids of those that read it. */
    bool personal;                  /* In the user's home. */
    bool chosen;                    /* Named in `swpm.yaml`. It need not exist then. */
    bool wins;                      /* An agent prefers what it finds here to the project's skill of that name. */
    SW_VEC(sw_agent_entry) entries; /* Its copies of swpm's, and its other folders that hold a SKILL.md. */
} sw_agent_folder_view;
typedef SW_VEC(sw_agent_folder_view *) sw_agent_view;

/* All of *out belongs to the arena. */
SW_MUST_CHECK bool sw_agent_view_load(const sw_inventory *inventory, sw_arena *arena, sw_agent_view *out,
                                      sw_error **err);
/* The project's skill that an agent passes over for `entry` of `folder`, or NULL. */
const sw_agent_entry *sw_agent_view_hidden_by(const sw_agent_view *view, const sw_agent_folder_view *folder,
                                              const sw_agent_entry *entry);
