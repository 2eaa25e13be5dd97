/* Packs git skills into the cache, and brings them back from the cache, a mirror or git. */
#include "swpm/sources/snapshot.h"
#include "swpm/sources/blobs.h"
#include "swpm/sources/collection.h"

/* A Git LFS pointer has three short lines. */
#define LFS_POINTER_START "version https://git-lfs."
enum { LFS_POINTER_MIN_BYTES = 120, LFS_POINTER_MAX_BYTES = 140 };

typedef struct {
    sw_context *context;
    sw_arena *arena;
    sw_blob_places *mirrors;
    sw_snapshot *snapshot;
} restoring;

static const char *cache_path(const sw_context *context, sw_arena *arena, const sw_digest *content)
{
    return sw_arena_format(arena, "%s/git/%s", context->cache_dir, sw_digest_hex(content).text);
}

/* In place of a signature: enough to notice damage without inflating anything. Only unpacking proves the content. */
static const char *label(sw_arena *arena, const sw_digest *content, sw_str payload)
{
    const sw_digest digest = sw_sha256(payload);
    return sw_arena_format(arena, "{\"snapshot\":1,\"content\":\"%s\",\"payload\":\"sha256:%s\"}",
                           sw_content_digest_text(content).text, sw_digest_hex(&digest).text);
}

/* Takes the buffer's bytes. */
static bool adopt(sw_arena *arena, sw_buf *bytes, sw_snapshot *snapshot, sw_error **err)
{
    const size_t length = bytes->length;
    const sw_str kept = {sw_arena_own(arena, sw_buf_take(bytes), free), length};
    sw_package package;
    if (!sw_package_open((sw_package_source){.bytes = kept}, arena, &package, err))
        return false;
    if (!sw_str_is(package.envelope,
                   label(arena, &snapshot->content, sw_str_slice(kept, package.payload_offset, length))))
        return sw_error_refuse(err, "bad_package", "it is damaged, or is not a snapshot of format 1 with this digest");
    snapshot->package = package;
    return true;
}

static void keep(sw_context *context, sw_arena *arena, const sw_snapshot *snapshot)
{
    SW_AUTO(sw_error) why = NULL;
    if (!sw_file_write(AT_FDCWD, cache_path(context, arena, &snapshot->content), snapshot->package.source.bytes,
                       SW_WRITE_PRIVATE, &why))
        sw_context_warn(context, "`%s` will have to be fetched again: %s", snapshot->name, why->messages[0]);
}

static void warn_of_lfs(sw_context *context, sw_tree *tree, const sw_file_list *files, const char *name)
{
    SW_EACH (file, files) {
        SW_AUTO_BUF sw_buf text = {0};
        if (file->size >= LFS_POINTER_MIN_BYTES && file->size <= LFS_POINTER_MAX_BYTES &&
            sw_tree_read(tree, file->path, LFS_POINTER_MAX_BYTES, &text, NULL, NULL) &&
            sw_str_starts_with(sw_buf_view(&text), LFS_POINTER_START)) {
            sw_context_warn(context,
                            "`%s` keeps `%s` in Git LFS, so it has only a pointer; for the file itself, clone the "
                            "repository and install the folder",
                            name, file->path);
            return;
        }
    }
}

bool sw_snapshot_take(sw_context *context, sw_arena *arena, sw_tree *tree, sw_snapshot *snapshot, sw_error **err)
{
    /* All labels have one length, so the payload is written where it stays and the true label over this one. */
    SW_AUTO_BUF sw_buf whole = {0};
    sw_package_write_envelope(sw_str_from(label(arena, &(sw_digest){0}, SW_STR(""))), &whole);
    const size_t payload_offset = whole.length;
    sw_file_list files;
    if (!sw_payload_write(tree, arena, &whole, &files, err))
        return false;
    if (whole.length > SW_SNAPSHOT_MAX_BYTES)
        return sw_error_refuse(err, "too_large", "compressed, its files pass %zu MiB", SW_SNAPSHOT_MAX_BYTES / SW_MIB);
    warn_of_lfs(context, tree, &files, snapshot->name);
    snapshot->content = sw_content_digest(&files);
    const sw_str text =
        sw_str_from(label(arena, &snapshot->content, sw_str_slice(sw_buf_view(&whole), payload_offset, whole.length)));
    memcpy(whole.data + payload_offset - text.length, text.data, text.length);
    if (!adopt(arena, &whole, snapshot, err))
        return false;
    keep(context, arena, snapshot);
    return true;
}

sw_tree *sw_snapshot_tree(const sw_snapshot *snapshot, sw_package_reader *reader)
{
    return sw_package_tree(&snapshot->package, SW_TREE_MAX_FILES, SW_TREE_MAX_BYTES, reader);
}

static bool is_restored(const sw_snapshot *snapshot)
{
    return snapshot->package.size > 0;
}

