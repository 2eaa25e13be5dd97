/* Each model vendor's way to declare a tool, call it and hear its result. */
#pragma once
#include "swpm/agent/tool.h"

typedef struct sw_vendor sw_vendor;

/* claude, openai, openai-responses, gemini, deepseek, bedrock, ollama or markdown. Any other is a usage error. */
SW_MUST_CHECK bool sw_vendor_find(const char *name, const sw_vendor **out, sw_error **err);

/* What goes under `tools` in the vendor's request (for bedrock, in `toolConfig`); for markdown, a string for the
 * prompt. The caller owns it. */
json_t *sw_vendor_declare(const sw_vendor *vendor, const sw_tools *tools);
