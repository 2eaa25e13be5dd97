/* `config.yaml` and `swpm.yaml`, which are read alike. */
#pragma once
#include "format/support/json.h"

/* An object, empty when the file is missing. The caller owns *out. */
SW_MUST_CHECK bool sw_settings_file_load(const char *path, json_t **out, sw_error **err);
SW_MUST_CHECK bool sw_settings_parse(sw_str text, const char *path, json_t **out, sw_error **err);
