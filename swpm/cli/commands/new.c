/* swpm new: starts a skill. */
#include "format/name.h"
#include "format/support/file.h"
#include "format/support/text.h"
#include "swpm/author/scaffold.h"
#include "swpm/cli/cli.h"

/* A scope is claimed for good by its first release, so `skills/notes` must not become one by mistake. */
static bool settle_place(cli_context *cli, sw_scaffold_options *options, sw_error **err)
{
    const char *operand = cli_operand(cli, 0);
    sw_str name = sw_str_from(operand), first;
    const bool has_slash = sw_str_cut(name, '/', &first, NULL);
    if (!options->folder && has_slash && (first.length == 0 || sw_str_is(first, ".") || sw_str_is(first, ".."))) {
        options->folder = operand;
        sw_str_take_suffix(&name, "/");
        sw_str_cut_last(name, '/', NULL, &name);
    }
    if (!sw_name_parse(name, cli->arena, &options->name, err))
        return sw_error_reclassify(err, SW_USAGE, "bad_name");
    if (options->folder)
        return true;
    options->folder = sw_name_base(options->name);
    if (!has_slash || !sw_dir_exists(AT_FDCWD, sw_arena_str(cli->arena, first)))
        return true;
    sw_error_usage(err, "`%.*s` could be a folder here or a scope", SW_STR_ARG(first));
    return sw_error_hint(err, "write `./%s` for the folder, or add `--dir %s` for the scope", operand, options->folder);
}

static bool new_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_scaffold_options options = {.dialect = cli_flag_value(cli, "dialect"),
                                   .description = cli_flag_value(cli, "description"),
                                   .folder = cli_flag_value(cli, "dir")};
    sw_strings files;
    if (!settle_place(cli, &options, err) || !sw_scaffold_create(&options, cli->arena, &files, err))
        return false;

    if (cli->json) {
        cli_print_json(cli, json_pack("{sssoso}", "name", options.name, "path", sw_json_from_text(options.folder),
                                      "files", sw_json_from_strings(&files)));
        return true;
    }
    cli_say(cli, CLI_BOLD, "Created %s in %s\n", options.name, options.folder);
    SW_EACH (file, &files)
        cli_say(cli, CLI_GREEN, "  + %s\n", *file);
    cli_say(cli, CLI_DIM, "It holds a small example. Make it your own, then run `swpm check %s`.\n",
            sw_text_shell_word(cli->arena, options.folder));
    return true;
}

const cli_command cli_new = {
    .name = "new",
    .group = CLI_GROUP_AUTHOR,
    .summary = "Start a skill from a working example",
    .operands = "NAME|./DIR",
    .min_operands = 1,
    .max_operands = 1,
    .flags =
        (const sw_flag[]){
            {.name = "dialect",
             .value = "KIND",
             .help = "skill-md (instructions; the default), python (with main.py) or skillware (a bundle)"},
            {.name = "description", .value = "TEXT", .help = "What it does, and when to use it"},
            {.name = "dir", .value = "DIR", .help = "The folder to make, in place of ./NAME"},
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm new meeting-notes", "Instructions that an agent reads"},
            {"swpm new acme/word-count --dialect python", "A script that swpm runs in its sandbox"},
            {0},
        },
    .run = new_run,
};
