/* Fills in the templates in data/. */
#include "registry-server/serve/web_config.h"
#include "format/support/embed.h"
#include "format/support/map.h"
#include "format/support/parallel.h"
#include "format/support/path.h"
#include "format/support/platform.h"
#include "keys/registry/submission.h"
#include "registry-server/store/layout.h"
#include <ctype.h>

SW_EMBEDDED(lighttpd_conf);
SW_EMBEDDED(apache_conf);
SW_EMBEDDED(nginx_conf);

/* Only these are given out, so that nothing else which finds its way into the folder is. */
#define IMMUTABLE_FILES "(?:index|revoked|catalog|packages|blobs)/[0-9a-z][0-9a-z./]*"
#define STATIC_FILES "head|checkpoint|preview|mirror|(?:root|tile)/[0-9a-z][0-9a-z./]*|" IMMUTABLE_FILES

typedef struct {
    const char *name;
    const sw_str *template;
    const char *socket;
    const char *special; /* Characters that mean something inside its quotes. */
} web_server;

static const web_server SERVERS[] = {
    {"lighttpd", &sw_data_lighttpd_conf, "/run/lighttpd/swpm-registry.socket", "\"\\"},
    {"apache", &sw_data_apache_conf, "", "\"\\$&*?["},
    {"nginx", &sw_data_nginx_conf, "/run/fcgiwrap.socket", "\"\\$"},
};

static const web_server *find_server(const char *name)
{
    for (size_t i = 0; i < SW_COUNT(SERVERS); i++)
        if (sw_str_is_ignoring_case(sw_str_from(name), SERVERS[i].name))
            return &SERVERS[i];
    return NULL;
}

static bool check_quotable(const web_server *server, const char *path, sw_error **err)
{
    for (const char *byte = path; *byte; byte++) {
        if (iscntrl((unsigned char)*byte) || strchr(server->special, *byte)) {
            sw_error_set(err, "%s cannot be given the path `%s`, which holds `%c`", server->name, path, *byte);
            return sw_error_hint(err, "move it to a path without that character");
        }
    }
    return true;
}

/* "" for the top of the site, else "/a/b". */
static bool parse_base(const char *path, sw_arena *arena, const char **out, sw_error **err)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.~";
    *out = "";
    sw_str rest = sw_str_from(path);
    for (sw_str part; sw_str_next(&rest, '/', &part);) {
        if (part.length == 0)
            continue;
        if (strspn(part.data, allowed) != part.length || sw_str_is(part, ".") || sw_str_is(part, "..")) {
            sw_error_usage(err, "`%s` is not a path of letters, digits and `-_.~`", path);
            return sw_error_hint(err, "give the part of the address after the host, as in `--path /skills`");
        }
        *out = sw_arena_format(arena, "%s/%.*s", *out, SW_STR_ARG(part));
    }
    return true;
}

/* A regular expression for just this text, in a spelling that passes through each server's quoting. */
static const char *pattern_for(sw_arena *arena, const char *text)
{
    SW_AUTO_BUF sw_buf pattern = {0};
    for (const char *byte = text; *byte; byte++)
        sw_buf_printf(&pattern, strchr(".+*?()[]{}|$", *byte) ? "[%c]" : "%c", *byte == '^' ? '.' : *byte);
    return sw_arena_text(arena, sw_buf_text(&pattern));
}

static void fill_template(sw_str template, const sw_map *values, sw_buf *out)
{
    bool is_name = false;
    for (sw_str piece; sw_str_next(&template, '@', &piece); is_name = !is_name)
        sw_buf_add(out, is_name ? sw_str_from(sw_map_get(values, piece)) : piece);
}

bool web_config_write(const web_config_options *options, sw_arena *arena, sw_buf *out, sw_error **err)
{
    const web_server *server = find_server(options->server);
    if (!server) {
        sw_error_usage(err, "there is no configuration for `%s`", options->server);
        return sw_error_hint(err, "choose `lighttpd`, `apache` or `nginx`");
    }
    const char *base = NULL;
    const char *program = options->program ? options->program : sw_platform_own_path(arena);
    const char *socket = options->socket ? options->socket : server->socket;
    const char *private_folder = store_private_path(arena, options->directory);
    if (!program)
        return sw_error_set(err, "cannot tell where this program is");
    if (!parse_base(options->path, arena, &base, err) || !check_quotable(server, options->directory, err) ||
        !check_quotable(server, private_folder, err) || !check_quotable(server, program, err) ||
        !check_quotable(server, socket, err))
        return false;

    const char *name = sw_path_base(options->directory);
    const size_t cores = SW_MIN(SW_MAX(sw_platform_cpu_count(), 2), (size_t)SW_MAX_WORKERS);
    const char *const pairs[][2] = {
        {"BASE", base},
        {"BASE_PATTERN", pattern_for(arena, base)},
        {"MOUNT", *base ? base : "/"},
        {"DIRECTORY", options->directory},
        {"PRIVATE", private_folder},
        {"BESIDE_PATTERN", pattern_for(arena, sw_arena_format(arena, "%s" SW_PRIVATE_SUFFIX, name))},
        {"PROGRAM", program},
        {"PROGRAM_FOLDER", sw_path_parent(arena, program)},
        {"PROGRAM_NAME", sw_path_base(program)},
        {"PROGRAM_SLASH", *base ? "" : "/"},
        {"SOCKET", socket},
        {"STATIC_FILES", STATIC_FILES},
        {"IMMUTABLE_FILES", IMMUTABLE_FILES},
        {"WORKERS", sw_arena_format(arena, "%zu", options->workers ? options->workers : cores)},
        {"MAX_REQUEST_BYTES", sw_arena_format(arena, "%zu", (size_t)SW_SUBMISSION_MAX_BYTES)},
        {"MAX_REQUEST_KIB", sw_arena_format(arena, "%zu", (size_t)SW_SUBMISSION_MAX_BYTES / SW_KIB)},
    };
    sw_map values = {0};
    for (size_t i = 0; i < SW_COUNT(pairs); i++)
        sw_map_put(arena, &values, pairs[i][0], pairs[i][1]);
    fill_template(*server->template, &values, out);
    return true;
}
