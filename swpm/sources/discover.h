/* Finds the skills of a collection, in any layout, and settles which of them the user wants. */
#pragma once
#include "swpm/sources/survey.h"

/* Shows `offered` to a person, who sets chosen[i]. */
typedef bool sw_pick_function(void *user, const sw_found_skills *offered, bool *chosen, sw_error **err);

typedef struct {
    sw_strings names; /* --skill: each a name or a folder. */
    bool all;
    sw_pick_function *pick; /* NULL when nobody is there to ask. */
    void *user;
    const sw_strings *present; /* Optional: names that the project has already, so are not missed as siblings. */
} sw_choice;

/* The skills that `choice` asks for, sorted by name, from those under the source's folder. A lone skill needs no
 * choosing; otherwise, with no names, no `all` and no picker, the usage error lists what is there. Warns of skills that
 * cannot be read, of two with one name, of siblings that were left out and of needs that only a plugin meets. */
SW_MUST_CHECK bool sw_discover(sw_collection *collection, const sw_choice *choice, sw_found_skills *out,
                               sw_error **err);

/* For updates and restores: the skill that was chosen at `path`, or when that folder has moved, the one called `name`.
 */
SW_MUST_CHECK bool sw_discover_again(sw_collection *collection, const char *name, const char *path, sw_found_skill *out,
                                     sw_error **err);
