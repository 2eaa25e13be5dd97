/* swpm context: the part of a prompt that tells a model its skills. */
#include "format/support/text.h"
#include "swpm/agent/prompt.h"
#include "swpm/cli/cli.h"

static bool context_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_prompt_options options = {.task = cli_flag_value(cli, "for")};
    uint64_t limit = 0, budget = 0;
    if (!sw_prompt_mode_parse(cli_flag_value(cli, "mode"), &options.mode, err) ||
        !sw_arguments_number(&cli->arguments, "limit", 1, SW_ANY_NUMBER, &limit, err) ||
        !sw_arguments_number(&cli->arguments, "budget", 1, UINT32_MAX, &budget, err))
        return false;
    options.limit = limit;
    options.budget = budget;
    sw_prompt prompt;
    if (!sw_prompt_write(cli->project, &options, cli->arena, &prompt, err))
        return false;
    if (prompt.over_budget > 0)
        sw_context_warn(cli->context, "left out %zu skill%s to stay within %zu tokens; %s", prompt.over_budget,
                        sw_plural(prompt.over_budget), options.budget,
                        options.task ? "raise `--budget`, or choose `--mode brief`"
                                     : "add `--for TASK` to keep the ones that matter");
    if (cli->json)
        cli_print_json(cli, sw_prompt_to_json(&prompt));
    else
        cli_print_raw(cli, sw_str_from(prompt.text));
    return true;
}

const cli_command cli_context_command = {
    .name = "context",
    .group = CLI_GROUP_RUN,
    .summary = "Print the skills' part of a prompt",
    .description = "Lists every skill for a model. With --for it lists all when they are few, and the best matches "
                   "when they are many.",
    .flags = (const sw_flag[]){{.name = "for", .value = "TASK", .help = "Choose the skills for this task"},
                               {.name = "budget", .value = "TOKENS", .help = "Leave out the skills that do not fit"},
                               {.name = "mode", .value = "MODE", .help = "What to say of each: " SW_PROMPT_MODE_NAMES},
                               {.name = "limit",
                                .letter = 'k',
                                .value = "N",
                                .help = "At most N skills (with --for: the best 7, or all of up to 12)"},
                               {.name = "offline", .help = "Do not use a configured embeddings endpoint"},
                               {0}},
    .examples = (const sw_example[]){{"swpm context", "The <available_skills> block"},
                                     {"swpm context --for 'review this pull request' --mode full --budget 4000",
                                      "The instructions of the best matches, as far as they fit"},
                                     {0}},
    .needs = CLI_NEEDS_PROJECT,
    .run = context_run,
};
