/* swpm remove */
#include "swpm/cli/changes.h"

static bool remove_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_install_options options = cli_install_options(cli);
    options.remove = cli->operands;
    options.removes_agents = true;
    if (!options.remove.count && !options.agents.count)
        return sw_error_usage(err, "`swpm remove` needs a NAME or --agent") ||
               sw_error_hint(err, "see `swpm remove --help`");
    return cli_install_and_report(cli, &options, err);
}

const cli_command cli_remove = {
    .name = "remove",
    .alias = "uninstall",
    .group = CLI_GROUP_INSTALL,
    .summary = "Remove skills, and the dependencies that only they needed",
    .operands = "[NAME...]",
    .max_operands = SW_ANY_NUMBER,
    .flags = (const sw_flag[]){{.name = "agent", .value = "ID", .help = "Remove only this agent's copies"},
                               CLI_CHANGE_FLAGS,
                               {0}},
    .examples = (const sw_example[]){{"swpm remove pdf"},
                                     {"swpm remove pdf --agent cursor", "The other agents keep it"},
                                     {"swpm remove --agent cursor", "Stop keeping copies for that agent"},
                                     {0}},
    .needs = CLI_NEEDS_PROJECT | CLI_HANDLES_INTERRUPT,
    .run = remove_run,
};
