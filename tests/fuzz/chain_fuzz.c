/* Input: a chain's definition in YAML. One that is accepted is drawn, and values are made to flow through it. */
#include "format/yaml.h"
#include "swpm/agent/chain/draw.h"
#include "swpm/agent/chain/fit.h"
#include "swpm/agent/chain/flow.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Each step answers with its arguments. */
static void flow(const sw_chain *chain, const json_t *input, sw_arena *arena)
{
    sw_step_outcome outcomes[SW_CHAIN_MAX_STEPS] = {0};
    sw_step_set ended = 0;
    for (size_t position = 0; position < chain->steps.count; position++) {
        const size_t i = chain->order[position];
        const sw_chain_step *step = &chain->steps.items[i];
        if ((step->before & ~ended) || (ended & SW_STEP_BIT(i)))
            abort(); /* The order holds each step once, after all that it waits for. */
        SW_AUTO_FREE char *reason = sw_chain_step_skip_reason(chain, step, outcomes);
        outcomes[i].output = sw_json_own(arena, sw_chain_step_arguments(chain, step, input, outcomes));
        outcomes[i].status = reason ? SW_STEP_SKIPPED : SW_STEP_OK;
        ended |= SW_STEP_BIT(i);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(json_t) definition = NULL;
    SW_AUTO(sw_error) err = NULL;
    sw_chain *chain = NULL;
    if (!sw_yaml_parse((sw_str){(const char *)data, size}, NULL, &definition, NULL) ||
        !sw_chain_parse("fuzzed", definition, arena, &chain, &err))
        return 0;
    SW_AUTO_BUF sw_buf drawing = {0};
    sw_chain_draw(chain, &drawing);
    sw_chain_draw_mermaid(chain, &drawing);
    const sw_skill skill = {
        .name = "any", .parameters = (json_t *)chain->parameters, .returns = (json_t *)chain->parameters};
    const sw_skill *skills[SW_CHAIN_MAX_STEPS];
    for (size_t i = 0; i < chain->steps.count; i++)
        skills[i] = &skill;
    if (sw_chain_fit(chain, skills, &err))
        json_decref(sw_chain_input_schema(chain, skills));
    if (!sw_json_own(arena, sw_chain_to_json(chain)))
        abort();
    flow(chain, definition, arena);
    return 0;
}
