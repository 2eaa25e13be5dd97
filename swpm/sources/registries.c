/* Reads `registry:` and `registries:` from the project's, the user's and the site's files. */
#include "swpm/sources/registries.h"
#include "format/name.h"
#include "format/support/codec.h"
#include "format/support/path.h"
#include "swpm/sources/url.h"
#include "swpm/state/settings.h"

enum { LOCATION, ID, MIRRORS, MAX_AGE, CA_FILE, KEY_COUNT };
static const char *const keys[] = {"location", "id", "mirrors", "max-age", "ca-file", NULL};

typedef struct {
    sw_registry_origin origin;
    const json_t *settings;
    const char *path, *folder;
} settings_file;

const char *sw_identity_text(sw_arena *arena, const sw_digest *identity)
{
    return sw_arena_text(arena, sw_digest_hex(identity).text);
}

bool sw_identity_parse(const char *text, sw_digest *out, sw_error **err)
{
    sw_str digits = sw_str_trim(sw_str_from(text));
    sw_str_take_prefix(&digits, "sha256:");
    SW_AUTO_FREE char *lower = sw_str_dup(digits);
    for (char *digit = lower; *digit; digit++)
        *digit = *digit >= 'A' && *digit <= 'F' ? (char)(*digit - 'A' + 'a') : *digit;
    if (sw_digest_parse(sw_str_from(lower), out))
        return true;
    sw_error_raise(err, SW_FAILED, "bad_identity", "`%s` is not a registry's identity, which is 64 hex digits", text);
    return sw_error_hint(err, "ask the registry's operator for it");
}

bool sw_registry_name_parse(const char *text, sw_arena *arena, const char **out, sw_error **err)
{
    if (sw_name_parse(sw_str_from(text), arena, out, NULL) && !strchr(*out, '/'))
        return true;
    sw_error_raise(err, SW_FAILED, "bad_name", "`%s` cannot name a registry", text);
    return sw_error_hint(err, "use letters, digits and hyphens, as in `team`");
}

bool sw_max_age_parse(const char *text, int64_t *out, sw_error **err)
{
    *out = INT64_MAX;
    if (sw_str_is_ignoring_case(sw_str_from(text), "never") || (sw_duration_parse(sw_str_from(text), out) && *out > 0))
        return true;
    return sw_error_raise(err, SW_FAILED, "bad_setting", "`max-age` must be a duration such as `180d`, or `never`");
}

static bool parse_url(const char *text, sw_arena *arena, const char **out, sw_error **err)
{
    /* Neither message repeats the URL, which may hold a secret. */
    if (sw_str_contains(sw_url_authority(text), "@")) {
        sw_error_raise(err, SW_FAILED, "bad_location", "a registry's URL must not hold credentials");
        return sw_error_hint(err, "put them in ~/.netrc, or in SWPM_REGISTRY_<NAME>_TOKEN");
    }
    bool plain = sw_url_authority(text).length > 0 && !strpbrk(text, "?#\\");
    for (const char *byte = text; *byte; byte++)
        plain &= (unsigned char)*byte > ' ';
    if (!plain)
        return sw_error_raise(err, SW_FAILED, "bad_location",
                              "a registry's URL is a host and a path, with no spaces or query");
    sw_str url = sw_str_from(text);
    while (sw_str_take_suffix(&url, "/")) {
    }
    *out = sw_arena_str(arena, url);
    return true;
}

bool sw_location_parse(const sw_context *context, const char *text, const char *base, sw_arena *arena, const char **out,
                       sw_error **err)
{
    if (sw_url_is_http(text) || sw_url_is_s3(text))
        return parse_url(text, arena, out, err);
    sw_str path = sw_str_from(text);
    SW_AUTO_BUF sw_buf decoded = {0};
    if (sw_str_take_prefix(&path, "file://") && sw_percent_decode(path, &decoded)) {
        path = sw_buf_view(&decoded);
    } else if (path.length == 0 || strstr(text, "://")) {
        sw_error_raise(err, SW_FAILED, "bad_location", "that is no place for a registry");
        return sw_error_hint(err, "give an https://, http:// or s3:// URL, a folder, or a mirror's .tar file");
    }
    if (context->user_home && sw_str_take_prefix(&path, "~/"))
        base = context->user_home;
    const char *relative = sw_arena_str(arena, path);
    *out = sw_path_resolve(arena, base ? sw_path_join(arena, base, relative) : relative);
    return true;
}

