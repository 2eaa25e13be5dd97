/* Reads and writes swpm.lock. */
#include "format/lock.h"
#include "format/name.h"
#include "format/support/file.h"
#include "format/version.h"
#include "format/yaml.h"

enum { LOCK_VERSION = 1, COMMIT_LENGTH = 40, SHORT_ID_LENGTH = 7 };

static const char *const kind_names[] = {"registry", "git", "folder", "package"};

const char *sw_pin_kind_name(sw_pin_kind kind)
{
    return kind_names[kind];
}

static bool is_hex(const char *text, size_t length)
{
    return text && strlen(text) == length && strspn(text, "0123456789abcdef") == length;
}

static bool check_pin(const sw_pin *pin, sw_error **err)
{
    sw_digest digest;
    sw_version version;
    if (!sw_name_is_valid(sw_str_from(pin->name)))
        return sw_error_set(err, "that is not a skill's name");
    if (!pin->source)
        return sw_error_set(err, "it has none of `registry`, `git`, `folder` and `package`");
    if (!sw_content_digest_parse(sw_str_from(pin->content), &digest))
        return sw_error_refuse(err, "lock_mismatch", "`content` is not a content digest");
    if (pin->kind == SW_PIN_GIT && !is_hex(pin->commit, COMMIT_LENGTH))
        return sw_error_refuse(err, "lock_mismatch", "`commit` is not 40 hex digits");
    return (!pin->version && pin->kind != SW_PIN_REGISTRY) ||
           sw_version_parse(sw_str_from(pin->version), &version, err);
}

static bool parse_pin(const char *name, const json_t *entry, sw_arena *arena, sw_pin *pin, sw_error **err)
{
    *pin = (sw_pin){.name = name,
                    .version = sw_json_text(entry, "version"),
                    .content = sw_json_text(entry, "content"),
                    .path = sw_json_text(entry, "path"),
                    .commit = sw_json_text(entry, "commit"),
                    .publisher = sw_json_text(entry, "publisher")};
    json_t *supplement = NULL;
    const char *supplement_text = sw_json_text(entry, "supplement");
    if (supplement_text && !sw_json_parse(sw_str_from(supplement_text), &supplement, err))
        return false;
    pin->supplement = sw_json_own(arena, supplement);
    for (size_t kind = 0; kind < SW_COUNT(kind_names) && !pin->source; kind++) {
        pin->kind = (sw_pin_kind)kind;
        pin->source = sw_json_text(entry, kind_names[kind]);
    }
    return check_pin(pin, err) &&
           sw_dependencies_from_json(json_object_get(entry, "dependencies"), false, arena, &pin->dependencies, err) &&
           sw_dependencies_from_json(json_object_get(entry, "optional_dependencies"), true, arena, &pin->dependencies,
                                     err);
}

static bool parse_members(json_t *document, sw_arena *arena, sw_lock *lock, sw_error **err)
{
    json_t *registries = json_object_get(document, "registries"), *skills = json_object_get(document, "skills"), *entry;
    if (skills && !json_is_null(skills) && !json_is_object(skills))
        return sw_error_set(err, "`skills` is not a map");
    const char *name;
    json_object_foreach (registries, name, entry) {
        const sw_locked_registry registry = {name, sw_json_text(entry, "id"), sw_json_text(entry, "checkpoint")};
        if (!sw_name_is_valid(sw_str_from(name)))
            return sw_error_set(err, "`%.64s` is not a registry's name", name);
        if (!is_hex(registry.identity, SW_DIGEST_HEX_LENGTH) || !registry.checkpoint)
            return sw_error_refuse(err, "lock_mismatch", "the registry `%s` needs an `id` and a `checkpoint`", name);
        SW_PUSH(arena, &lock->registries, registry);
    }
    json_object_foreach (skills, name, entry) {
        sw_pin pin;
        if (!parse_pin(name, entry, arena, &pin, err))
            return sw_error_wrap(err, "in the entry `%s`", name);
        SW_PUSH(arena, &lock->pins, pin);
    }
    lock->python = json_object_get(document, "python");
    sw_lock_sort(lock);
    return true;
}

bool sw_lock_parse(sw_str text, sw_arena *arena, sw_lock *out, sw_error **err)
{
    static const char *const text_keys[] = {"registries", "skills", "python", NULL};
    *out = (sw_lock){0};
    json_t *document = NULL;
    if (!sw_yaml_parse_map(text, &(sw_yaml_options){.text_keys = text_keys}, &document, err))
        return sw_error_hint(err, "%s, then run `swpm install`",
                             sw_find_conflict_marker(text)
                                 ? "take one side whole, as with `git checkout --theirs swpm.lock`"
                                 : "restore it from version control or delete it");
    sw_json_own(arena, document);
    const json_int_t version = json_integer_value(json_object_get(document, "version"));
    if (version > LOCK_VERSION) {
        sw_error_raise(err, SW_FAILED, "newer_format", "it is lock format %lld, and this swpm reads format %d", version,
                       LOCK_VERSION);
        return sw_error_hint(err, "upgrade swpm");
    }
    if (version != LOCK_VERSION && json_object_size(document))
        sw_error_set(err, "it has no `version: %d`", LOCK_VERSION);
    else if (parse_members(document, arena, out, err))
        return true;
    return sw_error_hint(err, "restore it from version control, or delete it and run `swpm install`");
}

