/* What the commands that call skills or grant to them share: their flags, and the terminal's part in a call. */
#pragma once
#include "swpm/cli/cli.h"
#include "swpm/run/call.h"

/* clang-format off */
#define CLI_GRANT_FLAGS                                                                                                \
    {.name = "network", .help = "Let it use the network"},                                                             \
    {.name = "read", .value = "PATH", .help = "Let it read this file or folder"},                                      \
    {.name = "write", .value = "PATH", .help = "Let it read and write this file or folder"},                           \
    {.name = "exec", .value = "PROGRAM", .help = "Let it start this program, or with `*` any of the system's"},        \
    {.name = "secret", .value = "NAME[=SOURCE]",                                                                       \
     .help = "Give it a secret, from env (the default), env:NAME, file:PATH, vault:MOUNT/PATH#KEY or command:LINE"},   \
    {.name = "env", .value = "NAME[=VALUE]", .help = "Give it a variable that is no secret"}

#define CLI_FLAG_UNCONFINED {.name = "unconfined", .help = "Run it without the sandbox, with all of your own access"}

#define CLI_CALL_FLAGS                                                                                                 \
    {.name = "args", .value = "JSON|@FILE|-", .help = "The arguments: a JSON object, a file, or standard input"},      \
    {.name = "check", .help = "Validate the arguments and stop"},                                                      \
    {.name = "dry-run", .help = "Run with no write grants, no network and state that is thrown away"},                 \
    {.name = "confirm", .help = "Confirm the action beforehand"},                                                      \
    {.name = "offline", .help = "Run without the network, and accept what it makes of that"},                          \
    {.name = "timeout", .value = "SECONDS", .help = "End it after this long"},                                         \
    {.name = "task", .value = "NAME", .help = "Count the call against this task's limits (default: $SWPM_TASK)"},      \
    CLI_GRANT_FLAGS,                                                                                                   \
    CLI_FLAG_UNCONFINED
/* clang-format on */

/* The grant flags as a document of the form in call.h, or NULL when there are none. It lasts for the command. */
const json_t *cli_read_grants(cli_context *cli);
/* Fills in all but `skill` from CLI_CALL_FLAGS. */
SW_MUST_CHECK bool cli_call_prepare(cli_context *cli, sw_call *out, sw_error **err);
