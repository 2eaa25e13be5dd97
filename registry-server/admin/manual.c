/* swpm-registry manual and completions: they are for the build, so the help does not list them. */
#include "format/support/command_manual.h"
#include "format/support/json.h"
#include "registry-server/admin/commands.h"

enum { SECTION = 8 }; /* swpm-registry(1) is the page of `swpm registry`. */

static bool manual_run(void *user, sw_error **err)
{
    const admin_invocation *invocation = user;
    sw_strings paths = {0};
    if (!sw_manual_write(invocation->program, SECTION, invocation->arguments->operands.items[0], invocation->arena,
                         &paths, err))
        return false;
    admin_report(invocation, sw_json_from_strings(&paths), "Wrote %zu manual pages", paths.count);
    return true;
}

static bool completions_run(void *user, sw_error **err)
{
    const admin_invocation *invocation = user;
    SW_AUTO_BUF sw_buf script = {0};
    if (!sw_completions_write(invocation->program, invocation->arguments->operands.items[0], &script, err))
        return false;
    admin_report(invocation, json_pack("{s:s}", "script", script.data), "%s", script.data);
    return true;
}

const sw_command admin_manual = {
    .name = "manual",
    .summary = "Write the manual pages into a folder",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .examples = (const sw_example[]){{"swpm-registry manual ~/.local/share/man/man8", NULL}, {0}},
    .run = manual_run,
};

const sw_command admin_completions = {
    .name = "completions",
    .summary = "Print completions for bash, zsh or fish",
    .operands = "SHELL",
    .min_operands = 1,
    .max_operands = 1,
    .examples = (const sw_example[]){{"source <(swpm-registry completions bash)", NULL}, {0}},
    .run = completions_run,
};
