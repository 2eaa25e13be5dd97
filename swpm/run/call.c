/* The call path: resolve, verify, validate, gate, confine and run, filter, receipt. */
#include "swpm/run/call.h"
#include "format/chain/chain.h"
#include "format/support/text.h"
#include "swpm/run/call_record.h"
#include "swpm/run/callable.h"
#include "swpm/run/result.h"
#include "swpm/run/secrets.h"
#include "swpm/run/sessions.h"
#include "swpm/run/task.h"
#include "swpm/run/verdict.h"
#include <limits.h>
#include <unistd.h>

struct sw_runner {
    sw_chain_function *run_chain;
    sw_shelf shelf;
    sw_sessions sessions;
    sw_call_log log;
};

/* One call on its way. */
typedef struct {
    sw_runner *runner;
    const sw_call *call;
    const sw_callable *callable;
    const sw_skill *skill;
    sw_arena *arena;
    json_t *arguments;
    sw_grants grants; /* Those in force. */
    sw_call_record record;
    sw_session *spare; /* Opened ahead of need. May be NULL. */
    sw_session *used;  /* Kept until the receipt is written, which its sandbox spends tidying up. */
} passage;

sw_runner *sw_runner_new(sw_project *project, sw_chain_function *run_chain)
{
    sw_runner *runner = SW_NEW(sw_runner);
    *runner = (sw_runner){.run_chain = run_chain,
                          .shelf = {.project = project, .mutex = PTHREAD_MUTEX_INITIALIZER},
                          .sessions = {.mutex = PTHREAD_MUTEX_INITIALIZER},
                          .log = {.project = project, .mutex = PTHREAD_MUTEX_INITIALIZER}};
    return runner;
}

sw_project *sw_runner_project(const sw_runner *runner)
{
    return runner->shelf.project;
}

void sw_runner_tidy(sw_runner *runner)
{
    sw_sessions_expire(&runner->sessions);
}

void sw_runner_free(sw_runner *runner)
{
    if (!runner)
        return;
    sw_sessions_end(&runner->sessions);
    sw_shelf_clear(&runner->shelf);
    sw_receipt_writer_free(runner->log.writer);
    free(runner);
}

static bool is_chain(const passage *way)
{
    return way->runner->run_chain && sw_skill_is_chain(way->skill);
}

static bool check_runnable(const passage *way, sw_error **err)
{
    if (way->skill->entry_kind != SW_ENTRY_NONE || is_chain(way))
        return true;
    sw_error_raise(err, SW_FAILED, "not_runnable", "it has instructions or data, and no code to call");
    return sw_error_hint(err, "read it in the folder that `swpm which %s` prints", way->skill->name);
}

static bool check_answered(const passage *way, const sw_grants *for_this_call, sw_error **err)
{
    sw_strings open = {0};
    SW_EACH (permission, &way->callable->unanswered) {
        const bool network = sw_equal(*permission, "network");
        const bool withheld =
            (network && way->call->offline) ||
            (way->record.dry_run && (network || sw_str_starts_with(sw_str_from(*permission), "write:")));
        if (!withheld && !sw_grants_have_kind(for_this_call, *permission))
            SW_PUSH(way->arena, &open, *permission);
    }
    if (!open.count)
        return true;
    /* With no flags, the command of the hint would also hand over each variable that the manifest names. */
    sw_error_raise(err, SW_NEEDS_CONSENT, "needs_grant", "it asks for what has not been granted: %s",
                   sw_strings_join(way->arena, &open, ", "));
    return sw_error_hint(
        err, "if you trust it with that, run `swpm grant %s%s`; `swpm grant --help` shows how to grant less",
        way->skill->name,
        way->skill->env_vars.count ? sw_grants_flags(&way->callable->subject, &open, way->arena) : "");
}

