/* Runs a program to its end, feeding and draining its pipes. */
#include "format/support/process.h"
#include "format/support/clock.h"
#include "format/support/platform.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3, CHUNK = 64 * 1024 };

typedef struct {
    int ours[STREAMS], theirs[STREAMS];
} child_streams;

static void close_each(int fds[STREAMS])
{
    for (int i = 0; i < STREAMS; i++)
        if (fds[i] >= 0)
            close(SW_STEAL_FD(fds[i]));
}

static void close_streams(child_streams *streams)
{
    close_each(streams->ours);
    close_each(streams->theirs);
}

static bool is_changed(const char *variable, const char *const *changes)
{
    const size_t length = strcspn(variable, "=");
    for (; changes && *changes; changes++)
        if (strcspn(*changes, "=") == length && strncmp(*changes, variable, length) == 0)
            return true;
    return false;
}

static char **make_environment(sw_arena *arena, const sw_process_options *options)
{
    sw_strings variables = {0};
    for (char **variable = environ; !options->clean_environment && *variable; variable++)
        if (!is_changed(*variable, options->changes))
            SW_PUSH(arena, &variables, *variable);
    for (const char *const *change = options->changes; change && *change; change++)
        if (strchr(*change, '='))
            SW_PUSH(arena, &variables, *change);
    SW_PUSH(arena, &variables, NULL);
    return (char **)variables.items;
}

/* Input goes through a socket, because writing to one that has closed need not raise SIGPIPE in our host. */
static int open_streams(const sw_process_options *options, child_streams *streams)
{
    const bool wanted[STREAMS] = {options->input_fd <= 0 && options->input.length, options->output, options->errors};
    for (int i = 0; i < STREAMS; i++) {
        int ends[2];
        if (!wanted[i])
            continue;
        if ((i == 0 ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) : sw_platform_pipe(ends)) != 0)
            return errno;
        streams->ours[i] = ends[0];
        streams->theirs[i] = ends[1];
    }
    return 0;
}

static int start(const sw_process_options *options, const child_streams *streams, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const int input = options->input_fd > 0 ? options->input_fd : streams->theirs[0];
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int i = 1; i < STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, streams->theirs[i] >= 0 ? streams->theirs[i] : STDERR_FILENO, i);
    if (options->output_fd > 0)
        posix_spawn_file_actions_adddup2(&actions, options->output_fd, STDOUT_FILENO);
    if (options->directory)
        posix_spawn_file_actions_addchdir_np(&actions, options->directory);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    SW_AUTO(sw_arena) arena = sw_arena_new();
    const int result = posix_spawnp(child, options->argv[0], &actions, &attributes, (char *const *)options->argv,
                                    make_environment(arena, options));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return result;
}

/* Each returns false when its stream is over. */
static bool feed(int fd, sw_str *input)
{
    const ssize_t count = send(fd, input->data, input->length, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0)
        return errno == EAGAIN || errno == EINTR;
    *input = sw_str_slice(*input, (size_t)count, input->length);
    return input->length > 0;
}

static bool drain(int fd, sw_buf *out)
{
    const ssize_t count = read(fd, sw_buf_reserve(out, CHUNK), CHUNK);
    sw_buf_set_length(out, out->length + (size_t)SW_MAX(count, 0));
    return count > 0 || (count < 0 && errno == EINTR);
}

static bool exchange(const sw_process_options *options, int fds[STREAMS], sw_error **err)
{
    const int64_t deadline_ms = sw_clock_monotonic_ns() / 1000000 + options->timeout_seconds * 1000L;
    const size_t max_output = options->max_output ? options->max_output : 64 * SW_MIB;
    sw_buf *const outputs[STREAMS] = {NULL, options->output, options->errors};
    sw_str input = options->input;
    while (fds[0] >= 0 || fds[1] >= 0 || fds[2] >= 0) {
        struct pollfd waits[STREAMS] = {{fds[0], POLLOUT, 0}, {fds[1], POLLIN, 0}, {fds[2], POLLIN, 0}};
        const int64_t left_ms = deadline_ms - sw_clock_monotonic_ns() / 1000000;
        if (options->timeout_seconds && left_ms <= 0)
            return sw_error_raise(err, SW_FAILED, "timeout", "`%s` did not finish within %s", options->argv[0],
                                  sw_duration_text(options->timeout_seconds).text);
        if (poll(waits, STREAMS, options->timeout_seconds ? (int)left_ms : -1) < 0 && errno != EINTR)
            return sw_error_set_errno(err, errno, "cannot wait for `%s`", options->argv[0]);
        for (int i = 0; i < STREAMS; i++) {
            if (waits[i].revents && !(i == 0 ? feed(fds[i], &input) : drain(fds[i], outputs[i])))
                close(SW_STEAL_FD(fds[i]));
            if (outputs[i] && outputs[i]->length > max_output)
                return sw_error_raise(err, SW_FAILED, "too_large", "`%s` wrote more than %s", options->argv[0],
                                      sw_size_text(max_output).text);
        }
    }
    return true;
}

bool sw_process_run(const sw_process_options *options, int *status, sw_error **err)
{
    __attribute__((cleanup(close_streams))) child_streams streams = {{-1, -1, -1}, {-1, -1, -1}};
    pid_t child = 0;
    int failure = open_streams(options, &streams);
    if (!failure)
        failure = start(options, &streams, &child);
    if (failure)
        return sw_error_set_errno(err, failure, "cannot start `%s`", options->argv[0]);
    close_each(streams.theirs);

    const bool finished = exchange(options, streams.ours, err);
    if (!finished)
        kill(child, SIGKILL);
    int outcome = 0;
    while (waitpid(child, &outcome, 0) < 0)
        if (errno != EINTR)
            return sw_error_set_errno(err, errno, "cannot wait for `%s`", options->argv[0]);
    *status = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 128 + WTERMSIG(outcome);
    return finished;
}
