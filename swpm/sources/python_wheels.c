/* Gets pinned wheels into the cache: from a mirror, or through pip from the user's index. */
#include "swpm/sources/python_wheels.h"
#include "format/support/path.h"
#include "swpm/sources/blobs.h"
#include "swpm/sources/cache.h"
#include "swpm/sources/python_program.h"
#include <ctype.h>

#define WHEEL_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+!"

static bool is_wheel_name(const char *file)
{
    const char *hyphen = file ? strchr(file, '-') : NULL;
    return hyphen && strchr(hyphen + 1, '-') && isalnum((unsigned char)file[0]) &&
           file[strspn(file, WHEEL_NAME_CHARACTERS)] == '\0' && sw_str_ends_with(sw_str_from(file), ".whl");
}

bool sw_wheels_read(const json_t *pins, sw_arena *arena, sw_wheels *out, sw_error **err)
{
    const json_t *list = json_object_get(pins, "wheels");
    *out = (sw_wheels){0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *pin = json_array_get(list, i);
        sw_wheel wheel = {.file = sw_arena_text(arena, sw_json_text(pin, "file"))};
        if (!is_wheel_name(wheel.file) ||
            !sw_digest_parse(sw_json_view(json_object_get(pin, "sha256")), &wheel.digest)) {
            sw_error_set(err, "Python pin %zu in the lock is not a wheel's name and SHA-256", i + 1);
            return sw_error_hint(err, "restore the lock, or run `swpm update` to pin anew");
        }
        SW_PUSH(arena, out, wheel);
    }
    return true;
}

const char *sw_wheel_requirement(const sw_wheel *wheel, sw_arena *arena)
{
    sw_str name;
    sw_str version;
    sw_str_cut(sw_str_from(wheel->file), '-', &name, &version);
    sw_str_cut(version, '-', &version, NULL);
    return sw_arena_format(arena, "%.*s==%.*s", SW_STR_ARG(name), SW_STR_ARG(version));
}

bool sw_wheels_keep(sw_context *context, const char *folder, sw_arena *arena, sw_wheels *out, sw_error **err)
{
    SW_AUTO(sw_cache) cache = sw_cache_new(context);
    sw_strings files = {0};
    *out = (sw_wheels){0};
    if (!sw_dir_list(AT_FDCWD, folder, arena, &files, err))
        return false;
    SW_EACH (file, &files) {
        SW_AUTO_BODY sw_body body = {0};
        sw_wheel wheel = {.file = *file};
        bool found;
        if (!is_wheel_name(*file))
            return sw_error_set(err, "pip fetched `%s`, which is no wheel", *file);
        if (!sw_body_open(AT_FDCWD, sw_path_join(arena, folder, *file), SW_BLOB_MAX_BYTES, true, &body, &found, err) ||
            !sw_body_digest(&body, &wheel.digest, err))
            return false;
        sw_cache_put(cache, &wheel.digest, &body);
        SW_PUSH(arena, out, wheel);
    }
    return true;
}

typedef struct {
    sw_cache *cache;
    const sw_wheel *wheel;
} wanted_blob;

static bool accept_blob(void *user, sw_body *body, sw_error **err)
{
    const wanted_blob *wanted = user;
    sw_digest digest;
    if (!sw_body_digest(body, &digest, err))
        return false;
    if (!sw_digest_equal(&digest, &wanted->wheel->digest))
        return sw_error_refuse(err, "altered", "`%s` does not have the SHA-256 in the lock", wanted->wheel->file);
    sw_cache_put(wanted->cache, &digest, body);
    return true;
}

static bool check_download(const sw_wheel *wanted, const sw_wheels *got, sw_error **err)
{
    SW_EACH (wheel, got) {
        if (sw_digest_equal(&wheel->digest, &wanted->digest))
            return true;
        if (sw_equal(wheel->file, wanted->file)) {
            sw_error_refuse(err, "altered", "the index's `%s` does not have the SHA-256 in the lock", wanted->file);
            return sw_error_hint(err, "find out why it changed before you pin it anew with `swpm update`");
        }
    }
    sw_error_set(err, "the lock pins `%s`, which is not the wheel for this Python and machine", wanted->file);
    return sw_error_hint(err, "set SWPM_PYTHON to a Python that it suits, or pin anew with `swpm update`");
}

static bool download(sw_context *context, const sw_wheels *missing, sw_error **err)
{
    if (context->options.offline) {
        sw_error_raise(err, SW_FAILED, "offline", "`%s` is in neither the cache nor a mirror", missing->items[0].file);
        return sw_error_hint(err, "install once without --offline, or carry it over with `swpm mirror --locked`");
    }
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const char *words[] = {"-m",
                           "pip",
                           "download",
                           "--quiet",
                           "--only-binary=:all:",
                           "--no-deps",
                           "--no-input",
                           "--disable-pip-version-check",
                           "--retries=1"};
    sw_strings arguments = {0};
    for (size_t i = 0; i < SW_COUNT(words); i++)
        SW_PUSH(arena, &arguments, words[i]);
    SW_EACH (wheel, missing)
        SW_PUSH(arena, &arguments, sw_wheel_requirement(wheel, arena));

    const char *folder;
    sw_wheels got;
    if (!sw_dir_make_temporary(arena, NULL, &folder, err) ||
        !sw_python_run(&arguments, folder, SW_STR(""), NULL, err) || !sw_wheels_keep(context, folder, arena, &got, err))
        return false;
    SW_EACH (wheel, missing)
        if (!check_download(wheel, &got, err))
            return false;
    return true;
}

bool sw_python_fetch(sw_context *context, const json_t *pins, sw_arena *arena, sw_wheels *out, sw_error **err)
{
    if (!sw_wheels_read(pins, arena, out, err))
        return false;
    SW_AUTO(sw_cache) cache = sw_cache_new(context);
    sw_blob_places *places = sw_blob_places_new(arena);
    sw_wheels missing = {0};
    SW_EACH (wheel, out) {
        SW_AUTO_BODY sw_body cached = {0};
        bool found = sw_cache_get(cache, &wheel->digest, &cached);
        const sw_blob_request request = {wheel->digest, accept_blob, &(wanted_blob){cache, wheel}, .places = places};
        if (!found && !sw_blob_fetch(context, &request, &found, err))
            return false;
        if (!found)
            SW_PUSH(arena, &missing, *wheel);
    }
    return !missing.count || download(context, &missing, err) ||
           sw_error_wrap(err, "cannot get the project's Python packages");
}
