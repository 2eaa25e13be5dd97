/* What a skill writes. An input is a `returns` schema on one line, then output that serves as result and as log. */
#include "swpm/run/result.h"
#include "swpm/run/wants.h"

#define SECRET "hunter-two"

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_result(json_t *taken, const json_t *returns, const sw_redactions *redactions)
{
    SW_AUTO(json_t) result = sw_redact_json(redactions, taken);
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(result, 0, &text);
    require(!sw_str_contains(sw_buf_view(&text), SECRET));

    SW_AUTO(json_t) unfiltered = json_deep_copy(result);
    SW_AUTO_BUF sw_buf filtered = {0};
    sw_result_filter(result, returns);
    sw_json_write(result, 0, &filtered);
    require(filtered.length <= text.length && (returns || json_equal(result, unfiltered)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(json_t) returns = NULL;
    sw_str schema;
    sw_str output;
    sw_str_cut((sw_str){(const char *)data, size}, '\n', &schema, &output);
    if (!sw_json_parse(schema, &returns, NULL))
        returns = NULL;

    sw_session session = {.reach = {.arena = arena}};
    sw_redactions_add(&session.redactions, "KEY", SECRET, arena);
    SW_AUTO_REPLY sw_reply reply = {0};
    json_t *result = sw_output_take_result(output, &reply.log);
    require(reply.log.length <= output.length);
    if (result)
        check_result(result, returns, &session.redactions);

    sw_redact_text(&session.redactions, &reply.log);
    require(!sw_str_contains(sw_buf_view(&reply.log), SECRET));
    sw_wants wants = {.arena = arena, .session = &session, .grants = &(sw_grants){0}};
    sw_wants_from_log(&wants, &reply.log);
    sw_wants_from_failure(&wants, &reply, returns);
    require(wants.flags.count <= SW_MAX_WANTS);
    return 0;
}
