/* swpm doctor: the tiers, the shadows, each agent's view, and what is broken. */
#include "swpm/audit/doctor.h"
#include "swpm/audit/report.h"
#include "swpm/cli/document.h"

enum { SHOWN_NAMES = 6 };

static const char *path_of(cli_context *cli, const json_t *item, const char *key)
{
    return sw_audit_short_path(cli->arena, cli->project->root, cli_one_line(cli, sw_json_text(item, key)));
}

static const char *some_names(cli_context *cli, const json_t *item, const char *key)
{
    sw_strings names = sw_json_to_strings(cli->arena, json_object_get(item, key));
    const size_t count = names.count;
    names.count = SW_MIN(count, SHOWN_NAMES);
    const char *shown = count ? cli_one_line(cli, sw_strings_join(cli->arena, &names, ", ")) : "none";
    return count > names.count ? sw_arena_format(cli->arena, "%s and %zu more", shown, count - names.count) : shown;
}

static bool is_set(const json_t *item, const char *key)
{
    return json_is_true(json_object_get(item, key));
}

static void print_tier(cli_context *cli, const json_t *tier)
{
    cli_print(cli, CLI_PLAIN, "  %-9s %s: %s\n", sw_json_text(tier, "tier"), path_of(cli, tier, "path"),
              some_names(cli, tier, "skills"));
}

static void print_shadow(cli_context *cli, const json_t *shadow)
{
    const char *verdict =
        is_set(shadow, "allowed") ? " (a takeover that you allowed)" : " (a takeover, so neither is used)";
    cli_print(cli, is_set(shadow, "allowed") ? CLI_PLAIN : CLI_RED, "  %s: %s hides %s%s\n",
              sw_json_text(shadow, "name"), path_of(cli, shadow, "path"), path_of(cli, shadow, "hides"),
              is_set(shadow, "takeover") ? verdict : "");
}

static void print_agent(cli_context *cli, const json_t *folder)
{
    cli_print(cli, CLI_PLAIN, "  %s, read by %s%s\n", path_of(cli, folder, "path"), some_names(cli, folder, "agents"),
              is_set(folder, "chosen") ? " (chosen)" : "");
    cli_print(cli, CLI_DIM, "    from swpm: %s\n    unmanaged: %s\n", some_names(cli, folder, "managed"),
              some_names(cli, folder, "unmanaged"));
}

static void print_problem(cli_context *cli, const json_t *problem)
{
    const char *severity = sw_json_text(problem, "severity"), *fix = sw_json_text(problem, "fix");
    cli_print(cli, sw_equal(severity, "error") ? CLI_RED : CLI_YELLOW, "  %s: ", severity);
    cli_print(cli, CLI_PLAIN, "%s\n", cli_one_line(cli, sw_json_text(problem, "message")));
    if (fix)
        cli_print(cli, CLI_CYAN, "    fix: %s\n", cli_one_line(cli, fix));
}

static bool doctor_run(void *invocation, sw_error **err)
{
    (void)err;
    static const struct {
        const char *key, *heading;
        void (*print)(cli_context *cli, const json_t *item);
    } sections[] = {
        {"tiers", "Tiers, of which the first to hold a name wins", print_tier},
        {"shadows", "Shadows", print_shadow},
        {"agents", "Agents", print_agent},
        {"problems", "Problems", print_problem},
    };
    cli_context *cli = invocation;
    SW_AUTO(json_t) report = sw_diagnose(cli->project);
    cli->exit_status = is_set(report, "ok") ? 0 : SW_FAILED;
    if (cli->json) {
        cli_print_json(cli, SW_STEAL(report));
        return true;
    }
    cli_print(cli, CLI_BOLD, "Project %s\n", cli->project->root);
    for (size_t s = 0; s < SW_COUNT(sections); s++) {
        const json_t *items = json_object_get(report, sections[s].key);
        cli_print(cli, CLI_BOLD, "\n%s%s\n", sections[s].heading, json_array_size(items) ? "" : ": none");
        for (size_t i = 0; i < json_array_size(items); i++)
            sections[s].print(cli, json_array_get(items, i));
    }
    return true;
}

const cli_command cli_doctor = {
    .name = "doctor",
    .group = CLI_GROUP_INSPECT,
    .summary = "Explain which skills are seen, and what is broken",
    .description =
        "Shows the tiers in order, each shadow, what each agent finds in its folders, and every problem with its fix. "
        "It changes nothing and uses no network. Exits with 1 when something is broken.",
    .examples = (const sw_example[]){{"swpm doctor", "Find out why an agent does not use a skill"}, {0}},
    .needs = CLI_NEEDS_PROJECT,
    .run = doctor_run,
};
