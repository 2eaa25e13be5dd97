/* `config.yaml` and `swpm.yaml`, which are read alike. */
#include "swpm/state/settings_file.h"
#include "format/support/file.h"
#include "format/support/json.h"
#include "format/yaml.h"

enum { SETTINGS_VERSION = 1 };

static bool check_version(const json_t *settings, sw_error **err)
{
    const json_t *version = json_object_get(settings, "version");
    if (!version || json_number_value(version) == SETTINGS_VERSION)
        return true;
    if (json_number_value(version) < SETTINGS_VERSION)
        return sw_error_set(err, "`version` names the file's format, and can only be %d", SETTINGS_VERSION);
    sw_error_raise(err, SW_FAILED, "newer_format", "it has format %g, and this swpm reads format %d",
                   json_number_value(version), SETTINGS_VERSION);
    return sw_error_hint(err, "upgrade swpm");
}

bool sw_settings_parse(sw_str text, const char *path, json_t **out, sw_error **err)
{
    static const char *const text_keys[] = {"registry", "registries", "mirrors", "policy", "skills", "agents", NULL};
    SW_AUTO(json_t) settings = NULL;
    if (!sw_yaml_parse_map(text, &(sw_yaml_options){.text_keys = text_keys}, &settings, err) ||
        !check_version(settings, err))
        return sw_error_wrap(err, "cannot read `%s`", path);
    *out = SW_STEAL(settings);
    return true;
}

bool sw_settings_file_load(const char *path, json_t **out, sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    return sw_file_read_optional(AT_FDCWD, path, SW_YAML_MAX_BYTES, &text, NULL, err) &&
           sw_settings_parse(sw_buf_view(&text), path, out, err);
}
