/* Opens the place that a mirror is written to, and keeps it from being overwritten by anything but its own future. */
#include "swpm/sources/mirror_target.h"
#include "format/support/path.h"
#include "keys/registry/copy.h"
#include "swpm/sources/blobs.h"
#include "swpm/sources/registry_memory.h"

uint64_t sw_mirror_target_size_of(const sw_mirror_target *target, const char *path)
{
    return target->store ? target->store->size_of(target->store, path) : 0;
}

static bool check_is_free(const sw_mirror_target *target, sw_error **err)
{
    static const char *const replaced[] = {SW_HEAD_PATH, SW_CHECKPOINT_PATH, SW_PREVIEW_PATH};
    for (size_t i = 0; i < SW_COUNT(replaced); i++) {
        if (sw_mirror_target_size_of(target, replaced[i]) == 0)
            continue;
        sw_error_raise(err, SW_FAILED, "not_a_mirror", "`%s` is no mirror, and its file `%s` would be overwritten",
                       target->location, replaced[i]);
        return sw_error_hint(err, "the source comes first and the destination second; choose a new or empty one");
    }
    return true;
}

bool sw_mirror_target_open(sw_context *context, const char *location, const sw_store_options *options, sw_arena *arena,
                           sw_mirror_target *out, sw_error **err)
{
    *out = (sw_mirror_target){.location = location};
    const bool exists = options->writable || sw_location_is_remote(location) || sw_file_exists(AT_FDCWD, location);
    if ((exists && !sw_store_open(context, location, options, arena, &out->store, err)) ||
        !sw_mirror_note_read(out->store, arena, &out->note, err))
        return false;
    if (!out->note.present)
        return !options->listed || check_is_free(out, err);
    SW_AUTO(sw_error) failure = NULL;
    if (sw_store_open_reader(out->store, (sw_reader_options){.identity = &out->note.identity}, &out->reader, &failure))
        return true;
    /* An unfinished or damaged copy is finished or mended; one that cannot be read may well be newer than the source.
     */
    return failure->kind == SW_REFUSED || sw_error_is(failure, "not_a_registry") ||
           sw_error_is(failure, "superseded") || sw_error_move(err, &failure);
}

static bool check_follows(const sw_mirror_target *target, sw_reader *source, sw_error **err)
{
    const sw_registry_state *held = sw_reader_state(target->reader);
    const sw_registry_state *offered = sw_reader_state(source);
    if (offered->root_version < held->root_version)
        return sw_error_refuse(err, "behind", "it lacks the registry's latest keys");
    if (!sw_reader_prove(source, &(sw_log_claims){.earlier = &held->checkpoint, .earlier_count = 1}, err))
        return false;
    const sw_revocations *before = NULL;
    const sw_revocations *after = NULL;
    if (held->checkpoint.epoch != offered->checkpoint.epoch || !sw_reader_revocations(target->reader, &before, NULL))
        return true;
    return sw_reader_revocations(source, &after, err) &&
           sw_revocations_check_extends(after, sw_buf_view(&before->text), err);
}

bool sw_mirror_target_admit(sw_context *context, const sw_mirror_target *target, sw_reader *source, sw_error **err)
{
    const sw_registry_state *offered = sw_reader_state(source);
    if (target->note.present && !sw_digest_equal(&target->note.identity, &offered->identity)) {
        sw_error_raise(err, SW_FAILED, "other_registry", "`%s` is a mirror of another registry, %s", target->location,
                       sw_digest_hex(&target->note.identity).text);
        return sw_error_hint(err, "give each registry a destination of its own");
    }
    SW_AUTO(sw_error) failure = NULL;
    if (!target->reader || check_follows(target, source, &failure))
        return true;
    if (sw_error_is(failure, "fork") || sw_error_is(failure, "hidden_revocation")) {
        const sw_registry_state *held = sw_reader_state(target->reader);
        sw_registry_evidence_keep(context, offered, held->head, held->roots, &failure);
    }
    if (failure->kind == SW_REFUSED)
        sw_error_wrap(&failure, "it does not follow from what `%s` holds, and would roll that back", target->location);
    return sw_error_move(err, &failure);
}

