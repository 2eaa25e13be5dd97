/* A skill's result: finding it among stray output, reading its status, and cutting it down to what was declared. */
#pragma once
#include "format/support/json.h"

bool sw_output_opens_container(sw_str text);
/* The last JSON in `output`, which the caller owns, or NULL. All else goes to `log`. */
json_t *sw_output_take_result(sw_str output, sw_buf *log);

/* Skillware's conventions: a `status` of error, failed or failure, or an `error` that says something. */
bool sw_result_is_failure(const json_t *result);
bool sw_result_needs_confirmation(const json_t *result);
const char *sw_result_message(const json_t *result); /* What it says about either. May be NULL. */

/* Removes, at every depth, the members that the schema `returns` does not declare. Where it says nothing of an
 * object's members, all stay. A failure or a question keeps the members that explain it. */
void sw_result_filter(json_t *result, const json_t *returns);
