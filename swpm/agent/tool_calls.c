/* Makes a model's tool calls, and answers each in its vendor's shape. */
#include "swpm/agent/tool_calls.h"
#include "swpm/agent/find.h"
#include "swpm/agent/plain_schema.h"

/* Some vendors send arguments as JSON text, and some models an empty text for none. */
static bool read_arguments(const sw_tool_call *call, sw_arena *arena, const json_t **out, sw_error **err)
{
    *out = json_is_null(call->arguments) ? NULL : call->arguments;
    if (json_is_string(*out)) {
        json_t *parsed = NULL;
        sw_str text = sw_str_trim(sw_json_view(*out));
        if (text.length > 0 && !sw_json_parse(text, &parsed, err)) {
            sw_error_reclassify(err, SW_INVALID_ARGUMENTS, "invalid_arguments");
            return sw_error_wrap(err, "the arguments are not JSON");
        }
        *out = sw_json_own(arena, parsed);
    }
    return !*out || json_is_object(*out) ||
           sw_error_raise(err, SW_INVALID_ARGUMENTS, "invalid_arguments", "the arguments must be a JSON object");
}

static bool make_call(sw_inventory *inventory, sw_runner *runner, const sw_tool_call *call, sw_call options,
                      json_t **result, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const json_t *arguments = NULL;
    sw_offer offer;
    if (!read_arguments(call, arena, &arguments, err) || !sw_offer_look_up(inventory, call->tool, &offer, err))
        return false;
    const json_t *plain = sw_json_own(arena, sw_plain_schema(sw_tool_from_skill(arena, offer.skill).parameters));
    options.from_model = true;
    options.skill = offer.skill->name;
    options.arguments = sw_json_own(arena, sw_plain_schema_restore(plain, arguments));
    return sw_runner_call(runner, &options, result, err);
}

bool sw_tool_calls_answer(sw_project *project, sw_runner *runner, const sw_vendor *vendor, const json_t *request,
                          const sw_call *options, json_t **out, int *failure, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_tool_calls calls;
    bool lone = false;
    SW_AUTO(sw_inventory) inventory = NULL;
    if (!sw_vendor_read_calls(vendor, request, arena, &calls, &lone, err) ||
        (calls.count > 0 && !sw_inventory_open(project, &inventory, err)))
        return false;
    SW_AUTO(json_t) results = json_array();
    int first_failure = 0;
    for (size_t i = 0; i < calls.count; i++) {
        SW_AUTO(sw_error) problem = NULL;
        SW_AUTO(json_t) value = NULL;
        sw_call each = *options;
        each.last = options->last && i + 1 == calls.count;
        bool failed = !make_call(inventory, runner, &calls.items[i], each, &value, &problem);
        if (failed) {
            value = sw_error_to_json(problem);
            first_failure = first_failure ? first_failure : (int)problem->kind;
        }
        json_array_append_new(results, sw_vendor_write_result(vendor, &calls.items[i], value, failed));
    }
    *out = json_incref(lone ? json_array_get(results, 0) : results);
    if (failure)
        *failure = first_failure;
    return true;
}
