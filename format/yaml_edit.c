/* Rewrites the entries that change, copies all other bytes, and checks that the result means what was asked. */
#include "format/yaml_edit.h"
#include "format/support/encoding.h"
#include "format/support/text.h"
#include "format/yaml.h"
#include "format/yaml_outline.h"

enum { INDENT = 2 };

typedef struct {
    sw_str text;
    const char *newline;
    size_t copied; /* How much of `text` has been dealt with. */
    sw_buf *out;
} editor;

static void copy_to(editor *edit, size_t position)
{
    if (position > edit->copied)
        sw_buf_add(edit->out, sw_str_slice(edit->text, edit->copied, position));
    edit->copied = SW_MAX(edit->copied, position);
}

static size_t line_end(const editor *edit, size_t position)
{
    while (position < edit->text.length && edit->text.data[position] != '\n' && edit->text.data[position] != '\r')
        position++;
    return position;
}

static size_t next_line(const editor *edit, size_t position)
{
    const size_t end = line_end(edit, position);
    const bool crlf = sw_str_starts_with(sw_str_slice(edit->text, end, SIZE_MAX), "\r\n");
    return SW_MIN(end + (crlf ? 2 : 1), edit->text.length);
}

static void start_line(editor *edit, size_t column)
{
    sw_buf_printf(edit->out, "%s%*s", edit->newline, (int)column, "");
}

static void write_flow_string(sw_buf *out, const char *text)
{
    SW_AUTO(json_t) quoted = strpbrk(text, ",[]{}:?") ? sw_json_from_text(text) : NULL;
    if (quoted)
        sw_json_write(quoted, 0, out);
    else
        sw_yaml_write_string(sw_str_from(text), out);
}

static void write_flow(sw_buf *out, const json_t *value)
{
    const char *separator = "";
    if (json_is_object(value)) {
        sw_buf_add_char(out, '{');
        const char *key;
        json_t *member;
        json_object_foreach ((json_t *)value, key, member) {
            sw_buf_add_text(out, separator);
            write_flow_string(out, key);
            sw_buf_add_text(out, ": ");
            write_flow(out, member);
            separator = ", ";
        }
        sw_buf_add_char(out, '}');
    } else if (json_is_array(value)) {
        sw_buf_add_char(out, '[');
        for (size_t i = 0; i < json_array_size(value); i++, separator = ", ") {
            sw_buf_add_text(out, separator);
            write_flow(out, json_array_get(value, i));
        }
        sw_buf_add_char(out, ']');
    } else if (json_is_string(value)) {
        write_flow_string(out, json_string_value(value));
    } else {
        sw_json_write(value, JSON_ENCODE_ANY, out);
    }
}

/* The colon after a key, and what stays on its line. */
static void write_head(sw_buf *out, const json_t *value)
{
    sw_buf_add_text(out, json_object_size(value) > 0 ? ":" : ": ");
    if (json_is_string(value))
        sw_yaml_write_string(sw_json_view(value), out);
    else if (json_object_size(value) == 0)
        write_flow(out, value);
}

/* Each member on a new line. Writes nothing for what is no map. */
static void write_members(editor *edit, const json_t *map, size_t column)
{
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)map, key, member) {
        if (edit->out->length > 0)
            start_line(edit, column);
        sw_yaml_write_string(sw_str_from(key), edit->out);
        write_head(edit->out, member);
        write_members(edit, member, column + INDENT);
    }
}

static void write_comments(editor *edit, const sw_strings *comments, size_t column)
{
    SW_EACH (comment, comments) {
        sw_buf_add_text(edit->out, *comment);
        start_line(edit, column);
    }
}

static void replace_block_entry(editor *edit, const sw_yaml_entry *entry, const json_t *value)
{
    copy_to(edit, entry->start);
    write_comments(edit, &entry->comments, entry->column); /* Their lines are going, so they move above the key. */
    copy_to(edit, entry->key_end);
    write_head(edit->out, value);
    edit->copied = entry->end;
    copy_to(edit, line_end(edit, entry->end));
    write_members(edit, value, entry->column + INDENT);
}

static void edit_block(editor *edit, const sw_yaml_outline *map, const json_t *changes, const json_t *added,
                       bool emptied)
{
    if (emptied && map->depth > 0) {
        const char *colon = memchr(edit->text.data + map->parent_key_end, ':', map->start - map->parent_key_end);
        copy_to(edit, colon ? (size_t)(colon - edit->text.data) + 1 : map->parent_key_end);
        sw_buf_add_text(edit->out, " {}");
    }
    size_t end = edit->text.length;
    SW_EACH (entry, &map->entries) {
        const json_t *value = entry->key ? json_object_get(changes, entry->key) : NULL;
        end = next_line(edit, entry->end);
        if (json_is_null(value)) {
            copy_to(edit, entry->start - SW_MIN(entry->column, entry->start));
            edit->copied = end;
        } else if (value) {
            replace_block_entry(edit, entry, value);
        }
    }
    if (json_object_size(added) == 0)
        return;
    copy_to(edit, end);
    sw_str written = sw_buf_view(edit->out);
    if (sw_str_take_suffix(&written, "\r\n") || sw_str_take_suffix(&written, "\n"))
        sw_buf_set_length(edit->out, written.length);
    write_members(edit, added, map->entries.count > 0 ? map->entries.items[0].column : 0);
    sw_buf_add_text(edit->out, edit->newline);
}

