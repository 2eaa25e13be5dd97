/* swpm registry add, set, list and remove */
#include "swpm/cli/registry_support.h"
#include "swpm/sources/registry_settings.h"

static sw_config_level chosen_level(const cli_context *cli)
{
    return cli_has_flag(cli, "site") ? SW_CONFIG_SITE : SW_CONFIG_USER;
}

static json_t *registry_to_json(const sw_registry_config *config, bool is_default)
{
    static const char *const origins[] = {"project", "user", "site", "embedded"};
    return json_pack("{sssoss?sssbso}", "name", config->name, "location",
                     sw_json_from_text(config->trusted_location ? config->trusted_location : config->location), "id",
                     config->has_identity ? sw_digest_hex(&config->identity).text : NULL, "origin",
                     origins[config->origin], "default", is_default, "mirrors", sw_json_from_strings(&config->mirrors));
}

static bool read_setting_flags(cli_context *cli, sw_registry_change *change, sw_error **err)
{
    change->mirrors = cli_flag_values(cli, "mirror");
    change->clear_mirrors = cli_has_flag(cli, "no-mirrors");
    change->max_age = cli_flag_value(cli, "max-age");
    change->ca_file = cli_flag_value(cli, "ca-file");
    change->make_default = cli_has_flag(cli, "default");
    int64_t seconds = 0;
    bool valid =
        (!change->max_age || sw_max_age_parse(change->max_age, &seconds, err)) &&
        (!change->ca_file || sw_location_parse(cli->context, change->ca_file, NULL, cli->arena, &change->ca_file, err));
    SW_EACH (mirror, &change->mirrors)
        valid = valid && sw_location_parse(cli->context, *mirror, NULL, cli->arena, mirror, err);
    return valid || sw_error_reclassify(err, SW_USAGE, "usage");
}

static bool save(cli_context *cli, const sw_registry_change *change, const char *verb, sw_error **err)
{
    sw_registries registries;
    if (!sw_registry_settings_change(cli->context, chosen_level(cli), change, err) ||
        !cli_registries(cli, &registries, err))
        return false;
    const sw_registry_config *config = NULL;
    if (!sw_registries_find(&registries, change->name, &config, err))
        return false;
    if (!sw_digest_equal(&config->identity, &change->identity))
        sw_context_warn(cli->context, "in this project, `%s` is another registry, named in its swpm.yaml",
                        change->name);
    const bool is_default = sw_equal(registries.default_name, change->name);
    if (cli->json) {
        cli_print_json(cli, registry_to_json(config, is_default));
        return true;
    }
    cli_say(cli, CLI_BOLD, "%s the registry `%s`%s\n", verb, change->name, is_default ? ", which is the default" : "");
    cli_say(cli, CLI_DIM, "  identity %s\n", sw_digest_hex(&change->identity).text);
    return true;
}

static bool accept_identity(cli_context *cli, const sw_registry_change *change, sw_error **err)
{
    const sw_digest_text identity = sw_digest_hex(&change->identity);
    if (cli_has_flag(cli, "yes") ||
        cli_confirm(cli, "`%s` presents the identity %s. Trust it?", change->location, identity.text))
        return true;
    sw_error_raise(err, SW_NEEDS_CONSENT, "identity_unconfirmed",
                   "`%s` presents the identity %s, which you have not confirmed", change->location, identity.text);
    return sw_error_hint(err, "pass the identity that its operator gave you with --id, or accept this one with --yes");
}

static bool settle_identity(cli_context *cli, sw_registry_change *change, sw_error **err)
{
    const bool stated = cli_has_flag(cli, "id");
    if (stated && cli_has_flag(cli, "offline"))
        return true;
    const sw_registry_config config = {.name = change->name,
                                       .origin = SW_REGISTRY_USER,
                                       .location = change->location,
                                       .has_identity = stated,
                                       .identity = change->identity,
                                       .trusted_name = change->name,
                                       .trusted_location = change->location,
                                       .mirrors = change->mirrors,
                                       .max_age = INT64_MAX, /* Its age is judged when something is read from it. */
                                       .ca_file = change->ca_file};
    SW_AUTO(sw_client) client = sw_client_new(cli->context, &config, NULL);
    if (!sw_client_connect(client, err))
        return false;
    change->identity = sw_client_state(client)->identity;
    return stated || accept_identity(cli, change, err);
}