static bool add_call_grants(passage *way, sw_grants *for_this_call, sw_error **err)
{
    const sw_call *call = way->call;
    sw_shelf *shelf = &way->runner->shelf;
    *for_this_call = sw_grants_empty(way->arena);
    if (!sw_grants_add(for_this_call, call->grants, shelf->project->context, ".", way->arena, err) ||
        !sw_variables_check(call->secrets, "secrets", err))
        return false;
    way->grants = sw_grants_empty(way->arena);
    sw_grants_merge(&way->grants, &way->callable->grants, way->arena);
    sw_grants_merge(&way->grants, for_this_call, way->arena);

    sw_grants judged = *for_this_call;
    if (json_object_size(call->secrets))
        judged.secrets = (json_t *)call->secrets;
    pthread_mutex_lock(&shelf->mutex);
    const bool allowed = sw_grants_check_policy(&judged, call->unconfined, way->callable->subject.project, err);
    pthread_mutex_unlock(&shelf->mutex);
    return allowed;
}

static bool settle_grants(passage *way, sw_error **err)
{
    const sw_call *call = way->call;
    sw_grants for_this_call = {0};
    way->grants = way->callable->grants;
    if ((call->grants || call->secrets || call->unconfined) && !add_call_grants(way, &for_this_call, err))
        return false;
    if (call->unconfined && (way->record.dry_run || call->offline))
        return sw_error_usage(err, "only the sandbox can keep a call %s, so it cannot be unconfined",
                              way->record.dry_run ? "a dry run" : "offline");

    sw_permissions *permissions = &way->grants.permissions;
    permissions->network &= !call->offline && !way->record.dry_run;
    if (way->record.dry_run) {
        /* What it could have written, it can still read. */
        sw_strings readable = {0};
        SW_EACH (path, &permissions->read)
            SW_PUSH(way->arena, &readable, *path);
        SW_EACH (path, &permissions->write)
            sw_strings_add_once(way->arena, &readable, *path);
        permissions->read = readable;
        permissions->write = (sw_strings){0};
    }
    way->record.grants = &way->grants;
    return call->unconfined || is_chain(way) || check_answered(way, &for_this_call, err);
}

static bool count_against_task(const passage *way, sw_error **err)
{
    if (!way->call->task)
        return true;
    SW_AUTO_FREE char *identity = sw_format("%s %s", way->skill->name, sw_digest_hex(&way->record.arguments).text);
    const sw_digest call = sw_sha256(sw_str_from(identity));
    return sw_task_admit(sw_runner_project(way->runner), way->call->task, &call, &way->callable->limits, err);
}

/* `asking` is the skill's own question, and NULL when it is we who ask, before a destructive skill has run. */
static bool get_confirmation(passage *way, sw_error **asking, sw_error **err)
{
    const sw_call *call = way->call;
    const json_t *preview = asking ? json_object_get((*asking)->details, "result") : NULL;
    SW_AUTO_BUF sw_buf text = {0};
    sw_buf_printf(&text, "Let `%s` go ahead%s? Its arguments are ", way->skill->name,
                  preview ? "" : " with something that cannot be undone");
    sw_json_write(way->arguments, 0, &text);
    if (preview) {
        sw_buf_add_text(&text, " and it says ");
        sw_json_write(preview, 0, &text);
    }
    SW_AUTO_BUF sw_buf shown = {0};
    sw_text_add_printable(&shown, sw_buf_view(&text));
    const sw_question question = {way->skill->name, way->arguments, preview, shown.data};
    const sw_answer answer = call->confirm ? call->confirm(call->user, &question) : SW_ANSWER_NONE;
    if (answer == SW_ANSWER_YES) {
        way->record.confirmed_by = call->confirm_via ? call->confirm_via : "callback";
        return true;
    }
    if (answer == SW_ANSWER_NO)
        return sw_error_raise(err, SW_NEEDS_CONSENT, "declined", "the user declined it");

    if (asking) {
        sw_error_move(err, asking);
    } else {
        sw_error_raise(err, SW_NEEDS_CONSENT, "needs_confirmation", "it is destructive, and needs confirmation");
        (*err)->details = json_object();
    }
    sw_json_set_text((*err)->details, "question", shown.data);
    return sw_error_hint(err, "only the user can confirm it, with `--confirm`; `--dry-run` tries it with no effect");
}

