/* Manual pages and shell completions, written from a program's command table so that they cannot drift from it. */
#pragma once
#include "format/support/command_line.h"

/* Writes PROGRAM.SECTION, and PROGRAM-COMMAND.SECTION for each command that the help lists. Appends their paths. */
SW_MUST_CHECK bool sw_manual_write(const sw_program *program, int section, const char *folder, sw_arena *arena,
                                   sw_strings *paths, sw_error **err);

/* The script for bash, zsh or fish. Any other shell is a usage error. */
SW_MUST_CHECK bool sw_completions_write(const sw_program *program, const char *shell, sw_buf *out, sw_error **err);
