/* Any JSON as a skill's schema, as arguments for it, and as each vendor's tool calls. */
#include "swpm/agent/plain_schema.h"
#include "swpm/agent/vendor.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"claude",   "openai",  "openai-responses", "gemini",
                                        "deepseek", "bedrock", "ollama",           "markdown"};
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(json_t) value = NULL;
    if (!sw_json_parse((sw_str){(const char *)data, size}, &value, NULL))
        return 0;
    sw_tool tool = sw_tool_from_skill(arena, &(sw_skill){.name = "a", .description = "", .parameters = value});
    const json_t *plain = sw_json_own(arena, sw_plain_schema(tool.parameters));
    sw_json_own(arena, sw_plain_schema_restore(plain, json_object_get(value, "default")));
    for (size_t i = 0; i < SW_COUNT(names); i++) {
        const sw_vendor *vendor = NULL;
        if (!sw_vendor_find(names[i], &vendor, NULL))
            abort();
        const json_t *declared = sw_json_own(arena, sw_vendor_declare(vendor, &(sw_tools){&tool, 1, 1}));
        if (!json_is_string(declared) && json_array_size(declared) != 1)
            abort();
        sw_tool_calls calls;
        bool lone = false;
        if (!sw_vendor_read_calls(vendor, value, arena, &calls, &lone, NULL))
            continue;
        SW_EACH (call, &calls)
            if (!sw_json_own(arena, sw_vendor_write_result(vendor, call, value, lone)))
                abort();
    }
    return 0;
}