static bool check_content(const sw_snapshot *pin, const sw_digest *actual, sw_error **err)
{
    return sw_digest_equal(&pin->content, actual) ||
           sw_error_refuse(err, "content_mismatch", "its files have the digest %s, and the lock pins %s",
                           sw_content_digest_text(actual).text, sw_content_digest_text(&pin->content).text);
}

static void restore_from_cache(const restoring *restore)
{
    SW_AUTO_BUF sw_buf bytes = {0};
    const char *path = cache_path(restore->context, restore->arena, &restore->snapshot->content);
    if (sw_file_read(AT_FDCWD, path, SW_SNAPSHOT_MAX_BYTES, &bytes, NULL) &&
        !adopt(restore->arena, &bytes, restore->snapshot, NULL))
        sw_path_remove(AT_FDCWD, path, NULL);
}

static bool accept_blob(void *user, sw_body *body, sw_error **err)
{
    const restoring *restore = user;
    sw_snapshot candidate = *restore->snapshot;
    if ((body->in_file && !sw_fd_read_all(body->fd, SW_SNAPSHOT_MAX_BYTES, &body->bytes, err)) ||
        !adopt(restore->arena, &body->bytes, &candidate, err))
        return false;
    SW_AUTO(sw_tree) tree = sw_snapshot_tree(&candidate, NULL);
    sw_file_list files;
    if (!sw_tree_list(tree, NULL, restore->arena, &files, err))
        return false;
    const sw_digest content = sw_content_digest(&files);
    if (!check_content(&candidate, &content, err))
        return false;
    *restore->snapshot = candidate;
    keep(restore->context, restore->arena, &candidate);
    return true;
}

static bool restore_from_mirror(restoring *restore, bool ask_everywhere, sw_error **err)
{
    const sw_blob_request request = {.digest = restore->snapshot->content,
                                     .accept = accept_blob,
                                     .user = restore,
                                     .places = restore->mirrors,
                                     .ask_everywhere = ask_everywhere};
    bool found;
    return sw_blob_fetch(restore->context, &request, &found, err);
}

static bool restore_from_commit(const restoring *restore, sw_collection *collection, sw_error **err)
{
    sw_snapshot *pin = restore->snapshot, taken = *pin;
    SW_AUTO(sw_tree) tree = NULL;
    if (!sw_collection_tree(collection, pin->source.path, &tree, err) ||
        !sw_snapshot_take(restore->context, restore->arena, tree, &taken, err))
        return false;
    if (!check_content(pin, &taken.content, err))
        return sw_error_hint(err,
                             "a commit's files never change, so the lock was altered; restore it from version control, "
                             "or run `swpm update %s`",
                             pin->name);
    pin->package = taken.package;
    return true;
}

/* Restores the first pin, and with the same fetch the later ones of its commit. */
static bool restore_missing(restoring restore, size_t count, sw_error **err)
{
    sw_context *context = restore.context;
    const sw_snapshot *pins = restore.snapshot;
    SW_AUTO(sw_error) mirror_failure = NULL;
    if (restore_from_mirror(&restore, false, &mirror_failure) && is_restored(pins))
        return true;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_error) git_failure = NULL;
    sw_collection *collection;
    if (!sw_collection_open_git(context, scratch, &pins->source, pins->commit, &collection, &git_failure)) {
        if (!mirror_failure && restore_from_mirror(&restore, true, &mirror_failure) && is_restored(pins))
            return true;
        sw_error_move(err, mirror_failure ? &mirror_failure : &git_failure);
        return sw_error_wrap(err, "cannot restore `%s`, which is not in the cache", pins->name);
    }
    if (mirror_failure)
        sw_context_warn(context, "a mirror's copy of `%s` was refused, so it came from git: %s", pins->name,
                        mirror_failure->messages[mirror_failure->message_count - 1]);
    for (; restore.snapshot < pins + count; restore.snapshot++) {
        const sw_snapshot *pin = restore.snapshot;
        if (!is_restored(pin) && sw_equal(pin->commit, pins->commit) && !restore_from_commit(&restore, collection, err))
            return sw_error_wrap(err, "cannot restore `%s` from `%s`", pin->name, pin->source.repository);
    }
    return true;
}

bool sw_snapshots_restore(sw_context *context, sw_arena *arena, sw_snapshot *snapshots, size_t count, sw_error **err)
{
    sw_blob_places *mirrors = sw_blob_places_new(arena);
    for (size_t i = 0; i < count; i++) {
        snapshots[i].package = (sw_package){0};
        restore_from_cache(&(restoring){context, arena, mirrors, &snapshots[i]});
    }
    for (size_t i = 0; i < count; i++)
        if (!is_restored(&snapshots[i]) &&
            !restore_missing((restoring){context, arena, mirrors, &snapshots[i]}, count - i, err))
            return false;
    return true;
}
