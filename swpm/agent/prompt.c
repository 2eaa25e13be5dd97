/* Writes the skills' part of a prompt. */
#include "swpm/agent/prompt.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "swpm/agent/markdown_tools.h"

enum { BRIEF_CHARACTERS = 160, QUARTERS_PER_TOKEN = 4 };

static const struct {
    const char *name, *alias; /* The aliases are Skillware's. */
    const char *opening, *closing;
} modes[] = {
    [SW_PROMPT_AVAILABLE] = {"available", "xml", "<available_skills>\n", "</available_skills>\n"},
    [SW_PROMPT_BRIEF] = {"brief", "brief", "", ""},
    [SW_PROMPT_TOOLS_ONLY] = {"tools-only", "tools_only", SW_MARKDOWN_TOOLS_OPENING, ""},
    [SW_PROMPT_FULL] = {"full", "directives", "<available_skills>\n", "</available_skills>\n"},
};

bool sw_prompt_mode_parse(const char *name, sw_prompt_mode *out, sw_error **err)
{
    for (size_t mode = 0; mode < SW_COUNT(modes); mode++) {
        if (!name || sw_equal(name, modes[mode].name) || sw_equal(name, modes[mode].alias)) {
            *out = (sw_prompt_mode)mode;
            return true;
        }
    }
    sw_error_usage(err, "there is no mode `%s`", name);
    return sw_error_hint(err, "choose " SW_PROMPT_MODE_NAMES);
}

/* Four ASCII characters make a token, and any other character makes one. */
static size_t quarter_tokens(sw_str text)
{
    size_t quarters = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        quarters += byte < 0x80 ? 1 : byte >= 0xc0 ? QUARTERS_PER_TOKEN : 0;
    }
    return quarters;
}

static void add_element(sw_buf *out, const char *tag, const char *text)
{
    SW_AUTO_BUF sw_buf printable = {0};
    sw_text_add_printable(&printable, sw_str_from(text));
    sw_buf_printf(out, "<%s>", tag);
    for (const char *at = sw_buf_text(&printable); *at; at++) {
        if (*at == '&' || *at == '<' || *at == '>')
            sw_buf_add_text(out, *at == '&' ? "&amp;" : *at == '<' ? "&lt;" : "&gt;");
        else
            sw_buf_add_char(out, *at);
    }
    sw_buf_printf(out, "</%s>", tag);
}

/* `text` follows a `<`. */
static bool is_our_tag(const char *text)
{
    static const char *const tags[] = {"skill", "instructions", "available_skills"};
    text += strspn(text, " \t\n/");
    for (size_t i = 0; i < SW_COUNT(tags); i++) {
        size_t length = strlen(tags[i]);
        if (sw_str_is_ignoring_case((sw_str){text, strnlen(text, length)}, tags[i]) && strchr(" \t\n/>", text[length]))
            return true;
    }
    return false;
}

/* Instructions hold code, which must stay as it is, so only what could pass for our own tags is escaped. */
static bool add_instructions(const sw_offer *offer, sw_buf *out, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_skill *skill = NULL;
    if (!sw_skill_load_folder(offer->path, arena, &skill, err))
        return sw_error_wrap(err, "cannot read the instructions of `%s`", offer->skill->name);
    SW_AUTO_BUF sw_buf printable = {0};
    sw_text_add_printable(&printable, sw_str_trim(sw_str_from(skill->instructions)));
    sw_buf_add_text(out, "\n<instructions>\n");
    for (const char *at = sw_buf_text(&printable); *at; at++)
        sw_buf_add(out, *at == '<' && is_our_tag(at + 1) ? SW_STR("&lt;") : (sw_str){at, 1});
    sw_buf_add_text(out, "\n</instructions>\n");
    return true;
}

static bool add_skill(const sw_offer *offer, sw_prompt_mode mode, sw_buf *out, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const sw_skill *skill = offer->skill;
    if (mode == SW_PROMPT_TOOLS_ONLY) {
        const sw_tool tool = sw_tool_from_skill(arena, skill);
        sw_markdown_tool_write(&tool, out);
        return true;
    }
    if (mode == SW_PROMPT_BRIEF) {
        const char *about = skill->short_description ? skill->short_description : skill->description;
        sw_buf_printf(out, "- %s: ", skill->name);
        sw_text_add_printable(out, sw_str_from(sw_text_summary(arena, sw_str_from(about), BRIEF_CHARACTERS)));
        sw_buf_add_char(out, '\n');
        return true;
    }
    sw_buf_add_text(out, "<skill>");
    add_element(out, "name", skill->name);
    add_element(out, "description", sw_tool_description(arena, skill));
    add_element(out, "location",
                skill->instructions_file ? sw_path_join(arena, offer->path, skill->instructions_file) : offer->path);
    if (sw_skill_is_callable(skill))
        add_element(out, "tool", sw_tool_name(arena, skill->name));
    if (mode == SW_PROMPT_FULL && skill->instructions_file && !add_instructions(offer, out, err))
        return false;
    sw_buf_add_text(out, "</skill>\n");
    return true;
}

bool sw_prompt_write(sw_project *project, const sw_prompt_options *options, sw_arena *arena, sw_prompt *out,
                     sw_error **err)
{
    sw_choice choice = sw_choice_for_model(options->task, options->limit, options->mode == SW_PROMPT_TOOLS_ONLY);
    /* These two have the model follow what the skill's files say now. */
    choice.verified_only = options->mode == SW_PROMPT_AVAILABLE || options->mode == SW_PROMPT_FULL;
    sw_offers offers = {0};
    if (!sw_offers_choose(project, &choice, arena, &offers, err))
        return false;
    *out = (sw_prompt){.text = ""};
    const char *opening = modes[options->mode].opening, *closing = modes[options->mode].closing;
    size_t quarters = strlen(opening) + strlen(closing);
    SW_AUTO_BUF sw_buf body = {0};
    SW_EACH (offer, &offers) {
        size_t start = body.length;
        if (!add_skill(offer, options->mode, &body, err))
            return false;
        size_t cost = quarter_tokens(sw_str_slice(sw_buf_view(&body), start, body.length));
        if (options->budget && (quarters + cost + QUARTERS_PER_TOKEN - 1) / QUARTERS_PER_TOKEN > options->budget) {
            sw_buf_set_length(&body, start);
            out->over_budget++;
            continue;
        }
        quarters += cost;
        SW_PUSH(arena, &out->skills, offer->skill->name);
    }
    if (out->skills.count > 0) {
        out->text = sw_arena_format(arena, "%s%s%s", opening, sw_buf_text(&body), closing);
        out->tokens = (quarters + QUARTERS_PER_TOKEN - 1) / QUARTERS_PER_TOKEN;
    }
    return true;
}

json_t *sw_prompt_to_json(const sw_prompt *prompt)
{
    return json_pack("{s:o,s:o,s:I,s:I}", "text", sw_json_from_text(prompt->text), "skills",
                     sw_json_from_strings(&prompt->skills), "tokens", (json_int_t)prompt->tokens, "over_budget",
                     (json_int_t)prompt->over_budget);
}
