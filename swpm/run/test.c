/* Runs a skill's examples and Python tests, through the same validation, sandbox and filter as a call. */
#include "swpm/run/test.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "swpm/run/callable.h"
#include "swpm/run/result.h"
#include "swpm/run/verdict.h"

enum { PYTHON_TESTS_TIMEOUT_SECONDS = 600, MAX_DETAIL_CHARACTERS = 2000 };

typedef struct {
    sw_callable callable;
    bool unconfined;
    sw_arena *arena;
    sw_test_report *report;
} trial;

static void add_case(trial *run, const char *name, sw_test_outcome outcome, const char *detail)
{
    sw_test_report *report = run->report;
    size_t *const counts[] = {[SW_TEST_PASSED] = &report->passed,
                              [SW_TEST_FAILED] = &report->failed,
                              [SW_TEST_SKIPPED] = &report->skipped,
                              [SW_TEST_CANNOT_START] = &report->cannot_start};
    ++*counts[outcome];
    SW_PUSH(run->arena, &report->cases,
            (sw_test_case){sw_arena_text(run->arena, name), outcome, sw_arena_text(run->arena, detail)});
}

/* What this machine lacks is not the skill's fault, and neither is a grant, since a test never has one. */
static void add_error(trial *run, const char *name, const sw_error *error, const sw_buf *log)
{
    SW_AUTO_FREE char *text = sw_error_text(error);
    const bool lacking = sw_error_is(error, "cannot_confine") || sw_error_is(error, "no_python") ||
                         sw_error_is(error, "needs_grant") || (sw_error_is(error, "not_runnable") && error->errnum) ||
                         (run->callable.subject.skill->requirements.count && strstr(text, "ModuleNotFoundError"));
    const sw_str tail = sw_str_trim(
        sw_str_slice(sw_buf_view(log), log->length - SW_MIN(log->length, (size_t)MAX_DETAIL_CHARACTERS), log->length));
    add_case(run, name, lacking ? SW_TEST_CANNOT_START : SW_TEST_FAILED,
             tail.length && !lacking ? sw_arena_format(run->arena, "%s\n%.*s", text, SW_STR_ARG(tail)) : text);
}

static bool start_and_exchange(trial *run, bool python_tests, sw_str input, sw_session **session, sw_reply *reply,
                               sw_error **err)
{
    const sw_callable *callable = &run->callable;
    const sw_session_options options = {.subject = &callable->subject,
                                        .grants = &callable->grants,
                                        .state = SW_STATE_EMPTY,
                                        .memory_mib = callable->limits.memory_mib,
                                        .unconfined = run->unconfined,
                                        .python_tests = python_tests};
    const sw_request request = {
        .input = input,
        .last = true,
        .timeout_seconds = sw_limits_timeout(&callable->limits, callable->subject.skill,
                                             python_tests ? PYTHON_TESTS_TIMEOUT_SECONDS : 0),
        .cancelled = {&callable->subject.project->context->cancelled},
    };
    return sw_session_start(&options, session, err) && sw_session_exchange(*session, request, reply, err);
}

/* An object may have more members than are expected, at any depth. Returns NULL, or the first difference. */
/* NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth. */
static const char *find_difference(json_t *expected, const json_t *actual, const char *path, sw_arena *arena)
{
    const char *difference = NULL;
    json_t *member;
    if (json_is_object(expected) && json_is_object(actual)) {
        const char *key;
        json_object_foreach (expected, key, member)
            if (!difference)
                difference = find_difference(member, json_object_get(actual, key),
                                             sw_arena_format(arena, "%s.%s", path, key), arena);
    } else if (json_is_array(expected) && json_is_array(actual) &&
               json_array_size(expected) == json_array_size(actual)) {
        for (size_t i = 0; !difference && i < json_array_size(expected); i++)
            difference = find_difference(json_array_get(expected, i), json_array_get(actual, i),
                                         sw_arena_format(arena, "%s[%zu]", path, i), arena);
    } else if (!actual || !sw_schema_values_equal(expected, actual)) {
        SW_AUTO_BUF sw_buf text = {0};
        sw_buf_printf(&text, "`%s` should be ", path);
        sw_json_write(expected, 0, &text);
        sw_buf_add_text(&text, actual ? ", and is " : ", and is missing");
        if (actual)
            sw_json_write(actual, 0, &text);
        difference = sw_text_summary(arena, sw_buf_view(&text), MAX_DETAIL_CHARACTERS);
    }
    return difference;
}

static bool call_example(trial *run, const json_t *example, sw_reply *reply, sw_error **err)
{
    const sw_callable *callable = &run->callable;
    const json_t *given = json_object_get(example, "arguments");
    SW_AUTO(json_t) arguments = NULL;
    SW_AUTO(sw_session) session = NULL;
    SW_AUTO_BUF sw_buf input = {0};
    if (!sw_callable_validate(callable, given, &arguments, err))
        return false;
    /* With no grants and no lasting state, there is nothing to protect by asking. */
    const bool confirmed =
        !run->unconfined && (callable->subject.skill->destructive || json_is_true(json_object_get(given, "confirmed")));
    sw_callable_write_input(callable, arguments, confirmed, false, &input);
    return start_and_exchange(run, false, sw_buf_view(&input), &session, reply, err) &&
           sw_verdict_reach(&(sw_verdict_facts){&callable->subject, session, callable->returns, arguments,
                                                &callable->grants, .trial = true, .quiet = true},
                            reply, err);
}

