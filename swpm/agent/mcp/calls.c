/* Tool calls in flight: their threads, their cancellation, and their questions to a person.
 *
 * A call that needs a confirmation waits where it is, under both revisions, so nothing that it has done runs twice.
 * Its ticket is the id of our `elicitation/create` request, or the `requestState` that the client brings back: random,
 * known only to this process, good once, and only for the same tool and arguments. */
#include "format/schema/schema.h"
#include "format/support/codec.h"
#include "swpm/agent/mcp/server.h"
#include <time.h>

#define QUESTION_KEY "confirm"
enum { TICKET_DIGITS = 32, NANOSECONDS = 1000 * 1000 * 1000, DRAIN_WAIT_NS = NANOSECONDS / 10 };

struct mcp_call {
    mcp_call *next;
    mcp_request request; /* Owns `id` and `params`. No id: the client has been answered, and may come back. */
    bool started, lacked_elicitation;
    atomic_bool cancelled;
    char ticket[TICKET_DIGITS + 1]; /* Empty unless a question is open. */
    sw_answer answer;
};

struct mcp_calls {
    pthread_mutex_t lock;
    pthread_cond_t work_ready, changed;
    mcp_call *open; /* Oldest first. */
    size_t open_count, queued, asking, idle;
    pthread_t threads[SW_MCP_MAX_OPEN_CALLS];
    size_t thread_count;
    bool input_ended, closing;
};

static struct timespec deadline_in(int64_t nanoseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    nanoseconds += now.tv_nsec;
    return (struct timespec){.tv_sec = now.tv_sec + nanoseconds / NANOSECONDS, .tv_nsec = nanoseconds % NANOSECONDS};
}

static void *worker_main(void *user);

/* With the lock held. A call that waits for a person keeps its thread, but does not count as running. */
static bool workers_wake(mcp_calls *calls)
{
    if (calls->queued > calls->idle && calls->thread_count - calls->asking < SW_MCP_MAX_RUNNING_CALLS &&
        calls->thread_count < SW_COUNT(calls->threads) &&
        pthread_create(&calls->threads[calls->thread_count], NULL, worker_main, calls) == 0)
        calls->thread_count++;
    pthread_cond_signal(&calls->work_ready);
    return calls->thread_count > 0;
}

/* A client that fills in a form's defaults by itself must not thereby confirm. */
static json_t *elicitation(const sw_question *question)
{
    json_t *form = json_pack("{s:s,s:{s:{s:s,s:s,s:b}},s:[s]}", "type", "object", "properties", QUESTION_KEY, "type",
                             "boolean", "title", "Go ahead", "default", false, "required", QUESTION_KEY);
    return json_pack("{s:s,s:{s:o,s:o}}", "method", "elicitation/create", "params", "message",
                     sw_json_from_text(question->text), "requestedSchema", form);
}

/* With the lock held, which it drops while it writes: the client may be busy sending to us. */
static void question_send(mcp_calls *calls, mcp_call *call, const sw_question *question)
{
    sw_random_hex(call->ticket, TICKET_DIGITS);
    json_t *ticket = json_string(call->ticket);
    const mcp_request request = call->request;
    if (request.stateless)
        call->request.id = NULL;
    pthread_mutex_unlock(&calls->lock);
    if (request.stateless) {
        sw_mcp_reply(&request, json_pack("{s:s,s:{s:o},s:o}", "resultType", "input_required", "inputRequests",
                                         QUESTION_KEY, elicitation(question), "requestState", ticket));
        json_decref(request.id);
    } else {
        json_t *message = elicitation(question);
        json_object_set_new(message, "id", ticket);
        sw_mcp_send(request.mcp, message);
    }
    pthread_mutex_lock(&calls->lock);
}

static sw_answer person_ask(void *user, const sw_question *question)
{
    mcp_call *call = user;
    sw_mcp *mcp = call->request.mcp;
    mcp_calls *calls = mcp->calls;
    pthread_mutex_lock(&calls->lock);
    call->answer = SW_ANSWER_NONE;
    call->lacked_elicitation = !call->request.can_elicit;
    if (call->request.can_elicit && call->request.id && !call->cancelled) {
        calls->asking++;
        workers_wake(calls);
        question_send(calls, call, question);
        const struct timespec deadline = deadline_in((int64_t)SW_MCP_ANSWER_SECONDS * NANOSECONDS);
        while (call->ticket[0] && !call->cancelled && !calls->input_ended &&
               pthread_cond_timedwait(&calls->changed, &calls->lock, &deadline) == 0) {
        }
        calls->asking--;
    }
    json_t *withdrawn = call->ticket[0] && !call->request.stateless ? json_string(call->ticket) : NULL;
    call->ticket[0] = '\0';
    const sw_answer answer = call->answer;
    pthread_mutex_unlock(&calls->lock);
    if (withdrawn)
        sw_mcp_send(mcp,
                    json_pack("{s:s,s:{s:o}}", "method", "notifications/cancelled", "params", "requestId", withdrawn));
    return answer;
}

