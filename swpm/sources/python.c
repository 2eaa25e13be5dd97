/* Pins a project's Python requirements, and installs the pinned wheels into its prefix. */
#include "swpm/sources/python.h"
#include "format/support/path.h"
#include "swpm/sources/cache.h"
#include "swpm/state/seal.h"
#include <errno.h>

/* PREFIX/python holds the packages, in a folder named for the pins, and a sealed record that names that folder. */
#define PYTHON_DIR "python"
#define RECORD_FILE "current"
#define RECORD_VERSION "swpm python 1"
enum { RECORD_MAX_BYTES = 8192, NAME_DIGITS = 16 };

static bool resolve(sw_context *context, json_t *requirements, const json_t *previous, sw_arena *arena, json_t **failed,
                    sw_wheels *out, sw_error **err)
{
    sw_wheels earlier;
    const char *folder;
    if (!sw_wheels_read(previous, arena, &earlier, err) || !sw_dir_make_temporary(arena, NULL, &folder, err))
        return false;
    json_t *keep = json_array();
    SW_EACH (wheel, &earlier)
        json_array_append_new(keep, json_string(sw_wheel_requirement(wheel, arena)));
    SW_AUTO(json_t)
    request = json_pack("{sO so sb}", "requirements", requirements, "keep", keep, "offline", context->options.offline);

    SW_AUTO_BUF sw_buf input = {0};
    SW_AUTO_BUF sw_buf output = {0};
    sw_json_write(request, 0, &input);
    const char *words[] = {sw_path_join(arena, context->share_dir, "host/swpm_requirements.py"), folder};
    return sw_python_run(&(sw_strings){words, SW_COUNT(words), 0}, folder, sw_buf_view(&input), &output, err) &&
           sw_json_parse(sw_buf_view(&output), failed, err) &&
           sw_wheels_keep(context, sw_path_join(arena, folder, "wheels"), arena, out, err);
}

static void warn_of(sw_context *context, json_t *failed)
{
    const char *requirement;
    json_t *why;
    json_object_foreach (failed, requirement, why)
        sw_context_warn(context, "the Python requirement `%s` is not met: %s", requirement, json_string_value(why));
}

static json_t *pins_for(json_t *requirements, const sw_wheels *wheels)
{
    json_t *list = json_array();
    SW_EACH (wheel, wheels)
        json_array_append_new(list,
                              json_pack("{ss ss}", "file", wheel->file, "sha256", sw_digest_hex(&wheel->digest).text));
    return json_pack("{sO so}", "requirements", requirements, "wheels", list);
}

/* The versions in `kept` stay where they can. */
static bool pin(sw_context *context, const sw_strings *requirements, const json_t *previous, const json_t *kept,
                json_t **out, sw_error **err)
{
    *out = NULL;
    if (!requirements->count)
        return true;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_strings sorted = {0};
    SW_EACH (requirement, requirements)
        sw_strings_add_once(arena, &sorted, *requirement);
    sw_strings_sort(&sorted);
    json_t *wanted = sw_json_own(arena, sw_json_from_strings(&sorted));
    if (json_equal(wanted, json_object_get(kept, "requirements"))) {
        *out = json_deep_copy(previous);
        return true;
    }

    SW_AUTO(json_t) failed = NULL;
    SW_AUTO(sw_error) problem = NULL;
    sw_wheels wheels = {0};
    if (!resolve(context, wanted, kept, arena, &failed, &wheels, &problem)) {
        if (!sw_error_is(problem, "no_python"))
            return sw_error_move(err, &problem) || sw_error_wrap(err, "cannot pin the project's Python packages");
        sw_context_warn(context, "some skills need Python, which is not installed");
    }
    warn_of(context, failed);
    /* Pins that fall short do not claim the requirements, so the next install tries again. A try that got nothing,
     * as with no index in reach, takes nothing away. */
    if (problem || json_object_size(failed))
        *out = wheels.count ? pins_for(sw_json_own(arena, json_array()), &wheels) : json_deep_copy(previous);
    else if (wheels.count)
        *out = pins_for(wanted, &wheels);
    return true;
}

bool sw_python_pin(sw_context *context, const sw_strings *requirements, const json_t *previous, json_t **out,
                   sw_error **err)
{
    return pin(context, requirements, previous, previous, out, err);
}

bool sw_python_pin_anew(sw_context *context, const sw_strings *requirements, const json_t *previous, json_t **out,
                        sw_error **err)
{
    return pin(context, requirements, previous, NULL, out, err);
}

