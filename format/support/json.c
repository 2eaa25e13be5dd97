/* JSON through jansson. */
#include "format/support/json.h"
#include "format/support/text.h"
#include <stdio.h>

bool sw_json_parse(sw_str text, json_t **out, sw_error **err)
{
    text = sw_text_without_bom(text);
    json_error_t problem;
    *out = json_loadb(text.data ? text.data : "", text.length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
    return *out || sw_error_raise(err, SW_FAILED, "invalid_json", "invalid JSON at line %d, column %d: %s",
                                  problem.line, problem.column, problem.text);
}

/* jansson hands over each token whole, and writes reals with 17 digits; this keeps the fewest that read back. */
static bool add_shortened_real(sw_buf *out, sw_str token)
{
    char text[40];
    if (token.length < 17 || token.length >= sizeof text)
        return false;
    memcpy(text, token.data, token.length);
    text[token.length] = '\0';
    char *end;
    const double value = strtod(text, &end);
    if (*end || !strpbrk(text, ".e"))
        return false;
    for (int digits = 15; digits < 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value && strpbrk(text, ".e")) {
            sw_buf_add_text(out, text);
            return true;
        }
    }
    return false;
}

typedef struct {
    sw_buf *out;
    bool in_string;
} json_writer;

static int write_token(const char *bytes, size_t length, void *user)
{
    json_writer *writer = user;
    if (length == 1 && *bytes == '"')
        writer->in_string = !writer->in_string;
    if (writer->in_string || !add_shortened_real(writer->out, (sw_str){bytes, length}))
        sw_buf_add_bytes(writer->out, bytes, length);
    return 0;
}

void sw_json_write(const json_t *value, size_t flags, sw_buf *out)
{
    json_writer writer = {.out = out};
    const size_t layout = flags & JSON_MAX_INDENT ? 0 : JSON_COMPACT;
    json_dump_callback(value ? value : json_null(), write_token, &writer, flags | layout | JSON_ENCODE_ANY);
}

const char *sw_json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

sw_str sw_json_view(const json_t *string)
{
    return json_is_string(string) ? (sw_str){json_string_value(string), json_string_length(string)} : SW_STR("");
}

json_t *sw_json_from_str(sw_str bytes)
{
    json_t *string = json_stringn(bytes.data ? bytes.data : "", bytes.length);
    if (string)
        return string;
    SW_AUTO_BUF sw_buf repaired = {0};
    sw_text_add_repaired(&repaired, bytes);
    return json_stringn(repaired.data, repaired.length);
}

json_t *sw_json_from_text(const char *text)
{
    return text ? sw_json_from_str(sw_str_from(text)) : json_null();
}

json_t *sw_json_from_strings(const sw_strings *strings)
{
    json_t *array = json_array();
    SW_EACH (text, strings)
        json_array_append_new(array, sw_json_from_text(*text));
    return array;
}

void sw_json_set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, sw_json_from_text(text));
}

sw_strings sw_json_to_strings(sw_arena *arena, const json_t *value)
{
    sw_strings strings = {0};
    for (size_t i = 0; i < SW_MAX(json_array_size(value), 1); i++) {
        const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;
        if (json_is_string(item))
            SW_PUSH(arena, &strings, sw_arena_str(arena, sw_json_view(item)));
    }
    return strings;
}

static void release_json(void *value)
{
    json_decref(value);
}

json_t *sw_json_own(sw_arena *arena, json_t *value)
{
    return sw_arena_own(arena, value, release_json);
}

json_t *sw_error_to_json(const sw_error *error)
{
    SW_AUTO_FREE char *message = sw_error_text(error);
    json_t *object = json_pack("{s:s, s:o, s:o}", "code", error->code, "message", sw_json_from_text(message), "hint",
                               sw_json_from_text(error->hint));
    if (error->details)
        json_object_update_missing(object, error->details);
    return object;
}
