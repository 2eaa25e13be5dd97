/* swpm which */
#include "swpm/cli/describe.h"

static bool which_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    SW_AUTO(sw_inventory) inventory = NULL;
    sw_installed *skill;
    if (!sw_inventory_open(cli->project, &inventory, err) ||
        !sw_inventory_find(inventory, cli_operand(cli, 0), &skill, err))
        return false;
    if (skill->status.state == SW_RELEASE_REVOKED || skill->drift)
        return sw_installed_is_offered(skill, err);
    if (cli->json)
        cli_print_json(cli, cli_installed_to_json(skill));
    else
        cli_print(cli, CLI_PLAIN, "%s\n", skill->path);
    cli_warn_about(cli, skill);
    return true;
}

const cli_command cli_which = {
    .name = "which",
    .group = CLI_GROUP_INSPECT,
    .summary = "Print the folder of the skill that wins a name",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .flags = (const sw_flag[]){{.name = "global", .letter = 'g', .help = "Leave the project's skills out"}, {0}},
    .examples = (const sw_example[]){{"cat \"$(swpm which pdf)/SKILL.md\""}, {0}},
    .needs = CLI_NEEDS_PROJECT,
    .run = which_run,
};
