/* swpm test */
#include "swpm/run/test.h"
#include "format/support/file.h"
#include "swpm/cli/call_support.h"

static const char *const outcome_names[] = {[SW_TEST_PASSED] = "passed",
                                            [SW_TEST_FAILED] = "failed",
                                            [SW_TEST_SKIPPED] = "skipped",
                                            [SW_TEST_CANNOT_START] = "cannot_start"};

static void print_json(cli_context *cli, const sw_test_report *report)
{
    json_t *cases = json_array();
    SW_EACH (test, &report->cases) {
        json_t *entry =
            json_pack("{so ss}", "name", sw_json_from_text(test->name), "outcome", outcome_names[test->outcome]);
        if (test->outcome != SW_TEST_PASSED)
            sw_json_set_text(entry, "detail", test->detail);
        json_array_append_new(cases, entry);
    }
    cli_print_json(cli, json_pack("{ss sI sI sI sI so}", "name", report->skill, "passed", (json_int_t)report->passed,
                                  "failed", (json_int_t)report->failed, "skipped", (json_int_t)report->skipped,
                                  "cannot_start", (json_int_t)report->cannot_start, "tests", cases));
}

static void print_text(cli_context *cli, const sw_test_report *report)
{
    SW_EACH (test, &report->cases) {
        if (test->outcome != SW_TEST_FAILED && test->outcome != SW_TEST_CANNOT_START)
            continue;
        const bool failed = test->outcome == SW_TEST_FAILED;
        cli_print(cli, failed ? CLI_RED : CLI_YELLOW, "%s", failed ? "failed: " : "cannot start: ");
        cli_print(cli, CLI_BOLD, "%s\n", test->name);
        sw_str rest = sw_str_from(test->detail);
        for (sw_str line; sw_str_next_line(&rest, &line);)
            cli_print(cli, CLI_PLAIN, "  %.*s\n", SW_STR_ARG(line));
    }
    if (!report->cases.count) {
        cli_print(cli, CLI_PLAIN, "`%s` has no tests: add `examples` to its manifest, or a test_skill.py\n",
                  report->skill);
        return;
    }
    cli_print(cli, CLI_PLAIN, "Tested %s in %s: %zu passed", report->skill, cli_elapsed(cli), report->passed);
    if (report->failed)
        cli_print(cli, CLI_RED, ", %zu failed", report->failed);
    if (report->cannot_start)
        cli_print(cli, CLI_YELLOW, ", %zu could not start", report->cannot_start);
    if (report->skipped)
        cli_print(cli, CLI_DIM, ", %zu skipped", report->skipped);
    cli_print(cli, CLI_PLAIN, "\n");
}

static bool test_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const char *what = cli->operands.count ? cli_operand(cli, 0) : ".";
    const bool folder = what[0] == '.' || what[0] == '/' || sw_dir_exists(AT_FDCWD, what);
    const sw_test_options options = {
        .folder = folder ? what : NULL, .name = what, .unconfined = cli_has_flag(cli, "unconfined")};
    sw_test_report report;
    if (!sw_test_skill(cli->project, &options, cli->arena, &report, err))
        return false;
    if (cli->json)
        print_json(cli, &report);
    else
        print_text(cli, &report);
    if (report.failed || (report.cannot_start && !report.passed))
        cli->exit_status = SW_FAILED;
    return true;
}

const cli_command cli_test = {
    .name = "test",
    .group = CLI_GROUP_AUTHOR,
    .summary = "Run a skill's examples and tests in the sandbox",
    .description =
        "Runs each of the manifest's `examples`, then test_skill.py under pytest: offline, with no grants, and "
        "with state that is thrown away. It fails when a test does, or when none could start.",
    .operands = "[NAME|DIR]",
    .max_operands = 1,
    .flags = (const sw_flag[]){CLI_FLAG_UNCONFINED, {0}},
    .examples =
        (const sw_example[]){
            {"swpm test", "Test the skill in this folder"},
            {"swpm test sanctions-screen", "Test an installed skill"},
            {0},
        },
    .needs = CLI_NEEDS_PROJECT | CLI_HANDLES_INTERRUPT,
    .run = test_run,
};
