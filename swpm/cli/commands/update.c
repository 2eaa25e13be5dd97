/* swpm update */
#include "format/support/text.h"
#include "swpm/cli/changes.h"

static bool update_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_install_options options = cli_install_options(cli);
    options.update = cli->operands;
    options.update_all = cli->operands.count == 0;
    SW_EACH (name, &cli->operands)
        if (strchr(*name, '@'))
            return sw_error_usage(err, "`swpm update` takes names, and stays within the ranges of swpm.yaml") ||
                   sw_error_hint(err, "`swpm install %s` changes the range", sw_text_shell_word(cli->arena, *name));
    return cli_install_and_report(cli, &options, err);
}

const cli_command cli_update = {
    .name = "update",
    .alias = "upgrade",
    .group = CLI_GROUP_INSTALL,
    .summary = "Move skills to the newest versions that swpm.yaml allows",
    .description = "New scripts, permissions, secrets and publishers are listed; `swpm diff` or --dry-run shows them "
                   "beforehand. To go beyond a range, run `swpm install NAME@latest`.",
    .operands = "[NAME...]",
    .max_operands = SW_ANY_NUMBER,
    .flags = (const sw_flag[]){CLI_CHANGE_FLAGS, CLI_TRUST_FLAGS, {0}},
    .examples = (const sw_example[]){{"swpm update"}, {"swpm update pdf --dry-run"}, {0}},
    .needs = CLI_NEEDS_PROJECT | CLI_HANDLES_INTERRUPT,
    .run = update_run,
};
