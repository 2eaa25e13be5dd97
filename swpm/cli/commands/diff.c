/* swpm diff: local edits, and what an update would change. */
#include "format/support/text.h"
#include "swpm/audit/changes.h"
#include "swpm/audit/report.h"
#include "swpm/cli/document.h"

static const char *label_of(cli_context *cli, const sw_pin *pin)
{
    return pin ? sw_pin_label(cli->arena, pin) : NULL;
}

static json_t *diff_to_json(cli_context *cli, const sw_skill_diff *diff)
{
    json_t *files = json_array();
    SW_EACH (file, &diff->files)
        json_array_append_new(
            files, json_pack("{sosssIsIso}", "path", sw_json_from_text(file->change.path), "change",
                             sw_file_change_name(file->change.kind), "added", (json_int_t)file->lines.added, "removed",
                             (json_int_t)file->lines.removed, "diff", sw_json_from_text(file->hunks)));
    if (!diff->update)
        return json_pack("{sssoso}", "name", diff->name, "path", sw_json_from_text(diff->folder), "files", files);
    return json_pack("{sssosososo}", "name", diff->name, "from", sw_json_from_text(label_of(cli, diff->update->before)),
                     "to", sw_json_from_text(label_of(cli, diff->update->after)), "notable",
                     sw_json_from_strings(&diff->update->notable), "files", files);
}

static void print_file(cli_context *cli, const sw_file_diff *file)
{
    const sw_file_change *change = &file->change;
    const char *path = cli_one_line(cli, change->path);
    const bool is_executable = change->after && change->after->executable;
    if (cli_has_flag(cli, "stat")) {
        cli_print(cli, CLI_PLAIN, "  %-8s%s (+%zu -%zu)\n", sw_file_change_name(change->kind), path, file->lines.added,
                  file->lines.removed);
        return;
    }
    if (change->after && is_executable != (change->before && change->before->executable))
        cli_print(cli, CLI_YELLOW, "%s is %s executable\n", path, is_executable ? "now" : "no longer");
    if (!file->hunks || !file->hunks[0]) {
        if (change->kind != SW_FILE_MODE_CHANGED)
            cli_print(cli, CLI_YELLOW, "%s was %s (no lines to show)\n", path, sw_file_change_name(change->kind));
        return;
    }
    cli_print(cli, CLI_BOLD, "--- %s%s\n+++ %s%s\n", change->before ? "a/" : "/dev/null", change->before ? path : "",
              change->after ? "b/" : "/dev/null", change->after ? path : "");
    sw_str rest = sw_str_from(file->hunks);
    for (sw_str line; sw_str_next(&rest, '\n', &line);) {
        static const cli_style styles[] = {['+'] = CLI_GREEN, ['-'] = CLI_RED, ['@'] = CLI_CYAN, ['\\'] = CLI_DIM};
        cli_print(cli, styles[(unsigned char)line.data[0]], "%.*s\n", SW_STR_ARG(line));
    }
}

static void print_diff(cli_context *cli, const sw_skill_diff *diff)
{
    const sw_change *update = diff->update;
    if (!update)
        cli_print(cli, CLI_BOLD, "%s: edited in %s\n", diff->name,
                  sw_audit_short_path(cli->arena, cli->project->root, diff->folder));
    else if (update->before && update->after)
        cli_print(cli, CLI_BOLD, "%s: an update would go from %s to %s\n", diff->name, label_of(cli, update->before),
                  label_of(cli, update->after));
    else
        cli_print(cli, CLI_BOLD, "%s: an update would %s %s\n", diff->name, update->after ? "add" : "remove",
                  label_of(cli, update->after ? update->after : update->before));
    for (size_t i = 0; update && i < update->notable.count; i++)
        cli_print(cli, CLI_YELLOW, "! %s\n", update->notable.items[i]);
    SW_EACH (file, &diff->files)
        print_file(cli, file);
}

static bool diff_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const bool edits = cli_has_flag(cli, "local"), updates = cli_has_flag(cli, "update");
    const sw_diff_options options = {cli_operand(cli, 0), edits || !updates,
                                     updates || (!edits && !cli_has_flag(cli, "offline"))};
    sw_skill_diffs diffs;
    bool updates_unknown;
    if (!sw_project_diff(cli->project, &options, cli->arena, &diffs, &updates_unknown, err))
        return false;
    const bool knows_updates = options.updates && !updates_unknown;
    if (cli->json) {
        json_t *document = json_pack("{soso}", "edits", options.edits ? json_array() : json_null(), "updates",
                                     knows_updates ? json_array() : json_null());
        SW_EACH (diff, &diffs)
            json_array_append_new(json_object_get(document, diff->update ? "updates" : "edits"),
                                  diff_to_json(cli, diff));
        cli_print_json(cli, document);
        return true;
    }
    SW_EACH (diff, &diffs)
        print_diff(cli, diff);
    if (diffs.count == 0)
        cli_say(cli, CLI_PLAIN, "%s%s\n", options.edits ? "No local edits. " : "",
                knows_updates ? "An update would change nothing." : "");
    return true;
}

const cli_command cli_diff = {
    .name = "diff",
    .group = CLI_GROUP_INSPECT,
    .summary = "Show local edits, and what an update would change",
    .operands = "[NAME]",
    .max_operands = 1,
    .flags =
        (const sw_flag[]){
            {.name = "local", .help = "Only the edits to installed copies"},
            {.name = "update", .help = "Only what `swpm update` would change"},
            {.name = "stat", .help = "List the files, without their lines"},
            {.name = "offline", .help = "Use no network"},
            {.name = "global", .letter = 'g', .help = "For the skills installed with --global"},
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm diff --local", "See what an agent has edited"},
            {"swpm diff pdf --update", "Review a new version before taking it"},
            {0},
        },
    .needs = CLI_NEEDS_PROJECT,
    .run = diff_run,
};