/* Calls may share a worker when all that it was started with is the same. */
static sw_digest session_key(const passage *way)
{
    const sw_call *call = way->call;
    char directory[PATH_MAX];
    SW_AUTO_BUF sw_buf facts = {0};
    sw_buf_add_bytes(&facts, way->callable->fingerprint.bytes, SW_DIGEST_BYTES);
    sw_buf_add_bytes(&facts, (const bool[]){call->unconfined, call->offline, call->store != NULL}, 3);
    if (call->grants)
        sw_json_write(sw_json_own(way->arena, sw_grants_to_json(&way->grants)), 0, &facts);
    sw_buf_add_char(&facts, '\0');
    if (call->secrets)
        sw_json_write(call->secrets, JSON_SORT_KEYS, &facts);
    sw_buf_add_char(&facts, '\0');
    sw_buf_add_text(&facts, call->store);
    sw_buf_add_char(&facts, '\0');
    sw_buf_add_text(&facts, getcwd(directory, sizeof directory));
    return sw_sha256(sw_buf_view(&facts));
}

static bool get_session(passage *way, sw_session **out, sw_error **err)
{
    const sw_call *call = way->call;
    const sw_digest key = session_key(way);
    *out = way->record.dry_run ? NULL : sw_sessions_take(&way->runner->sessions, &key);
    if (*out)
        return true;
    const sw_session_options options = {.subject = &way->callable->subject,
                                        .grants = &way->grants,
                                        .secrets = call->secrets,
                                        .store = call->store,
                                        .state = way->record.dry_run ? SW_STATE_COPIED : SW_STATE_LASTING,
                                        .memory_mib = way->callable->limits.memory_mib,
                                        .unconfined = call->unconfined};
    *out = SW_STEAL(way->spare);
    if (!sw_session_start(&options, out, err))
        return false;
    (*out)->key = key;
    return true;
}

static bool run_worker(passage *way, json_t **result, sw_error **err)
{
    const sw_call *call = way->call;
    const bool dry_run = way->record.dry_run;
    SW_AUTO(sw_session) session = NULL;
    if (!get_session(way, &session, err))
        return false;

    SW_AUTO_BUF sw_buf input = {0};
    sw_callable_write_input(way->callable, way->arguments, way->record.confirmed_by != NULL, dry_run, &input);
    const sw_request request = {
        .input = sw_buf_view(&input),
        .last = call->last || dry_run,
        .timeout_seconds = sw_limits_timeout(&way->callable->limits, way->skill, call->timeout_seconds),
        .cancelled = {call->cancelled, &sw_runner_project(way->runner)->context->cancelled},
    };
    const sw_verdict_facts facts = {
        .subject = &way->callable->subject,
        .session = session,
        .returns = way->callable->returns,
        .arguments = way->arguments,
        .grants = &way->grants,
        .without_network = dry_run || call->offline || sw_strings_contain(&way->grants.declined, "network"),
        .trial = dry_run,
    };
    SW_AUTO_REPLY sw_reply reply = {0};
    const bool answered = sw_session_exchange(session, request, &reply, err) && sw_verdict_reach(&facts, &reply, err);
    if (reply.log.length && call->on_log)
        call->on_log(call->user, sw_buf_view(&reply.log));
    if (!answered) {
        sw_sessions_return(&way->runner->sessions, SW_STEAL(session));
        return false;
    }
    way->used = SW_STEAL(session);
    *result = SW_STEAL(reply.result);
    return true;
}

static bool run_chain(passage *way, json_t **result, sw_error **err)
{
    sw_call call = *way->call;
    call.dry_run = way->record.dry_run;
    if (!way->runner->run_chain(way->runner, &call, way->skill, way->arguments, result, err))
        return false;
    sw_result_filter(*result, way->skill->returns);
    return true;
}

