/* Builds jansson values from libyaml's events, which limit neither depth nor aliases. */
#include "format/support/encoding.h"
#include "format/support/text.h"
#include "format/yaml_scalar.h"
#include <yaml.h>

#define NO_BREAK_SPACE "\xC2\xA0"

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; /* The current one. */
    sw_str text;
    sw_yaml_options options;
    json_t *anchors;
    size_t values, bytes; /* So far, with aliases expanded. */
    sw_error **err;
} reader;

typedef struct {
    size_t depth;
    bool numbers_as_text;
} place;

static json_t *read_value(reader *in, place at);

#define FAIL_AT(in, line, format, ...)                                                                                 \
    sw_error_raise((in)->err, SW_FAILED, "bad_yaml", "line %zu: " format, (in)->options.lines_before + (line),         \
                   __VA_ARGS__)
#define FAIL(in, ...) FAIL_AT(in, (in)->event.start_mark.line + 1, __VA_ARGS__)

/* libyaml's words for these two slips do not say what to look for, and neither can be seen in an editor. */
static void hint_at_invisible_cause(const reader *in, size_t failed_line)
{
    sw_str rest = in->text, line;
    for (size_t number = 0; number <= failed_line && sw_str_next_line(&rest, &line); number++) {
        if (sw_str_contains(line, ":" NO_BREAK_SPACE))
            sw_error_hint(in->err, "line %zu has a no-break space after its colon; type a plain one",
                          in->options.lines_before + number + 1);
        while (sw_str_take_prefix(&line, " "))
            continue;
        if (number == failed_line && sw_str_starts_with(line, "\t"))
            sw_error_hint(in->err, "that line is indented with a tab, and YAML takes only spaces");
    }
}

static bool advance(reader *in)
{
    yaml_event_delete(&in->event);
    if (yaml_parser_parse(&in->parser, &in->event))
        return true;
    const yaml_parser_t *parser = &in->parser;
    const size_t line = parser->error == YAML_READER_ERROR
                            ? sw_text_count_newlines(sw_str_slice(in->text, 0, parser->problem_offset))
                            : parser->problem_mark.line;
    if (parser->context && parser->context_mark.line != line)
        FAIL_AT(in, line + 1, "%s, %s from line %zu", parser->problem, parser->context,
                in->options.lines_before + parser->context_mark.line + 1);
    else
        FAIL_AT(in, line + 1, "%s", parser->problem ? parser->problem : "it is not YAML");
    hint_at_invisible_cause(in, line);
    return false;
}

static bool charge(reader *in, size_t depth, size_t bytes)
{
    if (depth > SW_YAML_MAX_DEPTH)
        return FAIL(in, "it is nested more than %d deep", SW_YAML_MAX_DEPTH);
    in->bytes += bytes;
    if (++in->values > SW_YAML_MAX_VALUES || in->bytes > (size_t)2 * SW_YAML_MAX_BYTES)
        return FAIL(in, "it is too large: with its aliases it passes %d values or 8 MiB", SW_YAML_MAX_VALUES);
    return true;
}

/* An alias costs what its value would cost if it were written out. */
static bool charge_copy(reader *in, json_t *value, size_t depth)
{
    if (!charge(in, depth, json_string_length(value)))
        return false;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!charge_copy(in, json_array_get(value, i), depth + 1))
            return false;
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        if (!charge(in, depth, strlen(key)) || !charge_copy(in, member, depth + 1))
            return false;
    return true;
}

static json_t *read_alias(reader *in, place at)
{
    const char *name = (const char *)in->event.data.alias.anchor;
    json_t *value = json_object_get(in->anchors, name);
    if (!value)
        FAIL(in, "`*%s` refers to no anchor; text that starts with `*` needs quotes", name);
    return value && charge_copy(in, value, at.depth) ? json_deep_copy(value) : NULL;
}

static bool scalar_text(reader *in, place at, sw_str *out)
{
    *out = (sw_str){(const char *)in->event.data.scalar.value, in->event.data.scalar.length};
    if (strlen(out->data) != out->length)
        return FAIL(in, "%s", "a text holds a NUL");
    return charge(in, at.depth, out->length);
}

static json_t *read_scalar(reader *in, place at)
{
    sw_str text;
    if (!scalar_text(in, at, &text))
        return NULL;
    const char *tag = (const char *)in->event.data.scalar.tag;
    if (in->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE || sw_equal(tag, YAML_STR_TAG) || sw_equal(tag, "!"))
        return sw_json_from_str(text);
    return sw_yaml_plain_value(text, at.numbers_as_text);
}

static json_t *read_list(reader *in, place at)
{
    SW_AUTO(json_t) list = json_array();
    while (advance(in)) {
        if (in->event.type == YAML_SEQUENCE_END_EVENT)
            return SW_STEAL(list);
        json_t *item = read_value(in, (place){at.depth + 1, at.numbers_as_text});
        if (!item)
            break;
        json_array_append_new(list, item);
    }
    return NULL;
}

static bool is_text_key(const reader *in, const char *key)
{
    for (const char *const *candidate = in->options.text_keys; candidate && *candidate; candidate++)
        if (sw_equal(*candidate, key))
            return true;
    return false;
}

/* Gathers the members of `<<: *one` or `<<: [*one, *other]`; the first to give a key wins. */
static bool merge(reader *in, json_t *merged, json_t *source)
{
    if (!json_is_array(source))
        return json_object_update_missing(merged, source) == 0 || FAIL(in, "%s", "`<<` needs a map or a list of maps");
    for (size_t i = 0; i < json_array_size(source); i++)
        if (!merge(in, merged, json_array_get(source, i)))
            return false;
    return true;
}

