/* The vendors' shapes for declarations, calls and results. */
#include "swpm/agent/vendor.h"
#include "swpm/agent/markdown_tools.h"
#include "swpm/agent/plain_schema.h"
#include "swpm/agent/schema_subset.h"

typedef enum { CLAUDE, OPENAI, RESPONSES, GEMINI, DEEPSEEK, BEDROCK, OLLAMA, MARKDOWN } vendor_id;

struct sw_vendor {
    vendor_id id;
    const char *name;
    size_t max_tools;
    /* A call is an object of this `type`, or else one that holds its parts in a member named by a wrapper. */
    const char *type, *wrappers[2];
    const char *id_key, *name_key, *arguments_key;
    bool id_optional;
};

static const sw_vendor vendors[] = {
    {CLAUDE, "claude", 0, "tool_use", {0}, "id", "name", "input", false},
    {OPENAI, "openai", 128, NULL, {"function"}, "id", "name", "arguments", false},
    {RESPONSES, "openai-responses", 128, "function_call", {0}, "call_id", "name", "arguments", false},
    {GEMINI, "gemini", 512, NULL, {"functionCall", "function_call"}, "id", "name", "args", true},
    {DEEPSEEK, "deepseek", 128, NULL, {"function"}, "id", "name", "arguments", false},
    {BEDROCK, "bedrock", 0, NULL, {"toolUse"}, "toolUseId", "name", "input", false},
    {OLLAMA, "ollama", 0, NULL, {"function"}, "id", "name", "arguments", true},
    {MARKDOWN, "markdown", 0, NULL, {0}, "id", "tool", "arguments", true},
};

bool sw_vendor_find(const char *name, const sw_vendor **out, sw_error **err)
{
    sw_str wanted = sw_str_from(name);
    if (sw_str_is_ignoring_case(wanted, "anthropic"))
        wanted = SW_STR("claude");
    for (size_t i = 0; i < SW_COUNT(vendors); i++) {
        if (sw_str_is_ignoring_case(wanted, vendors[i].name)) {
            *out = &vendors[i];
            return true;
        }
    }
    sw_error_usage(err, "there is no vendor `%.*s`", SW_STR_ARG(wanted));
    return sw_error_hint(err, "choose " SW_VENDOR_NAMES);
}

size_t sw_vendor_max_tools(const sw_vendor *vendor)
{
    return vendor->max_tools;
}

/* Sets `key` to the schema in `subset`. False when the subset cannot say it. */
static bool set_schema(json_t *declaration, const char *key, const json_t *plain, sw_subset subset)
{
    json_t *schema = sw_schema_subset(plain, subset);
    return schema && json_object_set_new(declaration, key, schema) == 0;
}

static void set_openai_schema(json_t *declaration, const json_t *plain)
{
    bool strict = set_schema(declaration, "parameters", plain, SW_SUBSET_STRICT);
    if (!strict)
        set_schema(declaration, "parameters", plain, SW_SUBSET_USUAL);
    json_object_set_new(declaration, "strict", json_boolean(strict));
}

static void set_gemini_schema(json_t *declaration, const json_t *plain)
{
    if (!set_schema(declaration, "parameters", plain, SW_SUBSET_OPENAPI))
        set_schema(declaration, "parametersJsonSchema", plain, SW_SUBSET_USUAL);
    else if (json_object_size(json_object_get(plain, "properties")) == 0)
        json_object_del(declaration, "parameters"); /* An empty object is refused there. */
}

/* Ollama has no place for a description of the arguments as a whole. */
static void set_ollama_schema(json_t *declaration, const json_t *plain)
{
    set_schema(declaration, "parameters", plain, SW_SUBSET_BASIC);
    json_t *schema = json_object_get(declaration, "parameters");
    const char *purpose = sw_json_text(declaration, "description"), *rules = sw_json_text(schema, "description");
    if (rules)
        json_object_set_new(declaration, "description", json_sprintf("%s Arguments: %s", purpose, rules));
    json_object_del(schema, "description");
}

static json_t *declare(const sw_vendor *vendor, const sw_tool *tool)
{
    SW_AUTO(json_t) plain = sw_plain_schema(tool->parameters);
    json_t *core = json_pack("{s:s,s:o}", "name", tool->name, "description", sw_json_from_text(tool->description));
    switch (vendor->id) {
    case CLAUDE: set_schema(core, "input_schema", plain, SW_SUBSET_USUAL); return core;
    case RESPONSES:
        json_object_set_new(core, "type", json_string("function"));
        set_openai_schema(core, plain);
        return core;
    case GEMINI: set_gemini_schema(core, plain); return core;
    case BEDROCK:
        json_object_set_new(core, "inputSchema", json_pack("{s:o}", "json", sw_schema_subset(plain, SW_SUBSET_USUAL)));
        return json_pack("{s:o}", "toolSpec", core);
    case OPENAI: set_openai_schema(core, plain); break;
    case OLLAMA: set_ollama_schema(core, plain); break;
    default: set_schema(core, "parameters", plain, SW_SUBSET_USUAL);
    }
    return json_pack("{s:s,s:o}", "type", "function", "function", core);
}

json_t *sw_vendor_declare(const sw_vendor *vendor, const sw_tools *tools)
{
    if (vendor->id == MARKDOWN) {
        SW_AUTO_BUF sw_buf text = {0};
        sw_buf_add_text(&text, tools->count > 0 ? SW_MARKDOWN_TOOLS_OPENING : "");
        SW_EACH (tool, tools)
            sw_markdown_tool_write(tool, &text);
        return sw_json_from_str(sw_buf_view(&text));
    }
    json_t *declarations = json_array();
    SW_EACH (tool, tools)
        json_array_append_new(declarations, declare(vendor, tool));
    if (vendor->id == GEMINI && tools->count > 0)
        return json_pack("[{s:o}]", "functionDeclarations", declarations);
    return declarations;
}

