/* A skill that has been found and verified: all that the rest of this folder needs to know of it. */
#pragma once
#include "format/skill.h"
#include "swpm/project/inventory.h"

typedef struct {
    sw_project *project;           /* Where it is called from. */
    const sw_inventory *inventory; /* NULL for a folder that is only being tested. */
    const sw_skill *skill;
    const char *folder;        /* Absolute, with links resolved. */
    const char *digest;        /* Its content digest. */
    const char *who;           /* Its registry and publisher, or its source. */
    const char *prefix;        /* Has its Python environment. */
    json_t *dependencies;      /* From name to folder: all that it needs, directly or not. */
    sw_installed_list members; /* It and they, as the inventory has them. */
} sw_subject;

/* Verifies the winner of `name` and its dependencies. *out lives in the inventory. */
SW_MUST_CHECK bool sw_subject_find(sw_inventory *inventory, const char *name, sw_subject *out, sw_error **err);
/* Only enough to name its grants: nothing is verified. */
SW_MUST_CHECK bool sw_subject_identify(sw_inventory *inventory, const char *name, sw_subject *out, sw_error **err);
/* Adds the verified dependencies of `skill`, for a subject that is not in the inventory itself. */
SW_MUST_CHECK bool sw_subject_add_dependencies(sw_inventory *inventory, sw_subject *subject, sw_error **err);

/* Names the user's grants and state for it. Another project, name or publisher gives another. */
const char *sw_subject_key(const sw_subject *subject, sw_arena *arena);
