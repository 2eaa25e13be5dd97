/* swpm revoke */
#include "swpm/cli/registry_support.h"

static bool revoke_key(cli_context *cli, const char *argument, sw_entry *draft, sw_error **err)
{
    if (!cli_parse_key(cli, argument, &draft->subject_key, err))
        return false;
    draft->kind = SW_LOG_KEY_REVOKE;
    draft->subject = sw_subject_of_key(cli->arena, &draft->subject_key);
    const char *done = sw_arena_format(cli->arena, "The key %s, with every release that it signed, is revoked",
                                       sw_public_key_text(&draft->subject_key).text);
    return cli_send_change(cli, draft, done, err);
}

static bool revoke_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const char *key = cli_flag_value(cli, "all-signed-by");
    sw_entry draft = {.kind = SW_LOG_REVOKE, .reason = cli_flag_value(cli, "reason")};
    if ((key != NULL) == (cli->operands.count > 0))
        return sw_error_usage(err, "give either NAME@VERSION or --all-signed-by KEY");
    if (sw_str_trim(sw_str_from(draft.reason)).length == 0) {
        sw_error_usage(err, "a revocation needs a reason, which everyone who has the release is shown");
        return sw_error_hint(err, "add --reason TEXT");
    }
    if (key)
        return revoke_key(cli, key, &draft, err);
    return cli_parse_release(cli, cli_operand(cli, 0), &draft, err) &&
           cli_send_change(cli, &draft, sw_arena_format(cli->arena, "`%s` %s is revoked", draft.subject, draft.version),
                           err);
}

const cli_command cli_revoke = {
    .name = "revoke",
    .group = CLI_GROUP_AUTHOR,
    .summary = "Stop a release from being installed or run anywhere",
    .description = "A revocation cannot be undone. It reaches installed copies with the registry's next head, "
                   "which `swpm install` and `swpm mcp` look for once a day.",
    .operands = "[NAME@VERSION]",
    .max_operands = 1,
    .flags =
        (const sw_flag[]){
            {.name = "reason", .value = "TEXT", .help = "Tell its users why (required)"},
            {.name = "all-signed-by", .value = "KEY", .help = "Revoke a stolen key, and every release that it signed"},
            CLI_FLAG_REGISTRY,
            CLI_FLAG_KEY,
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm revoke pdf-forms@0.9.2 --reason 'sends documents to a third party'", "Revoke one release"},
            {"swpm revoke --all-signed-by laptop --key laptop --reason 'laptop stolen'",
             "Revoke all that your key `laptop` signed"},
            {0},
        },
    .needs = CLI_NEEDS_PROJECT,
    .run = revoke_run,
};
