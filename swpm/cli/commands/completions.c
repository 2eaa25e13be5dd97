/* swpm completions: the script that teaches a shell swpm's commands. */
#include "format/support/command_manual.h"
#include "swpm/cli/cli.h"

static bool completions_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    SW_AUTO_BUF sw_buf script = {0};
    if (!sw_completions_write(cli->program, cli_operand(cli, 0), &script, err))
        return false;
    if (cli->json)
        cli_print_json(cli, json_pack("{s:s}", "script", script.data));
    else
        cli_print_raw(cli, sw_buf_view(&script));
    return true;
}

const cli_command cli_completions = {
    .name = "completions",
    .group = CLI_GROUP_INSPECT,
    .summary = "Print completions for bash, zsh or fish",
    .description = "An installed swpm has put these where the shells look for them.",
    .operands = "SHELL",
    .min_operands = 1,
    .max_operands = 1,
    .examples = (const sw_example[]){{"source <(swpm completions bash)", "For this shell only"}, {0}},
    .run = completions_run,
};
