/* Finds the header of a SKILL.md, and mends the unquoted values that people write there and agents accept. */
#include "format/front_matter.h"
#include "format/skill.h"
#include "format/support/encoding.h"
#include "format/support/text.h"

enum { MAX_MENDED_VALUES = 32, KEY_MAX_CHARACTERS = 64, SUMMARY_MAX_CHARACTERS = 1024 };

static size_t indentation(sw_str line)
{
    size_t count = 0;
    while (count < line.length && (line.data[count] == ' ' || line.data[count] == '\t'))
        count++;
    return count;
}

static bool is_fence(sw_str line, const char *fence)
{
    return sw_str_take_prefix(&line, fence) && sw_str_trim(line).length == 0;
}

/* A line `key: value`, with the deeper lines that continue it. */
typedef struct {
    sw_str whole, key, value; /* `key` keeps its indentation. */
} member;

/* Takes one member from *rest, or else one line, which leaves the key empty. */
static member take_member(sw_str *rest)
{
    const sw_str start = *rest;
    sw_str line, key, value;
    sw_str_next_line(rest, &line);
    const size_t depth = indentation(line);
    const bool has_value = sw_str_cut(line, ':', &key, &value) && indentation(value) > 0 && sw_str_trim(value).length &&
                           sw_str_trim(value).data[0] != '#' && key.length > depth && !strchr("-#", key.data[depth]);
    for (sw_str ahead = *rest; has_value && sw_str_next_line(&ahead, &line);) {
        if (indentation(line) == line.length)
            continue;
        if (indentation(line) <= depth)
            break;
        *rest = ahead;
    }
    const sw_str whole = sw_str_slice(start, 0, start.length - rest->length);
    if (!has_value)
        return (member){.whole = whole};
    return (member){whole, key, sw_str_trim(sw_str_slice(whole, key.length + 1, whole.length))};
}

/* An open quote or bracket, or a broken block, is a mistake whose meaning we cannot guess. */
static bool reads_as_prose(sw_str value)
{
    static const char openers[] = "\"'[{", closers[] = "\"']}";
    const char *opener = strchr(openers, value.data[0]);
    if (opener)
        return memchr(value.data + 1, closers[opener - openers], value.length - 1) != NULL;
    return value.data[0] != '|' && value.data[0] != '>';
}

static bool is_yaml(sw_str text)
{
    SW_AUTO(json_t) value = NULL;
    return sw_yaml_parse(text, NULL, &value, NULL);
}

/* Quotes each value that is no YAML by itself, keeping every line's number. */
static void mend(sw_str header, size_t line, sw_arena *arena, sw_buf *out, sw_strings *warnings)
{
    for (size_t mended = 0; header.length;) {
        const member item = take_member(&header);
        const size_t lines = sw_text_count_newlines(item.whole);
        if (item.key.length == 0 || mended == MAX_MENDED_VALUES || !reads_as_prose(item.value) || is_yaml(item.whole)) {
            sw_buf_add(out, item.whole);
        } else {
            mended++;
            sw_buf_printf(out, "%.*s: ", SW_STR_ARG(item.key));
            sw_yaml_write_string(sw_str_from(sw_text_summary(arena, item.value, 0)), out);
            for (size_t i = 0; i < lines; i++)
                sw_buf_add_char(out, '\n');
            SW_PUSH(arena, warnings,
                    sw_arena_format(
                        arena,
                        "line %zu: the value of `%s` is not valid YAML and was read as plain text; put it in quotes",
                        line, sw_text_summary(arena, item.key, KEY_MAX_CHARACTERS)));
        }
        line += lines;
    }
}

/* `description: Ranks the #1 result` is valid YAML, and means "Ranks the". */
static void warn_of_cut_description(sw_str header, size_t line, sw_arena *arena, sw_strings *warnings)
{
    for (sw_str text; sw_str_next_line(&header, &text); line++)
        if (sw_str_take_prefix(&text, "description:") && sw_str_contains(text, " #") &&
            !strchr("\"'|>#", sw_str_trim(text).data[0]))
            SW_PUSH(arena, warnings,
                    sw_arena_format(
                        arena, "line %zu: YAML ends the description at ` #`; put it in quotes to keep the rest", line));
}

