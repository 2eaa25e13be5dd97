/* Replaces each spelling of a secret by its name. */
#include "swpm/run/redact.h"
#include "format/support/codec.h"

static int longest_first(const void *a, const void *b)
{
    const size_t left = ((const sw_redaction *)a)->spelling.length;
    const size_t right = ((const sw_redaction *)b)->spelling.length;
    return (left < right) - (left > right);
}

static void add_spelling(sw_redactions *redactions, const char *name, sw_str spelling, sw_arena *arena)
{
    SW_EACH (known, redactions)
        if (sw_str_equal(known->spelling, spelling))
            return;
    SW_PUSH(arena, redactions, (sw_redaction){sw_str_from(sw_arena_str(arena, spelling)), sw_arena_text(arena, name)});
}

void sw_redactions_add(sw_redactions *redactions, const char *name, const char *value, sw_arena *arena)
{
    const sw_str plain = sw_str_from(value);
    if (plain.length < SW_REDACT_MIN_BYTES)
        return;
    add_spelling(redactions, name, plain, arena);

    SW_AUTO_BUF sw_buf text = {0};
    SW_AUTO(json_t) string = sw_json_from_str(plain);
    sw_json_write(string, 0, &text);
    add_spelling(redactions, name, sw_str_slice(sw_buf_view(&text), 1, text.length - 1), arena);
    static const char *const kept_in_urls[] = {"", "/"};
    for (size_t i = 0; i < SW_COUNT(kept_in_urls); i++) {
        sw_buf_set_length(&text, 0);
        sw_percent_encode(plain, kept_in_urls[i], &text);
        add_spelling(redactions, name, sw_buf_view(&text), arena);
    }
    sw_buf_set_length(&text, 0);
    sw_base64_encode(plain, &text);
    add_spelling(redactions, name, sw_buf_view(&text), arena);
    /* As the Python host writes an exception, which goes on to the model. */
    sw_buf_set_length(&text, 0);
    for (const char *at = value; *at; at++)
        sw_buf_add_char(&text, (char)((unsigned char)*at < ' ' ? ' ' : *at));
    add_spelling(redactions, name, sw_buf_view(&text), arena);

    /* One secret may hold another. */
    SW_SORT(redactions, longest_first);
}

static const char *find(sw_str text, sw_str spelling)
{
    return text.length ? memmem(text.data, text.length, spelling.data, spelling.length) : NULL;
}

bool sw_redact_text(const sw_redactions *redactions, sw_buf *text)
{
    bool changed = false;
    SW_EACH (redaction, redactions) {
        sw_str rest = sw_buf_view(text);
        sw_buf blanked = {0};
        for (const char *found; (found = find(rest, redaction->spelling));) {
            const size_t before = (size_t)(found - rest.data);
            sw_buf_add(&blanked, sw_str_slice(rest, 0, before));
            sw_buf_printf(&blanked, "[secret %s]", redaction->name);
            rest = sw_str_slice(rest, before + redaction->spelling.length, rest.length);
        }
        if (blanked.length) {
            sw_buf_add(&blanked, rest);
            sw_buf_release(text);
            *text = blanked;
            changed = true;
        }
    }
    return changed;
}

/* NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth. */
json_t *sw_redact_json(const sw_redactions *redactions, json_t *value)
{
    if (!redactions->count)
        return value;
    SW_AUTO(json_t) original = value;
    SW_AUTO_BUF sw_buf text = {0};
    json_t *member;
    if (json_is_object(value)) {
        json_t *copy = json_object();
        const char *key;
        json_object_foreach (value, key, member) {
            sw_buf_set_length(&text, 0);
            sw_buf_add_text(&text, key);
            sw_redact_text(redactions, &text);
            json_object_set_new(copy, sw_buf_text(&text), sw_redact_json(redactions, json_incref(member)));
        }
        return copy;
    }
    if (json_is_array(value)) {
        json_t *copy = json_array();
        size_t index;
        json_array_foreach (value, index, member)
            json_array_append_new(copy, sw_redact_json(redactions, json_incref(member)));
        return copy;
    }
    if (json_is_string(value))
        sw_buf_add(&text, sw_json_view(value));
    else if (json_is_number(value))
        sw_json_write(value, 0, &text);
    return sw_redact_text(redactions, &text) ? sw_json_from_str(sw_buf_view(&text)) : SW_STEAL(original);
}
