/* What stands behind the public header's handle, and how answers leave the library. */
#pragma once
#include "include/swpm.h"
#include "swpm/run/call.h"

struct swpm {
    swpm_options options; /* Only its callback is used after opening. */
    char *home;
    sw_context *context;
    sw_project *project;
    sw_runner *runner;
};

/* Writes `answer` to *json, or `error` when there is no answer. Takes both. */
swpm_status sw_api_return(json_t *answer, sw_error *error, char **json);
/* NULL text gives NULL in *out. `what` names the text in the error. */
SW_MUST_CHECK bool sw_api_parse(const char *text, const char *what, json_t **out, sw_error **err);
