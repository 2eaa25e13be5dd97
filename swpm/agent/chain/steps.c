/* Runs the steps of a chain that has been checked, each as soon as all that it needs have ended. */
#include "swpm/agent/chain/steps.h"
#include <pthread.h>

typedef struct {
    sw_runner *runner;
    const sw_chain *chain;
    const sw_skill *const *skills;
    const sw_call *call;
    sw_step_outcome *outcomes;
    pthread_mutex_t lock;
    pthread_mutex_t asking; /* A person answers one question at a time. */
    pthread_cond_t step_ended;
    sw_step_set started, ended;
    bool stopping;
    pthread_t helpers[SW_CHAIN_MAX_PARALLEL_STEPS - 1];
    size_t helper_count, idle_count;
} chain_run;

bool sw_chain_error_halts(const sw_error *error)
{
    return error->kind == SW_REFUSED || error->kind == SW_NEEDS_CONSENT || sw_error_is(error, "cancelled");
}

static sw_answer question_forward(void *user, const sw_question *question)
{
    chain_run *run = user;
    pthread_mutex_lock(&run->asking);
    const sw_answer answer = run->call->confirm(run->call->user, question);
    pthread_mutex_unlock(&run->asking);
    return answer;
}

static void log_forward(void *user, sw_str text)
{
    const chain_run *run = user;
    run->call->on_log(run->call->user, text);
}

/* A secret that is handed to a chain reaches only the steps whose skills declare it. */
static json_t *declared_only(const json_t *variables, const sw_skill *skill)
{
    json_t *kept = json_object();
    SW_EACH (variable, &skill->env_vars)
        if (json_object_get(variables, variable->name))
            json_object_set(kept, variable->name, json_object_get(variables, variable->name));
    return kept;
}

static json_t *step_grants(const json_t *grants, const sw_skill *skill)
{
    json_t *copy = json_copy((json_t *)grants);
    static const char *const by_name[] = {"env", "secrets"};
    for (size_t i = 0; i < SW_COUNT(by_name); i++)
        if (json_object_get(grants, by_name[i]))
            json_object_set_new(copy, by_name[i], declared_only(json_object_get(grants, by_name[i]), skill));
    return copy;
}

static sw_step_outcome step_call(chain_run *run, size_t index)
{
    const sw_chain_step *step = &run->chain->steps.items[index];
    sw_step_outcome outcome = {.skip_reason = sw_chain_step_skip_reason(run->chain, step, run->outcomes)};
    if (outcome.skip_reason) {
        outcome.status = SW_STEP_SKIPPED;
        return outcome;
    }
    SW_AUTO(json_t) arguments = sw_chain_step_arguments(run->chain, step, run->call->arguments, run->outcomes);
    SW_AUTO(json_t) secrets = run->call->secrets ? declared_only(run->call->secrets, run->skills[index]) : NULL;
    SW_AUTO(json_t) grants = step_grants(run->call->grants, run->skills[index]);
    SW_AUTO_FREE char *store =
        sw_format("%s:%s:%s", run->call->store ? run->call->store : "chain", run->chain->name, step->id);
    sw_call call = *run->call;
    call.skill = step->skill;
    call.arguments = arguments;
    call.secrets = secrets;
    call.grants = grants;
    call.store = store;
    call.via = "chain";
    call.from_model = false; /* The chain's author chose this skill. */
    call.confirm = call.confirm ? question_forward : NULL;
    call.on_log = call.on_log ? log_forward : NULL;
    call.user = run;
    json_t *result = NULL;
    outcome.status = sw_runner_call(run->runner, &call, &result, &outcome.error) ? SW_STEP_OK : SW_STEP_FAILED;
    if (outcome.error)
        result = json_incref(json_object_get(outcome.error->details, "result"));
    outcome.output = !result || json_is_object(result) ? result : json_pack("{s:o}", "result", result);
    return outcome;
}

static sw_step_set ready_steps(const chain_run *run)
{
    sw_step_set ready = 0;
    for (size_t i = 0; i < run->chain->steps.count && !run->stopping; i++)
        if (!(run->chain->steps.items[i].before & ~run->ended))
            ready |= SW_STEP_BIT(i);
    return ready & ~run->started;
}

/* The caller's thread works too, so a chain with no branches starts no thread. */
static void *steps_work(void *user)
{
    chain_run *run = user;
    pthread_mutex_lock(&run->lock);
    for (sw_step_set ready; (ready = ready_steps(run)) || run->started != run->ended;) {
        if (!ready) {
            run->idle_count++;
            pthread_cond_wait(&run->step_ended, &run->lock);
            run->idle_count--;
            continue;
        }
        const size_t index = (size_t)__builtin_ctzll(ready);
        run->started |= SW_STEP_BIT(index);
        if (ready != SW_STEP_BIT(index) && run->idle_count == 0 && run->helper_count < SW_COUNT(run->helpers) &&
            pthread_create(&run->helpers[run->helper_count], NULL, steps_work, run) == 0)
            run->helper_count++;
        pthread_mutex_unlock(&run->lock);
        const sw_step_outcome outcome = step_call(run, index);
        pthread_mutex_lock(&run->lock);
        run->outcomes[index] = outcome;
        run->ended |= SW_STEP_BIT(index);
        run->stopping |= outcome.error && (run->chain->stop_on_error || sw_chain_error_halts(outcome.error));
        pthread_cond_broadcast(&run->step_ended);
    }
    pthread_mutex_unlock(&run->lock);
    return NULL;
}

void sw_chain_steps_run(sw_runner *runner, const sw_chain *chain, const sw_skill *const *skills, const sw_call *call,
                        sw_step_outcome *outcomes)
{
    chain_run run = {
        .runner = runner,
        .chain = chain,
        .skills = skills,
        .call = call,
        .outcomes = outcomes,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .asking = PTHREAD_MUTEX_INITIALIZER,
        .step_ended = PTHREAD_COND_INITIALIZER,
    };
    steps_work(&run);
    for (size_t i = 0; i < run.helper_count; i++)
        pthread_join(run.helpers[i], NULL);
}
