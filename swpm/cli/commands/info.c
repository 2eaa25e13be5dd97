/* swpm info */
#include "format/skill.h"
#include "format/support/text.h"
#include "swpm/cli/cli.h"
#include "swpm/project/about.h"

enum { MAX_VERSIONS_SHOWN = 12 };

static void show_row(cli_context *cli, const char *label, const char *text)
{
    if (!text || !*text)
        return;
    cli_print(cli, CLI_DIM, "  %-13s", label);
    cli_print(cli, CLI_PLAIN, "%s\n", sw_text_summary(cli->arena, sw_str_from(text), 0));
}

static void show_list(cli_context *cli, const char *label, const sw_strings *items)
{
    show_row(cli, label, sw_strings_join(cli->arena, items, ", "));
}

static void show_origin(cli_context *cli, const json_t *about)
{
    const json_t *provenance = json_object_get(about, "provenance"), *versions = json_object_get(about, "versions");
    const char *publisher = sw_json_text(about, "publisher"), *commit = sw_json_text(provenance, "commit");
    show_row(cli, "Tier", sw_json_text(about, "tier"));
    show_row(cli, "Folder", sw_json_text(about, "path"));
    show_row(cli, "Source", sw_json_text(about, "source"));
    show_row(cli, "Commit", sw_json_text(about, "commit"));
    show_row(cli, "Signed by",
             publisher ? sw_arena_format(cli->arena, "%s at %s", publisher, sw_json_text(about, "signed_at"))
                       : "nobody: unsigned");
    if (commit)
        show_row(
            cli, "Built from",
            sw_arena_format(cli->arena, "%s %s%s (the publisher's word)",
                            sw_json_text(provenance, "repository") ? sw_json_text(provenance, "repository") : "commit",
                            commit, json_is_true(json_object_get(provenance, "dirty")) ? " with changes" : ""));
    show_row(cli, "Content", sw_json_text(about, "content"));
    const size_t files = (size_t)json_integer_value(json_object_get(about, "files"));
    if (files)
        show_row(cli, "Size",
                 sw_arena_format(cli->arena, "%s in %zu file%s",
                                 sw_size_text((uint64_t)json_integer_value(json_object_get(about, "size"))).text, files,
                                 sw_plural(files)));
    sw_strings shown = {0};
    for (size_t i = 0; i < SW_MIN(json_array_size(versions), MAX_VERSIONS_SHOWN); i++) {
        const json_t *release = json_array_get(versions, i);
        const char *state = sw_json_text(release, "state");
        SW_PUSH(cli->arena, &shown,
                sw_arena_format(cli->arena, sw_equal(state, "live") ? "%s" : "%s (%s)",
                                sw_json_text(release, "version"), state));
    }
    if (json_array_size(versions) > shown.count)
        SW_PUSH(cli->arena, &shown,
                sw_arena_format(cli->arena, "and %zu older", json_array_size(versions) - shown.count));
    show_list(cli, "Versions", &shown);
}

static void show_contract(cli_context *cli, const sw_skill *skill)
{
    sw_strings needs = {0}, secrets = {0}, parameters = {0};
    SW_EACH (need, &skill->dependencies)
        SW_PUSH(cli->arena, &needs,
                sw_arena_format(cli->arena, "%s@%s%s", need->name, need->range, need->optional ? " (optional)" : ""));
    SW_EACH (variable, &skill->env_vars)
        SW_PUSH(cli->arena, &secrets, variable->name);
    const sw_strings required = sw_json_to_strings(cli->arena, json_object_get(skill->parameters, "required"));
    const char *name;
    json_t *schema;
    json_object_foreach (json_object_get(skill->parameters, "properties"), name, schema)
        SW_PUSH(cli->arena, &parameters,
                sw_arena_format(cli->arena, "%s%s", name, sw_strings_contain(&required, name) ? " (required)" : ""));
    const sw_strings permissions = sw_permissions_list(cli->arena, &skill->permissions);
    show_row(cli, "Licence", skill->license);
    if (sw_json_text(skill->issuer, "name"))
        show_row(cli, "Issuer",
                 sw_arena_format(cli->arena, "%s (the skill's own claim)", sw_json_text(skill->issuer, "name")));
    show_list(cli, "Needs", &needs);
    show_list(cli, "Python", &skill->requirements);
    show_row(cli, "Entry", skill->entry);
    show_list(cli, "Parameters", &parameters);
    show_list(cli, "Asks for", &permissions);
    show_list(cli, "Secrets", &secrets);
    show_row(cli, "Effects", skill->destructive ? "destructive: each call needs confirmation" : NULL);
    if (skill->constitution)
        show_row(cli, "Constitution",
                 sw_arena_format(cli->arena, "(prose that nothing enforces) %s", skill->constitution));
}

static bool info_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    json_t *about;
    sw_skill *skill;
    if (!sw_project_about(cli->project, cli_operand(cli, 0), cli_flag_value(cli, "registry"), cli->arena, &about,
                          err) ||
        !sw_skill_from_json(about, cli->arena, &skill, err))
        return false;
    if (cli->json) {
        cli_print_json(cli, json_incref(about));
        return true;
    }
    const char *state = sw_json_text(about, "state");
    cli_print(cli, CLI_BOLD, "%s %s", skill->name, skill->version ? skill->version : "");
    cli_print(cli, CLI_RED, state && !sw_equal(state, "live") ? " (%s)\n" : "\n", state);
    cli_print(cli, CLI_PLAIN, "%s\n\n", sw_text_summary(cli->arena, sw_str_from(skill->description), 0));
    show_origin(cli, about);
    show_contract(cli, skill);
    return true;
}

const cli_command cli_info = {
    .name = "info",
    .alias = "show",
    .group = CLI_GROUP_INSPECT,
    .summary = "Show what a skill is, who signed it and what it asks for",
    .description =
        "Shows the installed skill. For one that is not installed, or with a range or --registry, asks the registry.",
    .operands = "NAME[@RANGE]",
    .min_operands = 1,
    .max_operands = 1,
    .flags = (const sw_flag[]){{.name = "registry", .value = "NAME", .help = "Ask this registry"},
                               {.name = "global", .letter = 'g', .help = "Leave the project's skills out"},
                               {.name = "offline", .help = "Use only what is on this machine"},
                               {0}},
    .examples = (const sw_example[]){{"swpm info sanctions-screen"}, {"swpm info pdf@2 --registry team"}, {0}},
    .needs = CLI_NEEDS_PROJECT,
    .run = info_run,
};
