/* An installed skill, as `list`, `which` and `info` show it. */
#pragma once
#include "swpm/cli/cli.h"
#include "swpm/project/inventory.h"

json_t *cli_installed_to_json(const sw_installed *skill); /* The caller owns it. */
const char *cli_installed_source(cli_context *cli, const sw_installed *skill);
/* Warns of each skill that this one hides, and of a yank or revocation. */
void cli_warn_about(cli_context *cli, const sw_installed *skill);
