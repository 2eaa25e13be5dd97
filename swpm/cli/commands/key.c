/* swpm key: the user's signing keys. */
#include "format/name.h"
#include "format/support/encoding.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/author/rotation.h"
#include "swpm/cli/registry_support.h"
#include <unistd.h>

static json_t *key_to_json(const sw_keyring_entry *entry)
{
    return json_pack("{sosssssbsbsososo}", "name", sw_json_from_text(entry->name), "id",
                     sw_public_key_id(&entry->key).text, "public_key", sw_public_key_text(&entry->key).text, "default",
                     entry->is_default, "encrypted", entry->encrypted, "replaced_by",
                     sw_json_from_text(entry->successor), "path", sw_json_from_text(entry->secret_path), "public_path",
                     sw_json_from_text(entry->public_path));
}

static bool show_key(cli_context *cli, const char *verb, const char *name, sw_error **err)
{
    sw_keyring_entry entry;
    if (!sw_keyring_find(cli->context, name, cli->arena, &entry, err))
        return false;
    if (cli->json) {
        cli_print_json(cli, key_to_json(&entry));
        return true;
    }
    cli_say(cli, CLI_BOLD, "%s the key %s%s\n", verb, entry.name, entry.is_default ? ", which signs by default" : "");
    cli_say(cli, CLI_DIM, "Back up %s. A registry's operator needs the public half:\n", entry.secret_path);
    cli_print(cli, CLI_PLAIN, "%s\n", sw_public_key_text(&entry.key).text);
    return true;
}

static const char *folded(cli_context *cli, const char *name)
{
    const char *valid;
    return name && sw_name_parse(sw_str_from(name), cli->arena, &valid, NULL) ? valid : name;
}

static bool key_new(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const char *name = folded(cli, cli_operand(cli, 0));
    return sw_keyring_create(cli->context, name, cli_has_flag(cli, "no-passphrase"), err) &&
           show_key(cli, "Made", name, err);
}

static bool key_list(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_keyring_entries entries;
    if (!sw_keyring_list(cli->context, cli->arena, &entries, err))
        return false;
    SW_AUTO(json_t) all = json_array();
    sw_strings cells = {0};
    CLI_ADD_ROW(cli, &cells, "NAME", "PUBLIC KEY", "NOTES");
    SW_EACH (entry, &entries) {
        json_array_append_new(all, key_to_json(entry));
        sw_strings notes = {0};
        if (entry->is_default)
            SW_PUSH(cli->arena, &notes, "default");
        if (entry->successor)
            SW_PUSH(cli->arena, &notes, sw_arena_format(cli->arena, "replaced by %s", entry->successor));
        if (!entry->encrypted)
            SW_PUSH(cli->arena, &notes, "no passphrase");
        CLI_ADD_ROW(cli, &cells, entry->name, sw_arena_text(cli->arena, sw_public_key_text(&entry->key).text),
                    sw_strings_join(cli->arena, &notes, ", "));
    }
    if (cli->json)
        cli_print_json(cli, SW_STEAL(all));
    else if (entries.count)
        cli_print_table(cli, 3, &cells);
    else
        cli_say(cli, CLI_PLAIN, "You have no keys. Make one with `swpm key new NAME`.\n");
    return true;
}

static bool key_import(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const char *file = cli_operand(cli, cli->operands.count - 1);
    const char *name = folded(cli, cli->operands.count == 2 ? cli_operand(cli, 0) : cli_flag_value(cli, "name"));
    if (!name) {
        sw_str stem;
        sw_str_cut_last(sw_str_from(sw_path_base(file)), '.', &stem, NULL);
        name = sw_name_from_title(cli->arena, stem);
    }
    if (!name)
        return sw_error_usage(err, "the key needs a name: `swpm key import NAME FILE`");
    SW_AUTO_SECRET sw_buf text = {0};
    return (sw_equal(file, "-") ? sw_fd_read_all(STDIN_FILENO, SW_KEY_FILE_MAX_BYTES, &text, err)
                                : sw_file_read(AT_FDCWD, file, SW_KEY_FILE_MAX_BYTES, &text, err)) &&
           sw_keyring_import(cli->context, name, sw_buf_view(&text), err) && show_key(cli, "Imported", name, err);
}

static bool key_export(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const bool secret = cli_has_flag(cli, "secret");
    const char *output = cli_flag_value(cli, "output");
    sw_keyring_entry entry;
    SW_AUTO_SECRET sw_buf file = {0};
    SW_AUTO_SECRET sw_buf text = {0};
    if (!sw_keyring_find(cli->context, cli_operand(cli, 0), cli->arena, &entry, err) ||
        !sw_file_read(AT_FDCWD, secret ? entry.secret_path : entry.public_path, SW_KEY_FILE_MAX_BYTES, &file, err))
        return false;
    sw_text_decode(sw_buf_view(&file), &text);
    if (output &&
        !sw_file_write(AT_FDCWD, output, sw_buf_view(&text), SW_WRITE_NEW | (secret ? SW_WRITE_PRIVATE : 0), err))
        return false;
    if (cli->json) {
        json_t *document = key_to_json(&entry);
        sw_json_set_text(document, output ? "output" : "text", output ? output : sw_buf_text(&text));
        cli_print_json(cli, document);
    } else if (output) {
        cli_say(cli, CLI_PLAIN, "Wrote the %s key of %s to %s\n", secret ? "secret" : "public", entry.name, output);
    } else {
        cli_print(cli, CLI_PLAIN, "%s", sw_buf_text(&text));
    }
    return true;
}