static void run_example(trial *run, size_t number, const json_t *example)
{
    const char *description = sw_json_text(example, "description");
    const char *name =
        sw_arena_format(run->arena, "example %zu%s%s", number, description ? ": " : "", description ? description : "");
    json_t *expected = json_object_get(example, "result");
    SW_AUTO_REPLY sw_reply reply = {0};
    SW_AUTO(sw_error) error = NULL;
    const bool succeeded = call_example(run, example, &reply, &error);

    /* An example may show a failure, by expecting it. */
    const bool shows_failure = sw_result_is_failure(expected) || sw_result_needs_confirmation(expected);
    const char *difference = expected ? find_difference(expected, reply.result, "result", run->arena) : NULL;
    if (!succeeded && (difference || !expected || !(shows_failure || sw_error_is(error, "needs_grant"))))
        add_error(run, name, error, &reply.log);
    else
        add_case(run, name, difference ? SW_TEST_FAILED : SW_TEST_PASSED, difference);
}

static sw_test_outcome outcome_named(const char *name)
{
    if (sw_equal(name, "passed"))
        return SW_TEST_PASSED;
    if (sw_equal(name, "skipped"))
        return SW_TEST_SKIPPED;
    return sw_equal(name, "cannot_start") ? SW_TEST_CANNOT_START : SW_TEST_FAILED;
}

/* The host answers with [{"name", "outcome", "detail"}]. */
static void run_python_tests(trial *run)
{
    SW_AUTO(sw_session) session = NULL;
    SW_AUTO_REPLY sw_reply reply = {0};
    SW_AUTO(sw_error) error = NULL;
    if (start_and_exchange(run, true, SW_STR("\n"), &session, &reply, &error) && !json_is_array(reply.result))
        sw_error_set(&error, "the tests ended with no report");
    if (error) {
        add_error(run, SW_PYTHON_TEST_FILE, error, &reply.log);
        return;
    }
    size_t index;
    json_t *entry;
    json_array_foreach (reply.result, index, entry) {
        const char *name = sw_json_text(entry, "name");
        add_case(run, name ? name : SW_PYTHON_TEST_FILE, outcome_named(sw_json_text(entry, "outcome")),
                 sw_json_text(entry, "detail"));
    }
}

static bool has_examples(const sw_skill *skill)
{
    return skill->entry_kind != SW_ENTRY_NONE && json_array_size(skill->examples);
}

static bool has_python_tests(const sw_subject *subject, sw_arena *arena)
{
    return sw_file_exists(AT_FDCWD, sw_path_join(arena, subject->folder, SW_PYTHON_TEST_FILE));
}

static bool load_folder(sw_project *project, const char *folder, sw_arena *arena, sw_subject *out, sw_error **err)
{
    sw_skill *skill;
    if (!sw_skill_load_folder(folder, arena, &skill, err))
        return false;
    *out = (sw_subject){.project = project,
                        .skill = skill,
                        .folder = sw_path_resolve(arena, folder),
                        .who = "test",
                        .prefix = project->prefix,
                        .dependencies = sw_json_own(arena, json_object())};
    return true;
}

static bool run_all(trial *run, sw_error **err)
{
    sw_callable *callable = &run->callable;
    const sw_subject *subject = &callable->subject;
    callable->grants = sw_grants_empty(run->arena);
    if (!sw_callable_compile(callable, run->arena, err) ||
        !sw_limits_load(subject->project->context, &callable->limits, err) ||
        !sw_grants_check_policy(&callable->grants, run->unconfined, subject->project, err))
        return false;
    for (size_t i = 0; has_examples(subject->skill) && i < json_array_size(subject->skill->examples); i++)
        run_example(run, i + 1, json_array_get(subject->skill->examples, i));
    if (has_python_tests(subject, run->arena))
        run_python_tests(run);
    return sw_context_proceed(subject->project->context, err);
}

bool sw_test_skill(sw_project *project, const sw_test_options *options, sw_arena *arena, sw_test_report *out,
                   sw_error **err)
{
    SW_AUTO(sw_inventory) inventory = NULL;
    trial run = {.unconfined = options->unconfined, .arena = arena, .report = out};
    sw_subject *subject = &run.callable.subject;
    if (options->folder
            ? !load_folder(project, options->folder, arena, subject, err)
            : !sw_inventory_open(project, &inventory, err) || !sw_subject_find(inventory, options->name, subject, err))
        return false;
    *out = (sw_test_report){.skill = sw_arena_text(arena, subject->skill->name)};
    if (!has_examples(subject->skill) && !has_python_tests(subject, arena))
        return true;

    if (options->folder && subject->skill->dependencies.count) {
        SW_AUTO(sw_error) lacking = NULL;
        if (!sw_inventory_open(project, &inventory, &lacking) ||
            !sw_subject_add_dependencies(inventory, subject, &lacking)) {
            SW_AUTO_FREE char *text = sw_error_text(lacking);
            add_case(&run, "dependencies", SW_TEST_CANNOT_START, text);
            return true;
        }
    }
    return run_all(&run, err) || sw_error_wrap(err, "cannot test `%s`", out->skill);
}
