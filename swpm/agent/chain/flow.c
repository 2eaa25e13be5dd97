/* How values flow through a chain: `host.`, `prev.`, `next.`, `steps.` and `when`. */
#include "swpm/agent/chain/flow.h"
#include "format/schema/schema.h"
#include "format/yaml.h"

/* Dots walk maps only. NULL when the path leads nowhere. */
static json_t *value_at(const json_t *value, const char *path)
{
    sw_str rest = sw_str_from(path);
    for (sw_str key; value && sw_str_next(&rest, '.', &key);)
        value = json_object_getn(value, key.data, key.length);
    return (json_t *)value;
}

static void outputs_map(const sw_chain_step *step, const json_t *output, sw_binding_kind kind, json_t *target)
{
    SW_EACH (binding, &step->outputs) {
        json_t *value = value_at(output, binding->name);
        if (binding->kind == kind && (value || !strchr(binding->name, '.')))
            json_object_set(target, binding->path, value ? value : json_null());
    }
}

json_t *sw_chain_step_arguments(const sw_chain *chain, const sw_chain_step *step, const json_t *input,
                                const sw_step_outcome *outcomes)
{
    sw_step_set ran = 0;
    for (size_t i = 0; i < chain->steps.count; i++)
        if ((step->before & SW_STEP_BIT(i)) && outcomes[i].status != SW_STEP_SKIPPED)
            ran |= SW_STEP_BIT(i);
    const sw_step_set handing = sw_chain_latest(chain, ran);

    SW_AUTO(json_t) host = input ? json_copy((json_t *)input) : json_object();
    SW_AUTO(json_t) next = json_object();
    const json_t *sources[SW_BINDING_STEP + 1] = {[SW_BINDING_HOST] = host, [SW_BINDING_NEXT] = next};
    for (size_t position = 0; position < chain->steps.count; position++) {
        const size_t i = chain->order[position];
        if (!(ran & SW_STEP_BIT(i)) || outcomes[i].status != SW_STEP_OK)
            continue;
        sources[SW_BINDING_PREV] = outcomes[i].output;
        outputs_map(&chain->steps.items[i], outcomes[i].output, SW_BINDING_HOST, host);
        if (handing & SW_STEP_BIT(i))
            outputs_map(&chain->steps.items[i], outcomes[i].output, SW_BINDING_NEXT, next);
    }

    json_t *arguments = json_copy(next);
    json_object_update(arguments, (json_t *)step->params);
    SW_EACH (binding, &step->inputs) {
        if (binding->kind == SW_BINDING_STEP)
            sources[SW_BINDING_STEP] =
                outcomes[binding->step].status == SW_STEP_OK ? outcomes[binding->step].output : NULL;
        json_t *value = value_at(sources[binding->kind], binding->path);
        if (value)
            json_object_set(arguments, binding->name, value);
    }
    return arguments;
}

/* Skillware reads `yes` as true and compares as Python does, where true is 1. */
static bool condition_holds(const json_t *found, const json_t *wanted)
{
    bool truth = false;
    if (json_is_boolean(found) && sw_yaml_to_bool(wanted, &truth))
        return json_is_true(found) == truth;
    if (json_is_boolean(found) && json_is_number(wanted))
        return json_number_value(wanted) == json_is_true(found);
    if (json_is_number(found) && json_is_boolean(wanted))
        return json_number_value(found) == json_is_true(wanted);
    return sw_schema_values_equal(found, wanted);
}

char *sw_chain_step_skip_reason(const sw_chain *chain, const sw_chain_step *step, const sw_step_outcome *outcomes)
{
    if (!step->when.field)
        return NULL;
    const char *id = chain->steps.items[step->when.step].id;
    const sw_step_outcome *prior = &outcomes[step->when.step];
    if (prior->status != SW_STEP_OK)
        return sw_format("step `%s` %s", id, prior->status == SW_STEP_FAILED ? "failed" : "was skipped");
    const json_t *found = value_at(prior->output, step->when.field);
    if (!found)
        return sw_format("step `%s` gave no `%s`", id, step->when.field);
    if (condition_holds(found, step->when.equals))
        return NULL;
    SW_AUTO_BUF sw_buf wanted = {0};
    sw_json_write(step->when.equals, 0, &wanted);
    return sw_format("`%s` of step `%s` is not %s", step->when.field, id, sw_buf_text(&wanted));
}
