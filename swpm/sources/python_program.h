/* The Python that runs skills and pip. */
#pragma once
#include "format/support/error.h"
#include "format/support/vec.h"

/* $SWPM_PYTHON, else the system's. Fails, with the code "no_python", when there is none. */
SW_MUST_CHECK bool sw_python_find(const char **out, sw_error **err);

/* Runs `python -I ARGUMENTS` in `folder`. A failure quotes its last line. `output` may be NULL. */
SW_MUST_CHECK bool sw_python_run(const sw_strings *arguments, const char *folder, sw_str input, sw_buf *output,
                                 sw_error **err);
