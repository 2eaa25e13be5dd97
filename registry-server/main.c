/* swpm-registry: a CGI or FastCGI when a web server starts it, and otherwise its own admin command. */
#include "format/support/json.h"
#include "format/support/screen.h"
#include "registry-server/admin/commands.h"
#include "registry-server/application.h"
#include "registry-server/http/gateway.h"
#include "registry-server/serve/serve.h"
#include <stdio.h>
#include <unistd.h>

static const sw_command *const commands[] = {
    &admin_init,   &serve_command,   &config_command, &admin_status,      &admin_refresh,
    &admin_check,  &admin_allow,     &admin_disallow, &admin_assign,      &admin_revoke,
    &admin_rotate, &admin_new_epoch, &admin_manual,   &admin_completions,
};

static const sw_program program = {
    .name = "swpm-registry",
    .summary = "Run a signed registry of skills",
    .groups = (const char *const[]){ADMIN_GROUP_RUN, ADMIN_GROUP_PUBLISHERS, ADMIN_GROUP_KEYS, NULL},
    .commands = commands,
    .command_count = SW_COUNT(commands),
    .flags = (const sw_flag[]){{.name = "json", .help = "Print one JSON document"}, {0}},
};

static void show_error(const admin_invocation *invocation, const sw_error *error)
{
    if (invocation->json) {
        admin_report(invocation, json_pack("{so}", "error", sw_error_to_json(error)), "%s", "");
        return;
    }
    SW_AUTO_BUF sw_buf text = {0};
    sw_error_render(error, sw_screen_wants_colour(STDERR_FILENO), &text);
    (void)fputs(sw_buf_text(&text), stderr);
}

static bool run(admin_invocation *invocation, sw_error **err)
{
    const sw_arguments *arguments = invocation->arguments;
    if (arguments->wants_version) {
        admin_report(invocation, json_pack("{ss}", "version", SW_VERSION), "%s %s", program.name, SW_VERSION);
        return true;
    }
    if (arguments->command && !arguments->wants_help)
        return arguments->command->run(invocation, err);
    SW_AUTO_BUF sw_buf help = {0};
    sw_help_write(&program, arguments, sw_screen_wants_colour(STDOUT_FILENO), &help);
    (void)fputs(sw_buf_text(&help), stdout);
    return true;
}

int main(int argc, char **argv)
{
    if (http_gateway_is_present())
        return http_gateway_run(&server_application);

    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) error = NULL;
    sw_arguments arguments = {0};
    admin_invocation invocation = {.arena = arena,
                                   .program = &program,
                                   .arguments = &arguments,
                                   .json = sw_arguments_mention(argc, argv, "--json")};
    if (sw_arguments_parse(&program, argc, argv, arena, &arguments, &error) && run(&invocation, &error))
        return EXIT_SUCCESS;
    show_error(&invocation, error);
    return (int)error->kind;
}
