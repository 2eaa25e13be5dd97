/* swpm manual: writes the manual pages. It is for the build, so the help does not list it. */
#include "format/support/command_manual.h"
#include "swpm/cli/cli.h"

static bool manual_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_strings paths = {0};
    if (!sw_manual_write(cli->program, 1, cli_operand(cli, 0), cli->arena, &paths, err))
        return false;
    if (cli->json)
        cli_print_json(cli, sw_json_from_strings(&paths));
    cli_say(cli, CLI_PLAIN, "Wrote %zu manual pages\n", paths.count);
    return true;
}

const cli_command cli_manual = {
    .name = "manual",
    .summary = "Write the manual pages into a folder",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .examples = (const sw_example[]){{"swpm manual ~/.local/share/man/man1", NULL}, {0}},
    .run = manual_run,
};