static bool run_confirmed(passage *way, json_t **result, sw_error **err)
{
    way->record.confirmed_by = way->call->confirmed_by;
    const bool must_ask = way->skill->destructive && !way->record.confirmed_by && !way->record.dry_run;
    if ((must_ask && !get_confirmation(way, NULL, err)) || !sw_call_record_start(&way->record, err))
        return false;
    if (is_chain(way))
        return run_chain(way, result, err);

    SW_AUTO(sw_error) first = NULL;
    if (run_worker(way, result, &first))
        return true;
    if (!sw_error_is(first, "needs_confirmation"))
        return sw_error_move(err, &first);
    if (way->record.confirmed_by) {
        sw_error_reclassify(&first, SW_FAILED, "skill_error");
        sw_error_wrap(&first, "it has been confirmed, and does not go ahead");
        return sw_error_move(err, &first);
    }
    /* The run that asked and the one that goes ahead each have their own receipts. */
    sw_call_record asked = way->record;
    return get_confirmation(way, &first, err) && sw_call_record_finish(&asked, NULL, first, err) &&
           sw_call_record_start(&way->record, err) && run_worker(way, result, err);
}

static bool pass_through(passage *way, json_t **result, sw_error **err)
{
    const sw_call *call = way->call;
    if (!sw_shelf_borrow(&way->runner->shelf, call->skill ? call->skill : "", &way->callable, &way->record.refused,
                         err))
        return false;
    way->skill = way->callable->subject.skill;
    way->record.subject = &way->callable->subject;
    if (call->from_model && way->skill->user_only)
        return sw_error_refuse(err, "user_only", "`%s` may be called by the user, and not by a model",
                               way->skill->name);
    /* Someone who sees this argument takes the call for harmless, so it must be, whatever the skill makes of it. */
    way->record.dry_run |= json_is_true(json_object_get(call->arguments, "dry_run"));

    if (call->check_only) {
        *result = json_null();
        if (sw_callable_validate(way->callable, call->arguments, &way->arguments, err))
            return true;
    } else if (check_runnable(way, err) && count_against_task(way, err) &&
               sw_callable_validate(way->callable, call->arguments, &way->arguments, err) && settle_grants(way, err) &&
               run_confirmed(way, result, err)) {
        return true;
    }
    return sw_error_wrap(err, way->record.start ? "the call of `%s` did not succeed" : "cannot call `%s`",
                         way->skill->name);
}

bool sw_runner_call(sw_runner *runner, const sw_call *call, json_t **result, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) failure = NULL;
    SW_AUTO(json_t) answer = NULL;
    passage way = {.runner = runner, .call = call, .arena = arena};
    if (!call->check_only && !sw_call_record_begin(&runner->log, call, &way.record, err))
        return false;
    /* A lone call has no warm worker, so its sandbox starts while we verify. A failure is met again when it matters. */
    if (call->last && !call->check_only)
        (void)!sw_session_open(sw_runner_project(runner)->context, &way.spare, NULL);
    pass_through(&way, &answer, &failure);
    sw_session_free(way.spare);

    /* By now the skill has done its work, and its caller must hear of that. The `start` receipt stands. */
    SW_AUTO(sw_error) unrecorded = NULL;
    if (!call->check_only && !sw_call_record_finish(&way.record, answer, failure, &unrecorded))
        sw_context_warn_of(sw_runner_project(runner)->context, unrecorded, "the call's outcome is not on record");
    if (way.used)
        sw_sessions_return(&runner->sessions, way.used);
    json_decref(way.arguments);
    free(way.record.refused);
    if (way.callable)
        sw_shelf_return(&runner->shelf, way.callable);
    if (failure)
        return sw_error_move(err, &failure);
    *result = SW_STEAL(answer);
    return true;
}
