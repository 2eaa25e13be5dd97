/* Writes tools in Markdown, and reads the calls that a model writes back. */
#include "swpm/agent/markdown_tools.h"
#include "format/schema/document.h"
#include "format/support/text.h"
#include "swpm/agent/plain_schema.h"
#include "swpm/agent/schema_subset.h"

static void add_line_of_text(sw_arena *arena, const char *text, sw_buf *out)
{
    sw_text_add_printable(out, sw_str_from(sw_text_summary(arena, sw_str_from(text), 0)));
}

static void add_type(sw_arena *arena, const json_t *schema, sw_buf *out)
{
    const json_t *values = json_object_get(schema, "enum"), *choices = json_object_get(schema, "anyOf");
    sw_strings types = sw_json_to_strings(arena, json_object_get(schema, "type"));
    if (values) {
        SW_AUTO_BUF sw_buf text = {0};
        sw_json_write(values, 0, &text);
        sw_buf_add_text(out, "one of ");
        sw_text_add_printable(out, sw_buf_view(&text));
    } else if (types.count > 0) {
        sw_buf_add_text(out, sw_strings_join(arena, &types, " or "));
        if (json_object_size(json_object_get(schema, "items")) > 0) {
            sw_buf_add_text(out, " of ");
            add_type(arena, json_object_get(schema, "items"), out);
        }
    } else if (choices) {
        for (size_t i = 0; i < json_array_size(choices); i++) {
            sw_buf_add_text(out, i > 0 ? " or " : "");
            add_type(arena, json_array_get(choices, i), out);
        }
    } else {
        sw_buf_add_text(out, "any");
    }
}

static void add_properties(sw_arena *arena, const json_t *schema, int depth, sw_buf *out)
{
    const char *name = NULL;
    json_t *property = NULL;
    json_object_foreach (json_object_get(schema, "properties"), name, property) {
        sw_buf_printf(out, "%*s- `", 2 * depth, "");
        add_line_of_text(arena, name, out);
        sw_buf_add_text(out, "` (");
        add_type(arena, property, out);
        sw_buf_add_text(out, sw_schema_requires(schema, name) ? ", required)" : ")");
        sw_buf_add_text(out, sw_json_text(property, "description") ? ": " : "");
        add_line_of_text(arena, sw_json_text(property, "description"), out);
        sw_buf_add_char(out, '\n');
        add_properties(arena, property, depth + 1, out);
    }
    if (json_object_get(schema, "items"))
        add_properties(arena, json_object_get(schema, "items"), depth, out);
    for (size_t i = 0; i < json_array_size(json_object_get(schema, "anyOf")); i++)
        add_properties(arena, json_array_get(json_object_get(schema, "anyOf"), i), depth, out);
}

void sw_markdown_tool_write(const sw_tool *tool, sw_buf *out)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const json_t *plain = sw_json_own(arena, sw_plain_schema(tool->parameters));
    const json_t *schema = sw_json_own(arena, sw_schema_subset(plain, SW_SUBSET_BASIC));
    sw_buf_printf(out, "\n### `%s`\n\nPurpose: ", tool->name);
    add_line_of_text(arena, tool->description, out);
    sw_buf_add_text(out, "\n\nArguments:");
    if (sw_json_text(schema, "description")) {
        sw_buf_add_char(out, ' ');
        add_line_of_text(arena, sw_json_text(schema, "description"), out);
    }
    sw_buf_add_text(out, json_object_size(json_object_get(schema, "properties")) > 0 ? "\n" : " none\n");
    add_properties(arena, schema, 0, out);
}

static json_t *read_block(sw_str text)
{
    SW_AUTO(json_t) call = NULL;
    if (sw_json_parse(text, &call, NULL) && sw_json_text(call, "tool"))
        return SW_STEAL(call);
    return json_pack("{s:s,s:o}", "tool", "", "arguments", sw_json_from_str(text));
}

json_t *sw_markdown_tool_blocks(sw_str reply)
{
    json_t *calls = json_array();
    const char *start = NULL;
    for (sw_str line; sw_str_next_line(&reply, &line);) {
        if (!start && sw_str_is(sw_str_trim(line), "```tool")) {
            start = line.data + line.length;
        } else if (start && sw_str_is(sw_str_trim(line), "```")) {
            json_array_append_new(calls, read_block((sw_str){start, (size_t)(line.data - start)}));
            start = NULL;
        }
    }
    return calls;
}
