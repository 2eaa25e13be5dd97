/* `config.yaml` and `swpm.yaml`, which are read alike. */
#include "swpm/state/settings_file.h"
#include "format/support/file.h"
#include "format/yaml.h"

bool sw_settings_parse(sw_str text, const char *path, json_t **out, sw_error **err)
{
    static const char *const text_keys[] = {"registry", "registries", "mirrors", "policy", "skills", "agents", NULL};
    return sw_yaml_parse_map(text, &(sw_yaml_options){.text_keys = text_keys}, out, err) ||
           sw_error_wrap(err, "cannot read `%s`", path);
}

bool sw_settings_file_load(const char *path, json_t **out, sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    return sw_file_read_optional(AT_FDCWD, path, SW_YAML_MAX_BYTES, &text, NULL, err) &&
           sw_settings_parse(sw_buf_view(&text), path, out, err);
}
