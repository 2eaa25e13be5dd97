/* `swpm import`: takes over the skills that another installer manages. */
#include "swpm/sources/import.h"
#include "swpm/cli/changes.h"

static sw_install_options options_for(cli_context *cli, const sw_import *import)
{
    sw_install_options options = cli_install_options(cli);
    options.displace = import->displace;
    SW_EACH (id, &import->agents)
        sw_strings_add_once(cli->arena, &options.agents, *id);
    SW_EACH (source, &import->sources) {
        const sw_choice choice = {.names = source->skills, .all = source->skills.count == 0};
        SW_PUSH(
            cli->arena, &options.add,
            (sw_addition){.spec = source->spec, .path = source->folder, .commit = source->commit, .choice = choice});
    }
    return options;
}

static bool import_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_import import;
    if (!sw_import_read(cli->context, cli->arena, cli->project->global ? NULL : cli->project->root, &import, err))
        return false;
    const char *files = sw_strings_join(cli->arena, &import.files, "` and `");
    SW_EACH (reason, &import.left_out)
        sw_context_warn(cli->context, "not imported: %s", *reason);
    if (import.sources.count == 0)
        return sw_error_raise(err, SW_FAILED, "no_skills", "found no skill to import in `%s`", files);
    sw_install_options options = options_for(cli, &import);
    if (!cli_install_and_report(cli, &options, err))
        return sw_error_wrap(err, "cannot import `%s`", files);
    if (!options.dry_run && import.left_out.count == 0)
        sw_context_note(cli->context, "swpm now manages these skills, so you can delete `%s`", files);
    return true;
}

const cli_command cli_import = {
    .name = "import",
    .group = CLI_GROUP_INSTALL,
    .summary = "Take over the skills that `npx skills` or apm installed",
    .description =
        "Reads skills-lock.json and apm.yml, fetches the same skills, and pins them. Copies in agents' folders "
        "become swpm's; one that you have edited stops the import. The other tool's own files are not changed.",
    .flags =
        (const sw_flag[]){
            {.name = "agent", .value = "ID", .help = "Install for this agent or folder too"},
            CLI_CHANGE_FLAGS,
            CLI_TRUST_FLAGS,
            {0},
        },
    .examples = (const sw_example[]){{"swpm import --dry-run", "See what would be taken over"},
                                     {"swpm import", "Switch this project to swpm"},
                                     {0}},
    .needs = CLI_NEEDS_PROJECT | CLI_HANDLES_INTERRUPT,
    .run = import_run,
};
