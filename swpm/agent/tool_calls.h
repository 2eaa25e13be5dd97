/* Answers a model's tool calls in its vendor's own shapes. */
#pragma once
#include "swpm/agent/vendor.h"
#include "swpm/run/call.h"

/* `request` is one tool call as the vendor's API gave it, or an array, message or response that holds some. Each is
 * made through sw_runner_call with `options`, whose `skill` and `arguments` are filled in here.
 *
 * *out, which the caller owns, is the result in the vendor's shape: one for a lone call, else an array. A call that
 * fails is a result too, for the model to read; *failure (optional) is then the kind of the first, else 0. False only
 * when `request` is not in the vendor's shape, or the project cannot be read. */
SW_MUST_CHECK bool sw_tool_calls_answer(sw_project *project, sw_runner *runner, const sw_vendor *vendor,
                                        const json_t *request, const sw_call *options, json_t **out, int *failure,
                                        sw_error **err);
