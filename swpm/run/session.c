/* Turns a skill and its grants into a sandbox's command line and environment, and starts it. */
#include "swpm/run/session.h"
#include "format/support/clock.h"
#include "format/support/codec.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "format/support/variable.h"
#include "swpm/run/secrets.h"
#include "swpm/sources/python.h"
#include <errno.h>
#include <unistd.h>

enum { SHEBANG_BYTES = 256, SCRATCH_DIGITS = 16, MAX_HOST_WORDS = 256 };

typedef struct {
    const sw_session_options *options;
    sw_session *session;
    sw_arena *arena;
    const char *scratch, *python_packages;
    sw_skill_state state;
    sw_strings command;
    json_t *environment;
} launch;

static const char *name_scratch(sw_arena *arena)
{
    char digits[SCRATCH_DIGITS + 1];
    sw_random_hex(digits, SCRATCH_DIGITS);
    const char *parent = sw_variable("TMPDIR", "");
    return sw_arena_format(arena, "%s/swpm-run-%s", parent[0] == '/' ? parent : "/tmp", digits);
}

static bool use_python_host(launch *job, const char *mode, sw_error **err)
{
    const sw_subject *subject = job->options->subject;
    const char *host = sw_path_join(job->arena, subject->project->context->share_dir, "host");
    const char *python;
    if (!sw_python_find(&python, err))
        return false;
    sw_reach_add_python(&job->session->reach, python);
    sw_reach_add(&job->session->reach, SANDBOX_READ, host);

    /* -I: neither the environment nor the working folder decides what is imported. */
    const char *const words[] = {python,
                                 "-I",
                                 "-B",
                                 sw_path_join(job->arena, host, "swpm_host.py"),
                                 mode,
                                 subject->skill->declared_name,
                                 subject->skill->entry ? subject->skill->entry : "",
                                 job->state.overlay ? job->state.overlay : subject->folder};
    for (size_t i = 0; i < SW_COUNT(words); i++)
        SW_PUSH(job->arena, &job->command, words[i]);
    /* The host reports only so many paths in a call, and those that are granted must not use them up. */
    SW_EACH (rule, &job->session->reach.rules)
        if ((rule->access == SANDBOX_GRANT_READ || rule->access == SANDBOX_GRANT_WRITE) &&
            job->command.count < MAX_HOST_WORDS)
            SW_PUSH(job->arena, &job->command,
                    sw_arena_format(job->arena, "%s:%s", rule->access == SANDBOX_GRANT_READ ? "read" : "write",
                                    rule->path));
    return true;
}

static bool use_executable(launch *job, sw_error **err)
{
    const sw_subject *subject = job->options->subject;
    const char *path = sw_path_join(job->arena, subject->folder, subject->skill->entry);
    char start[SHEBANG_BYTES];
    SW_AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const ssize_t length = fd < 0 ? -1 : read(fd, start, sizeof start);
    if (length < 0)
        return sw_error_set_errno(err, errno, "cannot read its entry `%s`", subject->skill->entry);

    sw_str first_line;
    sw_str_cut(sw_text_without_bom((sw_str){start, (size_t)length}), '\n', &first_line, NULL);
    if (sw_str_starts_with(first_line, "#!")) {
        if (sw_str_contains(first_line, "python"))
            return use_python_host(job, "script", err);
        if (sw_str_ends_with(first_line, "\r") || first_line.data != start) {
            sw_error_raise(err, SW_FAILED, "not_runnable", "its entry `%s` was saved for Windows",
                           subject->skill->entry);
            return sw_error_hint(err, "save it with LF line ends and no byte-order mark");
        }
        /* The system's commands are to a script what the standard library is to Python. */
        const char *python;
        sw_reach_add_system_programs(&job->session->reach);
        if (sw_python_find(&python, NULL))
            sw_reach_add_python(&job->session->reach, python);
    }
    if (access(path, X_OK) != 0) {
        sw_error_raise(err, SW_FAILED, "not_runnable", "its entry `%s` is not executable", subject->skill->entry);
        return sw_error_hint(err, "its author must run `chmod +x` on it");
    }
    SW_PUSH(job->arena, &job->command, path);
    return true;
}

