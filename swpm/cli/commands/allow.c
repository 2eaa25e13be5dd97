/* swpm allow */
#include "format/name.h"
#include "swpm/cli/cli.h"
#include "swpm/project/shadows.h"

static bool allow_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const char *name;
    SW_AUTO(sw_inventory) inventory = NULL;
    if (!sw_name_parse(sw_str_from(cli_operand(cli, 0)), cli->arena, &name, err) ||
        !sw_inventory_open(cli->project, &inventory, err))
        return false;
    sw_installed *skill = NULL;
    const bool is_waiting =
        sw_inventory_find(inventory, name, &skill, NULL) && skill->takes_over && !skill->takeover_allowed;
    SW_AUTO_BUF sw_buf who = {0};
    if (is_waiting ? !sw_shadows_allow(inventory, skill, err)
                   : !sw_shadows_allow_refused(cli->project, name, &who, err))
        return false;
    if (!who.length && !sw_inventory_find(inventory, name, &skill, err))
        return false;
    if (cli->json)
        cli_print_json(cli, json_pack("{s:s, s:b}", "name", name, "takeover", who.length || skill->takes_over));
    if (who.length)
        cli_say(cli, CLI_PLAIN, "Allowed: `%s` (%s) may take that name; run the install again\n", name, who.data);
    else if (skill->takes_over)
        cli_say(cli, CLI_PLAIN, "Allowed: %s\n", sw_shadow_text(cli->arena, skill, skill->takes_over));
    else
        cli_say(cli, CLI_PLAIN, "`%s` takes over no skill, so there is nothing to allow\n", skill->name);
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