/* The object with a call's name and arguments, if `value` is a call. */
static const json_t *parts_of_call(const sw_vendor *vendor, const json_t *value)
{
    if (vendor->type)
        return sw_equal(sw_json_text(value, "type"), vendor->type) ? value : NULL;
    for (size_t i = 0; i < SW_COUNT(vendor->wrappers) && vendor->wrappers[i]; i++)
        if (json_is_object(json_object_get(value, vendor->wrappers[i])))
            return json_object_get(value, vendor->wrappers[i]);
    return vendor->id == MARKDOWN && json_object_get(value, vendor->name_key) ? value : NULL;
}

static bool read_call(const sw_vendor *vendor, const json_t *value, sw_arena *arena, sw_tool_calls *out, sw_error **err)
{
    const json_t *parts = parts_of_call(vendor, value);
    sw_tool_call call = {sw_json_text(parts, vendor->id_key), sw_json_text(parts, vendor->name_key),
                         json_object_get(parts, vendor->arguments_key)};
    if (!call.id)
        call.id = sw_json_text(value, vendor->id_key);
    if (!call.tool || (!call.id && !vendor->id_optional))
        return sw_error_usage(err, "a %s tool call needs the string `%s`", vendor->name,
                              call.tool ? vendor->id_key : vendor->name_key);
    SW_PUSH(arena, out, call);
    return true;
}

/* The members through which responses and messages lead to calls. */
static const char *const ENVELOPES[] = {"choices", "candidates", "output", "message", "content", "parts", "tool_calls"};

static bool gather_calls(const sw_vendor *vendor, const json_t *value, sw_arena *arena, sw_tool_calls *out,
                         sw_error **err)
{
    if (parts_of_call(vendor, value))
        return read_call(vendor, value, arena, out, err);
    if (vendor->id == MARKDOWN && json_is_string(value)) {
        const json_t *blocks = sw_json_own(arena, sw_markdown_tool_blocks(sw_json_view(value)));
        for (size_t i = 0; i < json_array_size(blocks); i++)
            if (!read_call(vendor, json_array_get(blocks, i), arena, out, err))
                return false;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!gather_calls(vendor, json_array_get(value, i), arena, out, err))
            return false;
    for (size_t i = 0; json_is_object(value) && i < SW_COUNT(ENVELOPES); i++)
        if (!gather_calls(vendor, json_object_get(value, ENVELOPES[i]), arena, out, err))
            return false;
    return true;
}

/* A message may well hold no call. One that holds another vendor's would otherwise pass for such a message. */
static bool explain_no_calls(const sw_vendor *vendor, const json_t *request, sw_arena *arena, sw_error **err)
{
    for (const sw_vendor *other = vendors; other->id != MARKDOWN; other++) {
        sw_tool_calls calls = {0};
        if (gather_calls(other, request, arena, &calls, NULL) && calls.count > 0) {
            sw_error_usage(err, "these tool calls are not in the shape of %s", vendor->name);
            return sw_error_hint(err, "they look like those of %s", other->name);
        }
    }
    bool is_message = json_is_array(request) || (vendor->id == MARKDOWN && json_is_string(request));
    for (size_t i = 0; i < SW_COUNT(ENVELOPES); i++)
        is_message |= json_object_get(request, ENVELOPES[i]) != NULL;
    if (is_message)
        return true;
    sw_error_usage(err, "this is neither a %s tool call nor a message", vendor->name);
    return sw_error_hint(err, "pass the call, the message or the whole response as the API gave it");
}

bool sw_vendor_read_calls(const sw_vendor *vendor, const json_t *request, sw_arena *arena, sw_tool_calls *out,
                          bool *lone, sw_error **err)
{
    *out = (sw_tool_calls){0};
    *lone = parts_of_call(vendor, request) != NULL;
    return gather_calls(vendor, request, arena, out, err) &&
           (out->count > 0 || explain_no_calls(vendor, request, arena, err));
}

static json_t *as_text(const json_t *value)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(value, 0, &text);
    return sw_json_from_str(sw_buf_view(&text));
}

json_t *sw_vendor_write_result(const sw_vendor *vendor, const sw_tool_call *call, json_t *value, bool failed)
{
    SW_AUTO(json_t) content = failed ? json_pack("{s:O}", "error", value) : json_incref(value);
    switch (vendor->id) {
    case CLAUDE:
        return json_pack("{s:s,s:s,s:o,s:b}", "type", "tool_result", "tool_use_id", call->id, "content",
                         as_text(content), "is_error", failed);
    case RESPONSES:
        return json_pack("{s:s,s:s,s:o}", "type", "function_call_output", "call_id", call->id, "output",
                         as_text(content));
    case GEMINI:
        return json_pack("{s:{s:s*,s:s,s:{s:O}}}", "functionResponse", "id", call->id, "name", call->tool, "response",
                         failed ? "error" : "output", value);
    case BEDROCK: /* Its `json` blocks take objects only. */
        return json_pack("{s:{s:s,s:[o],s:s}}", "toolResult", "toolUseId", call->id, "content",
                         json_is_object(content) ? json_pack("{s:O}", "json", content)
                                                 : json_pack("{s:o}", "text", as_text(content)),
                         "status", failed ? "error" : "success");
    case MARKDOWN: return json_pack("{s:s,s:O}", "tool", call->tool, failed ? "error" : "result", value);
    default:
        return json_pack("{s:s,s:s*,s:s*,s:o}", "role", "tool", "tool_call_id", call->id, "tool_name",
                         vendor->id == OLLAMA ? call->tool : NULL, "content", as_text(content));
    }
}