static bool choose_command(launch *job, sw_error **err)
{
    const sw_skill *skill = job->options->subject->skill;
    if (job->options->python_tests) {
        sw_reach_add_system_programs(&job->session->reach);
        return use_python_host(job, "tests", err);
    }
    if (skill->entry_kind == SW_ENTRY_PYTHON_CLASS) {
        job->session->style = SW_REPLY_ANY_LINE;
        return use_python_host(job, "class", err);
    }
    job->session->style = skill->worker ? SW_REPLY_OBJECT_LINE : SW_REPLY_AT_EXIT;
    return skill->entry_kind == SW_ENTRY_PYTHON_SCRIPT ? use_python_host(job, "script", err) : use_executable(job, err);
}

static bool choose_paths(launch *job, sw_error **err)
{
    const sw_session_options *options = job->options;
    const sw_subject *subject = options->subject;
    sw_reach *reach = &job->session->reach;
    if (!sw_skill_state_prepare(subject, options->store, options->state, job->scratch, job->arena, &job->state, err))
        return false;
    *reach = sw_reach_new(subject, job->arena);
    if (job->state.overlay)
        sw_reach_add(reach, SANDBOX_OVERLAY, job->state.overlay);
    sw_reach_add(reach, SANDBOX_WRITE, job->state.home);
    sw_reach_add(reach, SANDBOX_WRITE, job->scratch);
    if (subject->skill->requirements.count)
        job->python_packages = sw_python_environment(subject->project->context, subject->prefix, job->arena);
    if (job->python_packages)
        sw_reach_add(reach, SANDBOX_READ, job->python_packages);
    return sw_reach_add_granted(reach, subject, &options->grants->permissions, err);
}

static void give_variable(launch *job, const char *name, const char *value, bool secret)
{
    sw_json_set_text(job->environment, name, value);
    sw_strings_add_once(job->arena, &job->session->variables, sw_arena_text(job->arena, name));
    if (secret)
        sw_redactions_add(&job->session->redactions, name, value, job->arena);
}

static bool give_granted_variables(launch *job, sw_error **err)
{
    const sw_session_options *options = job->options;
    const char *name;
    json_t *value;
    json_object_foreach (options->grants->env, name, value)
        give_variable(job, name, json_string_value(value), false);
    json_object_foreach (options->grants->secrets, name, value) {
        const char *secret = NULL;
        if (!json_object_get(options->secrets, name) &&
            !sw_secret_fetch(options->subject->project->context, name, json_string_value(value), job->arena, &secret,
                             err))
            return false;
        if (secret)
            give_variable(job, name, secret, true);
    }
    json_object_foreach ((json_t *)options->secrets, name, value)
        give_variable(job, name, json_string_value(value), true);
    return true;
}

/* Ours come last, so that no grant can replace them. */
static bool choose_environment(launch *job, sw_error **err)
{
    const sw_subject *subject = job->options->subject;
    json_t *environment = job->environment = sw_json_own(job->arena, json_object());
    sw_json_set_text(environment, "PATH", sw_strings_join(job->arena, &job->session->reach.search_path, ":"));
    sw_json_set_text(environment, "LANG", "C.UTF-8");
    sw_json_set_text(environment, "GIT_CONFIG_NOSYSTEM", "1"); /* git stops when it may not read that file. */
    if (!give_granted_variables(job, err))
        return false;

    SW_AUTO_BUF sw_buf dependencies = {0};
    sw_json_write(subject->dependencies, 0, &dependencies);
    const char *const ours[][2] = {
        {"HOME", job->state.home},
        {"TMPDIR", job->scratch},
        {"PYTHONPATH", job->python_packages},
        /* A Python that the skill starts then reads no bytecode from beside its code either. */
        {"PYTHONPYCACHEPREFIX", sw_path_join(job->arena, job->scratch, "bytecode")},
        {"SWPM_SKILL_DIR", subject->folder},
        {"SWPM_STATE_DIR", job->state.home},
        {"SWPM_DEPENDENCIES", dependencies.data},
        {"SWPM_GRANTED", sw_strings_join(job->arena, &job->session->variables, " ")},
        {"SWPM_DRY_RUN", job->options->state == SW_STATE_COPIED ? "1" : NULL},
    };
    for (size_t i = 0; i < SW_COUNT(ours); i++) {
        json_object_del(environment, ours[i][0]);
        sw_json_set_text(environment, ours[i][0], ours[i][1]);
    }
    return true;
}

