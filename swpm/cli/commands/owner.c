/* swpm owner add, remove and list */
#include "swpm/cli/registry_support.h"
#include "swpm/state/keyring.h"

static bool parse_subject(cli_context *cli, const char **out, sw_error **err)
{
    return sw_subject_parse(sw_str_from(cli_operand(cli, 0)), cli->arena, out, err) ||
           sw_error_reclassify(err, SW_USAGE, "usage");
}

static bool change_owner(cli_context *cli, sw_log_kind kind, sw_error **err)
{
    sw_entry draft = {.kind = kind};
    if (!parse_subject(cli, &draft.subject, err) || !cli_parse_key(cli, cli_operand(cli, 1), &draft.key, err))
        return false;
    const char *done = sw_arena_format(cli->arena, "%s is %s owner of `%s`", sw_public_key_text(&draft.key).text,
                                       kind == SW_LOG_OWNER_ADD ? "an" : "not an", draft.subject);
    return cli_send_change(cli, &draft, done, err);
}

static bool add_run(void *invocation, sw_error **err)
{
    return change_owner(invocation, SW_LOG_OWNER_ADD, err);
}

static bool remove_run(void *invocation, sw_error **err)
{
    return change_owner(invocation, SW_LOG_OWNER_REMOVE, err);
}

typedef struct {
    const char *subject;
    sw_owners owners;
} owner_list;

static bool read_owners(void *user, sw_reader *reader, sw_error **err)
{
    owner_list *list = user;
    list->owners = (sw_owners){0};
    return sw_reader_owners(reader, list->subject, &list->owners, err);
}

static const char *own_key_name(const sw_keyring_entries *keys, const sw_public_key *key)
{
    SW_EACH (mine, keys) {
        if (sw_public_key_equal(&mine->key, key))
            return mine->name;
    }
    return NULL;
}

static void show_owners(cli_context *cli, const owner_list *list, const sw_keyring_entries *keys)
{
    SW_AUTO(json_t) owners = json_array();
    SW_EACH (owner, &list->owners) {
        const sw_key_text key = sw_public_key_text(&owner->key);
        const char *mine = own_key_name(keys, &owner->key);
        const char *through = owner->through_scope ? sw_subject_scope(cli->arena, list->subject) : NULL;
        json_array_append_new(owners,
                              json_pack("{ssss?ss?}", "key", key.text, "through_scope", through, "my_key", mine));
        if (cli->json)
            continue;
        cli_print(cli, CLI_PLAIN, "%s", key.text);
        if (through)
            cli_print(cli, CLI_DIM, "  through `%s`", through);
        if (mine)
            cli_print(cli, CLI_GREEN, "  your key `%s`", mine);
        cli_print(cli, CLI_PLAIN, "\n");
    }
    if (cli->json)
        cli_print_json(cli, SW_STEAL(owners));
}

static bool list_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const sw_registry_config *registry = NULL;
    sw_keyring_entries keys = {0};
    owner_list list = {0};
    if (!parse_subject(cli, &list.subject, err) || !cli_chosen_registry(cli, &registry, err) ||
        !sw_keyring_list(cli->context, cli->arena, &keys, err))
        return false;
    SW_AUTO(sw_client) client = sw_client_new(cli->context, registry, &(sw_client_options){.will_resolve = true});
    if (!sw_client_read(client, read_owners, &list, err))
        return false;
    if (list.owners.count > 0) {
        show_owners(cli, &list, &keys);
        return true;
    }
    const char *nearest = sw_client_nearest_name(client, list.subject);
    sw_error_raise(err, SW_FAILED, "not_found", "nobody owns `%s` in the registry `%s`", list.subject, registry->name);
    return nearest ? sw_error_hint(err, "did you mean `%s`?", nearest)
                   : sw_error_hint(err, "a scope is written with a closing slash, as in `acme/`");
}

static const sw_flag change_flags[] = {CLI_FLAG_REGISTRY, CLI_FLAG_KEY, {0}};

static const cli_command subcommands[] = {
    {
        .name = "add",
        .summary = "Let another key publish under a name or a scope",
        .description = "KEY is a public key, a file that holds one, or the name of a key of yours.",
        .operands = "NAME|SCOPE/ KEY",
        .min_operands = 2,
        .max_operands = 2,
        .flags = change_flags,
        .examples = (const sw_example[]){{"swpm owner add acme/ ci.pub", "Let CI publish every skill in a scope"}, {0}},
        .needs = CLI_NEEDS_PROJECT,
        .run = add_run,
    },
    {
        .name = "remove",
        .summary = "Take a name or a scope away from a key",
        .description = "What the key has published stays. The last owner cannot be removed.",
        .operands = "NAME|SCOPE/ KEY",
        .min_operands = 2,
        .max_operands = 2,
        .flags = change_flags,
        .examples =
            (const sw_example[]){{"swpm owner remove pdf-forms ci.pub", "End that key's right to publish"}, {0}},
        .needs = CLI_NEEDS_PROJECT,
        .run = remove_run,
    },
    {
        .name = "list",
        .summary = "Show the keys that own a name or a scope",
        .operands = "NAME|SCOPE/",
        .min_operands = 1,
        .max_operands = 1,
        .flags = (const sw_flag[]){CLI_FLAG_REGISTRY, {0}},
        .examples = (const sw_example[]){{"swpm owner list pdf-forms", "Who may publish it"}, {0}},
        .needs = CLI_NEEDS_PROJECT,
        .run = list_run,
    },
    {0},
};

const cli_command cli_owner = {
    .name = "owner",
    .group = CLI_GROUP_AUTHOR,
    .summary = "Show and change who may publish a name",
    .description = "A name belongs to the key that first published it, and a scope likewise. "
                   "Every change is a signed entry in the registry's log, which clients follow.",
    .examples =
        (const sw_example[]){
            {"swpm owner list pdf-forms", "Who may publish it"},
            {"swpm owner add pdf-forms ci.pub", "Share it with another key"},
            {0},
        },
    .subcommands = subcommands,
};
