/* A command's view of its arguments and surroundings. */
#include "swpm/cli/cli.h"
#include "format/support/clock.h"
#include "format/support/path.h"
#include "format/support/presence.h"

bool cli_has_flag(const cli_context *cli, const char *name)
{
    return sw_arguments_has(&cli->arguments, name);
}

const char *cli_flag_value(const cli_context *cli, const char *name)
{
    return sw_arguments_value(&cli->arguments, name);
}

sw_strings cli_flag_values(const cli_context *cli, const char *name)
{
    return sw_arguments_values(&cli->arguments, name, cli->arena);
}

const char *cli_operand(const cli_context *cli, size_t index)
{
    return index < cli->operands.count ? cli->operands.items[index] : NULL;
}

bool cli_require_project_file(cli_context *cli, sw_error **err)
{
    bool present = true;
    if (!cli->project->global &&
        !sw_path_presence(sw_path_join(cli->arena, cli->project->root, SW_PROJECT_FILE), &present, err))
        return false;
    if (present)
        return true;
    sw_error_raise(err, SW_FAILED, "no_project", "there is no `" SW_PROJECT_FILE "` in `%s` or above it",
                   cli->project->root);
    return sw_error_hint(err, "start a project with `swpm install NAME`, or pass --global for your own skills");
}

const char *cli_elapsed(cli_context *cli)
{
    const double ms = (double)(sw_clock_monotonic_ns() - cli->started_ns) / 1e6;
    return ms < 1000 ? sw_arena_format(cli->arena, "%.*f ms", ms < 10, ms)
                     : sw_arena_format(cli->arena, "%.1f s", ms / 1000);
}