static void add_word(sw_buf *orders, const char *word)
{
    sw_buf_add_bytes(orders, word, strlen(word) + 1);
}

static void add_option(sw_buf *orders, sandbox_option option, const char *value)
{
    sw_buf_add_char(orders, (char)option);
    add_word(orders, value);
}

static bool send_orders(launch *job, sw_error **err)
{
    const sw_session_options *options = job->options;
    sw_arena *arena = job->arena;
    SW_AUTO_BUF sw_buf orders = {0};
    add_option(&orders, SANDBOX_MEMORY,
               sw_arena_format(arena, "%llu", (unsigned long long)options->memory_mib * SW_MIB));
    if (options->grants->permissions.network)
        add_option(&orders, SANDBOX_NETWORK, "");
    if (options->unconfined)
        add_option(&orders, SANDBOX_UNCONFINED, "");
    const char *max_abi = sw_variable("SWPM_LANDLOCK_ABI", NULL);
    if (max_abi)
        add_option(&orders, SANDBOX_MAX_ABI, max_abi);
    SW_EACH (rule, &job->session->reach.rules)
        add_option(&orders, rule->access, rule->path);
    const char *name;
    json_t *value;
    json_object_foreach (job->environment, name, value)
        add_option(&orders, SANDBOX_VARIABLE, sw_arena_format(arena, "%s=%s", name, json_string_value(value)));
    add_word(&orders, "--");
    SW_EACH (word, &job->command)
        add_word(&orders, *word);
    return sw_worker_launch(job->session->worker, sw_buf_view(&orders), err);
}

bool sw_session_open(const sw_context *context, sw_session **out, sw_error **err)
{
    sw_arena *arena = sw_arena_new();
    SW_AUTO(sw_session) session = SW_ARENA_NEW(arena, sw_session);
    *session = (sw_session){.arena = arena, .scratch = name_scratch(arena), .started_ns = sw_clock_monotonic_ns()};
    if (!sw_worker_open(sw_path_join(arena, context->bin_dir, SANDBOX_PROGRAM), session->scratch, &session->worker,
                        err))
        return false;
    *out = SW_STEAL(session);
    return true;
}

bool sw_session_start(const sw_session_options *options, sw_session **opened, sw_error **err)
{
    if (!*opened && !sw_session_open(options->subject->project->context, opened, err))
        return false;
    sw_session *session = *opened;
    launch job = {.options = options, .session = session, .arena = session->arena, .scratch = session->scratch};
    return sw_worker_await_scratch(session->worker, job.scratch, err) && choose_paths(&job, err) &&
           choose_command(&job, err) && choose_environment(&job, err) && send_orders(&job, err);
}

void sw_session_free(sw_session *session)
{
    if (!session)
        return;
    sw_worker_free(session->worker);
    sw_arena_free(session->arena);
}

bool sw_session_exchange(sw_session *session, sw_request request, sw_reply *reply, sw_error **err)
{
    request.style = session->style;
    const bool exchanged = sw_worker_exchange(session->worker, &request, reply, err);
    sw_redact_text(&session->redactions, &reply->log);
    if (reply->result)
        reply->result = sw_redact_json(&session->redactions, reply->result);
    return exchanged;
}
