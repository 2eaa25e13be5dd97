/* swpm grant */
#include "swpm/cli/call_support.h"
#include "swpm/run/grant_store.h"

static bool decline(cli_context *cli, const sw_subject *subject, sw_grants *grants, sw_error **err)
{
    const sw_strings given = cli_flag_values(cli, "without");
    const sw_strings asked = sw_permissions_list(cli->arena, &subject->skill->permissions);
    const sw_strings tolerated = cli_flag_values(cli, "tolerate");
    SW_EACH (path, &tolerated)
        SW_PUSH(cli->arena, &grants->declined,
                sw_arena_format(cli->arena, SW_TOLERATED "%s", sw_grants_path(cli->context, ".", *path, cli->arena)));
    SW_EACH (word, &given) {
        if (!sw_grants_whole_kind(*word))
            return sw_error_usage(err, "--without takes `network`, `read`, `write` or `exec`, not `%s`", *word);
        if (sw_grants_have_kind(grants, *word))
            return sw_error_usage(err, "--%s and --without %s contradict each other", *word, *word);
        sw_strings_add_once(cli->arena, &grants->declined, sw_grants_whole_kind(*word));
        SW_EACH (permission, &asked)
            if (sw_str_starts_with(sw_str_from(*permission), *word))
                sw_strings_add_once(cli->arena, &grants->declined, *permission);
    }
    return true;
}

/* A variable that has been given a source or a value keeps it. */
static bool grant_what_is_asked(cli_context *cli, const sw_subject *subject, sw_error **err)
{
    sw_grants asked;
    sw_grants present;
    if (!sw_grants_asked(subject, cli->arena, &asked, err) || !sw_grant_store_load(subject, cli->arena, &present, err))
        return false;
    sw_grants_subtract(&asked, &(sw_grants){.env = present.env, .secrets = present.secrets});
    const sw_strings list = sw_grants_list(&asked, cli->arena);
    if (cli->interactive && list.count &&
        !cli_confirm(cli, "`%s` asks for\n  %s\nGrant all of this?", subject->skill->name,
                     sw_strings_join(cli->arena, &list, "\n  ")))
        return sw_error_raise(err, SW_NEEDS_CONSENT, "declined", "nothing was granted");
    return !list.count || sw_grant_store_change(subject, SW_GRANT_ADD, &asked, err);
}

static bool change(cli_context *cli, const sw_subject *subject, sw_error **err)
{
    const json_t *document = cli_read_grants(cli);
    const bool specific = document || cli_has_flag(cli, "without") || cli_has_flag(cli, "tolerate");
    if (cli_has_flag(cli, "show"))
        return (!specific && !cli_has_flag(cli, "revoke")) ||
               sw_error_usage(err, "--show changes nothing, so it stands alone");
    sw_grants grants = sw_grants_empty(cli->arena);
    if (!sw_grants_add(&grants, document, cli->context, ".", cli->arena, err) || !decline(cli, subject, &grants, err))
        return false;
    if (cli_has_flag(cli, "revoke"))
        return sw_grant_store_change(subject, specific ? SW_GRANT_REMOVE : SW_GRANT_REMOVE_ALL, &grants, err);
    return specific ? sw_grant_store_change(subject, SW_GRANT_ADD, &grants, err)
                    : grant_what_is_asked(cli, subject, err);
}

static void print_list(cli_context *cli, cli_style style, const char *heading, const sw_strings *items)
{
    if (items->count)
        cli_print(cli, CLI_PLAIN, "%s\n", heading);
    SW_EACH (item, items)
        cli_print(cli, style, "  %s\n", *item);
}

static bool show(cli_context *cli, const sw_subject *subject, sw_error **err)
{
    sw_grants grants;
    if (!sw_grant_store_load(subject, cli->arena, &grants, err))
        return false;
    const sw_strings granted = sw_grants_list(&grants, cli->arena);
    const sw_strings open = sw_grants_unanswered(subject, &grants, cli->arena);
    if (cli->json) {
        cli_print_json(cli,
                       json_pack("{ss so so so so}", "name", subject->skill->name, "from",
                                 sw_json_from_text(subject->who), "granted", sw_json_from_strings(&granted), "declined",
                                 sw_json_from_strings(&grants.declined), "waiting", sw_json_from_strings(&open)));
        return true;
    }
    cli_print(cli, CLI_BOLD, "%s", subject->skill->name);
    const sw_record *record = subject->members.items[0]->record;
    if (record && record->signer && !record->shipped)
        cli_print(cli, CLI_DIM, " (from %s %s, signed by %s)\n", sw_pin_kind_name(record->pin.kind), record->pin.source,
                  record->signer);
    else
        cli_print(cli, CLI_DIM, " (%s)\n", subject->who);
    if (!granted.count)
        cli_print(cli, CLI_PLAIN, "Has no grants in this project\n");
    print_list(cli, CLI_GREEN, "Has, in this project:", &granted);
    print_list(cli, CLI_DIM, "Runs without:", &grants.declined);
    print_list(cli, CLI_YELLOW, "Asks for, and waits for your answer:", &open);
    return true;
}

static bool grant_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    SW_AUTO(sw_inventory) inventory = NULL;
    sw_subject subject;
    return sw_inventory_open(cli->project, &inventory, err) &&
           sw_subject_identify(inventory, cli_operand(cli, 0), &subject, err) && change(cli, &subject, err) &&
           show(cli, &subject, err);
}

const cli_command cli_grant = {
    .name = "grant",
    .group = CLI_GROUP_RUN,
    .summary = "Let a skill use the network, files, programs or secrets",
    .description =
        "With no flags, the skill gets all that its manifest asks for. With flags it gets just those, whether "
        "it asks for them or not. Grants are yours, for this project and this skill's publisher: they are "
        "not in the repository, and an update that asks for more needs a new one.",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .flags =
        (const sw_flag[]){
            CLI_GRANT_FLAGS,
            {.name = "without", .value = "KIND", .help = "Have it run without any network, read, write or exec"},
            {.name = "tolerate",
             .value = "PATH",
             .help = "Accept what it answers after being refused this file or folder"},
            {.name = "revoke", .help = "Take these grants away, or all of them"},
            {.name = "show", .help = "Show what it has and what it asks for"},
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm grant git-commit-analyzer", "Grant what it asks for"},
            {"swpm grant report --read ./data --write ./out", "Grant two folders"},
            {"swpm grant mailer --network --secret SMTP_KEY=vault:secret/mail#key", "Give it a secret from Vault"},
            {"swpm grant mailer --revoke", "Take everything away"},
            {0},
        },
    .needs = CLI_NEEDS_PROJECT,
    .run = grant_run,
};
