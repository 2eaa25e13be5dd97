/* `swpm agents`: the table of agents. */
#include "swpm/state/agents.h"
#include "swpm/cli/cli.h"

static void print_json(cli_context *cli, const sw_agents *agents, const sw_strings *detected)
{
    json_t *rows = json_array();
    SW_EACH (agent, agents)
        json_array_append_new(rows, json_pack("{s:s, s:s, s:o, s:b}", "name", agent->id, "project_folder",
                                              agent->project_dir, "user_folder", sw_json_from_text(agent->user_dir),
                                              "detected", sw_strings_contain(detected, agent->id)));
    cli_print_json(cli, rows);
}

static void print_table(cli_context *cli, const sw_agents *agents, const sw_strings *detected)
{
    sw_strings cells = {0};
    CLI_ADD_ROW(cli, &cells, "AGENT", "DETECTED", "IN A PROJECT", "FOR THE USER");
    const size_t columns = cells.count;
    SW_EACH (agent, agents)
        CLI_ADD_ROW(cli, &cells, agent->id, sw_strings_contain(detected, agent->id) ? "yes" : "", agent->project_dir,
                    agent->user_dir ? agent->user_dir : "-");
    cli_print_table(cli, columns, &cells);
}

static bool agents_run(void *invocation, sw_error **err)
{
    (void)err;
    cli_context *cli = invocation;
    const sw_agents agents = sw_agents_all(cli->context, cli->arena);
    const sw_strings detected =
        sw_agents_detect(cli->context, cli->arena, cli->project->global ? NULL : cli->project->root);
    (cli->json ? print_json : print_table)(cli, &agents, &detected);
    return true;
}

const cli_command cli_agents = {
    .name = "agents",
    .group = CLI_GROUP_INSTALL,
    .summary = "List the agents that --agent takes, and their folders",
    .description = "For an agent that is not listed, give --agent its folder, as in `--agent ./bot/skills`.",
    .flags =
        (const sw_flag[]){{.name = "global", .letter = 'g', .help = "Detect agents in your home, not in the project"},
                          {0}},
    .examples = (const sw_example[]){{"swpm agents", "See which agents this project uses"}, {0}},
    .needs = CLI_NEEDS_PROJECT,
    .run = agents_run,
};
