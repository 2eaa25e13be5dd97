/* The order of a chain's steps, and whether each binding can ever hold a value. */
#include "format/chain/graph.h"

sw_str sw_binding_root(const char *path)
{
    sw_str root;
    sw_str_cut(sw_str_from(path), '.', &root, NULL);
    return root;
}

sw_step_set sw_chain_latest(const sw_chain *chain, sw_step_set among)
{
    sw_step_set latest = among;
    for (size_t i = 0; i < chain->steps.count; i++)
        if (among & SW_STEP_BIT(i))
            latest &= ~chain->steps.items[i].before;
    return latest;
}

bool sw_chain_provides(const sw_chain *chain, sw_step_set among, sw_binding_kind kind, const char *path)
{
    const sw_str root = sw_binding_root(path);
    for (size_t i = 0; i < chain->steps.count; i++) {
        if (!(among & SW_STEP_BIT(i)))
            continue;
        SW_EACH (output, &chain->steps.items[i].outputs)
            if (output->kind == kind && sw_str_is(root, output->path))
                return true;
    }
    return false;
}

static size_t first_of(sw_step_set set)
{
    return (size_t)__builtin_ctzll(set);
}

/* Every step that is left waits for another that is left, so following any of them long enough enters a cycle. */
static bool cycle_refuse(const sw_chain *chain, sw_step_set placed, sw_error **err)
{
    const sw_chain_step *steps = chain->steps.items;
    size_t start = first_of(~placed);
    for (size_t i = 0; i < chain->steps.count; i++)
        start = first_of(steps[start].needs & ~placed);
    SW_AUTO_BUF sw_buf cycle = {0};
    size_t at = start;
    do {
        sw_buf_printf(&cycle, "`%s` waits for ", steps[at].id);
        at = first_of(steps[at].needs & ~placed);
    } while (at != start);
    sw_error_set(err, "its steps form a cycle: %s`%s`", sw_buf_text(&cycle), steps[start].id);
    return sw_error_hint(err, "a step waits for each step that it names, and without `needs` for all above it");
}

static void step_place(sw_chain *chain, sw_chain_step *step)
{
    step->before = step->needs;
    for (size_t i = 0; i < chain->steps.count; i++) {
        if (step->needs & SW_STEP_BIT(i)) {
            step->before |= chain->steps.items[i].before;
            step->stage = SW_MAX(step->stage, chain->steps.items[i].stage + 1);
        }
    }
    step->needs = sw_chain_latest(chain, step->before);
}

bool sw_chain_order(sw_chain *chain, sw_error **err)
{
    sw_step_set placed = 0;
    for (size_t position = 0; position < chain->steps.count; position++) {
        size_t next = 0;
        while (next < chain->steps.count &&
               ((placed & SW_STEP_BIT(next)) || (chain->steps.items[next].needs & ~placed)))
            next++;
        if (next == chain->steps.count)
            return cycle_refuse(chain, placed, err);
        step_place(chain, &chain->steps.items[next]);
        chain->order[position] = next;
        placed |= SW_STEP_BIT(next);
    }
    return true;
}

sw_step_set sw_chain_handing_steps(const sw_chain *chain, const sw_chain_step *step)
{
    sw_step_set handing = step->before;
    for (size_t i = 0; i < chain->steps.count; i++)
        if ((step->before & SW_STEP_BIT(i)) && !chain->steps.items[i].when.field)
            handing &= ~chain->steps.items[i].before;
    return handing;
}

static const char *binding_fault(const sw_chain *chain, const sw_chain_step *step, const sw_binding *input)
{
    const sw_str root = sw_binding_root(input->path);
    switch (input->kind) {
    case SW_BINDING_PREV:
        if (step->needs & (step->needs - 1))
            return "several steps end just before this one; name one, as in `steps.ID.FIELD`";
        return step->needs ? NULL : "no step runs before this one";
    case SW_BINDING_NEXT:
        if (sw_chain_provides(chain, sw_chain_handing_steps(chain, step), SW_BINDING_NEXT, input->path))
            return NULL;
        return "no step just before this one hands that on in its `map_out`";
    case SW_BINDING_HOST:
        if (!chain->parameters || root.length == 0 ||
            json_object_getn(json_object_get(chain->parameters, "properties"), root.data, root.length) ||
            sw_chain_provides(chain, step->before, SW_BINDING_HOST, input->path))
            return NULL;
        return "`parameters` does not declare that, and no earlier step sets it";
    case SW_BINDING_STEP: break;
    }
    return NULL;
}

bool sw_chain_check_bindings(const sw_chain *chain, sw_error **err)
{
    SW_EACH (step, &chain->steps) {
        SW_EACH (input, &step->inputs) {
            const char *fault = binding_fault(chain, step, input);
            if (fault)
                return sw_error_set(err, "step `%s` takes `%s` from `%s`, but %s", step->id, input->name, input->text,
                                    fault);
        }
    }
    return true;
}