static bool parse_header(sw_str header, const sw_yaml_options *options, sw_arena *arena, json_t **out,
                         sw_strings *warnings, sw_error **err)
{
    if (sw_yaml_parse_map(header, options, out, NULL)) {
        warn_of_cut_description(header, options->lines_before + 1, arena, warnings);
        return true;
    }
    SW_AUTO_BUF sw_buf mended = {0};
    mend(header, options->lines_before + 1, arena, &mended, warnings);
    return sw_yaml_parse_map(sw_buf_view(&mended), options, out, err);
}

bool sw_skill_document_parse(sw_str text, const char *const *text_keys, sw_arena *arena, sw_skill_document *out,
                             sw_strings *warnings, sw_error **err)
{
    *out = (sw_skill_document){0};
    sw_yaml_options options = {.text_keys = text_keys};
    sw_str rest = text, line = {0};
    while (sw_str_trim(line).length == 0 && sw_str_next_line(&rest, &line))
        options.lines_before++;
    if (!is_fence(line, "---")) {
        out->body = sw_arena_str(arena, text);
        return true;
    }
    if (options.lines_before > 1)
        SW_PUSH(arena, warnings, "blank lines come before the front matter; some agents find it only on line 1");

    sw_str header = rest;
    do {
        header.length = (size_t)(text.data + text.length - header.data) - rest.length;
        if (!sw_str_next_line(&rest, &line)) {
            sw_error_raise(err, SW_FAILED, "bad_yaml", "line %zu: the front matter that starts here never ends",
                           options.lines_before);
            return sw_error_hint(err, "put a line of `---` between the front matter and the instructions");
        }
    } while (!is_fence(line, "---") && !is_fence(line, "..."));

    if (!parse_header(header, &options, arena, &out->header, warnings, err))
        return false;
    sw_json_own(arena, out->header);
    out->body = sw_arena_str(arena, rest);
    return true;
}

bool sw_front_matter_parse(sw_str skill_md, json_t **out, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_BUF sw_buf text = {0};
    sw_text_decode(skill_md, &text);
    sw_skill_document document;
    if (!sw_skill_document_parse(sw_buf_view(&text), NULL, arena, &document, &(sw_strings){0}, err))
        return false;
    *out = document.header ? json_incref(document.header) : json_object();
    return true;
}

static bool is_decoration(sw_str line)
{
    static const char *const starts[] = {"#", "<", "![", "[![", "---", "===", "***", "|"};
    for (size_t i = 0; i < SW_COUNT(starts); i++)
        if (sw_str_starts_with(line, starts[i]))
            return true;
    return line.length == 0;
}

const char *sw_markdown_first_paragraph(sw_arena *arena, sw_str markdown)
{
    SW_AUTO_BUF sw_buf paragraph = {0};
    sw_str heading = {0};
    bool in_code = false;
    for (sw_str line; sw_str_next_line(&markdown, &line);) {
        line = sw_str_trim(line);
        const bool is_code_fence = sw_str_starts_with(line, "```") || sw_str_starts_with(line, "~~~");
        if (!in_code && !is_code_fence && !is_decoration(line)) {
            sw_str_take_prefix(&line, ">");
            sw_buf_printf(&paragraph, "%.*s ", SW_STR_ARG(line));
        } else if (sw_str_starts_with(line, "===") && paragraph.length) { /* That was an underlined title. */
            sw_buf_set_length(&paragraph, 0);
        } else if (paragraph.length) {
            break;
        } else if (!in_code && heading.length == 0 && sw_str_take_prefix(&line, "# ")) {
            heading = line;
        }
        in_code ^= is_code_fence;
    }
    return sw_text_summary(arena, paragraph.length ? sw_buf_view(&paragraph) : heading, SUMMARY_MAX_CHARACTERS);
}
