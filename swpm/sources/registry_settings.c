/* Changes the registries in a config.yaml, under a lock. */
#include "swpm/sources/registry_settings.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/yaml.h"
#include "format/yaml_edit.h"
#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct {
    sw_arena *arena;
    const char *path;
    int lock;
    sw_buf text;
    const json_t *settings;
} config_file;

static void config_file_close(config_file *file)
{
    if (file->lock >= 0)
        close(file->lock);
    sw_buf_release(&file->text);
    sw_arena_free(file->arena);
}
#define AUTO_CONFIG_FILE __attribute__((cleanup(config_file_close)))

static bool config_file_open(sw_context *context, sw_config_level level, config_file *file, sw_error **err)
{
    file->arena = sw_arena_new();
    /* Resolved, so that a link into the user's dotfiles stays a link. */
    file->path = sw_path_resolve(file->arena, sw_context_config_path(context, level));
    const char *folder = sw_path_parent(file->arena, file->path);
    if (!sw_dir_make(AT_FDCWD, folder, 0777, err) || !sw_dir_open(AT_FDCWD, folder, &file->lock, err))
        return false;
    if (flock(file->lock, LOCK_EX) != 0)
        return sw_error_set_errno(err, errno, "cannot lock `%s`", folder);
    sw_context_config_changed(context);
    return sw_file_read_optional(AT_FDCWD, file->path, SW_YAML_MAX_BYTES, &file->text, NULL, err) &&
           sw_context_config(context, level, &file->settings, err);
}

static bool config_file_save(sw_context *context, const config_file *file, sw_error **err)
{
    /* Its owner may have closed it to others. */
    struct stat old;
    const bool existed = stat(file->path, &old) == 0;
    SW_AUTO_STAGED sw_staged_file next = {0};
    if (!existed && errno != ENOENT)
        return sw_error_set_errno(err, errno, "cannot read `%s`", file->path);
    if (!sw_staged_file_open(AT_FDCWD, file->path, SW_WRITE_SYNC, &next, err))
        return false;
    if (existed && fchmod(next.fd, old.st_mode & 0777) != 0)
        return sw_error_set_errno(err, errno, "cannot write `%s`", file->path);
    const bool saved =
        sw_fd_write_all(next.fd, sw_buf_view(&file->text), err) && sw_staged_file_commit(&next, file->path, err);
    sw_context_config_changed(context);
    return saved;
}

static bool spells(const config_file *file, const char *text, const char *name)
{
    const char *folded = NULL;
    return text && sw_registry_name_parse(text, file->arena, &folded, NULL) && sw_equal(folded, name);
}

/* The key as the file spells it, or NULL. */
static const char *find_key(const config_file *file, const char *name)
{
    const char *key;
    json_t *entry;
    json_object_foreach (json_object_get(file->settings, "registries"), key, entry) {
        if (spells(file, key, name))
            return key;
    }
    return NULL;
}

static bool change_entry(config_file *file, const sw_registry_change *change, sw_error **err)
{
    const char *key = find_key(file, change->name);
    const char *pinned =
        key ? sw_json_text(json_object_get(json_object_get(file->settings, "registries"), key), "id") : NULL;
    sw_digest identity;
    if (pinned && sw_identity_parse(pinned, &identity, NULL) && !sw_digest_equal(&identity, &change->identity)) {
        sw_error_refuse(err, "wrong_identity", "`%s` names the registry %s, and this one is %s", change->name, pinned,
                        sw_digest_hex(&change->identity).text);
        return sw_error_hint(err,
                             "choose another name; if it has really been replaced, run `swpm registry remove %s` first",
                             change->name);
    }
    SW_AUTO(json_t) members = json_object();
    sw_json_set_text(members, "location", change->location);
    sw_json_set_text(members, "id", sw_digest_hex(&change->identity).text);
    if (change->mirrors.count > 0 || change->clear_mirrors)
        json_object_set_new(members, "mirrors",
                            change->mirrors.count > 0 ? sw_json_from_strings(&change->mirrors) : json_null());
    sw_json_set_text(members, "max-age", change->max_age);
    sw_json_set_text(members, "ca-file", change->ca_file);
    return sw_yaml_update(&file->text, SW_YAML_PATH("registries", key ? key : change->name), members, err);
}

bool sw_registry_settings_change(sw_context *context, sw_config_level level, const sw_registry_change *change,
                                 sw_error **err)
{
    AUTO_CONFIG_FILE config_file file = {.lock = -1};
    SW_AUTO(json_t) name = json_string(change->name);
    return (config_file_open(context, level, &file, err) &&
            (sw_equal(change->name, SW_LOCAL_REGISTRY) || change_entry(&file, change, err)) &&
            (!change->make_default || sw_yaml_set(&file.text, SW_YAML_PATH("registry"), name, err)) &&
            config_file_save(context, &file, err)) ||
           sw_error_wrap(err, "cannot change `%s`", file.path);
}

bool sw_registry_settings_remove(sw_context *context, sw_config_level level, const char *name, sw_error **err)
{
    AUTO_CONFIG_FILE config_file file = {.lock = -1};
    if (!config_file_open(context, level, &file, err))
        return false;
    const char *key = find_key(&file, name);
    if (!key) {
        sw_error_raise(err, SW_FAILED, "unknown_registry", "`%s` has no registry named `%s`", file.path, name);
        return sw_error_hint(err, "`swpm registry list` shows where each one comes from");
    }
    const bool is_default = spells(&file, sw_json_text(file.settings, "registry"), name);
    return (sw_yaml_remove(&file.text, SW_YAML_PATH("registries", key), err) &&
            (!is_default || sw_yaml_remove(&file.text, SW_YAML_PATH("registry"), err)) &&
            config_file_save(context, &file, err)) ||
           sw_error_wrap(err, "cannot change `%s`", file.path);
}
