/* Finds the entries of one map in the text of a YAML file, through libyaml's events. */
#include "format/yaml_outline.h"
#include <yaml.h>

typedef struct {
    yaml_event_type_t type;
    size_t start, end, column;
    const char *scalar;
    bool flow;
} event;

typedef struct {
    sw_str text;
    sw_arena *arena;
    SW_VEC(event) events;
    size_t characters, bytes; /* One position, counted both ways. */
} outliner;

static bool is_continuation(const outliner *reader, size_t offset)
{
    return offset < reader->text.length && ((unsigned char)reader->text.data[offset] & 0xC0) == 0x80;
}

/* libyaml counts characters. Marks come nearly in order, so stepping from the last one is linear in all. */
static size_t byte_offset(outliner *reader, yaml_mark_t mark)
{
    for (; reader->characters < mark.index && reader->bytes < reader->text.length; reader->characters++) {
        while (is_continuation(reader, ++reader->bytes)) {
        }
    }
    for (; reader->characters > mark.index; reader->characters--) {
        while (is_continuation(reader, --reader->bytes)) {
        }
    }
    return reader->bytes;
}

static bool read_events(outliner *reader, sw_error **err)
{
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)reader->text.data, reader->text.length);
    event next = {0};
    for (yaml_event_t raw; next.type != YAML_STREAM_END_EVENT && yaml_parser_parse(&parser, &raw);) {
        next = (event){.type = raw.type, .column = raw.start_mark.column};
        next.start = byte_offset(reader, raw.start_mark);
        next.end = byte_offset(reader, raw.end_mark);
        if (raw.type == YAML_SCALAR_EVENT)
            next.scalar = sw_arena_text(reader->arena, (const char *)raw.data.scalar.value);
        next.flow = raw.type == YAML_MAPPING_START_EVENT && raw.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        SW_PUSH(reader->arena, &reader->events, next);
        yaml_event_delete(&raw);
    }
    yaml_parser_delete(&parser);
    return next.type == YAML_STREAM_END_EVENT || sw_error_set(err, "it is not valid YAML");
}

static const event *skip_node(const event *node)
{
    int depth = 0;
    do {
        depth += node->type == YAML_MAPPING_START_EVENT || node->type == YAML_SEQUENCE_START_EVENT;
        depth -= node->type == YAML_MAPPING_END_EVENT || node->type == YAML_SEQUENCE_END_EVENT;
        node++;
    } while (depth > 0);
    return node;
}

/* Between tokens there is only punctuation, so a `#` there starts a comment. */
static void collect_comments(const outliner *reader, size_t from, size_t to, sw_strings *out)
{
    sw_str gap = sw_str_slice(reader->text, from, SW_MAX(from, to));
    for (sw_str line, comment; sw_str_next_line(&gap, &line);) {
        if (sw_str_cut(line, '#', NULL, &comment))
            SW_PUSH(reader->arena, out, sw_arena_format(reader->arena, "#%.*s", SW_STR_ARG(comment)));
    }
}

/* The end of the last token from `first` to before `limit`, and the comments on the way. */
static size_t measure(const outliner *reader, const event *first, const event *limit, sw_strings *comments)
{
    size_t end = first->start;
    for (const event *next = first; next < limit; next++) {
        if (!next->scalar && next->start == next->end) /* Block collections open and close without a token. */
            continue;
        collect_comments(reader, end, next->start, comments);
        end = SW_MAX(end, next->end);
    }
    while (end > first->start && strchr(" \t\r\n", reader->text.data[end - 1])) /* After a block scalar. */
        end--;
    return end;
}

static const event *find_key(const event *map, const char *name)
{
    for (const event *key = map + 1; key->type != YAML_MAPPING_END_EVENT; key = skip_node(skip_node(key))) {
        if (sw_equal(key->scalar, name))
            return key;
    }
    return NULL;
}

bool sw_yaml_outline_read(sw_str text, const char *const *path, sw_arena *arena, sw_yaml_outline *out, sw_error **err)
{
    outliner reader = {.text = text, .arena = arena};
    *out = (sw_yaml_outline){0};
    if (!read_events(&reader, err))
        return false;
    enum { ROOT = 2 }; /* After the starts of the stream and of the document. */
    if (reader.events.count <= ROOT || reader.events.items[ROOT].type != YAML_MAPPING_START_EVENT)
        return true;
    const event *map = &reader.events.items[ROOT];
    for (const event *key; path[out->depth] && (key = find_key(map, path[out->depth])); out->depth++) {
        if (key[1].type != YAML_MAPPING_START_EVENT || key[2].type == YAML_MAPPING_END_EVENT)
            break;
        map = key + 1;
        out->parent_key_end = key->end;
    }
    out->flow = map->flow;
    out->start = map->flow ? map->end - 1 : map->start;
    out->end = measure(&reader, map, skip_node(map), &out->comments);
    for (const event *key = map + 1, *next; key->type != YAML_MAPPING_END_EVENT; key = next) {
        next = skip_node(skip_node(key));
        sw_yaml_entry entry = {.key = key->scalar, .start = key->start, .key_end = key->end, .column = key->column};
        const size_t end = measure(&reader, key, next, &entry.comments);
        entry.end = SW_MAX(end, entry.key_end);
        SW_PUSH(arena, &out->entries, entry);
    }
    return true;
}
