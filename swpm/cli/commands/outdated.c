/* swpm outdated */
#include "swpm/project/outdated.h"
#include "format/support/text.h"
#include "swpm/cli/cli.h"

static const char *const states[] = {
    [SW_UP_TO_DATE] = "up to date", [SW_OUTDATED] = "outdated", [SW_FRESHNESS_UNKNOWN] = "unknown"};

static bool outdated_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_offers offers = {0};
    if (!cli_require_project_file(cli, err) || !sw_project_outdated(cli->project, cli->arena, &offers, err))
        return false;
    SW_AUTO(json_t) rows = json_array();
    sw_strings cells = {0};
    CLI_ADD_ROW(cli, &cells, "NAME", "CURRENT", "WANTED", "LATEST", "STATE");
    const size_t columns = cells.count;
    SW_EACH (offer, &offers) {
        if (offer->freshness == SW_UP_TO_DATE)
            continue;
        const char *current = sw_pin_label(cli->arena, offer->pin), *state = states[offer->freshness];
        json_array_append_new(rows, json_pack("{s:s, s:s, s:s?, s:s?, s:s, s:o}", "name", offer->pin->name, "current",
                                              current, "wanted", offer->wanted, "latest", offer->latest, "state", state,
                                              "note", sw_json_from_text(offer->note)));
        CLI_ADD_ROW(cli, &cells, offer->pin->name, current, offer->wanted ? offer->wanted : "-",
                    offer->latest ? offer->latest : "-",
                    offer->note ? sw_arena_format(cli->arena, "%s: %s", state, offer->note) : state);
    }
    if (cli->json)
        cli_print_json(cli, json_incref(rows));
    else if (json_array_size(rows)) {
        cli_print_table(cli, columns, &cells);
        cli_say(cli, CLI_DIM, "`swpm update` moves to WANTED, and `swpm install NAME@latest` to LATEST\n");
    } else
        cli_say(cli, CLI_PLAIN, "Up to date: checked %zu skill%s\n", offers.count, sw_plural(offers.count));
    return true;
}

const cli_command cli_outdated = {
    .name = "outdated",
    .group = CLI_GROUP_INSTALL,
    .summary = "List the skills whose source has something newer",
    .description = "`Wanted` is the best version within the ranges that are asked for, and `Latest` the best of all. A "
                   "source that cannot be reached makes its skills `unknown`.",
    .flags = (const sw_flag[]){{.name = "global", .letter = 'g', .help = "Look at your own skills"}, {0}},
    .examples = (const sw_example[]){{"swpm outdated"}, {0}},
    .needs = CLI_NEEDS_PROJECT,
    .run = outdated_run,
};
