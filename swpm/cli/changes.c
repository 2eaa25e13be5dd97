/* The summary of an install, update or removal. */
#include "swpm/cli/changes.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include <ctype.h>

static const struct {
    const char *done, *verb, *mark;
    cli_style style;
} kinds[] = {[SW_CHANGE_ADDED] = {"installed", "install", "+", CLI_GREEN},
             [SW_CHANGE_UPDATED] = {"updated", "update", "~", CLI_YELLOW},
             [SW_CHANGE_RESTORED] = {"restored", "restore", "*", CLI_CYAN},
             [SW_CHANGE_REMOVED] = {"removed", "remove", "-", CLI_RED}};

sw_install_options cli_install_options(const cli_context *cli)
{
    return (sw_install_options){.agents = cli_flag_values(cli, "agent"),
                                .frozen = cli_has_flag(cli, "frozen"),
                                .force = cli_has_flag(cli, "force"),
                                .allow_shadow = cli_has_flag(cli, "allow-shadow"),
                                .accept_publisher = cli_has_flag(cli, "accept-publisher"),
                                .dry_run = cli_has_flag(cli, "dry-run")};
}

static json_t *change_to_json(const sw_change *change)
{
    const sw_pin *pin = change->after ? change->after : change->before;
    json_t *object = json_pack("{s:s, s:s, s:s?, s:s, s:b, s:o}", "name", change->name, "change",
                               kinds[change->kind].done, "version", pin->version, "content", pin->content, "signed",
                               change->is_signed, "notable", sw_json_from_strings(&change->notable));
    sw_json_set_text(object, sw_pin_kind_name(pin->kind), pin->source);
    sw_json_set_text(object, "commit", pin->commit);
    if (change->kind == SW_CHANGE_UPDATED) {
        sw_json_set_text(object, "previous_version", change->before->version);
        sw_json_set_text(object, "previous_commit", change->before->commit);
    }
    return object;
}

static void print_json(cli_context *cli, const sw_install_result *result, bool dry_run)
{
    json_t *changes = json_array();
    SW_EACH (change, &result->changes)
        json_array_append_new(changes, change_to_json(change));
    cli_print_json(cli, json_pack("{s:o, s:I, s:o, s:o, s:o, s:b}", "changes", changes, "skills",
                                  (json_int_t)result->skill_count, "agent_folders",
                                  sw_json_from_strings(&result->agent_folders), "quarantined",
                                  sw_json_from_strings(&result->quarantined), "allowed",
                                  sw_json_from_strings(&result->allowed), "dry_run", dry_run));
}

static void say_headline(cli_context *cli, const sw_install_result *result, bool dry_run)
{
    size_t counts[SW_COUNT(kinds)] = {0};
    SW_EACH (change, &result->changes)
        counts[change->kind]++;
    SW_AUTO_BUF sw_buf line = {0};
    for (size_t kind = 0; kind < SW_COUNT(kinds); kind++)
        if (counts[kind])
            sw_buf_printf(&line, "%s%s %zu skill%s",
                          line.length ? ", "
                          : dry_run   ? "would "
                                      : "",
                          dry_run ? kinds[kind].verb : kinds[kind].done, counts[kind], sw_plural(counts[kind]));
    if (!line.length && result->refusal)
        return;
    if (!line.length)
        sw_buf_printf(&line, "%s: checked %zu skill%s", result->agent_folders.count ? "done" : "up to date",
                      result->skill_count, sw_plural(result->skill_count));
    line.data[0] = (char)toupper((unsigned char)line.data[0]);
    cli_say(cli, CLI_BOLD, "%s", line.data);
    cli_say(cli, CLI_DIM, dry_run ? "\n" : " in %s\n", cli_elapsed(cli));
}

static void say_change(cli_context *cli, const sw_change *change)
{
    const sw_pin *pin = change->after ? change->after : change->before;
    cli_say(cli, kinds[change->kind].style, "  %s ", kinds[change->kind].mark);
    cli_say(cli, CLI_PLAIN, "%s ", change->name);
    if (change->kind == SW_CHANGE_UPDATED)
        cli_say(cli, CLI_DIM, "%s -> ", sw_pin_label(cli->arena, change->before));
    cli_say(cli, CLI_DIM, change->is_signed || !change->after ? "%s\n" : "%s (unsigned, from %s)\n",
            sw_pin_label(cli->arena, pin), pin->source);
}

/* What an update brings is no summary, so --quiet turns it into a warning. */
static void say_notable(cli_context *cli, const char *name, const char *notable)
{
    if (cli_has_flag(cli, "quiet"))
        sw_context_warn(cli->context, "%s: %s", name, notable);
    cli_say(cli, CLI_YELLOW, "! %s: %s\n", name, notable);
}

static void say_result(cli_context *cli, const sw_install_result *result, bool dry_run)
{
    SW_EACH (change, &result->changes)
        SW_EACH (notable, &change->notable)
            say_notable(cli, change->name, *notable);
    say_headline(cli, result, dry_run);
    SW_EACH (change, &result->changes)
        say_change(cli, change);
    if (result->agent_folders.count)
        cli_say(cli, CLI_PLAIN, "%s %s\n", dry_run ? "Would update" : "Updated",
                sw_strings_join(cli->arena, &result->agent_folders, ", "));
    SW_EACH (name, &result->allowed)
        cli_say(cli, CLI_YELLOW, "%s the takeover of `%s`\n", dry_run ? "Would allow" : "Allowed", *name);
    SW_EACH (path, &result->quarantined)
        cli_say(cli, CLI_PLAIN, "%s in quarantine: %s\n", dry_run ? "Would keep" : "Kept", *path);
    /* A stray swpm.yaml in a folder above, such as the home, takes in every repository below it. */
    if (result->changes.count && !cli->project->global &&
        !sw_equal(cli->project->root, sw_path_resolve(cli->arena, ".")))
        sw_context_note(cli->context, "the project is `%s`", cli->project->root);
    if (result->lacks_agent)
        sw_context_note(cli->context,
                        "no agent was found here; `swpm install%s --agent claude-code` copies the skills to one, and "
                        "`swpm agents` lists them all",
                        cli->project->global ? " --global" : "");
}

static bool check_request(cli_context *cli, const sw_install_options *options, sw_error **err)
{
    /* An unset variable in a script must not turn `remove NAME --agent "$ID"` into a removal for all. */
    SW_EACH (agent, &options->agents)
        if (!(*agent)[strspn(*agent, ",")])
            return sw_error_usage(err, "`--agent` is empty") || sw_error_hint(err, "`swpm agents` lists the ids");
    /* With its swpm.yaml lost, a project would want nothing, and every skill would go. */
    const bool may_start_project = options->add.count || (options->agents.count && !options->removes_agents);
    return may_start_project || cli_require_project_file(cli, err);
}

bool cli_install_and_report(cli_context *cli, const sw_install_options *options, sw_error **err)
{
    sw_install_result result;
    if (!check_request(cli, options, err) || !sw_project_install(cli->project, options, cli->arena, &result, err))
        return false;
    const sw_error *refusal = result.refusal;
    const bool fails = refusal && !options->remove.count;
    if (cli->json && !fails)
        print_json(cli, &result, options->dry_run);
    say_result(cli, &result, options->dry_run);
    if (!refusal)
        return true;
    SW_AUTO_FREE char *message = sw_error_text(refusal);
    if (!fails) {
        sw_context_warn(cli->context, "%s", message);
        return true;
    }
    sw_error_raise(err, refusal->kind, refusal->code, "%s", message);
    return refusal->hint ? sw_error_hint(err, "%s", refusal->hint) : false;
}
