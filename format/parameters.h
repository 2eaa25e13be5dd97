/* The plain ways in which a manifest may describe parameters. */
#pragma once
#include "format/support/json.h"

/* A new JSON Schema for `parameters`: the value itself when it is one, else made from a plain map or list. */
SW_MUST_CHECK bool sw_parameters_to_schema(json_t *parameters, json_t **out, sw_error **err);
