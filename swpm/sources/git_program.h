/* Runs the `git` program so that the user's credentials and proxies apply, and no hook or enclosing repository does. */
#pragma once
#include "swpm/sources/spec.h"
#include "swpm/state/context.h"

enum { SW_GIT_LARGE_FILE_BYTES = 4 << 20 }; /* Its core.bigFileThreshold: git streams a larger file. */

/* A scratch repository, and where its commit comes from. */
typedef struct {
    sw_context *context;
    const sw_git_source *source;
    const char *git_dir;
} sw_git_clone;

typedef struct {
    const sw_git_source *source;
    const char *git_dir;          /* NULL: no repository. */
    const char *const *arguments; /* The subcommand and its options. */
    const char *const *operands;  /* What follows the source's URL. NULL: the command takes no URL. */
    int output_fd;                /* Above 0: takes the output, and no buffer does. */
} sw_git_command;

/* Both lists end in NULL. Codes: "offline", "not_found" (no such ref or commit), "needs_history" (the server gives no
 * single commit) and "unreachable". Messages hold no credentials. */
SW_MUST_CHECK bool sw_git_run(sw_context *context, const sw_git_command *command, sw_buf *output, sw_error **err);
