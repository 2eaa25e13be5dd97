/* Manifest keys, from whichever file they came, into the model. For the skill loader only. */
#pragma once
#include "format/manifest_error.h"
#include "format/skill.h"

/* Fills all of *skill but its name, version and instructions, and the kind of its entry. Takes the keys that it knows
 * out of `keys`, which must belong to the arena and becomes `extra`. */
SW_MUST_CHECK bool sw_manifest_read(json_t *keys, sw_arena *arena, sw_skill *skill, sw_error **err);

/* Removes a key and gives its value to the arena. NULL when it is absent or null. */
json_t *sw_manifest_take(json_t *keys, const char *key, sw_arena *arena);
/* The same as text, with a warning when it was a list or a map. */
const char *sw_manifest_take_text(json_t *keys, const char *key, sw_arena *arena, sw_skill *skill);

#define SW_SKILL_WARN(arena, skill, ...) SW_PUSH(arena, &(skill)->warnings, sw_arena_format(arena, __VA_ARGS__))
