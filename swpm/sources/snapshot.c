/* Packs git skills into the cache, and brings them back from the cache, a mirror or git. */
#include "swpm/sources/snapshot.h"
#include "format/support/path.h"
#include "swpm/sources/blobs.h"
#include "swpm/sources/collection.h"
#include "swpm/sources/lfs.h"
#include "swpm/sources/snapshot_file.h"
#include <stdio.h>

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

static bool save(sw_body *body, const char *path, sw_error **err)
{
    if (body->spool_path && sw_dir_make_parent(AT_FDCWD, path, 0700, NULL) && rename(body->spool_path, path) == 0) {
        free(SW_STEAL(body->spool_path));
        return true;
    }
    SW_AUTO_STAGED sw_staged_file file = {0};
    return sw_staged_file_open(AT_FDCWD, path, SW_WRITE_PRIVATE, &file, err) && sw_body_write(body, file.fd, err) &&
           sw_staged_file_commit(&file, path, err);
}

/* In the cache, or where that cannot be written, for as long as the arena. */
static bool keep(sw_context *context, sw_arena *arena, sw_body *body, sw_snapshot *snapshot, sw_error **err)
{
    SW_AUTO(sw_error) why = NULL;
    const char *path = cache_path(context, arena, &snapshot->content), *folder;
    if (!save(body, path, &why)) {
        sw_context_warn(context, "`%s` will have to be fetched again: %s", snapshot->name, why->messages[0]);
        if (!sw_dir_make_temporary(arena, NULL, &folder, err))
            return false;
        path = sw_path_join(arena, folder, "snapshot");
        if (!save(body, path, err))
            return false;
    }
    snapshot->file = path;
    return true;
}

/* A skill that is pinned already stays as it is, whatever would be refused today. */
static bool pack(sw_context *context, sw_arena *arena, sw_tree *tree, bool is_pinned, sw_snapshot *snapshot,
                 sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_cache) cache = sw_cache_new(context);
    SW_AUTO_BODY sw_body body = {0};
    sw_file_list files;
    if (!sw_snapshot_file_write(tree, cache, scratch, &body, &files, err))
        return false;
    const sw_digest content = sw_content_digest(&files);
    if (!is_pinned && !sw_digest_equal(&content, &snapshot->content) && !sw_lfs_check(tree, &files, err))
        return false;
    snapshot->content = content;
    return keep(context, arena, &body, snapshot, err);
}

bool sw_snapshot_take(sw_context *context, sw_arena *arena, sw_tree *tree, sw_snapshot *snapshot, sw_error **err)
{
    return pack(context, arena, tree, false, snapshot, err);
}

sw_tree *sw_snapshot_tree(const sw_snapshot *snapshot, sw_package_reader *reader)
{
    return sw_snapshot_file_tree(snapshot->file, reader);
}

static bool is_restored(const sw_snapshot *snapshot)
{
    return snapshot->file != NULL;
}

static bool check_content(const sw_snapshot *pin, const sw_digest *actual, sw_error **err)
{
    return sw_digest_equal(&pin->content, actual) ||
           sw_error_refuse(err, "content_mismatch", "its files have the digest %s, and the lock pins %s",
                           sw_content_digest_text(actual).text, sw_content_digest_text(&pin->content).text);
}

static void restore_from_cache(const restoring *restore)
{
    sw_snapshot *pin = restore->snapshot;
    const char *path = cache_path(restore->context, restore->arena, &pin->content);
    SW_AUTO_BODY sw_body body = {0};
    sw_package package;
    bool found;
    if (sw_body_open(AT_FDCWD, path, SW_BLOB_MAX_BYTES, true, &body, &found, NULL) && found &&
        sw_snapshot_file_check(&body, &pin->content, restore->arena, &package, NULL))
        pin->file = path;
}

static bool accept_blob(void *user, sw_body *body, sw_error **err)
{
    const restoring *restore = user;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_package package;
    if (!sw_snapshot_file_check(body, &restore->snapshot->content, scratch, &package, err))
        return false;
    SW_AUTO(sw_tree) tree = sw_package_tree(&package, SW_TREE_MAX_FILES, SW_TREE_MAX_BYTES, NULL);
    sw_file_list files;
    if (!sw_tree_list(tree, NULL, scratch, &files, err))
        return false;
    const sw_digest content = sw_content_digest(&files);
    return check_content(restore->snapshot, &content, err) &&
           keep(restore->context, restore->arena, body, restore->snapshot, err);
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
        !pack(restore->context, restore->arena, tree, true, &taken, err))
        return false;
    if (!check_content(pin, &taken.content, err))
        return sw_error_hint(err,
                             "a commit's files never change, so the lock was altered; restore it from version control, "
                             "or run `swpm update %s`",
                             pin->name);
    pin->file = taken.file;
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
        snapshots[i].file = NULL;
        restore_from_cache(&(restoring){context, arena, mirrors, &snapshots[i]});
    }
    for (size_t i = 0; i < count; i++)
        if (!is_restored(&snapshots[i]) &&
            !restore_missing((restoring){context, arena, mirrors, &snapshots[i]}, count - i, err))
            return false;
    return true;
}