static json_t *text_content(const json_t *value)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(value, 0, &text);
    return json_pack("[{s:s,s:o}]", "type", "text", "text", json_stringn_nocheck(sw_buf_text(&text), text.length));
}

static void outcome_reply(const mcp_call *call, json_t *result, const sw_error *error)
{
    const mcp_request *request = &call->request;
    if (result) {
        const bool structured = request->stateless || json_is_object(result);
        sw_mcp_reply(request, json_pack("{s:o,s:O*}", "content", text_content(result), "structuredContent",
                                        structured ? result : NULL));
    } else if (sw_error_is(error, "unknown_tool")) {
        sw_mcp_reply_failure(request, MCP_INVALID_PARAMS, error);
    } else if (request->stateless && call->lacked_elicitation && sw_error_is(error, "needs_confirmation")) {
        sw_mcp_reply_error(request, MCP_MISSING_CAPABILITY,
                           json_pack("{s:{s:{}}}", "requiredCapabilities", "elicitation"),
                           "a person must confirm this call, and the client cannot ask one");
    } else {
        SW_AUTO(json_t) failure = json_pack("{s:o}", "error", sw_error_to_json(error));
        sw_mcp_reply(request, json_pack("{s:o,s:b}", "content", text_content(failure), "isError", true));
    }
}

static void log_forward(void *user, sw_str text)
{
    const mcp_call *call = user;
    sw_context_note(call->request.mcp->project->context, "%.*s", SW_STR_ARG(sw_str_trim(text)));
}

/* With no ticket open, no other thread changes the request. */
static void call_run(mcp_call *call)
{
    SW_AUTO(json_t) result = NULL;
    SW_AUTO(sw_error) err = NULL;
    sw_call details = {.via = "mcp",
                       .from_model = true,
                       .confirm = person_ask,
                       .confirm_via = "elicitation",
                       .on_log = log_forward,
                       .user = call,
                       .cancelled = &call->cancelled};
    if (call->cancelled)
        return;
    const bool succeeded = sw_mcp_tool_run(call->request.mcp, call->request.params, &details, &result, &err);
    if (call->request.id && !call->cancelled)
        outcome_reply(call, succeeded ? result : NULL, err);
}

static void call_close(mcp_calls *calls, mcp_call *call)
{
    mcp_call **link = &calls->open;
    while (*link && *link != call)
        link = &(*link)->next;
    *link = call->next;
    calls->open_count--;
    json_decref(call->request.id);
    json_decref(call->request.params);
    free(call);
    if (calls->input_ended)
        pthread_cond_broadcast(&calls->changed);
}

static void *worker_main(void *user)
{
    mcp_calls *calls = user;
    pthread_mutex_lock(&calls->lock);
    while (!calls->closing || calls->queued > 0) {
        mcp_call *call = calls->open;
        while (call && call->started)
            call = call->next;
        if (!call || calls->open_count - calls->queued - calls->asking >= SW_MCP_MAX_RUNNING_CALLS) {
            calls->idle++;
            pthread_cond_wait(&calls->work_ready, &calls->lock);
            calls->idle--;
            continue;
        }
        call->started = true;
        calls->queued--;
        pthread_mutex_unlock(&calls->lock);
        call_run(call);
        pthread_mutex_lock(&calls->lock);
        call_close(calls, call);
    }
    pthread_cond_broadcast(&calls->work_ready);
    pthread_mutex_unlock(&calls->lock);
    return NULL;
}

static mcp_call *ticket_find(const mcp_calls *calls, const json_t *ticket, bool stateless)
{
    mcp_call *call = calls->open;
    while (call && !(call->ticket[0] && call->request.stateless == stateless &&
                     sw_equal(call->ticket, json_string_value(ticket))))
        call = call->next;
    return call;
}

static void answer_give(mcp_calls *calls, mcp_call *call, const json_t *response)
{
    const char *action = sw_json_text(response, "action");
    const json_t *ticked = json_object_get(json_object_get(response, "content"), QUESTION_KEY);
    if (action)
        call->answer = sw_equal(action, "accept") && json_is_true(ticked) ? SW_ANSWER_YES : SW_ANSWER_NO;
    call->ticket[0] = '\0';
    pthread_cond_broadcast(&calls->changed);
}

