/* The terminal, for main.c. Commands use cli.h. */
#pragma once
#include "swpm/cli/cli.h"

struct cli_terminal *cli_terminal_new(sw_arena *arena, bool quiet);

/* The context's callbacks; `user` is the cli_context. */
void cli_show_event(void *user, const sw_event *event);
bool cli_ask(void *user, const char *question, bool secret, sw_buf *answer);

void cli_show_error(cli_context *cli, const sw_error *error);
void cli_show_prompt(cli_context *cli, const char *question);
