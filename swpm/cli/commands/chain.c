/* swpm chain */
#include "format/support/path.h"
#include "format/support/text.h"
#include "swpm/agent/chain/draw.h"
#include "swpm/agent/chain/run.h"
#include "swpm/agent/chain/sources.h"
#include "swpm/cli/call_support.h"

static bool run_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_call call = {0};
    if (!cli_call_prepare(cli, &call, err))
        return false;
    SW_AUTO(sw_runner) runner = sw_runner_new(cli->project, sw_chain_call);
    json_t *report = NULL;
    if (!sw_chain_run(runner, cli_operand(cli, 0), &call, &report, err)) {
        /* What the earlier steps did is not lost. With --json it is inside the error. */
        report = json_object_get((*err)->details, "result");
        if (report && !cli->json)
            cli_print_json(cli, json_incref(report));
        return false;
    }
    if (!call.check_only)
        cli_print_json(cli, report);
    else if (cli->json)
        cli_print_json(cli, json_pack("{s:b}", "valid", true));
    else
        cli_say(cli, CLI_GREEN, "The chain and its input are valid\n");
    return true;
}

static bool show_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_chain *chain = NULL;
    bool packaged = false;
    if (!sw_chain_find(cli->project, cli_operand(cli, 0), cli->arena, &chain, &packaged, err))
        return false;
    if (cli->json) {
        cli_print_json(cli, sw_chain_to_json(chain));
        return true;
    }
    SW_AUTO_BUF sw_buf drawing = {0};
    if (cli_has_flag(cli, "mermaid")) {
        sw_chain_draw_mermaid(chain, &drawing);
    } else {
        cli_print(cli, CLI_BOLD, "%s", chain->name);
        const char *about = sw_text_summary(cli->arena, sw_str_from(chain->description), 0);
        sw_buf_printf(&drawing, "%s%s\n\n", about[0] ? ": " : "", about);
        sw_chain_draw(chain, &drawing);
    }
    cli_print(cli, CLI_PLAIN, "%s", sw_buf_text(&drawing));
    return true;
}

static bool list_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_chain_entries chains = {0};
    if (!sw_chains_list(cli->project, cli->arena, &chains, err))
        return false;
    SW_AUTO(json_t) list = json_array();
    sw_strings cells = {0};
    CLI_ADD_ROW(cli, &cells, "NAME", "FROM", "DESCRIPTION");
    SW_EACH (chain, &chains) {
        json_array_append_new(list, json_pack("{s:s,s:o,s:o}", "name", chain->name, "description",
                                              sw_json_from_text(chain->description), "source",
                                              sw_json_from_text(chain->source)));
        CLI_ADD_ROW(cli, &cells, chain->name, chain->definition ? sw_path_base(chain->source) : "package",
                    sw_text_summary(cli->arena, sw_str_from(chain->description), 0));
    }
    if (cli->json)
        cli_print_json(cli, SW_STEAL(list));
    else if (chains.count == 0)
        cli_say(cli, CLI_PLAIN, "There are no chains. Define one under `chains:` in `%s`\n", SW_PROJECT_FILE);
    else
        cli_print_table(cli, 3, &cells);
    return true;
}

static const cli_command subcommands[] = {
    {
        .name = "run",
        .summary = "Run a chain and print its report",
        .description =
            "The whole chain is checked before any step runs. Each step is then validated, gated, confined "
            "and receipted as by `swpm run`, and the flags apply to every step. A secret or variable reaches "
            "only the steps whose skills declare it.",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .flags = (const sw_flag[]){CLI_CALL_FLAGS, {0}},
        .examples =
            (const sw_example[]){
                {"swpm chain run onboard --args '{\"customer\": \"Example Trading\"}'", "Run it on this input"},
                {"swpm chain run onboard --args @customer.json --check", "Check the chain and its input only"},
                {0},
            },
        .needs = CLI_HANDLES_INTERRUPT,
        .run = run_run,
    },
    {
        .name = "show",
        .summary = "Draw a chain",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .flags = (const sw_flag[]){{.name = "mermaid", .help = "Write a Mermaid flowchart, for a Markdown page"}, {0}},
        .examples = (const sw_example[]){{"swpm chain show onboard", "See which steps run side by side"}, {0}},
        .run = show_run,
    },
    {
        .name = "list",
        .summary = "List the project's chains, your own and the installed ones",
        .examples = (const sw_example[]){{"swpm chain list", "See what can be run"}, {0}},
        .run = list_run,
    },
    {0},
};

const cli_command cli_chain = {
    .name = "chain",
    .group = CLI_GROUP_RUN,
    .summary = "Run a fixed sequence of skills, with no model in the loop",
    .description = "Chains are defined under `chains:` in swpm.yaml, .skillware.yaml or your config.yaml, "
                   "or installed as packages.",
    .examples = (const sw_example[]){{"swpm chain run onboard --args @customer.json", "Run a chain"}, {0}},
    .subcommands = subcommands,
    .needs = CLI_NEEDS_PROJECT,
};