static void edit_flow(editor *edit, const sw_yaml_outline *map, const json_t *changes, const json_t *added)
{
    copy_to(edit, map->start + 1);
    if (map->comments.count > 0)
        sw_buf_add_char(edit->out, ' ');
    write_comments(edit, &map->comments, INDENT * (map->depth + 1));
    const char *separator = "";
    SW_EACH (entry, &map->entries) {
        const json_t *value = entry->key ? json_object_get(changes, entry->key) : NULL;
        if (json_is_null(value))
            continue;
        sw_buf_add_text(edit->out, separator);
        sw_buf_add(edit->out, sw_str_slice(edit->text, entry->start, value ? entry->key_end : entry->end));
        if (value) {
            sw_buf_add_text(edit->out, ": ");
            write_flow(edit->out, value);
        }
        separator = ", ";
    }
    SW_AUTO_BUF sw_buf rest = {0};
    write_flow(&rest, added);
    sw_buf_printf(edit->out, "%s%s", json_object_size(added) > 0 ? separator : "", rest.data + strlen("{"));
    edit->copied = map->end;
}

/* The map that the first `depth` keys of the path lead to, made where it is missing. */
static json_t *descend(json_t *map, const char *const *path, size_t depth)
{
    for (size_t i = 0; i < depth && path[i]; i++) {
        if (!json_is_object(json_object_get(map, path[i])))
            json_object_set_new(map, path[i], json_object());
        map = json_object_get(map, path[i]);
    }
    return map;
}

/* Returns the changes that changed something. */
static json_t *apply(json_t *map, const json_t *changes)
{
    json_t *effective = json_object();
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)changes, key, value) {
        const json_t *old = json_object_get(map, key);
        if (json_is_null(value) ? !old : json_equal(old, value))
            continue;
        json_object_set(effective, key, value);
        if (json_is_null(value))
            json_object_del(map, key);
        else
            json_object_set(map, key, value);
    }
    return effective;
}

static bool rewrite(editor *edit, const char *const *path, json_t *wanted, const json_t *effective, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_yaml_outline map;
    if (!sw_yaml_outline_read(edit->text, path, arena, &map, err))
        return false;
    json_t *target = descend(wanted, path, map.depth);
    const char *missing = path[map.depth];
    SW_AUTO(json_t) changes =
        missing ? json_pack("{sO}", missing, json_object_get(target, missing)) : json_copy((json_t *)effective);
    SW_AUTO(json_t) added = json_copy(changes);
    SW_EACH (entry, &map.entries) {
        if (entry->key)
            json_object_del(added, entry->key);
    }
    if (map.flow)
        edit_flow(edit, &map, changes, added);
    else
        edit_block(edit, &map, changes, added, json_object_size(target) == 0);
    copy_to(edit, edit->text.length);
    return true;
}

bool sw_yaml_update(sw_buf *text, const char *const *path, const json_t *changes, sw_error **err)
{
    const sw_str original = sw_buf_view(text);
    SW_AUTO(json_t) parsed = NULL;
    if (!sw_yaml_parse_map(original, NULL, &parsed, err))
        return false;
    SW_AUTO(json_t) wanted = json_deep_copy(parsed); /* Aliases share values in `parsed`. */
    SW_AUTO(json_t) effective = apply(descend(wanted, path, SIZE_MAX), changes);
    if (json_object_size(effective) == 0)
        return true;

    SW_AUTO_BUF sw_buf source = {0};
    if (sw_text_is_utf16(original)) /* As Windows PowerShell's `>` writes. The edited file is UTF-8. */
        sw_text_decode(original, &source);
    else
        sw_buf_add(&source, sw_text_without_bom(original));
    SW_AUTO_BUF sw_buf edited = {0};
    editor edit = {.text = {sw_buf_text(&source), source.length}, .out = &edited};
    edit.newline = sw_str_contains(edit.text, "\r\n") ? "\r\n" : "\n";
    SW_AUTO(json_t) result = NULL;
    if (!rewrite(&edit, path, wanted, effective, err))
        return false;
    if (!sw_yaml_parse_map(sw_buf_view(&edited), NULL, &result, NULL) || !json_equal(result, wanted)) {
        sw_error_set(err, "cannot change `%s` without changing something else",
                     json_object_iter_key(json_object_iter(effective)));
        return sw_error_hint(err,
                             "write that part of the file as plain `key: value` lines, without anchors or aliases");
    }
    sw_buf_set_length(text, original.length - sw_text_without_bom(original).length);
    sw_buf_add(text, sw_buf_view(&edited));
    return true;
}

bool sw_yaml_set(sw_buf *text, const char *const *path, const json_t *value, sw_error **err)
{
    size_t last = 0;
    while (path[last + 1])
        last++;
    SW_AUTO_FREE const char **parent = sw_alloc((last + 1) * sizeof(*parent));
    memcpy(parent, path, last * sizeof(*parent));
    SW_AUTO(json_t) changes = json_pack("{sO}", path[last], value);
    return sw_yaml_update(text, parent, changes, err);
}

bool sw_yaml_remove(sw_buf *text, const char *const *path, sw_error **err)
{
    return sw_yaml_set(text, path, json_null(), err);
}
