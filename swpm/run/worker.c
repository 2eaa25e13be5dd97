/* Starts a sandbox and talks to the skill in it. This is the hot loop of a warm call. */
#include "swpm/run/worker.h"
#include "format/support/clock.h"
#include "format/support/platform.h"
#include "swpm/run/family.h"
#include "swpm/run/result.h"
#include "swpm/run/sandbox/protocol.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_BYTES = 64 * 1024, CANCEL_CHECK_MS = 20, GRACE_MS = 500 };
#define NS_PER_SECOND 1000000000LL

enum { OUTPUT, ERRORS, CHANNEL, INPUT, STREAMS };

struct sw_worker {
    pid_t sandbox, skill;
    int fds[STREAMS];
    int input_reader; /* Held open, so that writing to a skill that has ended raises no SIGPIPE in our process. */
    bool ended, spoiled, watched;
    sw_family_watch family;
    sw_buf output;
    size_t scanned; /* How much of `output` is known to hold no line end. */
};

static void close_stream(sw_worker *worker, int stream)
{
    sw_auto_close(&worker->fds[stream]);
    worker->fds[stream] = -1;
}

static int spawn(const char *const *argv, const int streams[STREAMS], pid_t *out)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, streams[INPUT], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams[OUTPUT], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams[ERRORS], STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams[CHANNEL], SANDBOX_CHANNEL_FD);

    /* In a session of its own it outlives whatever ends our process group, and so can clear up. */
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);

    const int failure = posix_spawn(out, argv[0], &actions, &attributes, (char *const *)argv, (char *const[]){NULL});
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool open_streams(int ours[STREAMS], int theirs[STREAMS])
{
    static const int in_order_of_descriptor[] = {INPUT, OUTPUT, ERRORS, CHANNEL};
    for (size_t i = 0; i < STREAMS; i++) {
        const int stream = in_order_of_descriptor[i];
        int ends[2];
        if ((stream == CHANNEL ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) : sw_platform_pipe(ends)) !=
            0)
            return false;
        ours[stream] = ends[stream == INPUT];
        theirs[stream] = ends[stream != INPUT];
    }
    return fcntl(ours[INPUT], F_SETFL, O_NONBLOCK) == 0;
}

bool sw_worker_open(const char *program, const char *scratch, sw_worker **out, sw_error **err)
{
    const char *const argv[] = {program, scratch, NULL};
    sw_worker *worker = SW_NEW(sw_worker);
    worker->spoiled = true; /* Until it is launched, there is nothing to let finish. */
    int theirs[STREAMS];
    for (int stream = 0; stream < STREAMS; stream++)
        worker->fds[stream] = theirs[stream] = -1;
    const int failure = open_streams(worker->fds, theirs) ? spawn(argv, theirs, &worker->sandbox) : errno;
    worker->input_reader = SW_STEAL_FD(theirs[INPUT]);
    for (int stream = 0; stream < STREAMS; stream++)
        sw_auto_close(&theirs[stream]);
    if (!failure) {
        *out = worker;
        return true;
    }
    worker->sandbox = 0;
    sw_worker_free(worker);
    return sw_error_set_errno(err, failure, "cannot start `%s`", program);
}

static bool report_lost_sandbox(sw_error **err)
{
    return sw_error_raise(err, SW_FAILED, "skill_crashed", "its sandbox was ended from outside");
}

bool sw_worker_await_scratch(sw_worker *worker, const char *scratch, sw_error **err)
{
    sandbox_report report;
    ssize_t count = 0;
    do
        count = read(worker->fds[CHANNEL], &report, sizeof report);
    while (count < 0 && errno == EINTR);
    if (count != sizeof report || report.kind != SANDBOX_SCRATCH_MADE)
        return report_lost_sandbox(err);
    return report.value == 0 || sw_error_set_errno(err, report.value, "cannot make the temporary folder `%s`", scratch);
}

