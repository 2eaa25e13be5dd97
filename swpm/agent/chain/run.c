/* One run of a chain: everything that can be checked beforehand, then its steps, then its report. */
#include "swpm/agent/chain/run.h"
#include "format/schema/schema.h"
#include "swpm/agent/chain/fit.h"
#include "swpm/agent/chain/sources.h"
#include "swpm/agent/chain/steps.h"
#include "swpm/project/inventory.h"

/* How receipts name a run that was asked for as a chain. Only such a run reports every output. */
#define VIA_CHAIN_RUN "chain-run"

typedef struct {
    sw_arena *arena;
    sw_inventory *inventory;
    sw_strings packages; /* The packaged chains that are being looked into, outermost first. */
    size_t call_count;
} preflight;

static bool chain_prepare(preflight *check, const sw_chain *chain, const sw_skill **skills, sw_error **err);

static bool nested_prepare(preflight *check, const sw_skill *skill, sw_error **err)
{
    sw_chain *chain = NULL;
    if (!sw_chain_of_skill(skill, check->arena, &chain, err))
        return false;
    if (!chain)
        return true;
    const bool loops = sw_strings_contain(&check->packages, skill->name);
    SW_PUSH(check->arena, &check->packages, skill->name);
    if (loops || check->packages.count > SW_CHAIN_MAX_NESTING)
        return sw_error_raise(err, SW_FAILED, "invalid_chain", "chains %s: `%s`",
                              loops ? "call each other in a circle" : "are nested too deeply",
                              sw_strings_join(check->arena, &check->packages, "` calls `"));
    const bool prepared =
        chain_prepare(check, chain, SW_ARENA_ARRAY(check->arena, const sw_skill *, chain->steps.count), err);
    check->packages.count--;
    return prepared;
}

static bool step_prepare(preflight *check, const sw_chain_step *step, const sw_skill **skill, sw_error **err)
{
    sw_installed *installed = NULL;
    if (++check->call_count > SW_CHAIN_MAX_CALLS)
        return sw_error_raise(err, SW_FAILED, "invalid_chain", "it would make more than %d calls", SW_CHAIN_MAX_CALLS);
    if (!sw_inventory_find(check->inventory, step->skill, &installed, err) ||
        !sw_installed_verify(check->inventory, installed, err) ||
        !sw_installed_skill(check->inventory, installed, skill, err))
        return false;
    if (!sw_skill_is_callable(*skill))
        return sw_error_raise(err, SW_FAILED, "not_runnable", "`%s` has nothing to run", installed->name);
    return nested_prepare(check, *skill, err);
}

/* Fills `skills` with an entry for each step. */
static bool chain_prepare(preflight *check, const sw_chain *chain, const sw_skill **skills, sw_error **err)
{
    for (size_t i = 0; i < chain->steps.count; i++)
        if (!step_prepare(check, &chain->steps.items[i], &skills[i], err))
            return sw_error_wrap(err, "step `%s` cannot work", chain->steps.items[i].id);
    return sw_chain_fit(chain, skills, err);
}

static bool input_check(const sw_chain *chain, const sw_skill *const *skills, const json_t *input, sw_error **err)
{
    SW_AUTO(json_t) document = sw_chain_input_schema(chain, skills);
    SW_AUTO(json_t) nothing = json_object();
    SW_AUTO(sw_schema) schema = NULL;
    if (input && !json_is_object(input))
        return sw_error_raise(err, SW_INVALID_ARGUMENTS, "invalid_arguments", "its input must be a JSON object");
    if (!sw_schema_compile(document, NULL, &schema, err))
        return sw_error_wrap(err, "its `parameters` are not a valid schema");
    return sw_schema_validate(schema, input ? input : nothing, err) || sw_error_wrap(err, "its input is not valid");
}

static json_t *step_report(const sw_chain *chain, size_t index, const sw_step_outcome *outcome, bool with_output)
{
    static const char *const statuses[] = {
        [SW_STEP_OK] = "ok", [SW_STEP_SKIPPED] = "skipped", [SW_STEP_FAILED] = "failed"};
    const sw_chain_step *step = &chain->steps.items[index];
    json_t *report = json_pack("{s:I,s:s,s:s,s:s}", "index", (json_int_t)index, "id", step->id, "skill_id",
                               step->skill_as_written, "status", statuses[outcome->status]);
    if (with_output)
        json_object_set(report, "output", outcome->output ? outcome->output : json_null());
    if (with_output || outcome->skip_reason)
        json_object_set_new(report, "skip_reason", sw_json_from_text(outcome->skip_reason));
    return report;
}

