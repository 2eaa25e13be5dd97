/* Secrets and where they come from. A source is one of:
 *
 *     env                    the variable of the same name
 *     env:NAME
 *     file:PATH
 *     vault:MOUNT/PATH#KEY   Vault's KV version 2; `MOUNT//PATH` for a mount with a slash in it
 *     command:LINE           what a shell command prints
 */
#pragma once
#include "swpm/state/context.h"

enum { SW_SECRET_MAX_BYTES = 64 * 1024, SW_SECRET_TIMEOUT_SECONDS = 30 };

/* `variables` is NULL, or must be an object from names of environment variables to texts. */
SW_MUST_CHECK bool sw_variables_check(const json_t *variables, const char *what, sw_error **err);
/* Never repeats `source` in an error, for it may be the secret itself. */
SW_MUST_CHECK bool sw_secret_source_check(const char *name, const char *source, sw_error **err);

/* *out is trimmed. It is NULL when the source is the environment and that has nothing. */
SW_MUST_CHECK bool sw_secret_fetch(sw_context *context, const char *name, const char *source, sw_arena *arena,
                                   const char **out, sw_error **err);
