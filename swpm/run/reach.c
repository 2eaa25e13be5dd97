/* Works out which paths a worker may use. Landlock can only allow, so a grant that holds something protected is
 * replaced by grants of everything beside that thing. */
#include "swpm/run/reach.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "swpm/run/guard.h"
#include <errno.h>
#include <unistd.h>

#define SYSTEM_SEARCH_PATH "/usr/local/bin:/usr/bin:/bin"

/* /etc is named file by file: root owns its secrets, and needs no capability to read them. */
static const sw_reach_rule system_runtime[] = {
    {SANDBOX_READ, "/usr"},
    {SANDBOX_EXECUTE, "/usr/lib"}, /* The loader, and the helpers of programs such as git. */
    {SANDBOX_EXECUTE, "/usr/libexec"},
    {SANDBOX_EXECUTE, "/lib"},
    {SANDBOX_EXECUTE, "/lib64"},
    {SANDBOX_READ, "/etc/ld.so.cache"},
    {SANDBOX_READ, "/etc/localtime"},
    {SANDBOX_READ, "/etc/nsswitch.conf"},
    {SANDBOX_READ, "/etc/passwd"},
    {SANDBOX_READ, "/etc/group"},
    {SANDBOX_READ, "/etc/mime.types"},
    {SANDBOX_READ, "/etc/ssl/certs"},
    {SANDBOX_READ, "/etc/ssl/openssl.cnf"},
    {SANDBOX_READ, "/proc/cpuinfo"},
    {SANDBOX_READ, "/proc/meminfo"},
    {SANDBOX_READ, "/sys/devices/system/cpu"},
    {SANDBOX_READ, "/dev/zero"},
    {SANDBOX_READ, "/dev/random"},
    {SANDBOX_READ, "/dev/urandom"},
    {SANDBOX_DEVICE, "/dev/null"},
};

static const char *const name_resolution[] = {
    "/etc/resolv.conf", "/etc/hosts",     "/etc/host.conf",     "/etc/gai.conf",
    "/etc/services",    "/etc/protocols", "/etc/pki/tls/certs", "/etc/pki/ca-trust",
};

void sw_reach_add(sw_reach *reach, sandbox_option access, const char *path)
{
    SW_PUSH(reach->arena, &reach->rules, (sw_reach_rule){access, path});
}

static bool writes(sandbox_option access)
{
    return access != SANDBOX_READ && access != SANDBOX_EXECUTE && access != SANDBOX_GRANT_READ;
}

/* The first protected path that holds `path`, or with `beneath` the first that `path` holds. */
static const char *find_protected(const sw_reach *reach, sandbox_option access, const char *path, bool beneath)
{
    const sw_strings *lists[] = {&reach->hidden, &reach->read_only};
    for (size_t i = 0; i < (writes(access) ? 2 : 1); i++)
        SW_EACH (protected, lists[i])
            if (beneath ? sw_path_is_within(*protected, path) : sw_path_is_within(path, *protected))
                return *protected;
    return NULL;
}

bool sw_reach_could_be_granted(const sw_reach *reach, sandbox_option access, const char *path)
{
    return !find_protected(reach, access, path, false);
}

/* NOLINTNEXTLINE(misc-no-recursion): it only follows the way to a protected path. */
static void add_around_protected(sw_reach *reach, sw_guard *guard, sandbox_option access, const char *path)
{
    if (find_protected(reach, access, path, false))
        return;
    sw_strings marks = {0};
    if (!find_protected(reach, access, path, true) && !(guard && sw_guard_divides(guard, path, &marks))) {
        sw_reach_add(reach, access, path);
        return;
    }
    if (marks.count)
        SW_PUSH(reach->arena, &reach->divisions, (sw_reach_division){path, marks});
    sw_strings names = {0};
    if (!sw_dir_list(AT_FDCWD, path, reach->arena, &names, NULL))
        return;
    if (guard)
        sw_guard_sift(guard, path, &names);
    /* These are opened without following links, which could lead anywhere. */
    SW_EACH (name, &names)
        add_around_protected(reach, guard, writes(access) ? SANDBOX_GRANT_WRITE : SANDBOX_GRANT_READ,
                             sw_path_join(reach->arena, path, *name));
}

