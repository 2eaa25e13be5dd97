/* swpm sbom: the project's skills as a CycloneDX bill of materials. */
#include "format/support/text.h"
#include "swpm/audit/audit.h"
#include "swpm/audit/report.h"
#include "swpm/cli/document.h"

static bool sbom_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const sw_audit_options options = {.quick = true,
                                      .project_only = !cli_has_flag(cli, "all") && !cli->project->global};
    sw_audit audit;
    if (!sw_audit_project(cli->project, &options, cli->arena, &audit, err))
        return false;
    const size_t failures = sw_audit_count(&audit, SW_SEVERITY_FAILURE);
    if (failures)
        sw_context_warn(cli->context,
                        "the bill lists what is locked, and `swpm audit` finds %zu failure%s in what is here", failures,
                        sw_plural(failures));
    return cli_emit_json(cli, sw_audit_to_cyclonedx(&audit), err);
}

const cli_command cli_sbom = {
    .name = "sbom",
    .group = CLI_GROUP_INSPECT,
    .summary = "Write a CycloneDX 1.6 bill of materials",
    .flags =
        (const sw_flag[]){
            CLI_OUTPUT_FLAG,
            {.name = "all", .help = "Also list the external and builtin skills, and those in your own agent folders"},
            {.name = "global", .letter = 'g', .help = "For the skills installed with --global"},
            {0},
        },
    .examples = (const sw_example[]){{"swpm sbom -o skills.cdx.json", "For a dependency tracker"}, {0}},
    .needs = CLI_NEEDS_PROJECT,
    .run = sbom_run,
};
