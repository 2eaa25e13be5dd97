/* What the commands that work on a registry share. */
#include "swpm/cli/registry_support.h"
#include "format/name.h"
#include "format/version.h"
#include "swpm/state/keyring.h"

bool cli_registries(cli_context *cli, sw_registries *out, sw_error **err)
{
    const json_t *settings = NULL;
    return sw_project_settings(cli->project, &settings, err) &&
           sw_registries_load(cli->context, settings, cli->project->root, cli->arena, out, err);
}

bool cli_chosen_registry(cli_context *cli, const sw_registry_config **out, sw_error **err)
{
    sw_registries registries;
    return cli_registries(cli, &registries, err) &&
           sw_registries_find(&registries, cli_flag_value(cli, "registry"), out, err);
}

bool cli_parse_release(cli_context *cli, const char *operand, sw_entry *draft, sw_error **err)
{
    sw_str name;
    sw_str version;
    sw_version parsed;
    sw_str_cut_last(sw_str_from(operand), '@', &name, &version);
    sw_str_take_prefix(&version, "v");
    /* Elsewhere `@1.2` is a range, so it must not quietly mean 1.2.0 here. */
    if (!sw_version_parse(version, &parsed, NULL)) {
        sw_error_usage(err, "`%s` does not name one release", operand);
        return sw_error_hint(err, "give the whole version, as in `%.*s@1.2.0`", SW_STR_ARG(name));
    }
    draft->version = sw_arena_str(cli->arena, version);
    return sw_name_parse(name, cli->arena, &draft->subject, err) || sw_error_reclassify(err, SW_USAGE, "usage");
}

bool cli_parse_key(cli_context *cli, const char *argument, sw_public_key *out, sw_error **err)
{
    sw_keyring_entry own;
    if (!sw_keyring_find(cli->context, argument, cli->arena, &own, NULL))
        return sw_public_key_from_argument(argument, out, err);
    *out = own.key;
    return true;
}

bool cli_send_change(cli_context *cli, const sw_entry *draft, const char *done, sw_error **err)
{
    const sw_registry_config *registry = NULL;
    SW_AUTO(sw_secret_key) key = NULL;
    sw_change change = {.draft = *draft};
    if (!cli_chosen_registry(cli, &registry, err) ||
        !sw_keyring_unlock(cli->context, cli_flag_value(cli, "key"), &key, err))
        return false;
    if (!sw_submit(cli->context, registry, key, &change, 1, err))
        return sw_error_wrap(err, "cannot change the registry `%s`", registry->name);
    if (!cli->json) {
        cli_say(cli, CLI_PLAIN, "%s%s in the registry `%s`\n", change.added ? "" : "Nothing to do: ", done,
                registry->name);
        return true;
    }
    json_t *result = json_pack("{sssssssb}", "registry", registry->name, "kind", sw_log_kind_name(draft->kind),
                               "subject", draft->subject, "changed", change.added);
    sw_json_set_text(result, "version", draft->version);
    cli_print_json(cli, result);
    return true;
}
