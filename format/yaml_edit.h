/* Changes one key of a YAML file that a person keeps, leaving comments, order and line ends as they are. */
#pragma once
#include "format/support/json.h"

/* `path` names nested keys and ends in NULL: SW_YAML_PATH("skills", name). */
#define SW_YAML_PATH(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Sets the key, making the maps above it. A new key goes last in its map. `text` is unchanged on failure. */
SW_MUST_CHECK bool sw_yaml_set(sw_buf *text, const char *const *path, const json_t *value, sw_error **err);
/* An absent key is no error. */
SW_MUST_CHECK bool sw_yaml_remove(sw_buf *text, const char *const *path, sw_error **err);
/* Makes each member of `changes` a key of the map at `path`; a JSON null removes one. For many keys in one pass. */
SW_MUST_CHECK bool sw_yaml_update(sw_buf *text, const char *const *path, const json_t *changes, sw_error **err);
