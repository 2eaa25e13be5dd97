/* What an unquoted YAML scalar means. For yaml.c only. */
#pragma once
#include "format/yaml.h"

/* A new null, boolean, number or string, by the 1.2 core schema. */
json_t *sw_yaml_plain_value(sw_str text, bool numbers_as_text);