static bool same_member(const json_t *a, const json_t *b, const char *key)
{
    const json_t *one = json_object_get(a, key);
    const json_t *other = json_object_get(b, key);
    return one && other ? sw_schema_values_equal(one, other) : one == other;
}

/* These two hold the lock, and return why the request is refused, or NULL. */
static const char *call_resume(mcp_calls *calls, const mcp_request *request)
{
    mcp_call *call = ticket_find(calls, json_object_get(request->params, "requestState"), true);
    if (!call || !same_member(call->request.params, request->params, "name") ||
        !same_member(call->request.params, request->params, "arguments"))
        return "this `requestState` has expired, was used already, or belongs to another call; call the tool afresh";
    call->request.id = json_incref(request->id);
    answer_give(calls, call, json_object_get(json_object_get(request->params, "inputResponses"), QUESTION_KEY));
    return NULL;
}

static const char *call_enqueue(mcp_calls *calls, const mcp_request *request)
{
    if (calls->open_count == SW_MCP_MAX_OPEN_CALLS)
        return "too many calls are open; wait for some to end";
    calls->queued++;
    if (!workers_wake(calls)) {
        calls->queued--;
        return "cannot start a thread";
    }
    mcp_call **end = &calls->open;
    while (*end)
        end = &(*end)->next;
    *end = SW_NEW(mcp_call);
    (*end)->request = *request;
    json_incref(request->id);
    json_incref(request->params);
    calls->open_count++;
    return NULL;
}

void sw_mcp_call_start(const mcp_request *request)
{
    const json_t *arguments = json_object_get(request->params, "arguments");
    if (!sw_json_text(request->params, "name") ||
        (arguments && !json_is_object(arguments) && !json_is_null(arguments))) {
        sw_mcp_reply_error(request, MCP_INVALID_PARAMS, NULL,
                           "a call needs a `name`, and `arguments` must be an object");
        return;
    }
    mcp_calls *calls = request->mcp->calls;
    const bool resumes = request->stateless && json_object_get(request->params, "requestState");
    pthread_mutex_lock(&calls->lock);
    const char *refusal = resumes ? call_resume(calls, request) : call_enqueue(calls, request);
    pthread_mutex_unlock(&calls->lock);
    if (refusal)
        sw_mcp_reply_error(request, resumes ? MCP_INVALID_PARAMS : MCP_INTERNAL_ERROR, NULL, "%s", refusal);
}

void sw_mcp_call_answer(mcp_calls *calls, const json_t *id, const json_t *elicitation_result)
{
    pthread_mutex_lock(&calls->lock);
    mcp_call *call = ticket_find(calls, id, false);
    if (call)
        answer_give(calls, call, elicitation_result);
    pthread_mutex_unlock(&calls->lock);
}

void sw_mcp_call_cancel(mcp_calls *calls, const json_t *id)
{
    pthread_mutex_lock(&calls->lock);
    for (mcp_call *call = calls->open; call; call = call->next)
        if (json_equal(call->request.id, id))
            call->cancelled = true;
    pthread_cond_broadcast(&calls->changed);
    pthread_mutex_unlock(&calls->lock);
}

bool sw_mcp_drain(sw_mcp *mcp)
{
    mcp_calls *calls = mcp->calls;
    const struct timespec deadline = deadline_in(DRAIN_WAIT_NS);
    pthread_mutex_lock(&calls->lock);
    calls->input_ended = true;
    pthread_cond_broadcast(&calls->changed);
    while (calls->open && pthread_cond_timedwait(&calls->changed, &calls->lock, &deadline) == 0) {
    }
    const bool drained = !calls->open;
    pthread_mutex_unlock(&calls->lock);
    return drained;
}

mcp_calls *sw_mcp_calls_new(void)
{
    mcp_calls *calls = SW_NEW(mcp_calls);
    pthread_mutex_init(&calls->lock, NULL);
    pthread_cond_init(&calls->work_ready, NULL);
    pthread_cond_init(&calls->changed, NULL);
    return calls;
}

void sw_mcp_calls_free(mcp_calls *calls)
{
    pthread_mutex_lock(&calls->lock);
    calls->closing = true;
    for (mcp_call *call = calls->open; call; call = call->next)
        call->cancelled = true;
    pthread_cond_broadcast(&calls->changed);
    pthread_cond_broadcast(&calls->work_ready);
    const size_t thread_count = calls->thread_count; /* A cancelled call asks nothing, so it starts no thread. */
    pthread_mutex_unlock(&calls->lock);
    for (size_t i = 0; i < thread_count; i++)
        pthread_join(calls->threads[i], NULL);
    pthread_cond_destroy(&calls->changed);
    pthread_cond_destroy(&calls->work_ready);
    pthread_mutex_destroy(&calls->lock);
    free(calls);
}
