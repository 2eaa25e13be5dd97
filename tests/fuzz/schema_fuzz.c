/* Input: a JSON array of a schema and then values. */
#include "format/schema/schema.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO(json_t) input = NULL;
    if (!sw_json_parse((sw_str){(const char *)data, size}, &input, NULL) || json_array_size(input) == 0)
        return 0;
    const json_t *document = json_array_get(input, 0);
    SW_AUTO(sw_error) err = NULL;
    SW_AUTO(sw_schema) schema = NULL;
    const bool checked = sw_schema_check(document, &err);
    if (!sw_schema_compile(document, NULL, &schema, &err)) {
        if (checked)
            abort(); /* What `publish` accepts must compile when it is called. */
        return 0;
    }
    for (size_t i = 0; i < json_array_size(input); i++) {
        sw_error_clear(&err);
        if (!sw_schema_validate(schema, json_array_get(input, i), &err) &&
            json_array_size(json_object_get(err->details, "problems")) == 0)
            abort(); /* A refusal always has a reason. */
    }
    return 0;
}
