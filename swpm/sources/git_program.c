/* Builds git's command line and environment, and turns its complaints into our errors. */
#include "swpm/sources/git_program.h"
#include "format/support/process.h"
#include "format/support/text.h"
#include "swpm/sources/url.h"
#include <errno.h>

enum { TIMEOUT_SECONDS = 15 * 60, COMPLAINT_MAX_CHARACTERS = 400 };

static const char *const settings[] = {
    "core.hooksPath=/dev/null", "core.fsync=none",      "fetch.unpackLimit=1",
    "pack.writeReverseIndex=0", "http.lowSpeedLimit=1", "http.lowSpeedTime=60",
};

/* Left alone, git maps whole packs, caches 96 MiB of them on each thread, and holds any file below 512 MiB. */
static const char *const frugal_settings[] = {
    "core.packedGitWindowSize=2m", "core.packedGitLimit=8m", "core.deltaBaseCacheLimit=8m",
    "core.bigFileThreshold=4m",    "pack.threads=1",
};

/* A hook that runs swpm passes on these, which describe its own repository. */
static const char *const inherited[] = {
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
    "GIT_SHALLOW_FILE",
    "GIT_QUARANTINE_PATH",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
};

#define SIGN_IN "check the address; for a private repository, set up git's credential helper or your ssh agent"

static const struct {
    const char *says, *code, *hint;
} complaints[] = {
    {"couldn't find remote ref", "not_found", NULL},
    {"not our ref", "not_found", NULL},
    {"Needed a single revision", "not_found", NULL},
    {"unadvertised object", "needs_history", NULL},
    {"does not support shallow", "needs_history", NULL},
    {"mismatched algorithms", "unsupported", "swpm reads SHA-1 repositories only; clone it, and install the folder"},
    {"Host key verification failed", "unreachable", "connect to that host with ssh once, to check and record its key"},
    {"could not read Username", "unreachable", SIGN_IN},
    {"could not read Password", "unreachable", SIGN_IN},
    {"Authentication failed", "unreachable", SIGN_IN},
    {"Permission denied", "unreachable", SIGN_IN},
    {"not found", "unreachable", SIGN_IN},
};

static void push_all(sw_arena *arena, sw_strings *words, const char *const *more)
{
    for (; *more; more++)
        SW_PUSH(arena, words, *more);
}

/* For a repository on this machine, git starts the sending side too, and passes it no setting. Nothing crosses a
 * network there, so neither is it worth looking for deltas. */
static const char *local_sender(sw_arena *arena)
{
    const sw_strings frugal = {(const char **)frugal_settings, SW_COUNT(frugal_settings), 0};
    return sw_arena_format(arena, "--upload-pack=git -c %s -c pack.window=0 upload-pack",
                           sw_strings_join(arena, &frugal, " -c "));
}

static const char *const *command_line(sw_arena *arena, const sw_git_command *command)
{
    sw_strings words = {0};
    push_all(arena, &words,
             (const char *[]){"git", "--git-dir", command->git_dir ? command->git_dir : "/dev/null", NULL});
    for (size_t i = 0; i < SW_COUNT(settings); i++)
        push_all(arena, &words, (const char *[]){"-c", settings[i], NULL});
    for (size_t i = 0; i < SW_COUNT(frugal_settings); i++)
        push_all(arena, &words, (const char *[]){"-c", frugal_settings[i], NULL});
    push_all(arena, &words, command->arguments);
    if (command->operands) {
        if (sw_equal(command->source->host, ""))
            SW_PUSH(arena, &words, local_sender(arena));
        push_all(arena, &words, (const char *[]){"--", command->source->url, NULL});
        push_all(arena, &words, command->operands);
    }
    SW_PUSH(arena, &words, NULL);
    return words.items;
}

static const char *const *environment(sw_arena *arena, const sw_context *context)
{
    sw_strings changes = {0};
    for (size_t i = 0; i < SW_COUNT(inherited); i++)
        SW_PUSH(arena, &changes, inherited[i]);
    SW_PUSH(arena, &changes, "LC_ALL=C");
    if (!context->options.ask) {
        push_all(arena, &changes, (const char *[]){"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", NULL});
        /* Silences ssh without displacing the user's own ssh command. */
        if (!getenv("SSH_ASKPASS"))
            push_all(arena, &changes, (const char *[]){"SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force", NULL});
    }
    SW_PUSH(arena, &changes, NULL);
    return changes.items;
}

/* The lines up to git's first fatal one. What follows that is stock advice. */
static const char *complaint_of(sw_arena *arena, sw_str errors)
{
    SW_AUTO_BUF sw_buf text = {0};
    bool is_fatal = false;
    for (sw_str line; !is_fatal && sw_str_next_line(&errors, &line);) {
        is_fatal = sw_str_take_prefix(&line, "fatal: ");
        sw_str_take_prefix(&line, "error: ");
        for (sw_str word; sw_str_next(&line, ' ', &word);)
            sw_buf_printf(&text, "%s ", sw_url_masked(arena, word));
    }
    return text.length ? sw_text_summary(arena, sw_buf_view(&text), COMPLAINT_MAX_CHARACTERS) : "it gave no reason";
}

static bool explain(sw_arena *arena, const sw_git_source *source, sw_str errors, sw_error **err)
{
    const char *code = "unreachable", *hint = "check the address and your connection";
    for (size_t i = SW_COUNT(complaints); i-- > 0;) {
        if (sw_str_contains(errors, complaints[i].says)) {
            code = complaints[i].code;
            hint = complaints[i].hint;
        }
    }
    sw_error_raise(err, SW_FAILED, code, "git: %s", complaint_of(arena, errors));
    if (hint)
        sw_error_hint(err, "%s", hint);
    return sw_error_wrap(err, "cannot fetch from `%s`", source->repository);
}

bool sw_git_run(sw_context *context, const sw_git_command *command, sw_buf *output, sw_error **err)
{
    if (context->options.offline) {
        sw_error_raise(err, SW_FAILED, "offline", "`%s` has to be fetched, and swpm is offline",
                       command->source->repository);
        return sw_error_hint(err, "run it again without --offline");
    }
    if (!sw_context_proceed(context, err))
        return false;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_BUF sw_buf errors = {0};
    const sw_process_options options = {.argv = command_line(arena, command),
                                        .changes = environment(arena, context),
                                        .output = output,
                                        .output_fd = command->output_fd,
                                        .errors = &errors,
                                        .timeout_seconds = TIMEOUT_SECONDS};
    int status;
    if (!sw_process_run(&options, &status, err)) {
        if (err && (*err)->errnum == ENOENT)
            sw_error_hint(err, "skills from git need the `git` program; install it");
        sw_error_reclassify(err, SW_FAILED, "unreachable");
        return sw_error_wrap(err, "cannot fetch from `%s`", command->source->repository);
    }
    return status == 0 ||
           (sw_context_proceed(context, err) && explain(arena, command->source, sw_buf_view(&errors), err));
}
