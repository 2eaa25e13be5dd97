/* swpm yank */
#include "swpm/cli/registry_support.h"

static bool yank_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const bool undo = cli_has_flag(cli, "undo");
    sw_entry draft = {.kind = undo ? SW_LOG_UNYANK : SW_LOG_YANK, .reason = cli_flag_value(cli, "reason")};
    if (undo && draft.reason)
        return sw_error_usage(err, "--undo takes no --reason");
    if (!cli_parse_release(cli, cli_operand(cli, 0), &draft, err))
        return false;
    const char *state = undo ? "on offer" : "yanked";
    if (!cli_send_change(cli, &draft, sw_arena_format(cli->arena, "`%s` %s is %s", draft.subject, draft.version, state),
                         err))
        return false;
    if (!undo && !cli->json)
        cli_say(cli, CLI_DIM,
                "New installs pass it over, and projects that locked it keep it. --undo offers it again.\n");
    return true;
}

const cli_command cli_yank = {
    .name = "yank",
    .group = CLI_GROUP_AUTHOR,
    .summary = "Keep new installs from choosing a release",
    .description = "Projects that have locked the release go on installing it, with a warning. "
                   "For a release that does harm, use `swpm revoke`.",
    .operands = "NAME@VERSION",
    .min_operands = 1,
    .max_operands = 1,
    .flags =
        (const sw_flag[]){
            {.name = "reason", .value = "TEXT", .help = "Tell its users why"},
            {.name = "undo", .help = "Offer the release again"},
            CLI_FLAG_REGISTRY,
            CLI_FLAG_KEY,
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm yank pdf-forms@0.9.2 --reason 'drops checkboxes'", "Withdraw a faulty release"},
            {"swpm yank pdf-forms@0.9.2 --undo", "Bring it back"},
            {0},
        },
    .needs = CLI_NEEDS_PROJECT,
    .run = yank_run,
};