static bool read_personal_keys(const sw_context *context, const settings_file *file, const json_t **values,
                               sw_arena *arena, sw_registry_config *out, sw_error **err)
{
    const char *max_age = NULL;
    if (!sw_setting_list(values[MIRRORS], keys[MIRRORS], arena, &out->mirrors, err) ||
        !sw_setting_text(values[MAX_AGE], keys[MAX_AGE], arena, &max_age, err) ||
        !sw_setting_text(values[CA_FILE], keys[CA_FILE], arena, &out->ca_file, err) ||
        (max_age && !sw_max_age_parse(max_age, &out->max_age, err)) ||
        (out->ca_file && !sw_location_parse(context, out->ca_file, file->folder, arena, &out->ca_file, err)))
        return false;
    SW_EACH (mirror, &out->mirrors) {
        if (!sw_location_parse(context, *mirror, file->folder, arena, mirror, err))
            return false;
    }
    out->trusted_name = out->name;
    out->trusted_location = out->location;
    return true;
}

static bool read_entry(const sw_context *context, const settings_file *file, const json_t *entry, sw_arena *arena,
                       sw_registry_config *out, sw_error **err)
{
    if (sw_equal(out->name, SW_LOCAL_REGISTRY))
        return sw_error_raise(err, SW_FAILED, "bad_setting", "that name belongs to the embedded registry");
    const json_t *values[KEY_COUNT];
    const char *identity = NULL;
    if (!sw_settings_read(entry, keys, values, err) || !sw_setting_text(values[ID], keys[ID], arena, &identity, err) ||
        !sw_setting_text(values[LOCATION], keys[LOCATION], arena, &out->location, err) ||
        (out->location && !sw_location_parse(context, out->location, file->folder, arena, &out->location, err)))
        return false;
    if (file->origin == SW_REGISTRY_PROJECT && (values[MIRRORS] || values[MAX_AGE] || values[CA_FILE])) {
        sw_error_refuse(err, "bad_setting", "a project may give only a registry's `location` and `id`");
        return sw_error_hint(err, "set the rest for yourself, with `swpm registry add`");
    }
    if (file->origin != SW_REGISTRY_PROJECT && !read_personal_keys(context, file, values, arena, out, err))
        return false;
    if (!identity || (!out->location && file->origin == SW_REGISTRY_PROJECT))
        return sw_error_raise(err, SW_FAILED, "bad_setting", "it has no `%s`", keys[identity ? LOCATION : ID]);
    return sw_identity_parse(identity, &out->identity, err);
}

static bool read_file(const sw_context *context, const settings_file *file, sw_arena *arena, sw_registries *out,
                      sw_error **err)
{
    json_t *entries = json_object_get(file->settings, "registries");
    if (entries && !json_is_object(entries) && !json_is_null(entries))
        return sw_error_raise(err, SW_FAILED, "bad_setting",
                              "`registries` must give each name a `location` and an `id`");
    const size_t first = out->all.count;
    const char *name;
    json_t *entry;
    json_object_foreach (entries, name, entry) {
        sw_registry_config config = {.origin = file->origin, .has_identity = true, .max_age = SW_DEFAULT_MAX_AGE};
        if (!sw_registry_name_parse(name, arena, &config.name, err) ||
            !read_entry(context, file, entry, arena, &config, err))
            return sw_error_wrap(err, "the registry `%s` is not right", name);
        SW_PUSH(arena, &out->all, config);
    }
    const json_t *stated = json_object_get(file->settings, "registry");
    const char *chosen = NULL;
    if (!json_is_null(stated) && (!sw_setting_text(stated, "registry", arena, &chosen, err) ||
                                  (chosen && !sw_registry_name_parse(chosen, arena, &chosen, err))))
        return false;
    /* A project that only lists a registry for some of its skills has not made it the default. */
    for (size_t i = first; !chosen && i < out->all.count; i++)
        chosen = out->all.items[i].trusted_location ? out->all.items[i].name : NULL;
    if (!out->default_name)
        out->default_name = chosen;
    return true;
}

