/* Edits any text as YAML. An edit that succeeds must read back. */
#include "format/yaml.h"
#include "format/yaml_edit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO_BUF sw_buf text = {0};
    SW_AUTO(json_t) changes = json_pack("{snsss{ss}}", "a", "b", "^2", "c", "source", "x: y");
    SW_AUTO(json_t) result = NULL;
    sw_buf_add_bytes(&text, data, size);
    if (!sw_yaml_update(&text, SW_YAML_PATH("skills"), changes, NULL))
        return 0;
    if (!sw_yaml_parse_map(sw_buf_view(&text), NULL, &result, NULL))
        abort();
    const json_t *skills = json_object_get(result, "skills");
    if (json_object_get(skills, "a") || !sw_equal(sw_json_text(skills, "b"), "^2"))
        abort();
    return 0;
}
