/* swpm tools: the skills as one vendor's tool declarations. */
#include "swpm/agent/find.h"
#include "swpm/agent/vendor.h"
#include "swpm/cli/cli.h"

static bool choose(cli_context *cli, sw_offers *out, sw_error **err)
{
    uint64_t limit = 0;
    if (!sw_arguments_number(&cli->arguments, "limit", 1, SW_ANY_NUMBER, &limit, err))
        return false;
    const sw_choice choice = sw_choice_for_model(cli_flag_value(cli, "task"), limit, true);
    if (cli->operands.count == 0)
        return sw_offers_choose(cli->project, &choice, cli->arena, out, err);
    if (choice.task || limit)
        return sw_error_usage(err, "name the skills, or choose them with `--task` and `--limit`, but not both");
    return sw_offers_named(cli->project, &cli->operands, cli->arena, out, err);
}

static bool tools_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const char *name = cli_flag_value(cli, "for");
    if (!name) {
        sw_error_usage(err, "`tools` needs `--for VENDOR`");
        return sw_error_hint(err, "choose " SW_VENDOR_NAMES);
    }
    const sw_vendor *vendor = NULL;
    sw_offers offers = {0};
    if (!sw_vendor_find(name, &vendor, err) || !choose(cli, &offers, err))
        return false;
    const sw_tools tools = sw_offers_tools(cli->arena, &offers);
    if (sw_vendor_max_tools(vendor) && tools.count > sw_vendor_max_tools(vendor))
        sw_context_warn(cli->context, "%s takes %zu tools in a request, and these are %zu; choose some with `--task`",
                        name, sw_vendor_max_tools(vendor), tools.count);
    SW_AUTO(json_t) declarations = sw_vendor_declare(vendor, &tools);
    if (json_is_string(declarations) && !cli->json)
        cli_print_raw(cli, sw_json_view(declarations));
    else
        cli_print_json(cli, SW_STEAL(declarations));
    return true;
}

const cli_command cli_tools = {
    .name = "tools",
    .group = CLI_GROUP_RUN,
    .summary = "Declare skills as tools for a model",
    .description = "Prints the value of `tools` in the vendor's request, for each skill that has code to call. "
                   "`swpm run --for VENDOR` answers the model's calls.",
    .operands = "[NAME...]",
    .max_operands = SW_ANY_NUMBER,
    .flags = (const sw_flag[]){{.name = "for", .value = "VENDOR", .help = SW_VENDOR_NAMES},
                               {.name = "task", .value = "TASK", .help = "Declare only the best tools for this task"},
                               {.name = "limit",
                                .letter = 'k',
                                .value = "N",
                                .help = "At most N tools (with --task: the best 7, or all of up to 12)"},
                               {.name = "offline", .help = "Do not use a configured embeddings endpoint"},
                               {0}},
    .examples = (const sw_example[]){{"swpm tools --for claude", NULL},
                                     {"swpm tools --for openai --task 'screen a new supplier' -k 3", NULL},
                                     {"swpm tools --for markdown", "For a model that has no tool calls"},
                                     {0}},
    .needs = CLI_NEEDS_PROJECT,
    .run = tools_run,
};