sw_reach sw_reach_new(const sw_subject *subject, sw_arena *arena)
{
    const sw_context *context = subject->project->context;
    sw_reach reach = {.arena = arena};
    const char *const own_state[] = {context->data_dir, context->config_dir, context->cache_dir, context->site_dir};
    for (size_t i = 0; i < SW_COUNT(own_state); i++) {
        if (sw_strings_contain(&reach.read_only, own_state[i]))
            continue;
        SW_PUSH(arena, &reach.read_only, own_state[i]);
        SW_PUSH(arena, &reach.hidden, sw_path_resolve(arena, own_state[i]));
    }

    const char *const of_project[] = {SW_PREFIX_DIR, SW_PROJECT_FILE, SW_LOCK_FILE, SW_SKILLS_DIR};
    for (size_t i = 0; i < SW_COUNT(of_project); i++)
        SW_PUSH(arena, &reach.read_only, sw_path_join(arena, subject->project->root, of_project[i]));
    for (size_t i = 0; subject->inventory && i < subject->inventory->search_path.count; i++)
        SW_PUSH(arena, &reach.read_only, sw_arena_text(arena, subject->inventory->search_path.items[i]));
    SW_PUSH(arena, &reach.read_only, context->bin_dir);
    SW_PUSH(arena, &reach.read_only, context->share_dir);
    const char *own_folder = sw_arena_text(arena, subject->folder);
    SW_PUSH(arena, &reach.read_only, own_folder);

    for (size_t i = 0; i < SW_COUNT(system_runtime); i++)
        add_around_protected(&reach, NULL, system_runtime[i].access, system_runtime[i].path);
    sw_reach_add(&reach, SANDBOX_EXECUTE, own_folder);
    const char *name;
    json_t *folder;
    json_object_foreach (subject->dependencies, name, folder) {
        const char *path = sw_arena_text(arena, json_string_value(folder));
        sw_reach_add(&reach, SANDBOX_EXECUTE, path);
        SW_PUSH(arena, &reach.read_only, path);
    }
    SW_PUSH(arena, &reach.search_path, SYSTEM_SEARCH_PATH);
    return reach;
}

void sw_reach_add_system_programs(sw_reach *reach)
{
    sw_str rest = SW_STR(SYSTEM_SEARCH_PATH);
    for (sw_str folder; sw_str_next(&rest, ':', &folder);)
        sw_reach_add(reach, SANDBOX_EXECUTE, sw_arena_str(reach->arena, folder));
    add_around_protected(reach, NULL, SANDBOX_EXECUTE, "/usr/share"); /* Some are links to scripts there. */
}

void sw_reach_add_python(sw_reach *reach, const char *python)
{
    sw_arena *arena = reach->arena;
    const char *real = sw_path_resolve(arena, python);
    sw_reach_add(reach, SANDBOX_EXECUTE, real);
    sw_reach_add(reach, SANDBOX_READ, sw_path_join(arena, "/etc", sw_path_base(real))); /* Debian's sitecustomize. */
    /* A virtual environment has one library folder, and the Python behind it another. */
    const char *const programs[] = {python, real};
    for (size_t i = 0; i < SW_COUNT(programs); i++) {
        const char *prefix = sw_path_parent(arena, sw_path_parent(arena, programs[i]));
        add_around_protected(reach, NULL, SANDBOX_READ, sw_path_join(arena, prefix, "lib"));
        sw_reach_add(reach, SANDBOX_READ, sw_path_join(arena, prefix, "pyvenv.cfg"));
    }
}

const char *sw_program_find(const char *name, sw_arena *arena)
{
    if (strchr(name, '/'))
        return name;
    const char *users = getenv("PATH");
    sw_str rest = sw_str_from(sw_arena_format(arena, SYSTEM_SEARCH_PATH ":%s", users ? users : ""));
    for (sw_str folder; sw_str_next(&rest, ':', &folder);) {
        const char *path = sw_arena_format(arena, "%.*s/%s", SW_STR_ARG(folder), name);
        if (sw_str_starts_with(folder, "/") && access(path, X_OK) == 0 && !sw_dir_exists(AT_FDCWD, path))
            return path;
    }
    return NULL;
}

static void add_program(sw_reach *reach, const char *name)
{
    if (sw_equal(name, "*")) {
        sw_reach_add_system_programs(reach);
        return;
    }
    const char *path = sw_program_find(name, reach->arena);
    const char *real = path ? sw_path_resolve(reach->arena, path) : NULL;
    /* A folder here would be a way to read all of it without saying so. */
    if (!real || sw_dir_exists(AT_FDCWD, real))
        return;
    add_around_protected(reach, NULL, SANDBOX_EXECUTE, real);
    sw_strings_add_once(reach->arena, &reach->search_path, sw_path_parent(reach->arena, path));
}

