/* swpm new: starts a skill. */
#include "format/name.h"
#include "format/support/text.h"
#include "swpm/author/scaffold.h"
#include "swpm/cli/cli.h"

static bool new_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_scaffold_options options = {.dialect = cli_flag_value(cli, "dialect"),
                                   .description = cli_flag_value(cli, "description"),
                                   .folder = cli_flag_value(cli, "dir")};
    if (!sw_name_parse(sw_str_from(cli_operand(cli, 0)), cli->arena, &options.name, err))
        return sw_error_reclassify(err, SW_USAGE, "bad_name");
    if (!options.folder)
        options.folder = sw_name_base(options.name);
    sw_strings files;
    if (!sw_scaffold_create(&options, cli->arena, &files, err))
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
    .operands = "NAME",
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
