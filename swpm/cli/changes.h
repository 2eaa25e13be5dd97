/* Runs an install and shows what it changed, for every command that changes a project. */
#pragma once
#include "swpm/cli/cli.h"
#include "swpm/project/install.h"

#define CLI_CHANGE_FLAGS                                                                                               \
    {.name = "global", .letter = 'g', .help = "Work on your own skills, which every project sees"},                    \
        {.name = "offline", .help = "Use only what is on this machine"},                                               \
        {.name = "force", .help = "Replace edited copies and folders in the way; they go to quarantine"},              \
    {                                                                                                                  \
        .name = "dry-run", .help = "Show the changes without making them"                                              \
    }
#define CLI_TRUST_FLAGS                                                                                                \
    {.name = "allow-shadow", .help = "Accept that a skill takes the name of a signed or builtin one"},                 \
    {                                                                                                                  \
        .name = "accept-publisher", .help = "Accept a publisher whom the locked one did not hand over to"              \
    }

sw_install_options cli_install_options(const cli_context *cli); /* From the flags above, --agent and --frozen. */
SW_MUST_CHECK bool cli_install_and_report(cli_context *cli, const sw_install_options *options, sw_error **err);
