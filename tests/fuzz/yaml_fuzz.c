/* Any bytes as YAML; and any text, once written as a scalar, reads back the same. */
#include "format/support/text.h"
#include "format/yaml.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const sw_str text = {(const char *)data, size};
    SW_AUTO(json_t) value = NULL;
    SW_AUTO(sw_error) err = NULL;
    if (sw_yaml_parse(text, NULL, &value, &err) != (value != NULL))
        abort();
    if (!sw_text_is_utf8(text) || memchr(data, 0, size))
        return 0;
    SW_AUTO_BUF sw_buf document = {0};
    SW_AUTO(json_t) map = NULL;
    sw_buf_add_text(&document, "key: ");
    sw_yaml_write_string(text, &document);
    if (!sw_yaml_parse_map(sw_buf_view(&document), NULL, &map, NULL) || !sw_str_is(text, sw_json_text(map, "key")))
        abort();
    return 0;
}
