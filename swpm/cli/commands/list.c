/* swpm list */
#include "swpm/cli/describe.h"

static void show_table(cli_context *cli, const sw_installed_list *skills)
{
    sw_strings cells = {0};
    CLI_ADD_ROW(cli, &cells, "NAME", "VERSION", "TIER", "SOURCE", "DESCRIPTION");
    const size_t columns = cells.count;
    SW_EACH (item, skills) {
        const sw_installed *skill = *item;
        CLI_ADD_ROW(cli, &cells, skill->name,
                    skill->record ? sw_pin_label(cli->arena, &skill->record->pin) : skill->version,
                    sw_tier_name(skill->tier), cli_installed_source(cli, skill), skill->description);
    }
    cli_print_table(cli, columns, &cells);
}

static bool list_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    SW_AUTO(sw_inventory) inventory = NULL;
    if (!sw_inventory_open(cli->project, &inventory, err))
        return false;
    if (cli->json) {
        json_t *skills = json_array();
        SW_EACH (skill, &inventory->winners)
            json_array_append_new(skills, cli_installed_to_json(*skill));
        cli_print_json(cli, skills);
    } else
        show_table(cli, &inventory->winners);
    SW_EACH (skill, &inventory->winners)
        cli_warn_about(cli, *skill);
    return true;
}

const cli_command cli_list = {
    .name = "list",
    .alias = "ls",
    .group = CLI_GROUP_INSPECT,
    .summary = "List the skills that this project can use",
    .description =
        "Shows the winner of each name in the project, external and builtin tiers, and reports every shadow.",
    .flags = (const sw_flag[]){{.name = "global", .letter = 'g', .help = "Leave the project's skills out"}, {0}},
    .examples = (const sw_example[]){{"swpm list"}, {"swpm list --json"}, {0}},
    .needs = CLI_NEEDS_PROJECT,
    .run = list_run,
};