static bool read_member(reader *in, place at, json_t *map, json_t *merged)
{
    sw_str key_text;
    if (in->event.type != YAML_SCALAR_EVENT)
        return FAIL(in, "%s", "a key must be text; a value that starts with `{` or `[` needs quotes");
    if (!scalar_text(in, at, &key_text))
        return false;
    if (in->event.data.scalar.plain_implicit && sw_str_starts_with(key_text, NO_BREAK_SPACE))
        return FAIL(in, "%s", "it is indented with no-break spaces, and YAML takes only plain ones");
    SW_AUTO_FREE char *key = sw_str_dup(key_text);
    const bool is_merge = in->event.data.scalar.plain_implicit && sw_equal(key, "<<");
    if (!is_merge && json_object_get(map, key))
        return FAIL(in, "the key `%.100s` appears twice", key);

    const place inner = {at.depth + 1, at.numbers_as_text || (at.depth == 0 && is_text_key(in, key))};
    SW_AUTO(json_t) value = advance(in) ? read_value(in, inner) : NULL;
    if (!value)
        return false;
    return is_merge ? merge(in, merged, value)
                    : json_object_set(map, key, value) == 0 || FAIL(in, "%s", "a key is not UTF-8");
}

static json_t *read_map(reader *in, place at)
{
    SW_AUTO(json_t) map = json_object();
    SW_AUTO(json_t) merged = json_object();
    while (advance(in)) {
        if (in->event.type == YAML_MAPPING_END_EVENT) {
            json_object_update_missing(map, merged);
            return SW_STEAL(map);
        }
        if (!read_member(in, at, map, merged))
            break;
    }
    return NULL;
}

/* From the event that starts a value to the one that ends it. NULL on failure. */
static json_t *read_value(reader *in, place at)
{
    const yaml_event_t *event = &in->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(in, at);
    if (event->type != YAML_SCALAR_EVENT && !charge(in, at.depth, 0))
        return NULL;

    SW_AUTO_FREE char *anchor = NULL;
    json_t *value;
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = sw_strdup((const char *)event->data.scalar.anchor);
        value = read_scalar(in, at);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = sw_strdup((const char *)event->data.sequence_start.anchor);
        value = read_list(in, at);
    } else {
        anchor = sw_strdup((const char *)event->data.mapping_start.anchor);
        value = read_map(in, at);
    }
    if (value && anchor)
        json_object_set(in->anchors, anchor, value);
    return value;
}

static bool read_stream(reader *in, json_t **out)
{
    SW_AUTO(json_t) document = json_null();
    while (advance(in)) {
        const yaml_event_type_t type = in->event.type;
        if (type == YAML_STREAM_END_EVENT) {
            *out = SW_STEAL(document);
            return true;
        }
        if (type != YAML_DOCUMENT_START_EVENT)
            continue;
        const size_t line = in->event.start_mark.line + 1;
        SW_AUTO(json_t) value = advance(in) ? read_value(in, (place){0}) : NULL;
        if (!value)
            return false;
        /* A stray `---` at the end opens an empty document, which hides nothing. */
        if (json_is_null(document))
            document = SW_STEAL(value);
        else if (!json_is_null(value))
            return FAIL_AT(in, line, "%s", "a second document starts here, and only one is read");
    }
    return false;
}

size_t sw_find_conflict_marker(sw_str text)
{
    text = sw_text_without_bom(text);
    size_t number = 1;
    for (sw_str line; sw_str_next_line(&text, &line); number++)
        if (sw_str_starts_with(line, "<<<<<<<") || sw_str_starts_with(line, ">>>>>>>") || sw_str_is(line, "======="))
            return number;
    return 0;
}

bool sw_yaml_parse(sw_str text, const sw_yaml_options *options, json_t **out, sw_error **err)
{
    if (text.length > SW_YAML_MAX_BYTES)
        return sw_error_raise(err, SW_FAILED, "bad_yaml", "line 1: it is larger than 4 MiB");
    SW_AUTO(json_t) anchors = json_object();
    reader in = {.options = options ? *options : (sw_yaml_options){0}, .anchors = anchors, .err = err};

    SW_AUTO_BUF sw_buf clean = {0};
    const size_t bad_line = sw_text_decode(text, &clean);
    if (bad_line) {
        FAIL_AT(&in, bad_line, "%s", "it is not UTF-8");
        return sw_error_hint(err, "save the file as UTF-8");
    }
    in.text = (sw_str){sw_buf_text(&clean), clean.length};
    const size_t conflict_line = sw_find_conflict_marker(in.text);
    if (conflict_line) {
        FAIL_AT(&in, conflict_line, "%s", "found a merge conflict marker");
        return sw_error_hint(err, "resolve the conflict, then run the command again");
    }

    if (!yaml_parser_initialize(&in.parser))
        abort();
    yaml_parser_set_input_string(&in.parser, (const unsigned char *)in.text.data, in.text.length);
    const bool done = read_stream(&in, out);
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.parser);
    return done;
}

bool sw_yaml_parse_map(sw_str text, const sw_yaml_options *options, json_t **out, sw_error **err)
{
    SW_AUTO(json_t) value = NULL;
    if (!sw_yaml_parse(text, options, &value, err))
        return false;
    if (!json_is_object(value) && !json_is_null(value))
        return sw_error_raise(err, SW_FAILED, "bad_yaml", "line %zu: expected lines of `key: value`, found %s",
                              (options ? options->lines_before : 0) + 1,
                              json_is_array(value) ? "a list" : "plain text");
    *out = json_is_null(value) ? json_object() : SW_STEAL(value);
    return true;
}
