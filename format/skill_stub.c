/* The SKILL.md that stands for a bundle with none in an agent's folder. */
#include "format/skill_stub.h"
#include "format/support/text.h"
#include "format/yaml.h"

enum { MAX_DESCRIPTION_CHARACTERS = 1024 }; /* What agents accept. */

void sw_skill_header_write(const sw_skill *skill, const char *folder_name, sw_buf *out)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const char *about = skill->description[0] ? skill->description : skill->short_description;
    if (!about)
        about = sw_arena_format(arena, "Runs the skill %s.", skill->name);
    if (skill->use_when.count > 0)
        about = sw_arena_format(arena, "%s Use when: %s", about, sw_strings_join(arena, &skill->use_when, "; "));
    sw_buf_add_text(out, "---\nname: ");
    sw_yaml_write_string(sw_str_from(folder_name), out);
    sw_buf_add_text(out, "\ndescription: ");
    sw_yaml_write_string(sw_str_from(sw_text_summary(arena, sw_str_from(about), MAX_DESCRIPTION_CHARACTERS - 1)), out);
    sw_buf_add_text(out, skill->user_only ? "\ndisable-model-invocation: true\n---\n" : "\n---\n");
}

/* JSON's strings hold no line break, so nothing in them can close the fence. */
static void json_block_write(const char *heading, const json_t *value, sw_buf *out)
{
    sw_buf_printf(out, "\n## %s\n\n```json\n", heading);
    sw_json_write(value, JSON_INDENT(2), out);
    sw_buf_add_text(out, "\n```\n");
}

static void usage_write(const sw_skill *skill, sw_buf *out)
{
    sw_buf_printf(out,
                  "Run this skill from the project's folder, with its arguments as one JSON object. It prints its "
                  "result as JSON.\n\n"
                  "```sh\nswpm run %s --args - <<'JSON'\n",
                  skill->name);
    SW_AUTO(json_t) example = json_copy(json_object_get(json_array_get(skill->examples, 0), "arguments"));
    json_object_del(example, "confirmed");
    if (json_is_object(example))
        sw_json_write(example, 0, out);
    else
        sw_buf_add_text(out, "{}");
    sw_buf_add_text(out, "\nJSON\n```\n\n"
                         "- Exit status 4: the arguments are wrong. The message says how to mend each one.\n"
                         "- Exit status 5: the user must confirm the call or grant a permission. Show them the message "
                         "and stop. Never add `--confirm` or run `swpm grant` unless they tell you to.\n"
                         "- Run it in no other way: `swpm run` verifies the skill and confines it.\n");
    SW_AUTO(json_t) parameters = json_deep_copy(skill->parameters);
    json_object_del(json_object_get(parameters, "properties"), "confirmed");
    if (parameters)
        json_block_write("Arguments (JSON Schema)", parameters, out);
    if (skill->returns)
        json_block_write("Result (JSON Schema)", skill->returns, out);
}

void sw_skill_stub_write(const sw_skill *skill, const char *folder_name, sw_buf *out)
{
    sw_skill_header_write(skill, folder_name, out);
    sw_buf_printf(out, "\n# %s\n\n", skill->name);
    if (skill->entry_kind != SW_ENTRY_NONE || json_object_get(skill->extra, "chain"))
        usage_write(skill, out);
    else
        sw_buf_printf(out, "This skill has nothing to run. `swpm which %s` prints the folder that holds its files.\n",
                      skill->name);
    const sw_str instructions = sw_str_trim(sw_str_from(skill->instructions));
    if (instructions.length > 0)
        sw_buf_printf(out, "\n## The author's instructions\n\n%.*s\n", SW_STR_ARG(instructions));
}
