/* Reads what a skill wrote on its standard output. */
#include "swpm/run/result.h"

enum { MAX_CANDIDATES = 16 };

bool sw_output_opens_container(sw_str text)
{
    return sw_str_starts_with(text, "{") || sw_str_starts_with(text, "[");
}

/* A value that starts at `rest` and is alone on its last line. *after is what follows that line. */
static json_t *read_value(sw_str rest, sw_str *after)
{
    json_error_t parsed;
    SW_AUTO(json_t) value =
        json_loadb(rest.data, rest.length, JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &parsed);
    if (!value)
        return NULL;
    sw_str rest_of_line;
    sw_str_cut(sw_str_slice(rest, (size_t)parsed.position, rest.length), '\n', &rest_of_line, after);
    return sw_str_trim(rest_of_line).length ? NULL : SW_STEAL(value);
}

static bool opens_json_object(sw_str text)
{
    return sw_str_take_prefix(&text, "{") && sw_str_starts_with(sw_str_trim(text), "\"");
}

static bool is_inside_larger_value(sw_str before, sw_str after)
{
    before = sw_str_trim(before);
    after = sw_str_trim(after);
    return sw_str_ends_with(before, "},") || sw_str_ends_with(before, "[") || sw_str_starts_with(after, "]") ||
           sw_str_starts_with(after, "}");
}

json_t *sw_output_take_result(sw_str output, sw_buf *log)
{
    json_t *whole = NULL;
    if (sw_json_parse(output, &whole, NULL))
        return whole;

    /* Stray lines may stand before and after it. A result starts its first line with a bracket, and indents the rest.
     * When the last thing that looks like one is broken, nothing earlier may pass for it. */
    size_t start = output.length;
    for (int tried = 0; start > 0 && tried < MAX_CANDIDATES;) {
        const char *newline = memrchr(output.data, '\n', start - 1);
        start = newline ? (size_t)(newline - output.data) + 1 : 0;
        const sw_str before = sw_str_slice(output, 0, start);
        const sw_str rest = sw_str_slice(output, start, output.length);
        if (!sw_output_opens_container(rest))
            continue;
        tried++;
        sw_str after;
        SW_AUTO(json_t) value = read_value(rest, &after);
        if (value ? is_inside_larger_value(before, after) : opens_json_object(rest))
            break;
        if (value) {
            sw_buf_add(log, before);
            sw_buf_add(log, after);
            return SW_STEAL(value);
        }
    }
    sw_buf_add(log, output);
    return NULL;
}

static bool has_status(const json_t *result, const char *status)
{
    return sw_str_is_ignoring_case(sw_json_view(json_object_get(result, "status")), status);
}

bool sw_result_is_failure(const json_t *result)
{
    const json_t *error = json_object_get(result, "error");
    /* A number there is more likely a measurement, as in a controller's output. */
    return json_is_true(error) || json_string_length(error) || json_object_size(error) || json_array_size(error) ||
           has_status(result, "error") || has_status(result, "failed") || has_status(result, "failure");
}

bool sw_result_needs_confirmation(const json_t *result)
{
    return has_status(result, "needs_confirmation");
}

const char *sw_result_message(const json_t *result)
{
    const char *const places[] = {sw_json_text(result, "message"), sw_json_text(result, "error"),
                                  sw_json_text(json_object_get(result, "error"), "message"),
                                  sw_json_text(result, "agent_hint")};
    for (size_t i = 0; i < SW_COUNT(places); i++)
        if (places[i] && places[i][0])
            return places[i];
    return NULL;
}
