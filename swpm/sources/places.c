/* Where a registry is read from, and with which credentials. */
#include "swpm/sources/places.h"
#include "swpm/sources/registry_program.h"
#include "swpm/sources/url.h"

sw_strings sw_registry_places(const sw_registry_config *config, bool skip_mirrors, sw_arena *arena)
{
    if (config->mirrors.count > 0 && !skip_mirrors)
        return config->mirrors;
    sw_strings places = {0};
    SW_PUSH(arena, &places, config->trusted_location ? config->trusted_location : config->location);
    return places;
}

static bool is_personal(const sw_registry_config *config, const char *location)
{
    return sw_equal(location, config->trusted_location) || sw_strings_contain(&config->mirrors, location);
}

/* A mirror on another server has variables of its own: its operator has no business with the registry's token. */
static char *variable_prefix(const sw_registry_config *config, const char *location)
{
    const bool own = config->trusted_location && sw_url_same_origin(location, config->trusted_location);
    char *prefix = sw_format("SWPM_%s_%s", own ? "REGISTRY" : "MIRROR", config->trusted_name);
    for (char *letter = prefix; *letter; letter++) {
        if (*letter == '-')
            *letter = '_';
        else if (*letter >= 'a' && *letter <= 'z')
            *letter = (char)(*letter - 'a' + 'A');
    }
    return prefix;
}

static const char *secret(const char *prefix, const char *suffix, sw_arena *arena)
{
    SW_AUTO_FREE char *name = sw_format("%s_%s", prefix, suffix);
    sw_str value = sw_str_from(getenv(name));
    while (sw_str_take_suffix(&value, "\n") || sw_str_take_suffix(&value, "\r")) {
    } /* It was read from a file. */
    return value.length > 0 ? sw_arena_str(arena, value) : NULL;
}

bool sw_place_open(sw_context *context, const sw_registry_config *config, const char *location, int timeout_seconds,
                   sw_arena *arena, sw_store **out, sw_error **err)
{
    sw_store_options options = {
        .personal = is_personal(config, location), .ca_file = config->ca_file, .timeout_seconds = timeout_seconds};
    options.credentials.netrc = options.personal;
    if (options.personal && config->trusted_name) {
        SW_AUTO_FREE char *prefix = variable_prefix(config, location);
        options.credentials = (sw_credentials){.token = secret(prefix, "TOKEN", arena),
                                               .user = secret(prefix, "USERNAME", arena),
                                               .password = secret(prefix, "PASSWORD", arena),
                                               .netrc = true};
    }
    /* Never in a folder that only a project names: its journal would be a stranger's. */
    if ((options.personal || config->origin == SW_REGISTRY_EMBEDDED) && !sw_location_is_remote(location))
        sw_registry_recover(context, location);
    return sw_store_open(context, location, &options, arena, out, err);
}

void sw_place_explain_denial(const sw_registry_config *config, const char *location, sw_error **err)
{
    if (!err || !sw_error_is(*err, "unauthorized"))
        return;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    if (!is_personal(config, location)) {
        sw_error_hint(
            err,
            "credentials go only to registries that you added; if you trust it, run `swpm registry add %s %s --id %s`",
            config->name, sw_text_shell_word(arena, location), sw_digest_hex(&config->identity).text);
    } else if (sw_url_is_s3(location)) {
        sw_error_hint(err, "check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION");
    } else if (!sw_url_is_https(location) && !sw_url_is_loopback(location)) {
        sw_error_hint(err, "credentials never cross a network unencrypted; use the registry's https:// address");
    } else if (!config->trusted_name) {
        sw_error_hint(err, "give valid credentials in ~/.netrc, or add it with `swpm registry add` to use a token");
    } else {
        SW_AUTO_FREE char *prefix = variable_prefix(config, location);
        sw_error_hint(err, "give valid credentials in %s_TOKEN, in %s_USERNAME and %s_PASSWORD, or in ~/.netrc", prefix,
                      prefix, prefix);
    }
}
