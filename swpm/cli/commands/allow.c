/* swpm allow */
#include "swpm/cli/cli.h"
#include "swpm/project/shadows.h"

static bool allow_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    SW_AUTO(sw_inventory) inventory = NULL;
    sw_installed *skill;
    if (!sw_inventory_open(cli->project, &inventory, err) ||
        !sw_inventory_find(inventory, cli_operand(cli, 0), &skill, err))
        return false;
    if (skill->takes_over && !sw_shadows_allow(inventory, skill, err))
        return false;
    if (cli->json)
        cli_print_json(cli, json_pack("{s:s, s:b}", "name", skill->name, "takeover", skill->takes_over != NULL));
    if (skill->takes_over)
        cli_say(cli, CLI_PLAIN, "Allowed: %s\n", sw_shadow_text(cli->arena, skill, skill->takes_over));
    else
        cli_say(cli, CLI_PLAIN, "`%s` takes over no skill yet; `swpm install --allow-shadow` accepts a new one\n",
                skill->name);
    return true;
}

const cli_command cli_allow = {
    .name = "allow",
    .group = CLI_GROUP_INSTALL,
    .summary = "Accept that a skill takes the name of a signed or builtin one",
    .description = "The consent is yours alone, for this project and for this skill's publisher or source.",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .flags = (const sw_flag[]){{.name = "global", .letter = 'g', .help = "For a skill installed with --global"}, {0}},
    .examples = (const sw_example[]){{"swpm allow sanctions-screen"}, {0}},
    .needs = CLI_NEEDS_PROJECT,
    .run = allow_run,
};
