/* swpm: parses the command line, prepares what the command needs, runs it and picks the exit status. */
#include "format/support/clock.h"
#include "format/support/pages.h"
#include "format/support/platform.h"
#include "format/support/screen.h"
#include "swpm/cli/terminal.h"
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* The build lists one for each file in commands/. */
extern const cli_command *const cli_commands[];
extern const size_t cli_command_count;

static const char *const groups[] = {CLI_GROUP_INSTALL, CLI_GROUP_INSPECT,  CLI_GROUP_RUN,
                                     CLI_GROUP_AUTHOR,  CLI_GROUP_REGISTRY, NULL};
static const sw_flag common_flags[] = {
    {.name = "json", .help = "Print one JSON document"},
    {.name = "quiet", .letter = 'q', .help = "Leave out progress, notes and summaries"},
    {0},
};

static const sw_example first_steps[] = {
    {"swpm install sanctions-screen --agent claude-code", "Add a skill; the first one starts the project"},
    {"swpm install", "After a clone or a pull: get what the lock pins"},
    {"swpm new meeting-notes", "Write a skill of your own"},
    {0},
};

/* A signal handler can reach nothing but a global. */
static atomic_bool *_Atomic cancellation;

static void cancel(int signal_number)
{
    (void)signal_number;
    if (cancellation)
        *cancellation = true;
}

static void handle_interrupts(sw_context *context)
{
    cancellation = &context->cancelled;
    const struct sigaction action = {.sa_handler = cancel, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static bool run_command(cli_context *cli, sw_error **err)
{
    const sw_context_options options = {.on_event = cli_show_event,
                                        .ask = cli->interactive ? cli_ask : NULL,
                                        .user = cli,
                                        .offline = cli_has_flag(cli, "offline")};
    if (!sw_context_new(&options, &cli->context, err))
        return false;
    const cli_command *command = cli->arguments.command, *parent = cli->arguments.parent;
    const unsigned needs = command->needs | (parent ? parent->needs : 0);
    if (needs & CLI_HANDLES_INTERRUPT)
        handle_interrupts(cli->context);
    if ((needs & CLI_NEEDS_PROJECT) && cli_has_flag(cli, "global"))
        cli->project = sw_project_global(cli->context);
    else if ((needs & CLI_NEEDS_PROJECT) && !sw_project_find(cli->context, ".", &cli->project, err))
        return false;
    return command->run(cli, err);
}

static bool run(cli_context *cli, sw_error **err)
{
    if (cli->arguments.wants_version && cli->json)
        cli_print_json(cli, json_pack("{s:s}", "version", SW_VERSION));
    else if (cli->arguments.wants_version)
        cli_print(cli, CLI_PLAIN, "swpm " SW_VERSION "\n");
    else if (cli->arguments.wants_help) {
        SW_AUTO_BUF sw_buf help = {0};
        sw_help_write(cli->program, &cli->arguments, sw_screen_wants_colour(STDOUT_FILENO), &help);
        cli_print_raw(cli, sw_buf_view(&help));
    } else if (!run_command(cli, err))
        return false;
    return (fflush(stdout) == 0 && !ferror(stdout)) || sw_error_set_errno(err, errno, "cannot write the output");
}

static int run_command_line(int argc, char **argv)
{
    const sw_program program = {.name = "swpm",
                                .summary = "Signed, versioned skills for AI agents",
                                .groups = groups,
                                .commands = cli_commands,
                                .command_count = cli_command_count,
                                .flags = common_flags,
                                .examples = first_steps};
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    cli_context cli = {.arena = arena, .program = &program, .started_ns = sw_clock_monotonic_ns()};
    const bool parsed = sw_arguments_parse(&program, argc, argv, arena, &cli.arguments, &err);
    cli.operands = cli.arguments.operands;
    cli.json = parsed ? cli_has_flag(&cli, "json") : sw_arguments_mention(argc, argv, "--json");
    cli.interactive = isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
    cli.terminal = cli_terminal_new(arena, cli.json || cli_has_flag(&cli, "quiet"));
    if (!isatty(STDERR_FILENO))
        setvbuf(stderr, NULL, _IOFBF, BUFSIZ);

    if (!parsed || !run(&cli, &err)) {
        cli_show_error(&cli, err);
        cli.exit_status = (int)err->kind;
    }
    cancellation = NULL;
    sw_project_free(cli.project);
    sw_context_free(cli.context);
    return cli.exit_status;
}

int main(int argc, char **argv)
{
    sw_prefer_large_heap_pages();
    sw_platform_exit(run_command_line(argc, argv));
}
