/* Where grants last: a file in the user's data folder for each skill of each project, and the site's configuration. */
#pragma once
#include "swpm/run/grants.h"

const char *sw_grant_store_path(const sw_subject *subject, sw_arena *arena);
/* The site's grants and the user's together. */
SW_MUST_CHECK bool sw_grant_store_load(const sw_subject *subject, sw_arena *arena, sw_grants *out, sw_error **err);

typedef enum { SW_GRANT_ADD, SW_GRANT_REMOVE, SW_GRANT_REMOVE_ALL } sw_grant_change;

/* Changes the user's grants, and adds a receipt. Granting a permission answers all that the skill now asks for of that
 * kind, so that one can grant less than is asked. Declining one takes its grant away. */
SW_MUST_CHECK bool sw_grant_store_change(const sw_subject *subject, sw_grant_change change, const sw_grants *grants,
                                         sw_error **err);
