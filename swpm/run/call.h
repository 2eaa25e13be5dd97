/* The one way to call a skill, from every interface: resolve, verify, validate, gate, confine, filter, receipt. */
#pragma once
#include "format/skill.h"
#include "swpm/project/project.h"

typedef struct sw_runner sw_runner;
typedef struct sw_call sw_call;

/* Runs a skill whose manifest has a `chain`, in place of a worker. It may call sw_runner_call, on any thread. */
typedef bool sw_chain_function(sw_runner *runner, const sw_call *call, const sw_skill *skill, const json_t *arguments,
                               json_t **result, sw_error **err);

/* Borrows `project`, which must outlast it. Reads nothing yet. Threads may share a runner: calls run side by side,
 * each in a worker of its own, and workers that can take another call are kept warm. */
sw_runner *sw_runner_new(sw_project *project, sw_chain_function *run_chain); /* `run_chain` may be NULL. */
sw_project *sw_runner_project(const sw_runner *runner);
void sw_runner_tidy(sw_runner *runner); /* Ends the workers that have waited too long. */
void sw_runner_free(sw_runner *runner); /* Ends its workers. No call may be under way. Accepts NULL. */
SW_DEFINE_AUTO(sw_runner, sw_runner_free)

typedef struct {
    const char *skill;
    const json_t *arguments;
    const json_t *preview; /* The skill's own `needs_confirmation` answer. NULL when it has not run yet. */
    const char *text;      /* The whole question in words, safe for a terminal. */
} sw_question;

typedef enum {
    SW_ANSWER_NONE, /* Nobody could be asked: the call fails with "needs_confirmation". */
    SW_ANSWER_NO,   /* The call fails with "declined". */
    SW_ANSWER_YES,
} sw_answer;

/* All is borrowed for the call. Zero means the default. */
struct sw_call {
    const char *skill;       /* Its name, in any spelling. */
    const json_t *arguments; /* An object; NULL is an empty one. A `confirmed` member is cut. */
    const char *via;         /* For the receipt: "cli", "mcp", "chain", "library". */

    bool check_only; /* Validate the arguments and stop. */
    bool dry_run;    /* No write grants, no network, and a copy of its state that is thrown away. */
    bool unconfined; /* Without the sandbox, unless policy forbids it. */
    bool offline;    /* Without the network, and a result that was reached without it is accepted. */
    bool from_model; /* A model chose it, so a skill that is for users only is refused. */
    bool last;       /* No call follows, so keep no worker. */

    /* Who has confirmed this call beforehand, such as "flag". Never take it from a model. */
    const char *confirmed_by;
    /* Otherwise this is asked when confirmation is needed: on the calling thread, with no lock held. */
    sw_answer (*confirm)(void *user, const sw_question *question);
    const char *confirm_via; /* Who answers it, for the receipt: "terminal", "elicitation", "callback". */
    /* What the skill wrote besides its result, with secrets blanked. For people, never for the model. */
    void (*on_log)(void *user, sw_str text);
    void *user;

    /* For this call alone, on top of the user's: {"network": true, "read": [PATH], "write": [PATH],
     * "exec": [PROGRAM], "env": {NAME: VALUE}, "secrets": {NAME: SOURCE}}. Each member is optional. */
    const json_t *grants;
    const json_t *secrets; /* {NAME: VALUE}, handed to the skill for this call. */

    const char *task;  /* Calls with one task name share a cap and a check for repeats, across processes. */
    const char *store; /* Names a state store apart from the skill's usual one, as for a step of a chain. */
    int timeout_seconds;
    const atomic_bool *cancelled; /* Set it from any thread to end the call, with the code "cancelled". */
};

/* True: *result is the skill's answer (JSON's null for `check_only`), which the caller owns.
 *
 * False: *err has one of these codes, or one from resolving the name. Where the skill did answer, its filtered
 * answer is the "result" member of the error's details.
 *
 *     SW_INVALID_ARGUMENTS  invalid_arguments
 *     SW_NEEDS_CONSENT      needs_confirmation (details has "question"), declined, needs_grant
 *     SW_REFUSED            cannot_confine, protected_path, task_limit, repeated_call, policy, user_only
 *     SW_FAILED             skill_error (it answered with a `status` of error, failed or failure, or an `error`),
 *                           skill_crashed, bad_result, timeout, output_limit, memory_limit, process_limit, cancelled,
 *                           not_runnable, no_python, secret_unavailable
 */
SW_MUST_CHECK bool sw_runner_call(sw_runner *runner, const sw_call *call, json_t **result, sw_error **err);