static bool key_default(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    return sw_keyring_set_default(cli->context, cli_operand(cli, 0), err) &&
           show_key(cli, "Chose", cli_operand(cli, 0), err);
}

static bool key_rotate(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const sw_rotation_options options = {.from = cli_operand(cli, 0),
                                         .to = folded(cli, cli_flag_value(cli, "to")),
                                         .no_passphrase = cli_has_flag(cli, "no-passphrase"),
                                         .registries = cli_flag_values(cli, "registry")};
    sw_registries registries;
    sw_rotation rotation;
    if (!cli_registries(cli, &registries, err) ||
        !sw_key_rotate(cli->context, &registries, &options, cli->arena, &rotation, err))
        return false;
    if (cli->json) {
        rotation.to.is_default |= rotation.from.is_default;
        json_t *document = key_to_json(&rotation.to);
        json_object_update_new(document, json_pack("{sososo}", "replaces", sw_json_from_text(rotation.from.name),
                                                   "registries", sw_json_from_strings(&rotation.logged), "skipped",
                                                   sw_json_from_strings(&rotation.skipped)));
        cli_print_json(cli, document);
        return true;
    }
    SW_EACH (name, &rotation.logged)
        cli_say(cli, CLI_GREEN, "  + logged in %s\n", *name);
    SW_EACH (name, &rotation.skipped)
        cli_say(cli, CLI_DIM, "  = %s never knew the old key\n", *name);
    return show_key(cli, sw_arena_format(cli->arena, "Replaced %s with", rotation.from.name), rotation.to.name, err);
}

#define NO_PASSPHRASE_FLAG                                                                                             \
    {                                                                                                                  \
        .name = "no-passphrase", .help = "Store the new key unencrypted"                                               \
    }

static const cli_command subcommands[] = {
    {
        .name = "new",
        .summary = "Make a key; the first one signs by default",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .flags = (const sw_flag[]){NO_PASSPHRASE_FLAG, {0}},
        .examples =
            (const sw_example[]){{"swpm key new work", "Asks for a passphrase, or takes $SWPM_KEY_PASSPHRASE"}, {0}},
        .run = key_new,
    },
    {
        .name = "list",
        .summary = "Show your keys",
        .examples = (const sw_example[]){{"swpm key list --json", "With the paths of their files"}, {0}},
        .run = key_list,
    },
    {
        .name = "import",
        .summary = "Add a minisign secret key",
        .operands = "[NAME] FILE",
        .min_operands = 1,
        .max_operands = 2,
        .flags = (const sw_flag[]){{.name = "name", .value = "NAME", .help = "Its name, in place of the file's"}, {0}},
        .examples = (const sw_example[]){{"swpm key import work ~/.minisign/minisign.key",
                                          "It keeps its passphrase; `-` reads standard input"},
                                         {0}},
        .run = key_import,
    },
    {
        .name = "export",
        .summary = "Print a key's public half, as minisign writes it",
        .operands = "[NAME]",
        .max_operands = 1,
        .flags =
            (const sw_flag[]){{.name = "secret", .help = "The secret half instead, under its passphrase if it has one"},
                              {.name = "output", .letter = 'o', .value = "FILE", .help = "Write it to a new file"},
                              {0}},
        .examples = (const sw_example[]){{"swpm key export > work.pub", "For a registry's operator"},
                                         {"swpm key export ci --secret", "For $SWPM_SIGNING_KEY"},
                                         {0}},
        .run = key_export,
    },
    {
        .name = "default",
        .summary = "Choose the key that signs",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .examples = (const sw_example[]){{"swpm key default work", "Sign with `work` from now on"}, {0}},
        .run = key_default,
    },
    {
        .name = "rotate",
        .summary = "Replace a key with a new one, in every registry",
        .description =
            "The new key takes over the old one's names, and installs follow it without a question. Earlier releases "
            "stay valid. If a registry cannot be reached, run the command again later.",
        .operands = "[NAME]",
        .max_operands = 1,
        .flags =
            (const sw_flag[]){{.name = "to",
                               .value = "NAME",
                               .help = "The key that takes over; it is made if you have none of that name"},
                              {.name = "registry", .value = "NAME", .help = "Tell only this registry; may be repeated"},
                              NO_PASSPHRASE_FLAG,
                              {0}},
        .examples = (const sw_example[]){{"swpm key rotate", "Replace the default key"}, {0}},
        .needs = CLI_NEEDS_PROJECT,
        .run = key_rotate,
    },
    {0},
};

const cli_command cli_key = {
    .name = "key",
    .group = CLI_GROUP_AUTHOR,
    .summary = "Make, list, import, export and rotate signing keys",
    .examples = (const sw_example[]){{"swpm key new work", "Make your first key"},
                                     {"swpm key export", "Print its public half"},
                                     {0}},
    .subcommands = subcommands,
};
