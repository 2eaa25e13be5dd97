/* swpm mcp */
#include "swpm/agent/mcp/mcp.h"
#include "swpm/agent/mcp/setup.h"
#include "swpm/cli/cli.h"
#include <signal.h>
#include <unistd.h>

static bool setup_run(cli_context *cli, sw_error **err)
{
    sw_mcp_setup_result result;
    if (!sw_mcp_setup(cli->project, cli_flag_value(cli, "setup"), &result, err))
        return false;
    if (cli->json)
        cli_print_json(cli, json_pack("{s:s,s:b}", "file", result.file, "changed", result.changed));
    else if (result.changed)
        cli_say(cli, CLI_PLAIN, "Added the server `swpm` to `%s`; restart the agent to use it\n", result.file);
    else
        cli_say(cli, CLI_PLAIN, "`%s` already has a server named `swpm`\n", result.file);
    return true;
}

static bool tools_parse(const char *name, sw_mcp_tools *out, sw_error **err)
{
    static const char *const names[] = {
        [SW_MCP_TOOLS_AUTO] = "auto", [SW_MCP_TOOLS_ALL] = "all", [SW_MCP_TOOLS_SEARCH] = "search"};
    for (*out = 0; *out < SW_COUNT(names); ++*out)
        if (!name || sw_equal(name, names[*out]))
            return true;
    return sw_error_usage(err, "--tools takes auto, all or search, not `%s`", name);
}

/* Unlike SIG_IGN, a handler is not inherited by the programs that we start. */
static void ignore(int signal_number)
{
    (void)signal_number;
}

static bool mcp_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const char *folder = cli_flag_value(cli, "project");
    if (!sw_project_find(cli->context, folder ? folder : ".", &cli->project, err))
        return false;
    if (cli_has_flag(cli, "setup"))
        return setup_run(cli, err);
    sw_mcp_options options = {.task = cli_flag_value(cli, "task")};
    if (!tools_parse(cli_flag_value(cli, "tools"), &options.tools, err))
        return false;
    if (cli->interactive)
        sw_context_note(cli->context, "waiting for an MCP client on standard input; `swpm mcp --setup AGENT` has an "
                                      "agent start this server, and Ctrl-D ends it");
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = ignore}, NULL);
    return sw_mcp_serve(cli->project, &options, STDIN_FILENO, STDOUT_FILENO, err);
}

const cli_command cli_mcp = {
    .name = "mcp",
    .group = CLI_GROUP_RUN,
    .summary = "Serve this project's skills to an agent over MCP",
    .description = "Speaks the Model Context Protocol on standard input and output. Each call is validated, confined "
                   "and receipted as by `swpm run`, and a destructive one asks the user first.",
    .flags =
        (const sw_flag[]){
            {.name = "setup", .value = "AGENT", .help = "Add this server to the agent's settings in the project"},
            {.name = "tools", .value = "MODE", .help = "all: a tool for each skill; search: find, describe and call"},
            {.name = "project", .value = "DIR", .help = "Serve the project that holds this folder"},
            {.name = "task", .value = "NAME", .help = "Count every call towards this task's cap"},
            {.name = "offline", .help = "Do not look for new revocations"},
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm mcp --setup claude-code", "Have Claude Code start the server in this project"},
            {"swpm mcp --project ~/work/site", "The command to give any other client"},
            {0},
        },
    .needs = CLI_HANDLES_INTERRUPT,
    .run = mcp_run,
};