/* Without a scheme, `host:8080` and `skills.example.com` are paths. */
static bool check_is_no_host(const char *operand, const char *location, sw_error **err)
{
    const bool looks_like_host = !strchr("./~", operand[0]) && strcspn(operand, ".:") < strcspn(operand, "/");
    if (!looks_like_host || strstr(operand, "://") || sw_file_exists(AT_FDCWD, location) ||
        sw_str_ends_with(sw_str_from(operand), ".tar"))
        return true;
    sw_error_usage(err, "there is no folder or file of that name, and a server's address starts with its scheme");
    return sw_error_hint(err, "put `https://` or `http://` before it; for a folder that comes later, `./`");
}

static bool add_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const char *identity = cli_flag_value(cli, "id");
    sw_registry_change change = {0};
    if (!sw_registry_name_parse(cli_operand(cli, 0), cli->arena, &change.name, err) ||
        !sw_location_parse(cli->context, cli_operand(cli, 1), NULL, cli->arena, &change.location, err) ||
        !check_is_no_host(cli_operand(cli, 1), change.location, err) ||
        (identity && !sw_identity_parse(identity, &change.identity, err)))
        return sw_error_reclassify(err, SW_USAGE, "usage");
    if (sw_equal(change.name, SW_LOCAL_REGISTRY))
        return sw_error_usage(err, "`" SW_LOCAL_REGISTRY "` is the name of the embedded registry; choose another");
    return read_setting_flags(cli, &change, err) && settle_identity(cli, &change, err) &&
           save(cli, &change, "Added", err);
}

static bool set_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_registries registries;
    const sw_registry_config *config = NULL;
    sw_registry_change change = {0};
    if (!read_setting_flags(cli, &change, err) || !cli_registries(cli, &registries, err) ||
        !sw_registries_find(&registries, cli_operand(cli, 0), &config, err))
        return false;
    const bool has_settings = change.mirrors.count > 0 || change.clear_mirrors || change.max_age || change.ca_file;
    if (!has_settings && !change.make_default)
        return sw_error_usage(err, "give a setting: --mirror, --no-mirrors, --max-age, --ca-file or --default");
    if (has_settings && config->origin == SW_REGISTRY_EMBEDDED)
        return sw_error_usage(err, "the embedded registry has no settings");
    if (change.make_default && config->origin == SW_REGISTRY_PROJECT && !sw_equal(config->trusted_name, config->name))
        return sw_error_usage(err, "only this project knows `%s`; add it with `swpm registry add` first", config->name);
    change.name = config->name;
    change.identity = config->identity;
    return save(cli, &change, "Changed", err);
}

static bool list_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_registries registries;
    if (!cli_registries(cli, &registries, err))
        return false;
    SW_AUTO(json_t) list = json_array();
    SW_EACH (config, &registries.all) {
        const bool is_default = sw_equal(config->name, registries.default_name);
        json_t *about = registry_to_json(config, is_default);
        json_array_append_new(list, about);
        if (cli->json)
            continue;
        cli_print(cli, CLI_BOLD, "%s", config->name);
        cli_print(cli, CLI_PLAIN, "  %s", sw_json_text(about, "location"));
        cli_print(cli, CLI_DIM, "  (%s%s)\n", sw_json_text(about, "origin"), is_default ? ", default" : "");
        if (config->has_identity)
            cli_print(cli, CLI_DIM, "  identity %s\n", sw_json_text(about, "id"));
        SW_EACH (mirror, &config->mirrors)
            cli_print(cli, CLI_DIM, "  mirror   %s\n", *mirror);
    }
    if (cli->json)
        cli_print_json(cli, SW_STEAL(list));
    return true;
}

