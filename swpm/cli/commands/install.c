/* swpm install */
#include "swpm/cli/changes.h"
#include "swpm/cli/picker.h"

static bool install_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_install_options options = cli_install_options(cli);
    options.registry = cli_flag_value(cli, "registry");
    const sw_choice choice = {.names = cli_flag_values(cli, "skill"),
                              .all = cli_has_flag(cli, "all"),
                              .pick = cli->interactive ? cli_pick_skills : NULL,
                              .user = cli};
    SW_EACH (spec, &cli->operands)
        SW_PUSH(cli->arena, &options.add, (sw_addition){.spec = *spec, .choice = choice});
    if (!options.add.count && (choice.all || choice.names.count || options.registry))
        return sw_error_usage(err, "--skill, --all and --registry need a SPEC to apply to") ||
               sw_error_hint(err, "see `swpm install --help`");
    if (options.frozen && (options.add.count || options.agents.count))
        return sw_error_usage(err, "--frozen installs the project as it is, and so takes no SPEC or --agent") ||
               sw_error_hint(err, "leave --frozen out to change the project");
    return cli_install_and_report(cli, &options, err);
}

const cli_command cli_install = {
    .name = "install",
    .alias = "add",
    .group = CLI_GROUP_INSTALL,
    .summary = "Add skills, or restore those that the project has locked",
    .description = "A SPEC is `[scope/]name[@range]` in a registry, `./folder`, `./file.swpkg`, "
                   "`github:owner/repo[/folder][#ref]`, or any git URL. With none, the project's swpm.yaml and "
                   "swpm.lock say what to install.",
    .operands = "[SPEC...]",
    .max_operands = SW_ANY_NUMBER,
    .flags =
        (const sw_flag[]){
            {.name = "registry", .value = "NAME", .help = "Take the named skills from this registry"},
            {.name = "skill", .value = "NAME", .help = "Choose a skill of a repository or folder"},
            {.name = "all", .help = "Choose all of its skills"},
            {.name = "agent", .value = "ID", .help = "Also keep copies for this agent, or in this folder"},
            {.name = "frozen", .help = "Install exactly the lock, and fail if it would change"},
            CLI_CHANGE_FLAGS,
            CLI_TRUST_FLAGS,
            {0}},
    .examples = (const sw_example[]){{"swpm install sanctions-screen@1.2", "Any 1.2.x, from the default registry"},
                                     {"swpm install github:obra/superpowers --all --agent claude-code"},
                                     {"swpm install --frozen", "In CI: exactly what the lock pins"},
                                     {0}},
    .needs = CLI_NEEDS_PROJECT | CLI_HANDLES_INTERRUPT,
    .run = install_run,
};
