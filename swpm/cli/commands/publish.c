/* swpm publish */
#include "swpm/author/publish.h"
#include "format/support/text.h"
#include "swpm/cli/picker.h"
#include "swpm/cli/registry_support.h"
#include "swpm/run/test.h"
#include "swpm/state/keyring.h"

enum { DETAIL_CHARACTERS = 300 };

static bool run_tests(void *user, const char *name, const char *folder, sw_error **err)
{
    cli_context *cli = user;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) failure = NULL;
    sw_test_report report = {0};
    if (!sw_test_skill(cli->project, &(sw_test_options){.folder = folder}, arena, &report, &failure)) {
        sw_context_warn_of(cli->context, failure, "the tests of `%s` could not start", name);
        return sw_context_proceed(cli->context, err);
    }
    bool warned = false;
    SW_EACH (test, &report.cases) {
        const char *detail = sw_text_summary(arena, sw_str_from(test->detail), DETAIL_CHARACTERS);
        if (test->outcome == SW_TEST_FAILED) {
            sw_error_raise(err, SW_FAILED, "tests_failed", "%s: %s", test->name, detail);
            sw_error_wrap(err, "%zu of its tests failed", report.failed);
            return sw_error_hint(err, "`swpm test` in its folder shows them all; --no-tests publishes without them");
        }
        if (test->outcome == SW_TEST_CANNOT_START && !warned)
            sw_context_warn(cli->context, "tests of `%s` could not start: %s: %s", name, test->name, detail);
        warned |= test->outcome == SW_TEST_CANNOT_START;
    }
    if (report.passed > 0)
        sw_context_note(cli->context, "`%s` passed %zu test%s", name, report.passed, sw_plural(report.passed));
    return true;
}

static json_t *result_to_json(const sw_publish_options *options, const sw_changes_sent *changes)
{
    json_t *releases = json_array();
    SW_EACH (change, changes) {
        const sw_entry *draft = &change->draft;
        const char *status = change->added ? "published" : "already published";
        json_array_append_new(releases, json_pack("{sssssssssIss}", "name", draft->subject, "version", draft->version,
                                                  "content", sw_content_digest_text(&draft->content_digest).text,
                                                  "package", sw_digest_hex(&draft->package_digest).text, "size",
                                                  (json_int_t)draft->package_size, "status",
                                                  options->dry_run ? "built" : status));
    }
    return json_pack("{ssssso}", "registry", options->registry->name, "publisher",
                     sw_public_key_text(sw_secret_key_public(options->key)).text, "releases", releases);
}

static void show_result(cli_context *cli, const sw_publish_options *options, const sw_changes_sent *changes)
{
    const char *registry = options->registry->name;
    size_t added = 0;
    SW_EACH (change, changes)
        added += change->added;
    if (options->dry_run)
        cli_say(cli, CLI_BOLD, "Built %zu skill%s for `%s`, and sent nothing\n", changes->count,
                sw_plural(changes->count), registry);
    else if (added == 0)
        cli_say(cli, CLI_BOLD, "Nothing new for `%s`\n", registry);
    else
        cli_say(cli, CLI_BOLD, "Published %zu skill%s to `%s` in %s\n", added, sw_plural(added), registry,
                cli_elapsed(cli));
    SW_EACH (change, changes) {
        const bool is_new = change->added || options->dry_run;
        cli_say(cli, is_new ? CLI_GREEN : CLI_DIM, "  %c ", is_new ? '+' : '=');
        cli_say(cli, CLI_PLAIN, "%s %s", change->draft.subject, change->draft.version);
        cli_say(cli, CLI_DIM, " (%s)\n", is_new ? sw_size_text(change->draft.package_size).text : "already published");
    }
}

static bool publish_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_publish_options options = {
        .sources = cli->operands,
        .choice = {.names = cli_flag_values(cli, "skill"),
                   .all = cli_has_flag(cli, "all"),
                   .pick = cli->interactive ? cli_pick_skills : NULL,
                   .user = cli},
        .version = cli_flag_value(cli, "version"),
        .dry_run = cli_has_flag(cli, "dry-run"),
        .test = cli_has_flag(cli, "no-tests") ? NULL : run_tests,
        .user = cli,
    };
    if (options.sources.count == 0)
        SW_PUSH(cli->arena, &options.sources, ".");
    SW_AUTO(sw_secret_key) key = NULL;
    if (!cli_chosen_registry(cli, &options.registry, err) ||
        !sw_keyring_unlock(cli->context, cli_flag_value(cli, "key"), &key, err))
        return false;
    options.key = key;
    sw_changes_sent changes = {0};
    if (!sw_publish(cli->context, &options, cli->arena, &changes, err))
        return false;
    if (cli->json)
        cli_print_json(cli, result_to_json(&options, &changes));
    else
        show_result(cli, &options, &changes);
    if (options.registry->origin == SW_REGISTRY_EMBEDDED && !options.dry_run)
        sw_context_note(
            cli->context,
            "no other machine will see what is in `local`; to share skills, add a registry with `swpm registry add`");
    return true;
}

const cli_command cli_publish = {
    .name = "publish",
    .group = CLI_GROUP_AUTHOR,
    .summary = "Test, sign and send skills to a registry",
    .description =
        "A SOURCE is a skill's folder (by default this one), a .swpkg file, or a git source, whose commit goes "
        "into the provenance. A failing test stops everything. Publishing the same files again is harmless; "
        "other files under a published version are refused.",
    .operands = "[SOURCE...]",
    .max_operands = SW_ANY_NUMBER,
    .flags =
        (const sw_flag[]){
            CLI_FLAG_REGISTRY,
            {.name = "version", .value = "V", .help = "The version of skills that state none"},
            CLI_FLAG_KEY,
            {.name = "skill",
             .value = "NAME",
             .help = "Choose this skill from a source that has several; may be repeated"},
            {.name = "all", .help = "Choose all of them"},
            {.name = "no-tests", .help = "Do not run the skills' tests"},
            {.name = "dry-run", .help = "Build and test, and send nothing"},
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm publish", "Publish the skill in this folder"},
            {"swpm publish skills/* --registry team", "Publish many in one request"},
            {"swpm publish github:anthropics/skills --skill pdf --version 1.0.0",
             "Sign a public skill that you have reviewed"},
            {0},
        },
    .needs = CLI_NEEDS_PROJECT,
    .run = publish_run,
};