static bool remove_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const char *name = NULL;
    if (!sw_registry_name_parse(cli_operand(cli, 0), cli->arena, &name, err) ||
        !sw_registry_settings_remove(cli->context, chosen_level(cli), name, err))
        return false;
    if (cli->json)
        cli_print_json(cli, json_pack("{sssb}", "name", name, "removed", true));
    else
        cli_say(cli, CLI_BOLD, "Removed the registry `%s`\n", name);
    return true;
}

#define SITE_FLAG                                                                                                      \
    {                                                                                                                  \
        .name = "site", .help = "Change this machine's configuration, for every user"                                  \
    }
#define SETTING_FLAGS                                                                                                  \
    {.name = "mirror", .value = "LOCATION", .help = "Read from this mirror; repeat it for failover, in order"},        \
        {.name = "max-age",                                                                                            \
         .value = "DURATION",                                                                                          \
         .help = "How old a head from the network may be: 30d by default, or never"},                                  \
        {.name = "ca-file", .value = "FILE", .help = "Trust this certificate authority for it"},                       \
        {.name = "default", .help = "Make it the default registry"}, SITE_FLAG

static const cli_command subcommands[] = {
    {
        .name = "add",
        .summary = "Trust a registry, under a name",
        .description = "LOCATION is an https://, http:// or s3:// URL, a folder, or a mirror's .tar file. "
                       "From then on only a registry with this identity is accepted there.",
        .operands = "NAME LOCATION",
        .min_operands = 2,
        .max_operands = 2,
        .flags =
            (const sw_flag[]){
                {.name = "id", .value = "IDENTITY", .help = "The identity that its operator gave you"},
                {.name = "yes", .help = "Accept the identity that it presents"},
                {.name = "offline", .help = "With --id, do not check that it is there"},
                SETTING_FLAGS,
                {0},
            },
        .examples =
            (const sw_example[]){
                {"swpm registry add team https://skills.example.com --id \"$IDENTITY\"",
                 "Pin the identity that you were given"},
                {"swpm registry add shared /mnt/skills --yes", "Trust a folder as it is now"},
                {0},
            },
        .needs = CLI_NEEDS_PROJECT,
        .run = add_run,
    },
    {
        .name = "set",
        .summary = "Redirect a registry to mirrors, or change its other settings",
        .description = "The settings go by the registry's identity, so they hold in every project that uses it, "
                       "and no swpm.yaml or lock changes.",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .flags = (const sw_flag[]){SETTING_FLAGS,
                                   {.name = "no-mirrors", .help = "Read from the registry itself again"},
                                   {0}},
        .examples =
            (const sw_example[]){
                {"swpm registry set team --mirror /mnt/usb/team.tar", "Read from a stick"},
                {"swpm registry set team --mirror http://10.0.0.5/team --max-age 180d",
                 "Use a mirror that is refreshed rarely"},
                {0},
            },
        .needs = CLI_NEEDS_PROJECT,
        .run = set_run,
    },
    {
        .name = "list",
        .summary = "Show the registries of this project, of yours and of this machine",
        .examples = (const sw_example[]){{"swpm registry list", "With their identities and mirrors"}, {0}},
        .needs = CLI_NEEDS_PROJECT,
        .run = list_run,
    },
    {
        .name = "remove",
        .summary = "Forget a registry that you added",
        .description = "Projects that name it go on using it, and the revocations seen there stay in force.",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .flags = (const sw_flag[]){SITE_FLAG, {0}},
        .examples = (const sw_example[]){{"swpm registry remove team", "Forget its location and settings"}, {0}},
        .run = remove_run,
    },
    {0},
};

const cli_command cli_registry = {
    .name = "registry",
    .group = CLI_GROUP_REGISTRY,
    .summary = "Add, list and remove registries",
    .description = "The default registry is the project's, else the first that you added, else this machine's, "
                   "else the embedded one, `local`.",
    .examples =
        (const sw_example[]){
            {"swpm registry add team https://skills.example.com --yes", "Start using a registry"},
            {"swpm registry list", "See which there are"},
            {0},
        },
    .subcommands = subcommands,
};