/* Nothing installs a revoked release, so its package has no business crossing the gap. */
bool sw_mirror_carries(const sw_revocations *revocations, const sw_entry *entry)
{
    return entry->kind == SW_LOG_PUBLISH &&
           sw_revocations_status(revocations, entry->subject, entry->version, &entry->signer).state !=
               SW_RELEASE_REVOKED;
}

typedef struct {
    const sw_mirror_target *target;
    const sw_revocations *revocations;
    bool lacks_packages;
} inspection;

static bool inspect_entry(void *user, const sw_entry *entry, sw_error **err)
{
    (void)err;
    inspection *look = user;
    if (sw_mirror_carries(look->revocations, entry))
        look->lacks_packages |=
            sw_mirror_target_size_of(look->target, sw_package_path(&entry->package_digest).text) != entry->package_size;
    return true;
}

sw_mirror_condition sw_mirror_target_inspect(const sw_mirror_target *target)
{
    if (!target->reader || target->store->remote)
        return target->reader ? SW_MIRROR_INTACT : SW_MIRROR_DAMAGED;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    inspection look = {.target = target};
    sw_map live = {0};
    if (!sw_reader_revocations(target->reader, &look.revocations, NULL) ||
        !sw_reader_list_live(target->reader, arena, &live, NULL) ||
        !sw_reader_each_entry(target->reader, 0, inspect_entry, &look, NULL))
        return SW_MIRROR_DAMAGED;
    SW_EACH (file, &live.entries) {
        /* The revocation list has been read above, and an empty one has no file. */
        if (!sw_str_starts_with(file->key, SW_REVOKED_FOLDER) && sw_mirror_target_size_of(target, file->value) == 0)
            return SW_MIRROR_DAMAGED;
    }
    return look.lacks_packages ? SW_MIRROR_LACKS_PACKAGES : SW_MIRROR_INTACT;
}

/* What a run that was killed had half written. */
static bool is_leftover(void *user, const char *path)
{
    (void)user;
    return sw_str_starts_with(sw_str_from(sw_path_base(path)), ".tmp-");
}

/* Only what is named as the registry names its files, in case someone keeps their own there. */
static bool is_superseded(void *live, const char *path)
{
    sw_digest digest;
    return is_leftover(NULL, path) ||
           (sw_digest_parse(sw_str_from(sw_path_base(path)), &digest) && !sw_map_find(live, path));
}

bool sw_mirror_target_prune(const sw_mirror_target *target, sw_reader *source, sw_error **err)
{
    static const char *const folders[] = {SW_INDEX_FOLDER, SW_CATALOG_FOLDER, SW_REVOKED_FOLDER};
    sw_store *store = target->store;
    if (!store->prune)
        return true;
    if (!store->prune(store, SW_PACKAGES_FOLDER, is_leftover, NULL, err) ||
        !store->prune(store, SW_BLOBS_FOLDER, is_leftover, NULL, err))
        return false;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_map live = {0};
    if (!target->reader || !sw_reader_list_live(target->reader, arena, &live, NULL))
        return true;
    bool pruned = sw_reader_list_live(source, arena, &live, err);
    for (size_t i = 0; pruned && i < SW_COUNT(folders); i++)
        pruned = store->prune(store, folders[i], is_superseded, &live, err);
    return pruned;
}

bool sw_mirror_target_put(sw_mirror_target *target, const char *path, sw_body *body, sw_error **err)
{
    return target->store->put(target->store, path, body, err) || sw_error_reclassify(err, SW_FAILED, "destination");
}

bool sw_mirror_target_put_bytes(sw_mirror_target *target, const char *path, sw_str bytes, sw_error **err)
{
    /* These two tell of other files, which must be there before them. */
    const bool commits = sw_equal(path, SW_HEAD_PATH) || sw_equal(path, SW_MIRROR_NOTE_PATH);
    sw_store *store = target->store;
    SW_AUTO_BODY sw_body body = {0};
    return (sw_body_append(&body, bytes, NULL, err) && (!commits || store->flush(store, err)) &&
            store->put(store, path, &body, err) && (!commits || store->flush(store, err))) ||
           sw_error_reclassify(err, SW_FAILED, "destination");
}

bool sw_mirror_target_put_note(sw_mirror_target *target, sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_mirror_note_write(&target->note, &text);
    target->note.present = true;
    return sw_mirror_target_put_bytes(target, SW_MIRROR_NOTE_PATH, sw_buf_view(&text), err);
}
