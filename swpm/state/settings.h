/* Reads maps of settings that people write, where a misspelt key must not pass for an absent one. */
#pragma once
#include "format/support/json.h"

/* Sets values[i] to the member named keys[i], or NULL when it is absent or null. `keys` ends in NULL. Letter case
 * plays no part, and `_` stands for `-`. Any other key is an error with a near match. `map` may be NULL or null. */
SW_MUST_CHECK bool sw_settings_read(const json_t *map, const char *const *keys, const json_t **values, sw_error **err);
/* Each leaves *out alone when `value` is NULL. `key` is for the message. */
SW_MUST_CHECK bool sw_setting_text(const json_t *value, const char *key, sw_arena *arena, const char **out,
                                   sw_error **err);
SW_MUST_CHECK bool sw_setting_list(const json_t *value, const char *key, sw_arena *arena, sw_strings *out,
                                   sw_error **err); /* One text is a list of one. */