bool sw_worker_launch(sw_worker *worker, sw_str orders, sw_error **err)
{
    SW_AUTO_BUF sw_buf message = {0};
    sw_buf_add_bytes(&message, &(uint32_t){(uint32_t)orders.length}, sizeof(uint32_t));
    sw_buf_add(&message, orders);
    for (size_t sent = 0; sent < message.length;) {
        const ssize_t count = send(worker->fds[CHANNEL], message.data + sent, message.length - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return report_lost_sandbox(err);
        sent += (size_t)SW_MAX(count, 0);
    }
    worker->spoiled = false;
    return true;
}

void sw_worker_free(sw_worker *worker)
{
    if (!worker)
        return;
    close_stream(worker, INPUT);
    /* The end of its input lets it close its files. The channel hangs up once the sandbox has gone. */
    if (!worker->spoiled && !worker->ended)
        (void)poll(&(struct pollfd){.fd = worker->fds[CHANNEL]}, 1, GRACE_MS);
    /* Closing would not do: a fork of our process may hold the socket too. */
    shutdown(worker->fds[CHANNEL], SHUT_RDWR);
    while (worker->sandbox > 0 && waitpid(worker->sandbox, NULL, 0) < 0 && errno == EINTR)
        continue;
    for (int stream = 0; stream < STREAMS; stream++)
        close_stream(worker, stream);
    sw_auto_close(&worker->input_reader);
    if (worker->watched)
        sw_family_watch_close(&worker->family);
    sw_buf_release(&worker->output);
    free(worker);
}

void sw_reply_release(sw_reply *reply)
{
    json_decref(reply->result);
    sw_buf_release(&reply->log);
    *reply = (sw_reply){0};
}

static bool refuse_to_run(const char *facility, int cause, sw_error **err)
{
    sw_error_record(err, SW_REFUSED, "cannot_confine", cause, "this system cannot confine it, for want of %s",
                    facility);
    return sw_error_hint(err,
                         "use Linux 5.13 or later with Landlock on, or pass `--unconfined` for a skill that you trust");
}

static bool take_report(sw_worker *worker, const sandbox_report *report, sw_reply *reply, sw_error **err)
{
    switch ((sandbox_report_kind)report->kind) {
    case SANDBOX_STARTED: worker->skill = report->value; return true;
    case SANDBOX_DENIED_NETWORK: reply->denied_network = true; return true;
    case SANDBOX_ENDED:
        worker->ended = reply->ended = true;
        reply->wait_status = report->value;
        return true;
    case SANDBOX_NO_LANDLOCK: return refuse_to_run("Landlock", report->value, err);
    case SANDBOX_NO_SECCOMP: return refuse_to_run("a seccomp filter", report->value, err);
    case SANDBOX_OVER_MEMORY: return sw_error_raise(err, SW_FAILED, "memory_limit", "it used more memory than it may");
    case SANDBOX_OVER_PROCESSES:
        return sw_error_raise(err, SW_FAILED, "process_limit", "it ran more than %d processes", SANDBOX_MAX_PROCESSES);
    case SANDBOX_CANNOT_START:
    default:
        sw_error_record(err, SW_FAILED, "not_runnable", report->value, "its entry cannot be started");
        return sw_error_hint(err,
                             "an entry is a program for this machine, or a script whose `#!` line names one of the "
                             "system's");
    }
}

static bool read_reports(sw_worker *worker, sw_reply *reply, sw_error **err)
{
    sandbox_report reports[512];
    const ssize_t count = read(worker->fds[CHANNEL], reports, sizeof reports);
    if (count < 0 && errno == EINTR)
        return true;
    if (count <= 0) {
        /* The skill's first process dies with the sandbox. Those that it started are left to us. */
        if (worker->skill > 0)
            kill(-worker->skill, SIGKILL);
        return report_lost_sandbox(err);
    }
    for (size_t i = 0; i < (size_t)count / sizeof *reports; i++)
        if (!take_report(worker, &reports[i], reply, err))
            return false;
    return true;
}

static bool read_stream(sw_worker *worker, int stream, sw_buf *to, size_t most, sw_error **err)
{
    const ssize_t count = read(worker->fds[stream], sw_buf_reserve(to, READ_BYTES), READ_BYTES);
    sw_buf_set_length(to, to->length + (size_t)SW_MAX(count, 0));
    if (count == 0 || (count < 0 && errno != EINTR))
        close_stream(worker, stream);
    return to->length <= most || sw_error_raise(err, SW_FAILED, "output_limit", "it wrote more than %s of %s",
                                                sw_size_text(most).text, stream == OUTPUT ? "output" : "logs");
}

static void write_input(sw_worker *worker, sw_str *unsent, bool then_close)
{
    const ssize_t count = write(worker->fds[INPUT], unsent->data, unsent->length);
    *unsent = sw_str_slice(*unsent, (size_t)SW_MAX(count, 0), unsent->length);
    if (!unsent->length && then_close)
        close_stream(worker, INPUT);
}

/* Takes whole lines off the output until one is the result. */
static bool take_lines(sw_worker *worker, sw_reply_style style, sw_reply *reply, sw_error **err)
{
    sw_buf *output = &worker->output;
    size_t taken = 0;
    const char *newline;
    while (!reply->result &&
           (newline = memchr(output->data + worker->scanned, '\n', output->length - worker->scanned))) {
        worker->scanned = (size_t)(newline - output->data) + 1;
        const sw_str line = sw_str_slice(sw_buf_view(output), taken, worker->scanned);
        taken = worker->scanned;
        if (style == SW_REPLY_ANY_LINE && !sw_json_parse(line, &reply->result, NULL))
            return sw_error_raise(err, SW_FAILED, "bad_result",
                                  "its result has a NUL, a number past 64 bits or too much nesting");
        if (style == SW_REPLY_OBJECT_LINE &&
            !(sw_output_opens_container(line) && sw_json_parse(line, &reply->result, NULL)))
            sw_buf_add(&reply->log, line);
    }
    memmove(output->data, output->data + taken, output->length - taken);
    sw_buf_set_length(output, output->length - taken);
    worker->scanned = reply->result ? 0 : output->length;
    return reply->log.length <= SW_WORKER_MAX_LOG_BYTES ||
           sw_error_raise(err, SW_FAILED, "output_limit", "it wrote more than %s of logs",
                          sw_size_text(SW_WORKER_MAX_LOG_BYTES).text);
}

static bool may_go_on(const sw_request *request, int64_t deadline, sw_error **err)
{
    for (size_t i = 0; i < SW_COUNT(request->cancelled); i++)
        if (request->cancelled[i] && atomic_load(request->cancelled[i]))
            return sw_error_raise(err, SW_FAILED, "cancelled", "the call was cancelled");
    if (sw_clock_monotonic_ns() < deadline)
        return true;
    sw_error_raise(err, SW_FAILED, "timeout", "it gave no result within %d second%s", request->timeout_seconds,
                   sw_plural((size_t)request->timeout_seconds));
    return sw_error_hint(err, "allow it longer with `--timeout SECONDS`");
}

static bool read_ready(sw_worker *worker, const struct pollfd *ready, sw_reply_style style, sw_reply *reply,
                       sw_error **err)
{
    return (!ready[ERRORS].revents || read_stream(worker, ERRORS, &reply->log, SW_WORKER_MAX_LOG_BYTES, err)) &&
           (!ready[CHANNEL].revents || read_reports(worker, reply, err)) &&
           (!ready[OUTPUT].revents || (read_stream(worker, OUTPUT, &worker->output, SW_WORKER_MAX_OUTPUT_BYTES, err) &&
                                       (style == SW_REPLY_AT_EXIT || take_lines(worker, style, reply, err))));
}

static bool converse(sw_worker *worker, const sw_request *request, sw_reply *reply, sw_error **err)
{
    const int64_t deadline = sw_clock_monotonic_ns() + request->timeout_seconds * NS_PER_SECOND;
    const bool then_close = request->last || request->style == SW_REPLY_AT_EXIT;
    sw_str unsent = request->input;
    if (!may_go_on(request, deadline, err))
        return false;
    write_input(worker, &unsent, then_close);
    for (;;) {
        /* Once it has answered or ended, only what is already in the pipes is left to read. */
        const bool finished = reply->result || worker->ended;
        struct pollfd ready[STREAMS] = {
            [OUTPUT] = {reply->result ? -1 : worker->fds[OUTPUT], POLLIN, 0},
            [ERRORS] = {worker->fds[ERRORS], POLLIN, 0},
            [CHANNEL] = {worker->ended ? -1 : worker->fds[CHANNEL], POLLIN, 0},
            [INPUT] = {unsent.length && !finished ? worker->fds[INPUT] : -1, POLLOUT, 0},
        };
        const int count = poll(ready, STREAMS, finished ? 0 : CANCEL_CHECK_MS);
        if (count < 0 && errno != EINTR)
            return sw_error_set_errno(err, errno, "cannot wait for it");
        if (count == 0 && finished) {
            worker->spoiled |= unsent.length > 0 || worker->output.length > 0;
            return true;
        }
        if (ready[INPUT].revents)
            write_input(worker, &unsent, then_close);
        if (!read_ready(worker, ready, request->style, reply, err))
            return false;
        /* What it has done is done, so a result outranks a late cancellation. */
        if (!may_go_on(request, deadline, reply->result ? NULL : err)) {
            worker->spoiled = true;
            return reply->result;
        }
    }
}

bool sw_worker_exchange(sw_worker *worker, const sw_request *request, sw_reply *reply, sw_error **err)
{
    if (!converse(worker, request, reply, err)) {
        worker->spoiled = true;
        return false;
    }
    if (!reply->result)
        reply->result = sw_output_take_result(sw_buf_view(&worker->output), &reply->log);
    return true;
}

bool sw_worker_is_silent(const sw_worker *worker)
{
    struct pollfd unasked[] = {{worker->fds[OUTPUT], POLLIN, 0}, {worker->fds[CHANNEL], POLLIN, 0}};
    return poll(unasked, SW_COUNT(unasked), 0) == 0;
}

bool sw_worker_is_ready(sw_worker *worker)
{
    if (worker->ended || worker->spoiled || worker->fds[INPUT] < 0)
        return false;
    /* A quick skill can answer before the sandbox has told us its process id. */
    sw_reply ignored = {0};
    if (!worker->skill && (!read_reports(worker, &ignored, NULL) || !worker->skill || worker->ended))
        return false;
    if (!worker->watched)
        worker->family = sw_family_watch_open(worker->sandbox, worker->skill);
    worker->watched = true;
    return sw_family_watch_is_alone(&worker->family);
}
