/* A runner that stays: when it keeps a worker, when it must not, and calls from several threads. */
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/run/call.h"
#include "swpm/run/grant_store.h"
#include "swpm/state/receipt_log.h"
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <unistd.h>

#include <cmocka.h>

/* Answers with how many calls this process has had, unless it is told to hang. */
#define COUNTER(mark)                                                                                                  \
    "#!/bin/sh\nwhile read -r line; do\n"                                                                              \
    "case $line in *hang*) sleep 600;; esac\n"                                                                         \
    "n=$((n + 1)); echo \"[$n, \\\"" mark "$MODE${#KEY}\\\"]\"\ndone\n"

enum { THREADS = 4, CALLS_PER_THREAD = 50, HANG_MICROSECONDS = 50000 };

typedef struct {
    sw_arena *arena;
    const char *script;
    sw_context *context;
    sw_project *project;
    sw_runner *runner;
} fixture;

static int set_up(void **state)
{
    sw_arena *arena = sw_arena_new();
    fixture *f = *state = SW_ARENA_NEW(arena, fixture);
    const char *root = NULL;
    f->arena = arena;
    assert_true(sw_dir_make_temporary(arena, NULL, &root, NULL));
    f->script = sw_path_join(arena, root, "skills/counter/run");
    assert_true(sw_file_write(AT_FDCWD, f->script, SW_STR(COUNTER("")), SW_WRITE_EXECUTABLE, NULL));
    assert_true(sw_file_write(AT_FDCWD, sw_path_join(arena, root, "skills/counter/manifest.yaml"),
                              SW_STR("name: counter\nentry: run\nworker: true\n"), 0, NULL));
    assert_true(sw_file_write(AT_FDCWD, sw_path_join(arena, root, SW_PROJECT_FILE), SW_STR(""), 0, NULL));
    assert_true(sw_context_new(&(sw_context_options){.home = sw_path_join(arena, root, "home")}, &f->context, NULL));
    assert_true(sw_project_find(f->context, root, &f->project, NULL));
    f->runner = sw_runner_new(f->project, NULL);
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    sw_runner_free(f->runner);
    sw_project_free(f->project);
    sw_context_free(f->context);
    sw_arena_free(f->arena);
    return 0;
}

/* The result as text, or the error's code. */
static const char *answer(fixture *f, sw_call call)
{
    SW_AUTO(json_t) result = NULL;
    SW_AUTO(sw_error) error = NULL;
    SW_AUTO_BUF sw_buf text = {0};
    call.skill = "counter";
    if (!sw_runner_call(f->runner, &call, &result, &error))
        return error->code;
    sw_json_write(result, 0, &text);
    return sw_arena_text(f->arena, text.data);
}

static json_t *parsed(fixture *f, const char *text)
{
    return sw_json_own(f->arena, json_loads(text, 0, NULL));
}

static void a_worker_serves_only_calls_with_its_own_grants_and_secrets(void **state)
{
    fixture *f = *state;
    const sw_call with_grant = {.grants = parsed(f, "{\"env\": {\"MODE\": \"m\"}}")};
    assert_string_equal(answer(f, (sw_call){0}), "[1,\"0\"]");
    assert_string_equal(answer(f, with_grant), "[1,\"m0\"]");
    assert_string_equal(answer(f, (sw_call){.secrets = parsed(f, "{\"KEY\": \"first\"}")}), "[1,\"5\"]");
    assert_string_equal(answer(f, (sw_call){.secrets = parsed(f, "{\"KEY\": \"second\"}")}), "[1,\"6\"]");
    assert_string_equal(answer(f, (sw_call){.store = "step"}), "[1,\"0\"]");
    assert_string_equal(answer(f, (sw_call){.dry_run = true}), "[1,\"0\"]");
    assert_string_equal(answer(f, with_grant), "[2,\"m0\"]");
    assert_string_equal(answer(f, (sw_call){0}), "[2,\"0\"]");
}

static void change_grants(fixture *f, sw_grant_change change, const char *document)
{
    SW_AUTO(sw_inventory) inventory = NULL;
    sw_subject subject;
    sw_grants grants = sw_grants_empty(f->arena);
    assert_true(sw_inventory_open(f->project, &inventory, NULL) &&
                sw_subject_identify(inventory, "counter", &subject, NULL) &&
                sw_grants_add(&grants, parsed(f, document), f->context, ".", f->arena, NULL) &&
                sw_grant_store_change(&subject, change, &grants, NULL));
}

static void the_next_call_follows_a_grant_a_revocation_and_an_edit(void **state)
{
    fixture *f = *state;
    assert_string_equal(answer(f, (sw_call){0}), "[1,\"0\"]");
    change_grants(f, SW_GRANT_ADD, "{\"env\": {\"MODE\": \"m\"}}");
    assert_string_equal(answer(f, (sw_call){0}), "[1,\"m0\"]");
    change_grants(f, SW_GRANT_REMOVE_ALL, "{}");
    assert_string_equal(answer(f, (sw_call){0}), "[2,\"0\"]");
    assert_true(sw_file_write(AT_FDCWD, f->script, SW_STR(COUNTER("new")), SW_WRITE_EXECUTABLE, NULL));
    assert_string_equal(answer(f, (sw_call){0}), "[1,\"new0\"]");
}

static void *cancel_soon(void *flag)
{
    usleep(HANG_MICROSECONDS);
    atomic_store((atomic_bool *)flag, true);
    return NULL;
}

static void a_cancelled_call_takes_its_worker_with_it(void **state)
{
    fixture *f = *state;
    atomic_bool cancelled = false;
    pthread_t thread;
    assert_string_equal(answer(f, (sw_call){0}), "[1,\"0\"]");
    assert_int_equal(pthread_create(&thread, NULL, cancel_soon, &cancelled), 0);
    assert_string_equal(answer(f, (sw_call){.arguments = parsed(f, "{\"hang\": 1}"), .cancelled = &cancelled}),
                        "cancelled");
    pthread_join(thread, NULL);
    assert_string_equal(answer(f, (sw_call){0}), "[1,\"0\"]");
}

static void *call_many_times(void *runner)
{
    for (int i = 0; i < CALLS_PER_THREAD; i++) {
        SW_AUTO(json_t) result = NULL;
        if (!sw_runner_call(runner, &(sw_call){.skill = "counter"}, &result, NULL))
            return NULL;
    }
    return runner;
}

static void threads_share_a_runner_and_one_chain_of_receipts(void **state)
{
    fixture *f = *state;
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, call_many_times, f->runner), 0);
    for (size_t i = 0; i < THREADS; i++) {
        void *succeeded;
        pthread_join(threads[i], &succeeded);
        assert_non_null(succeeded);
    }
    SW_AUTO_BUF sw_buf line = {0};
    sw_receipt_head head;
    assert_true(sw_receipts_verify(f->context, &(sw_receipt_check){0}, &head, &line, NULL));
    assert_int_equal(head.last, 2 * THREADS * CALLS_PER_THREAD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_worker_serves_only_calls_with_its_own_grants_and_secrets, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_next_call_follows_a_grant_a_revocation_and_an_edit, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_cancelled_call_takes_its_worker_with_it, set_up, tear_down),
        cmocka_unit_test_setup_teardown(threads_share_a_runner_and_one_chain_of_receipts, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