bool sw_lock_load(int dir_fd, const char *path, sw_arena *arena, sw_lock *out, sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    return sw_file_read_optional(dir_fd, path, SW_YAML_MAX_BYTES, &text, NULL, err) &&
           (sw_lock_parse(sw_buf_view(&text), arena, out, err) || sw_error_wrap(err, "cannot read `%s`", path));
}

/* A NULL `value` opens a map. */
static void write_line(sw_buf *out, size_t depth, const char *key, const char *value)
{
    sw_buf_add_bytes(out, "      ", 2 * depth);
    sw_yaml_write_string(sw_str_from(key), out);
    sw_buf_add_text(out, value ? ": " : ":");
    if (value)
        sw_yaml_write_string(sw_str_from(value), out);
    sw_buf_add_char(out, '\n');
}

static void write_dependencies(sw_buf *out, const sw_pin *pin, bool optional)
{
    size_t written = 0;
    SW_EACH (dependency, &pin->dependencies) {
        if (dependency->optional != optional)
            continue;
        if (written++ == 0)
            write_line(out, 2, optional ? "optional_dependencies" : "dependencies", NULL);
        write_line(out, 3, dependency->name, dependency->range);
    }
}

static void write_pin(sw_buf *out, const sw_pin *pin)
{
    const char *const members[][2] = {{"version", pin->version},     {kind_names[pin->kind], pin->source},
                                      {"path", pin->path},           {"commit", pin->commit},
                                      {"publisher", pin->publisher}, {"content", pin->content}};
    write_line(out, 1, pin->name, NULL);
    for (size_t i = 0; i < SW_COUNT(members); i++)
        if (members[i][1])
            write_line(out, 2, members[i][0], members[i][1]);
    write_dependencies(out, pin, false);
    write_dependencies(out, pin, true);
    if (pin->supplement) {
        SW_AUTO_BUF sw_buf text = {0};
        sw_json_write(pin->supplement, 0, &text);
        write_line(out, 2, "supplement", text.data);
    }
}

void sw_lock_write(const sw_lock *lock, sw_buf *out)
{
    sw_buf_printf(out, "# Written by swpm. Commit it, and change it through swpm.yaml.\nversion: %d\n", LOCK_VERSION);
    sw_buf_add_text(out, lock->registries.count ? "registries:\n" : "");
    SW_EACH (registry, &lock->registries) {
        write_line(out, 1, registry->name, NULL);
        write_line(out, 2, "id", registry->identity);
        write_line(out, 2, "checkpoint", registry->checkpoint);
    }
    sw_buf_add_text(out, lock->pins.count ? "skills:\n" : "skills: {}\n");
    SW_EACH (pin, &lock->pins)
        write_pin(out, pin);
    if (lock->python) {
        sw_buf_add_text(out, "python: ");
        sw_json_write(lock->python, JSON_INDENT(2) | JSON_SORT_KEYS, out);
        sw_buf_add_char(out, '\n');
    }
}

static int compare_pins(const void *a, const void *b)
{
    return strcmp(((const sw_pin *)a)->name, ((const sw_pin *)b)->name);
}

static int compare_registries(const void *a, const void *b)
{
    return strcmp(((const sw_locked_registry *)a)->name, ((const sw_locked_registry *)b)->name);
}

void sw_lock_sort(sw_lock *lock)
{
    SW_SORT(&lock->pins, compare_pins);
    SW_SORT(&lock->registries, compare_registries);
}

const sw_pin *sw_lock_find(const sw_lock *lock, const char *name)
{
    const sw_pin key = {.name = name};
    return lock->pins.count ? bsearch(&key, lock->pins.items, lock->pins.count, sizeof key, compare_pins) : NULL;
}

const sw_locked_registry *sw_lock_find_registry(const sw_lock *lock, const char *name)
{
    SW_EACH (registry, &lock->registries)
        if (sw_equal(registry->name, name))
            return registry;
    return NULL;
}

bool sw_pin_equal(const sw_pin *a, const sw_pin *b)
{
    return a->kind == b->kind && sw_equal(a->name, b->name) && sw_equal(a->version, b->version) &&
           sw_equal(a->content, b->content) && sw_equal(a->source, b->source) && sw_equal(a->path, b->path) &&
           sw_equal(a->commit, b->commit) && sw_equal(a->publisher, b->publisher);
}

const char *sw_pin_label(sw_arena *arena, const sw_pin *pin)
{
    if (pin->version && !pin->commit)
        return pin->version;
    const char *id = pin->commit ? pin->commit : pin->content + strlen(SW_CONTENT_PREFIX);
    return sw_arena_format(arena, pin->version ? "%s (%.*s)" : "%s%.*s", pin->version ? pin->version : "",
                           SHORT_ID_LENGTH, id);
}
