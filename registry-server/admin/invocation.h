/* What the `run` of a command of swpm-registry is given, and how it reports. */
#pragma once
#include "format/support/command_line.h"

typedef struct {
    sw_arena *arena;
    const sw_program *program;
    const sw_arguments *arguments;
    bool json;
} admin_invocation;

/* The one result of a command: `document` (whose reference is taken) under --json, else the text. */
void admin_report(const admin_invocation *invocation, json_t *document, const char *format, ...) SW_PRINTF(3, 4);
