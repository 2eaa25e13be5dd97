/* Makes the embedded registry, and publishes the shipped skills to it under a key of this machine's. */
#include "swpm/sources/local_registry.h"
#include "format/support/path.h"
#include "format/support/presence.h"
#include "keys/registry/private_folder.h"
#include "swpm/sources/outbox.h"
#include "swpm/sources/registry_memory.h"
#include "swpm/sources/registry_program.h"
#include <errno.h>
#include <inttypes.h>

#define STAMP_FILE "shipped" /* Says which installation of swpm last topped it up. */
#define KEY_FILE "shipped.key"
enum { MAX_STAMP_BYTES = 8192 };

typedef struct {
    sw_context *context;
    sw_arena *arena;
    const char *location, *folder; /* The registry, and the folder that holds it. */
    int lock;
} local_registry;

static const char *beside(const local_registry *local, const char *name)
{
    return sw_path_join(local->arena, local->folder, name);
}

static const char *current_stamp(const local_registry *local)
{
    struct stat program = {0};
    stat(sw_path_join(local->arena, local->context->bin_dir, "swpm-registry"), &program);
    return sw_arena_format(local->arena, "swpm-shipped 1 %" PRId64 " %" PRId64 " %s\n", (int64_t)program.st_mtime,
                           (int64_t)program.st_size, local->context->share_dir);
}

static bool is_current(const local_registry *local, const char *stamp)
{
    SW_AUTO_BUF sw_buf stored = {0};
    return sw_file_read_optional(AT_FDCWD, beside(local, STAMP_FILE), MAX_STAMP_BYTES, &stored, NULL, NULL) &&
           sw_str_is(sw_buf_view(&stored), stamp);
}

static bool create(const local_registry *local, sw_error **err)
{
    /* The key is made after the registry and before anything is published, so without it there is nothing to lose. */
    return sw_path_remove(AT_FDCWD, local->location, err) &&
           sw_path_remove(AT_FDCWD, sw_arena_format(local->arena, "%s" SW_PRIVATE_SUFFIX, local->location), err) &&
           sw_path_remove(AT_FDCWD, beside(local, SW_LOCAL_MEMORY_FILE), err) &&
           sw_registry_found(local->context, local->location, local->lock, err);
}

static bool load_or_make_key(const local_registry *local, sw_secret_key **out, sw_error **err)
{
    const char *path = beside(local, KEY_FILE);
    bool has_key, in_use;
    if (!sw_path_presence(path, &has_key, err) || !sw_path_presence(beside(local, STAMP_FILE), &in_use, err))
        return false;
    if (has_key)
        return sw_secret_key_load(AT_FDCWD, path, NULL, out, err);
    *out = sw_secret_key_generate();
    return (in_use || create(local, err)) && sw_secret_key_save(AT_FDCWD, path, *out, NULL, err);
}

/* Sets *added when the registry lacks this version and the shipped key may publish it. */
static bool pack(const local_registry *local, const char *folder, const sw_secret_key *key, sw_submission *trial,
                 sw_outbox *outbox, sw_change *out, sw_error **err)
{
    SW_AUTO(sw_tree) tree = NULL;
    SW_AUTO_BUF sw_buf package = {0};
    sw_skill *skill = NULL;
    sw_release release;
    return sw_skill_load_folder(folder, local->arena, &skill, err) &&
           sw_tree_open_folder(AT_FDCWD, folder, NULL, &tree, err) &&
           (skill->version || sw_error_set(err, "it has no version")) &&
           sw_release_create(tree, skill, NULL, key, local->arena, &package, &release, err) &&
           sw_outbox_add(outbox, &release, out, err) && sw_submission_add(trial, &out->draft, &out->added, err);
}

static bool top_up(const local_registry *local, const sw_secret_key *key, sw_error **err)
{
    const char *shipped = sw_path_join(local->arena, local->context->share_dir, "skills");
    sw_strings names = {0};
    sw_store *store = NULL;
    sw_outbox *outbox = NULL;
    sw_reader *reader = NULL;
    sw_registry_recover(local->context, local->location);
    if (!sw_dir_list(AT_FDCWD, shipped, local->arena, &names, err) ||
        !sw_outbox_open(local->context, local->arena, &outbox, err) ||
        !sw_store_open(local->context, local->location, &(sw_store_options){0}, local->arena, &store, err) ||
        !sw_store_open_reader(store, (sw_reader_options){0}, &reader, err))
        return false;
    SW_AUTO(sw_submission) trial = sw_submission_new(reader, key);
    SW_VEC(sw_change) changes = {0};
    SW_EACH (name, &names) {
        const char *folder = sw_path_join(local->arena, shipped, *name);
        SW_AUTO(sw_error) failure = NULL;
        sw_change change = {0};
        struct stat status;
        if (stat(folder, &status) != 0)
            return sw_error_set_errno(err, errno, "cannot look at `%s`", folder);
        if (!S_ISDIR(status.st_mode))
            continue;
        if (pack(local, folder, key, trial, outbox, &change, &failure)) {
            SW_PUSH(local->arena, &changes, change);
        } else if (failure->errnum != 0) {
            return sw_error_move(err, &failure);
        } else { /* The user has published under that name, say. That must not put `local` out of use. */
            sw_context_warn_of(local->context, failure, "the shipped `%s` is left out of the registry `local`", *name);
        }
    }
    return sw_deliver(local->context, store, reader, key, changes.items, changes.count, err);
}

bool sw_local_prepare(sw_context *context, const char *location, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    local_registry local = {context, arena, location, sw_path_parent(arena, location)};
    const char *stamp = current_stamp(&local);
    if (is_current(&local, stamp))
        return true;
    SW_AUTO_FD int lock = -1;
    SW_AUTO(sw_secret_key) key = NULL;
    if (!sw_dir_make(AT_FDCWD, local.folder, 0700, err) || !sw_file_lock(AT_FDCWD, beside(&local, "lock"), &lock, err))
        return false;
    local.lock = lock;
    return is_current(&local, stamp) || /* Another process has done it while we waited. */
           (load_or_make_key(&local, &key, err) && top_up(&local, key, err) &&
            sw_file_write(AT_FDCWD, beside(&local, STAMP_FILE), sw_str_from(stamp), 0, err));
}
