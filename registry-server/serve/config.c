/* `swpm-registry config`: prints the configuration for a web server that is already there. */
#include "format/support/json.h"
#include "format/support/path.h"
#include "registry-server/admin/commands.h"
#include "registry-server/serve/serve.h"
#include "registry-server/serve/web_config.h"

static bool config_run(void *user, sw_error **err)
{
    const admin_invocation *invocation = user;
    const sw_arguments *arguments = invocation->arguments;
    const web_config_options options = {
        .server = arguments->operands.items[0],
        .directory = sw_path_resolve(invocation->arena, arguments->operands.items[1]),
        .path = sw_arguments_value(arguments, "path"),
        .socket = sw_arguments_value(arguments, "socket"),
    };
    SW_AUTO_BUF sw_buf text = {0};
    if (!web_config_write(&options, invocation->arena, &text, err))
        return false;
    admin_report(invocation, json_pack("{so}", "configuration", sw_json_from_str(sw_buf_view(&text))), "%s", text.data);
    return true;
}

const sw_command config_command = {
    .name = "config",
    .group = ADMIN_GROUP_RUN,
    .summary = "Print the configuration for lighttpd, Apache or nginx",
    .description = "SERVER is `lighttpd`, `apache` or `nginx`. The web server gives out the registry's files itself, "
                   "and runs this program for publishing, search and the catalog.",
    .operands = "SERVER DIR",
    .min_operands = 2,
    .max_operands = 2,
    .flags =
        (const sw_flag[]){
            {.name = "path", .value = "PATH", .help = "Where the registry is in the site (default: /)"},
            {.name = "socket", .value = "FILE", .help = "The socket of fcgiwrap, or the one that lighttpd is to make"},
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm-registry config nginx /srv/swpm/skills", "For a site of its own"},
            {"swpm-registry config apache /srv/swpm/skills --path /skills", "For a part of a site"},
            {0},
        },
    .run = config_run,
};