static bool make_missing(sw_reach *reach, const char *path, sw_error **err)
{
    /* A link that has appeared on the way since the grant was made must not lead us elsewhere. */
    if (sw_file_exists(AT_FDCWD, path) || !sw_equal(sw_path_resolve(reach->arena, path), path))
        return true;
    if (!strchr(sw_path_base(path) + 1, '.'))
        return sw_dir_make(AT_FDCWD, path, 0777, err);
    if (!sw_dir_make_parent(AT_FDCWD, path, 0777, err))
        return false;
    SW_AUTO_FD int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    return fd >= 0 || sw_error_set_errno(err, errno, "cannot create `%s`", path);
}

static bool check_writable(const sw_reach *reach, const sw_subject *subject, const char *path, sw_error **err)
{
    const char *protected = find_protected(reach, SANDBOX_WRITE, path, false);
    if (!protected)
        return true;
    const bool searched = subject->inventory && sw_strings_contain(&subject->inventory->search_path, protected);
    sw_error_refuse(err, "protected_path", "the grant to write `%s` cannot hold: no skill may write to `%s`, %s", path,
                    protected, searched ? "a folder of SWPM_PATH" : "where skills or swpm's own files are kept");
    return sw_error_hint(err, "%sgrant another path; `swpm grant %s --revoke --write %s` takes a stored grant away",
                         searched ? "narrow SWPM_PATH, or " : "", subject->skill->name,
                         sw_text_shell_word(reach->arena, path));
}

static bool add_writable(sw_reach *reach, const sw_subject *subject, const sw_strings *paths, sw_error **err)
{
    /* Where one is a link, neither the link nor what it leads to may be replaced. */
    for (size_t i = reach->read_only.count; i > 0; i--)
        sw_strings_add_once(reach->arena, &reach->read_only,
                            sw_path_resolve(reach->arena, reach->read_only.items[i - 1]));
    /* A link in `skills/` may lead to a skill elsewhere in the project. */
    for (size_t i = 0; subject->inventory && i < subject->inventory->all.count; i++) {
        const char *folder = subject->inventory->all.items[i]->path;
        if (sw_reach_could_be_granted(reach, SANDBOX_WRITE, folder))
            SW_PUSH(reach->arena, &reach->read_only, sw_arena_text(reach->arena, folder));
    }
    SW_EACH (path, paths)
        if (!check_writable(reach, subject, *path, err))
            return false;
    sw_guard guard = sw_guard_new(subject, paths, reach->arena);
    SW_EACH (path, paths) {
        const char *own = sw_arena_text(reach->arena, *path);
        if (!make_missing(reach, own, err))
            return false;
        add_around_protected(reach, NULL, SANDBOX_GRANT_READ, own);
        add_around_protected(reach, &guard, SANDBOX_GRANT_WRITE, own);
    }
    return true;
}

bool sw_reach_add_granted(sw_reach *reach, const sw_subject *subject, const sw_permissions *granted, sw_error **err)
{
    for (size_t i = 0; granted->network && i < SW_COUNT(name_resolution); i++)
        sw_reach_add(reach, SANDBOX_READ, name_resolution[i]);
    SW_EACH (name, &granted->exec)
        add_program(reach, *name);
    SW_EACH (path, &granted->read)
        add_around_protected(reach, NULL, SANDBOX_GRANT_READ, sw_arena_text(reach->arena, *path));

    if (granted->write.count && !add_writable(reach, subject, &granted->write, err))
        return false;
    if (reach->rules.count <= SW_REACH_MAX_PATHS)
        return true;
    sw_error_set(err, "its grants come to more than %d separate paths", SW_REACH_MAX_PATHS);
    return sw_error_hint(err, "grant folders that hold neither the project's skills nor swpm's own state");
}

const sw_reach_division *sw_reach_division_of(const sw_reach *reach, const char *path, sw_arena *arena)
{
    if (sw_guard_is_obeyed(sw_path_base(path)) || sw_file_exists(AT_FDCWD, path))
        return NULL;
    const char *folder = sw_path_parent(arena, path);
    SW_EACH (division, &reach->divisions)
        if (sw_equal(division->folder, folder))
            return division;
    return NULL;
}

bool sw_reach_allows(const sw_reach *reach, sandbox_option access, const char *path)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_EACH (rule, &reach->rules) {
        const bool enough =
            access == SANDBOX_READ || rule->access == access || (writes(access) && writes(rule->access));
        if (enough && sw_path_is_within(path, sw_path_resolve(arena, rule->path)))
            return true;
    }
    return false;
}
