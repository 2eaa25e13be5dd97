/* `swpm-registry serve`: becomes a lighttpd that is configured for one registry or mirror. */
#include "registry-server/serve/serve.h"
#include "format/support/embed.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/platform.h"
#include "format/support/text.h"
#include "keys/registry/files.h"
#include "registry-server/admin/commands.h"
#include "registry-server/database/records.h"
#include "registry-server/http/gateway.h"
#include "registry-server/serve/listener.h"
#include "registry-server/serve/web_config.h"
#include "registry-server/store/layout.h"
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

SW_EMBEDDED(standalone_conf);

#define DEFAULT_ADDRESS "127.0.0.1:8080"
#define LIGHTTPD "/usr/sbin/lighttpd"
enum { INHERITED_SOCKET_FD = 3, MAX_WORKERS = 256 };

static bool check_prerequisites(const char *directory, sw_arena *arena, sw_error **err)
{
    if (!sw_file_exists(AT_FDCWD, sw_path_join(arena, directory, SW_HEAD_PATH))) {
        sw_error_raise(err, SW_FAILED, "not_a_registry", "`%s` is neither a registry nor a mirror", directory);
        return sw_error_hint(err, "make one with `swpm-registry init`, or with `swpm mirror`");
    }
    if (access(LIGHTTPD, X_OK) != 0) {
        sw_error_set_errno(err, errno, "cannot run `" LIGHTTPD "`");
        return sw_error_hint(err, "install it with `apt-get install lighttpd`, or see `swpm-registry config --help`");
    }
    return true;
}

/* Before the first visitor, who would otherwise wait for it. */
static bool prepare_catalog(const char *directory, database_registry *registry, size_t *skills, sw_error **err)
{
    /* Opening the store also makes root the registry's owner, so that the workers leave no file of root's. */
    SW_AUTO(sw_arena) arena = sw_arena_new();
    store *files = NULL;
    SW_AUTO(database) db = NULL;
    return store_open(directory, arena, &files, err) && database_open(directory, &db, err) &&
           database_catch_up(db, 0, err) && database_read_registry(db, registry, err) &&
           database_count_skills(db, skills, err);
}

/* lighttpd works in a folder of its own with relative names: a socket's path must be short, and it would split the
 * program's at spaces. There is one for each address, which the next start uses again. */
static bool enter_working_folder(const web_config_options *options, const char *url, sw_arena *arena, sw_error **err)
{
    const char *private_folder = store_private_path(arena, options->directory);
    const char *folder = sw_arena_format(arena, "%s/serve/%s", private_folder, url + strlen("http://"));
    const char *program = sw_platform_own_path(arena);
    SW_AUTO_BUF sw_buf text = {0};
    sw_buf_add(&text, sw_data_standalone_conf);
    if (!web_config_write(options, arena, &text, err) || !sw_path_remove(AT_FDCWD, folder, err) ||
        !sw_file_write(AT_FDCWD, sw_path_join(arena, folder, "lighttpd.conf"), sw_buf_view(&text), SW_WRITE_PRIVATE,
                       err))
        return false;
    if (!program || chdir(folder) != 0 || symlink(program, options->program) != 0)
        return sw_error_set_errno(err, errno, "cannot prepare `%s`", folder);
    return true;
}

/* The socket goes over as systemd would pass it, so that it answers from the moment that its address is printed. */
static bool become_lighttpd(int listener, sw_arena *arena, sw_error **err)
{
    const char *process_id = sw_arena_format(arena, "%d", (int)getpid());
    if (dup2(listener, INHERITED_SOCKET_FD) >= 0 && setenv("LISTEN_FDS", "1", 1) == 0 &&
        setenv("LISTEN_PID", process_id, 1) == 0 && setenv(HTTP_PARENT_VARIABLE, process_id, 1) == 0 &&
        fflush(NULL) == 0)
        execl(LIGHTTPD, LIGHTTPD, "-D", "-f", "lighttpd.conf", (char *)NULL);
    return sw_error_set_errno(err, errno, "cannot run `" LIGHTTPD "`");
}

static bool serve_run(void *user, sw_error **err)
{
    const admin_invocation *invocation = user;
    sw_arena *arena = invocation->arena;
    const char *address = sw_arguments_value(invocation->arguments, "listen");
    const char *directory = sw_path_resolve(arena, invocation->arguments->operands.items[0]);
    uint64_t workers = 0;
    SW_AUTO_FD int listener = -1;
    const char *url = NULL;
    database_registry registry;
    size_t skills = 0;
    if (!sw_arguments_number(invocation->arguments, "workers", 1, MAX_WORKERS, &workers, err) ||
        !check_prerequisites(directory, arena, err) ||
        !listener_open(address ? address : DEFAULT_ADDRESS, arena, &listener, &url, err) ||
        !prepare_catalog(directory, &registry, &skills, err))
        return false;
    const web_config_options options = {.server = "lighttpd",
                                        .directory = directory,
                                        .program = "./swpm-registry",
                                        .socket = "./worker",
                                        .workers = workers};
    if (!enter_working_folder(&options, url, arena, err))
        return false;
    const char *identity = sw_arena_text(arena, sw_digest_hex(&registry.identity).text);
    admin_report(invocation, json_pack("{sssssI}", "url", url, "identity", identity, "skills", (json_int_t)skills),
                 "Serving %zu skill%s at %s\nTo use them: swpm registry add team %s --id %s\n", skills,
                 sw_plural(skills), url, url, identity);
    return become_lighttpd(listener, arena, err);
}

const sw_command serve_command = {
    .name = "serve",
    .group = ADMIN_GROUP_RUN,
    .summary = "Serve a registry or a mirror, with its catalog and search",
    .description = "Runs lighttpd in the foreground until it is interrupted. A mirror is served read-only. "
                   "For TLS or passwords, put a proxy in front or see `swpm-registry config`.",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .flags =
        (const sw_flag[]){
            {.name = "listen", .value = "ADDR:PORT", .help = "Where to listen (default: " DEFAULT_ADDRESS ")"},
            {.name = "workers",
             .value = "N",
             .help = "Processes for publishing and pages (default: one a core, 2 to 8)"},
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm-registry serve skills", "For this machine alone"},
            {"swpm-registry serve skills --listen 0.0.0.0:8080", "For the network"},
            {0},
        },
    .run = serve_run,
};