/* The seal covers where the folder is and when it last changed, which nothing that arrives with a clone can match. */
static void describe_folder(const char *folder, sw_buf *out)
{
    struct stat status = {0};
    if (lstat(folder, &status) == 0)
        sw_buf_printf(out, RECORD_VERSION "\n%s\n%llu %lld.%ld\n", folder, (unsigned long long)status.st_ino,
                      (long long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

const char *sw_python_environment(sw_context *context, const char *prefix, sw_arena *arena)
{
    SW_AUTO_BUF sw_buf record = {0};
    sw_seal_key key;
    sw_str body;
    sw_str folder;
    if (!sw_file_read(AT_FDCWD, sw_path_join(arena, prefix, PYTHON_DIR "/" RECORD_FILE), RECORD_MAX_BYTES, &record,
                      NULL) ||
        !sw_seal_key_load(context, "python", &key, NULL) || !sw_seal_open(&key, sw_buf_view(&record), &body))
        return NULL;
    sw_str_cut(sw_str_slice(body, sizeof RECORD_VERSION, body.length), '\n', &folder, NULL);
    const char *path = sw_arena_str(arena, folder);
    SW_AUTO_BUF sw_buf expected = {0};
    describe_folder(path, &expected);
    return sw_path_is_within(path, prefix) && sw_str_equal(body, sw_buf_view(&expected)) ? path : NULL;
}

static bool write_wheels(sw_context *context, const sw_wheels *wheels, const char *folder, sw_arena *arena,
                         sw_strings *paths, sw_error **err)
{
    SW_AUTO(sw_cache) cache = sw_cache_new(context);
    SW_EACH (wheel, wheels) {
        SW_AUTO_BODY sw_body body = {0};
        const char *path = sw_path_join(arena, folder, wheel->file);
        if (!sw_cache_get(cache, &wheel->digest, &body))
            return sw_error_set(err, "`%s` could not be kept in the cache", wheel->file);
        SW_AUTO_FD int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        if (fd < 0)
            return sw_error_set_errno(err, errno, "cannot create `%s`", path);
        if (!sw_body_write(&body, fd, err))
            return false;
        SW_PUSH(arena, paths, path);
    }
    return true;
}

static bool install(sw_context *context, const json_t *pins, const char *root, const char *folder, sw_arena *arena,
                    sw_error **err)
{
    /* --isolated: a user's setting such as `user = true` must not send them anywhere else. */
    const char *words[] = {"-m",         "pip",       "install",
                           "--isolated", "--quiet",   "--no-index",
                           "--no-deps",  "--no-user", "--disable-pip-version-check",
                           "--target",   folder};
    sw_strings arguments = {0};
    for (size_t i = 0; i < SW_COUNT(words); i++)
        SW_PUSH(arena, &arguments, words[i]);
    sw_wheels wheels;
    sw_seal_key key;
    const char *scratch;
    if (!sw_python_fetch(context, pins, arena, &wheels, err) || !sw_seal_key_load(context, "python", &key, err) ||
        !sw_dir_make_temporary(arena, NULL, &scratch, err) ||
        !write_wheels(context, &wheels, scratch, arena, &arguments, err) || !sw_path_remove(AT_FDCWD, root, err) ||
        !sw_dir_make(AT_FDCWD, root, 0777, err))
        return false;
    if (!sw_python_run(&arguments, scratch, SW_STR(""), NULL, err))
        return sw_error_wrap(err, "cannot install the project's Python packages");

    SW_AUTO_BUF sw_buf record = {0};
    describe_folder(folder, &record);
    sw_seal_append(&key, &record);
    return sw_file_write(AT_FDCWD, sw_path_join(arena, root, RECORD_FILE), sw_buf_view(&record), 0, err);
}

bool sw_python_sync(sw_context *context, const char *prefix, const json_t *pins, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const char *root = sw_path_join(arena, prefix, PYTHON_DIR);
    const json_t *wheels = json_object_get(pins, "wheels");
    if (!json_array_size(wheels))
        return sw_path_remove(AT_FDCWD, root, err);

    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(wheels, JSON_SORT_KEYS, &text);
    const sw_digest digest = sw_sha256(sw_buf_view(&text));
    const char *folder = sw_arena_format(arena, "%s/%.*s", root, NAME_DIGITS, sw_digest_hex(&digest).text);
    return sw_equal(sw_python_environment(context, prefix, arena), folder) ||
           install(context, pins, root, folder, arena, err);
}
