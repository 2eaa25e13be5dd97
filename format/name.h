/* Skill names: `[scope/]name`, each part in a-z, 0-9 and single inner hyphens. */
#pragma once
#include "format/support/arena.h"
#include "format/support/error.h"

enum { SW_NAME_PART_MAX = 64, SW_NAME_MAX = 2 * SW_NAME_PART_MAX + 1 };

/* True for the folded form, the only one that is stored, signed or used in a path. */
bool sw_name_is_valid(sw_str name);

/* Folds what a person typed: `Finance/wallet_screening` gives `finance/wallet-screening`. Any other character is an
 * error with the code "bad_name". */
SW_MUST_CHECK bool sw_name_parse(sw_str text, sw_arena *arena, const char **out, sw_error **err);

/* The nearest name without a scope to any text: accents go, other characters become hyphens, a long one is cut.
 * NULL when no letter or digit is left. */
const char *sw_name_from_title(sw_arena *arena, sw_str text);

const char *sw_name_base(const char *name); /* What follows the scope; points into `name`. */
sw_str sw_name_scope(const char *name);     /* Empty without one. */
/* `scope-name`, for a file name. Two names may share it. */
char *sw_name_flatten(sw_arena *arena, const char *name);
