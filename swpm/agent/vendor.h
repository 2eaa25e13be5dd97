/* Each model vendor's way to declare a tool, call it and hear its result. */
#pragma once
#include "swpm/agent/tool.h"

#define SW_VENDOR_NAMES "claude, openai, openai-responses, gemini, deepseek, bedrock, ollama or markdown"

typedef struct sw_vendor sw_vendor;

/* One of SW_VENDOR_NAMES, in any letter case. Any other is a usage error. */
SW_MUST_CHECK bool sw_vendor_find(const char *name, const sw_vendor **out, sw_error **err);

/* What goes under `tools` in the vendor's request (for bedrock, in `toolConfig`); for markdown, a string for the
 * prompt. The caller owns it. */
json_t *sw_vendor_declare(const sw_vendor *vendor, const sw_tools *tools);
size_t sw_vendor_max_tools(const sw_vendor *vendor); /* In one request; 0 when it states no limit. */

/* It points into the request, or into the arena. */
typedef struct {
    const char *id; /* NULL where the vendor has none. */
    const char *tool;
    const json_t *arguments; /* An object, its JSON text, or NULL; or whatever else the model made up. */
} sw_tool_call;
typedef SW_VEC(sw_tool_call) sw_tool_calls;

/* The calls in a lone call, an array, a message or a whole response. *lone tells the first from the others. */
SW_MUST_CHECK bool sw_vendor_read_calls(const sw_vendor *vendor, const json_t *request, sw_arena *arena,
                                        sw_tool_calls *out, bool *lone, sw_error **err);
/* `value` is the skill's answer, or with `failed` the error. The caller owns the result. */
json_t *sw_vendor_write_result(const sw_vendor *vendor, const sw_tool_call *call, json_t *value, bool failed);
