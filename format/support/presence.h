/* Whether a path is there, for decisions that a failing disk must not make. */
#pragma once
#include "format/support/error.h"
#include <sys/stat.h>

/* As lstat, but a missing path is no error: it gives an `st_mode` of 0. */
SW_MUST_CHECK bool sw_path_status(const char *path, struct stat *out, sw_error **err);
SW_MUST_CHECK bool sw_path_presence(const char *path, bool *present, sw_error **err);
