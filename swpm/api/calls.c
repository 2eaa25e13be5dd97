/* The library's calls, blocking and as jobs. */
#include "format/support/platform.h"
#include "swpm/agent/chain/run.h"
#include "swpm/agent/tool_calls.h"
#include "swpm/api/handle.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

typedef struct {
    swpm *handle;
    const swpm_request *request;
} caller;

static sw_answer question_forward(void *user, const sw_question *question)
{
    const swpm_request *request = ((const caller *)user)->request;
    SW_AUTO_BUF sw_buf text = {0};

    SW_AUTO(json_t) asked = json_pack("{s:s,s:O?,s:o,s:O*}", "skill", question->skill, "arguments", question->arguments,
                                      "text", sw_json_from_text(question->text), "preview", question->preview);

    sw_json_write(asked, 0, &text);
    return request->confirm(request->user, sw_buf_text(&text)) ? SW_ANSWER_YES : SW_ANSWER_NO;
}

static void log_forward(void *user, sw_str text)
{
    sw_context_note(((const caller *)user)->handle->context, "%.*s", SW_STR_ARG(sw_str_trim(text)));
}

static bool request_dispatch(swpm *handle, const swpm_request *request, sw_call *call, json_t **out, sw_error **err)
{
    if (!!request->skill + !!request->chain + !!request->vendor != 1)
        return sw_error_usage(err, "a request needs exactly one of `skill`, `chain` and `vendor`");
    if (request->skill)
        return sw_runner_call(handle->runner, call, out, err);
    if (request->chain)
        return sw_chain_run(handle->runner, request->chain, call, out, err);
    const sw_vendor *vendor = NULL;
    return sw_vendor_find(request->vendor, &vendor, err) &&
           sw_tool_calls_answer(handle->project, handle->runner, vendor, call->arguments, call, out, NULL, err);
}

/* `call` holds only what a request cannot say. */
static swpm_status request_run(swpm *handle, const swpm_request *request, sw_call call, char **json)
{
    SW_AUTO(json_t) arguments = NULL;
    SW_AUTO(json_t) secrets = NULL;
    SW_AUTO(json_t) grants = NULL;
    sw_error *error = NULL;
    if (!sw_api_parse(request->arguments, "arguments", &arguments, &error) ||
        !sw_api_parse(request->grants, "grants", &grants, &error))
        return sw_api_return(NULL, error, json);
    /* The parser's own message would quote the text. */
    if (!sw_api_parse(request->secrets, "secrets", &secrets, NULL) || (secrets && !json_is_object(secrets))) {
        sw_error_usage(&error, "`secrets` is not a JSON object");
        return sw_api_return(NULL, error, json);
    }
    call.skill = request->skill;
    call.arguments = arguments;
    call.secrets = secrets;
    call.grants = grants;
    call.task = request->task;
    call.timeout_seconds = request->timeout_seconds;
    call.dry_run = request->dry_run;
    call.via = "library";
    call.confirm = request->confirm ? question_forward : NULL;
    call.confirm_via = "callback";
    call.on_log = log_forward;
    call.user = &(caller){.handle = handle, .request = request};
    json_t *result = NULL;
    const bool succeeded = request_dispatch(handle, request, &call, &result, &error);
    return sw_api_return(succeeded ? result : NULL, error, json);
}

swpm_status swpm_call(swpm *handle, const swpm_request *request, char **json)
{
    return request_run(handle, request, (sw_call){0}, json);
}

swpm_status swpm_validate(swpm *handle, const char *skill, const char *arguments, char **json)
{
    const swpm_request request = {.skill = skill, .arguments = arguments};
    return request_run(handle, &request, (sw_call){.check_only = true}, json);
}

struct swpm_job {
    sw_arena *arena;
    swpm *handle;
    swpm_request request;
    atomic_bool cancelled;
    int ended[2]; /* A pipe, once the thread has started. */
    pthread_t thread;
    swpm_status status;
    char *json;
};

static void *job_main(void *user)
{
    swpm_job *job = user;
    job->status = request_run(job->handle, &job->request, (sw_call){.cancelled = &job->cancelled}, &job->json);
    /* A byte, because closing our end would go unseen while a forked child of the host holds a copy. */
    while (write(job->ended[1], "", 1) < 0 && errno == EINTR) {
    }
    return NULL;
}

/* Returns an errno, or 0. The host's signals stay with the host's threads. */
static int job_launch(swpm_job *job)
{
    if (sw_platform_pipe(job->ended) != 0)
        return errno;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(&job->thread, NULL, job_main, job);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        close(job->ended[0]);
        close(job->ended[1]);
    }
    return failure;
}

swpm_job *swpm_job_start(swpm *handle, const swpm_request *request)
{
    sw_arena *arena = sw_arena_new();
    swpm_job *job = SW_ARENA_NEW(arena, swpm_job);
    *job = (swpm_job){.arena = arena, .handle = handle, .request = *request};
    swpm_request *copy = &job->request;
    const char **texts[] = {&copy->skill,   &copy->chain,  &copy->vendor, &copy->arguments,
                            &copy->secrets, &copy->grants, &copy->task};
    for (size_t i = 0; i < SW_COUNT(texts); i++)
        *texts[i] = sw_arena_text(arena, *texts[i]);
    const int failure = job_launch(job);
    if (failure) {
        sw_error *error = NULL;
        sw_error_set_errno(&error, failure, "cannot start a job");
        job->status = sw_api_return(NULL, error, &job->json);
        job->ended[0] = -1;
    }
    return job;
}

int swpm_job_fd(const swpm_job *job)
{
    return job->ended[0];
}

void swpm_job_cancel(swpm_job *job)
{
    job->cancelled = true;
}

swpm_status swpm_job_finish(swpm_job *job, char **json)
{
    if (job->ended[0] >= 0) {
        pthread_join(job->thread, NULL);
        close(job->ended[0]);
        close(job->ended[1]);
    }
    const swpm_status status = job->status;
    *json = job->json;
    sw_arena_free(job->arena);
    return status;
}
