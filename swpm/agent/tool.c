/* Describes a skill as a tool. */
#include "swpm/agent/tool.h"
#include "format/name.h"
#include "format/schema/document.h"
#include "format/support/json.h"
#include "format/support/sha256.h"
#include "format/support/text.h"

enum { NAME_DIGEST_DIGITS = 20, MAX_REFERENCES = 16 };

/* Names hold no capital and no doubled hyphen, so the capitals and the doubled underscore here cannot collide. */
const char *sw_tool_name(sw_arena *arena, const char *skill_name)
{
    SW_AUTO_BUF sw_buf name = {0};
    if (skill_name[0] < 'a')
        sw_buf_add_char(&name, 'N');
    for (const char *at = skill_name; *at; at++) {
        if (*at == '/')
            sw_buf_add_char(&name, '_');
        sw_buf_add_char(&name, (char)(*at == '/' || *at == '-' ? '_' : *at));
    }
    if (name.length > SW_TOOL_NAME_MAX) {
        sw_digest digest = sw_sha256(sw_str_from(skill_name));
        sw_buf_set_length(&name, SW_TOOL_NAME_MAX - NAME_DIGEST_DIGITS - 2);
        sw_buf_printf(&name, "_H%.*s", NAME_DIGEST_DIGITS, sw_digest_hex(&digest).text);
    }
    return sw_arena_text(arena, sw_buf_text(&name));
}

const char *sw_tool_skill_name(sw_arena *arena, const char *tool_name)
{
    char *name = sw_arena_text(arena, tool_name), *end = name;
    for (const char *at = tool_name + (tool_name[0] == 'N'); *at; at++) {
        bool scope_ends = at[0] == '_' && at[1] == '_';
        *end++ = (char)(scope_ends ? '/' : *at == '_' ? '-' : *at);
        at += scope_ends;
    }
    *end = '\0';
    return sw_name_is_valid(sw_str_from(name)) && sw_equal(sw_tool_name(arena, name), tool_name) ? name : NULL;
}

static void add_advice(sw_arena *arena, sw_buf *text, const char *heading, const sw_strings *cases)
{
    if (cases->count == 0)
        return;
    sw_buf_printf(text, " %s: %s", heading, sw_strings_join(arena, cases, "; "));
    if (!sw_str_ends_with(sw_buf_view(text), "."))
        sw_buf_add_char(text, '.');
}

const char *sw_tool_description(sw_arena *arena, const sw_skill *skill)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_buf_add(&text, sw_str_trim(sw_str_from(skill->description)));
    if (text.length == 0)
        sw_buf_printf(&text, "The %s skill.", skill->name);
    add_advice(arena, &text, "Use when", &skill->use_when);
    add_advice(arena, &text, "Not for", &skill->not_for);
    return sw_text_summary(arena, sw_buf_view(&text), SW_TOOL_DESCRIPTION_MAX);
}

/* Only the host confirms, so a model is not told of the argument, wherever the schema describes the top object. */
static void hide_confirmed(json_t *root, json_t *schema, int *references_left)
{
    json_object_del(json_object_get(schema, "properties"), "confirmed");
    json_t *required = json_object_get(schema, "required");
    for (size_t i = json_array_size(required); i-- > 0;)
        if (sw_equal(json_string_value(json_array_get(required, i)), "confirmed"))
            json_array_remove(required, i);

    static const char *const lists[] = {"allOf", "anyOf", "oneOf"}, *const branches[] = {"then", "else"};
    for (size_t list = 0; list < SW_COUNT(lists); list++)
        for (size_t i = 0; i < json_array_size(json_object_get(schema, lists[list])); i++)
            hide_confirmed(root, json_array_get(json_object_get(schema, lists[list]), i), references_left);
    for (size_t i = 0; schema && i < SW_COUNT(branches); i++)
        hide_confirmed(root, json_object_get(schema, branches[i]), references_left);
    if (sw_json_text(schema, "$ref") && (*references_left)-- > 0)
        hide_confirmed(root, sw_schema_target(root, sw_json_text(schema, "$ref")), references_left);
}

sw_tool sw_tool_from_skill(sw_arena *arena, const sw_skill *skill)
{
    json_t *parameters =
        sw_json_own(arena, json_is_object(skill->parameters) ? json_deep_copy(skill->parameters) : json_object());
    json_object_set_new(parameters, "type", json_string("object"));
    if (!json_is_object(json_object_get(parameters, "properties")))
        json_object_set_new(parameters, "properties", json_object());
    hide_confirmed(parameters, parameters, &(int){MAX_REFERENCES});
    return (sw_tool){sw_tool_name(arena, skill->name), skill->name, sw_tool_description(arena, skill), parameters};
}
