/* Tools in Markdown, for models that have no tool calls of their own. */
#pragma once
#include "swpm/agent/tool.h"

#define SW_MARKDOWN_TOOLS_OPENING                                                                                      \
    "## Tools\n\nTo call a tool, reply with a block like this one and wait for its result:\n\n"                        \
    "```tool\n{\"tool\": \"NAME\", \"arguments\": {}}\n```\n"

/* A section of its own. The skill's text stays inside lines that we begin, so it cannot add a heading or a block. */
void sw_markdown_tool_write(const sw_tool *tool, sw_buf *out);

/* A new array with a call for each `tool` block in a model's reply. A block that is no call keeps its text as its
 * arguments, under an empty name, so that the model hears what was wrong. */
json_t *sw_markdown_tool_blocks(sw_str reply);