static json_t *report_make(const sw_chain *chain, const sw_step_outcome *outcomes, bool with_outputs)
{
    json_t *steps = json_array();
    json_t *errors = json_array();
    json_t *final = NULL;
    bool skipped = false;
    for (size_t i = 0; i < chain->steps.count; i++) {
        if (outcomes[chain->order[i]].status == SW_STEP_OK)
            final = outcomes[chain->order[i]].output;
        skipped |= outcomes[i].status == SW_STEP_SKIPPED;
        if (outcomes[i].status != SW_STEP_WAITING)
            json_array_append_new(steps, step_report(chain, i, &outcomes[i], with_outputs));
        SW_AUTO_FREE char *error = outcomes[i].error ? sw_error_text(outcomes[i].error) : NULL;
        if (error)
            json_array_append_new(errors, json_sprintf("step `%s`: %s", chain->steps.items[i].id, error));
    }
    const char *status = json_array_size(errors) > 0 ? "failed" : skipped ? "partial" : "ok";
    return json_pack("{s:s,s:s,s:o,s:O?,s:o}", "chain_name", chain->name, "status", status, "steps", steps, "final",
                     final, "errors", errors);
}

/* The failure that says most about what to do next: one that halts a chain, else the first. SIZE_MAX for none. */
static size_t chief_failure(const sw_chain *chain, const sw_step_outcome *outcomes)
{
    size_t chief = SIZE_MAX;
    for (size_t position = 0; position < chain->steps.count; position++) {
        const size_t i = chain->order[position];
        if (outcomes[i].error && sw_chain_error_halts(outcomes[i].error))
            return i;
        if (outcomes[i].error && chief == SIZE_MAX)
            chief = i;
    }
    return chief;
}

static bool steps_run(sw_runner *runner, const sw_chain *chain, const sw_skill *const *skills, const sw_call *call,
                      json_t **out, sw_error **err)
{
    sw_step_outcome outcomes[SW_CHAIN_MAX_STEPS] = {0};
    sw_chain_steps_run(runner, chain, skills, call, outcomes);
    json_t *report = report_make(chain, outcomes, sw_equal(call->via, VIA_CHAIN_RUN));
    const size_t failed = chief_failure(chain, outcomes);
    if (failed == SIZE_MAX) {
        *out = report;
    } else {
        sw_error *error = SW_STEAL(outcomes[failed].error);
        error->details = error->details ? error->details : json_object();
        json_object_set_new(error->details, "result", report);
        sw_error_add_context(&error, "step `%s` of the chain `%s` failed", chain->steps.items[failed].id, chain->name);
        sw_error_move(err, &error);
    }
    for (size_t i = 0; i < chain->steps.count; i++) {
        json_decref(outcomes[i].output);
        free(outcomes[i].skip_reason);
        sw_error_free(outcomes[i].error);
    }
    return failed == SIZE_MAX;
}

static bool chain_run(sw_runner *runner, const sw_chain *chain, bool packaged, const sw_call *call, json_t **report,
                      sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_inventory) inventory = NULL;
    if (!sw_inventory_open(sw_runner_project(runner), &inventory, err))
        return false;
    preflight check = {.arena = arena, .inventory = inventory};
    if (packaged)
        SW_PUSH(arena, &check.packages, chain->name);
    const sw_skill *skills[SW_CHAIN_MAX_STEPS];
    if (!chain_prepare(&check, chain, skills, err) || !input_check(chain, skills, call->arguments, err))
        return sw_error_wrap(err, "cannot run the chain `%s`", chain->name);
    if (!call->check_only)
        return steps_run(runner, chain, skills, call, report, err);
    *report = json_null();
    return true;
}

bool sw_chain_call(sw_runner *runner, const sw_call *call, const sw_skill *skill, const json_t *arguments,
                   json_t **result, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_chain *chain = NULL;
    sw_call inherited = *call;
    inherited.arguments = arguments;
    return sw_chain_of_skill(skill, arena, &chain, err) && chain_run(runner, chain, true, &inherited, result, err);
}

bool sw_chain_run(sw_runner *runner, const char *name, const sw_call *call, json_t **report, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_chain *chain = NULL;
    bool packaged = false;
    if (!sw_chain_find(sw_runner_project(runner), name, arena, &chain, &packaged, err))
        return false;
    sw_call whole = *call;
    whole.skill = chain->name;
    whole.via = VIA_CHAIN_RUN;
    /* A package is verified, gated and receipted as a whole, too. */
    if (packaged && !call->check_only)
        return sw_runner_call(runner, &whole, report, err);
    return chain_run(runner, chain, packaged, &whole, report, err);
}
