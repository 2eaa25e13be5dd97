/* Runs a program to its end, with no shell. */
#pragma once
#include "format/support/error.h"

typedef struct {
    const char *const *argv;    /* Ends in NULL. argv[0] is looked up in PATH. */
    const char *const *changes; /* To the environment: "NAME=value" sets and "NAME" unsets. Ends in NULL. Optional. */
    bool clean_environment;     /* Start from nothing, in place of our own environment. */
    const char *directory;      /* NULL: ours. */
    sw_str input;               /* Its standard input, unless `input_fd` is above 0. */
    int input_fd;
    sw_buf *output, *errors; /* Each is appended to. NULL: it shares our standard error. */
    int output_fd;           /* Above 0: its standard output, in place of `output`. */
    size_t max_output;       /* For each; 0 means 64 MiB. */
    int timeout_seconds;     /* 0: none. */
} sw_process_options;

/* False when it cannot start (errnum ENOENT: not installed), writes too much or takes too long.
 * Otherwise *status is its exit status, or 128 plus the signal that ended it. */
SW_MUST_CHECK bool sw_process_run(const sw_process_options *options, int *status, sw_error **err);