/* Settings go by identity and never by name, so that a project cannot borrow a name to attract its credentials. */
static void inherit(const sw_registries *defined, sw_registry_config *config)
{
    SW_EACH (other, &defined->all) {
        if (other->origin <= config->origin || !sw_digest_equal(&other->identity, &config->identity))
            continue;
        if (!config->trusted_location && (other->location || !config->trusted_name)) {
            config->trusted_name = other->name;
            config->trusted_location = other->location;
        }
        if (config->mirrors.count == 0)
            config->mirrors = other->mirrors;
        if (config->max_age == SW_DEFAULT_MAX_AGE)
            config->max_age = other->max_age;
        if (!config->ca_file)
            config->ca_file = other->ca_file;
    }
    if (!config->location)
        config->location = config->trusted_location;
    if (!config->location && config->mirrors.count > 0)
        config->location = config->mirrors.items[0];
}

static const sw_registry_config *find_name(const sw_registries *registries, const char *name)
{
    SW_EACH (config, &registries->all) {
        if (sw_equal(config->name, name))
            return config;
    }
    return NULL;
}

bool sw_registries_load(sw_context *context, const json_t *project_settings, const char *project_root, sw_arena *arena,
                        sw_registries *out, sw_error **err)
{
    settings_file files[] = {
        {SW_REGISTRY_PROJECT, project_settings, "swpm.yaml", project_root},
        {SW_REGISTRY_USER, NULL, sw_context_config_path(context, SW_CONFIG_USER), context->config_dir},
        {SW_REGISTRY_SITE, NULL, sw_context_config_path(context, SW_CONFIG_SITE), context->site_dir},
    };
    if (!sw_context_config(context, SW_CONFIG_USER, &files[SW_REGISTRY_USER].settings, err) ||
        !sw_context_config(context, SW_CONFIG_SITE, &files[SW_REGISTRY_SITE].settings, err))
        return false;
    sw_registries defined = {0};
    for (size_t i = 0; i < SW_COUNT(files); i++) {
        if (!read_file(context, &files[i], arena, &defined, err))
            return sw_error_wrap(err, "cannot read `%s`", files[i].path);
    }
    *out = (sw_registries){.default_name = defined.default_name ? defined.default_name : SW_LOCAL_REGISTRY};
    SW_EACH (config, &defined.all) {
        inherit(&defined, config);
        /* An entry with no place at all only holds settings for projects that name this registry. */
        if (config->location && !find_name(out, config->name))
            SW_PUSH(arena, &out->all, *config);
    }
    SW_PUSH(arena, &out->all,
            (sw_registry_config){.name = SW_LOCAL_REGISTRY,
                                 .origin = SW_REGISTRY_EMBEDDED,
                                 .location = sw_path_join(arena, context->data_dir, SW_LOCAL_LOCATION),
                                 .max_age = INT64_MAX});
    return true;
}

bool sw_registries_find(const sw_registries *registries, const char *name, const sw_registry_config **out,
                        sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const char *wanted = name ? name : registries->default_name;
    const char *folded = NULL;
    *out = sw_registry_name_parse(wanted, arena, &folded, NULL) ? find_name(registries, folded) : NULL;
    if (*out)
        return true;
    sw_strings names = {0};
    SW_EACH (config, &registries->all)
        SW_PUSH(arena, &names, config->name);
    const char *nearest = sw_text_nearest(wanted, &names);
    sw_error_raise(err, SW_FAILED, "unknown_registry", "there is no registry named `%s`", wanted);
    if (nearest)
        return sw_error_hint(err, "did you mean `%s`?", nearest);
    return sw_error_hint(err, "add it with `swpm registry add NAME LOCATION`, or choose from %s",
                         sw_strings_join(arena, &names, ", "));
}

const sw_registry_config *sw_registries_find_identity(const sw_registries *registries, const sw_digest *identity)
{
    SW_EACH (config, &registries->all) {
        if (config->has_identity && sw_digest_equal(&config->identity, identity))
            return config;
    }
    return NULL;
}
