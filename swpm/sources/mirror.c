/* Plans a mirror's refresh and carries it out: packages, blobs, the note, the registry's own files, and `head` last. */
#include "swpm/sources/mirror.h"
#include "keys/registry/copy.h"
#include "swpm/sources/blobs.h"
#include "swpm/sources/cache.h"
#include "swpm/sources/client_packages.h"
#include "swpm/sources/mirror_target.h"

enum { PACKAGES_IN_A_BATCH = 4096 };

typedef struct {
    sw_context *context;
    const sw_mirror_options *options;
    sw_arena *arena;
    sw_mirror_report *report;
    sw_client *client;
    sw_cache *cache;
    sw_mirror_target target;
    sw_mirror_condition condition;
    /* Of one attempt: */
    sw_store *source;
    sw_mirror_note source_note;
    const sw_revocations *revocations;
    sw_map chosen;
    bool same_epoch; /* The target has a sound head, of the source's log. */
    size_t batch_start;
    uint64_t copied_bytes;
} mirror;

static bool holds(const mirror *job, const char *path, uint64_t size)
{
    return sw_mirror_target_size_of(&job->target, path) == size;
}

/* A mirror is often the only news that its readers get, so it takes no list that leaves out what the log revokes. */
static bool check_is_listed(const sw_revocations *list, const sw_entry *entry, sw_error **err)
{
    bool listed = true;
    if (entry->kind == SW_LOG_REVOKE)
        listed = sw_revocations_status(list, entry->subject, entry->version, NULL).state == SW_RELEASE_REVOKED;
    if (entry->kind == SW_LOG_KEY_REVOKE)
        listed = sw_revocations_find_key(list, entry->kind, &entry->subject_key) != NULL;
    if (listed)
        return true;
    sw_error_refuse(err, "hidden_revocation", "its log has a revocation of `%s`, which its head leaves out",
                    entry->subject);
    return sw_error_hint(err, "its key may be stolen; tell whoever runs it");
}

static bool plan_release(void *user, const sw_entry *entry, sw_error **err)
{
    mirror *job = user;
    if (!sw_mirror_carries(job->revocations, entry))
        return check_is_listed(job->revocations, entry, err);
    const sw_digest_text digest = sw_digest_hex(&entry->package_digest);
    const sw_mirror_note *offer = &job->source_note;
    const bool wanted = job->options->everything
                            ? !offer->present || offer->complete || json_object_get(offer->packages, digest.text)
                            : sw_map_get(&job->chosen, sw_mirror_key(&entry->package_digest)) != NULL;
    const bool held = holds(job, sw_package_path(&entry->package_digest).text, entry->package_size);
    job->report->complete &= wanted || held;
    /* A complete mirror lists nothing, which spares a large one the memory. */
    if ((wanted || held) && (!job->options->everything || (offer->present && !offer->complete)))
        json_object_set_new(job->target.note.packages, digest.text, json_true());
    if (wanted && (!held || job->options->repair)) {
        SW_PUSH(job->arena, &job->report->added,
                (sw_mirrored_release){sw_arena_text(job->arena, entry->subject),
                                      sw_arena_text(job->arena, entry->version), entry->signer, entry->package_digest,
                                      entry->package_size});
        job->report->added_bytes += entry->package_size;
    }
    return sw_context_proceed(job->context, err);
}

static bool list_withdrawn(const mirror *job, uint64_t from, sw_error **err)
{
    SW_EACH (listed, &job->revocations->entries) {
        const sw_str text = (*listed)->text;
        sw_entry *kept = NULL;
        if ((*listed)->position < from || (*listed)->kind == SW_LOG_KEY_ROTATE)
            continue;
        if (!sw_entry_parse((sw_str){sw_arena_str(job->arena, text), text.length}, (*listed)->position, job->arena,
                            &kept, err))
            return false;
        SW_PUSH(job->arena, &job->report->withdrawn, kept);
    }
    return true;
}

static bool plan(mirror *job, sw_reader *reader, sw_error **err)
{
    const sw_mirror_options *options = job->options;
    const sw_checkpoint *held = job->target.reader ? &sw_reader_state(job->target.reader)->checkpoint : NULL;
    job->same_epoch = held && held->epoch == job->report->checkpoint.epoch;
    const uint64_t known = job->same_epoch ? held->size : 0;
    job->chosen = (sw_map){0};
    if (!sw_client_store(job->client, job->client->place, &job->source, err) ||
        !sw_mirror_note_read(job->source, job->arena, &job->source_note, err) ||
        !sw_reader_revocations(reader, &job->revocations, err) || !list_withdrawn(job, known, err) ||
        !sw_mirror_choose(reader, &options->wishes, job->arena, &job->chosen, err))
        return false;
    json_object_clear(job->target.note.packages);
    job->report->complete = true;
    /* The whole log is gone through each time, so that a file lost since the last time is noticed too. */
    return sw_reader_each_entry(reader, 0, plan_release, job, err);
}

static bool keep_package(void *user, size_t index, sw_body *body, sw_error **err)
{
    mirror *job = user;
    const sw_mirrored_release *release = &job->report->added.items[job->batch_start + index];
    const sw_entry entry = {.subject = release->name,
                            .version = release->version,
                            .package_digest = release->package_digest,
                            .package_size = release->size};
    job->copied_bytes += release->size;
    sw_context_progress(job->context, "Mirroring", job->copied_bytes, job->report->added_bytes);
    return sw_package_check_arrival(&entry, body, job->source->location, err) &&
           sw_mirror_target_put(&job->target, sw_package_path(&release->package_digest).text, body, err);
}

static bool copy_packages(mirror *job, sw_error **err)
{
    const size_t total = job->report->added.count;
    job->copied_bytes = 0;
    for (job->batch_start = 0; job->batch_start < total; job->batch_start += PACKAGES_IN_A_BATCH) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        const size_t count = SW_MIN(total - job->batch_start, PACKAGES_IN_A_BATCH);
        sw_store_request *requests = SW_ARENA_ARRAY(arena, sw_store_request, count);
        for (size_t i = 0; i < count; i++) {
            const sw_mirrored_release *release = &job->report->added.items[job->batch_start + i];
            requests[i] = (sw_store_request){sw_arena_text(arena, sw_package_path(&release->package_digest).text),
                                             release->size, .large = true};
        }
        const sw_store_batch batch = {requests, count, sw_cache_spool_dir(job->cache), keep_package, job};
        if (!job->source->get(job->source, &batch, err))
            return false;
    }
    return true;
}

static bool lacks_blob(const mirror *job, const sw_digest *name)
{
    sw_noted_blob noted;
    return job->options->repair || !sw_mirror_note_blob(&job->target.note, sw_digest_hex(name).text, &noted) ||
           !holds(job, sw_digest_path(SW_BLOBS_FOLDER, name).text, noted.size);
}

static bool keep_blob(mirror *job, const sw_noted_blob *blob, const char *label, sw_body *body, sw_error **err)
{
    SW_PUSH(job->arena, &job->report->added_blobs, sw_arena_text(job->arena, label));
    job->report->added_bytes += blob->size;
    sw_mirror_note_add_blob(&job->target.note, blob);
    return job->options->dry_run ||
           sw_mirror_target_put(&job->target, sw_digest_path(SW_BLOBS_FOLDER, &blob->name).text, body, err);
}

static bool copy_own_blob(mirror *job, const sw_mirror_blob *own, sw_error **err)
{
    SW_AUTO_BODY sw_body body = {0};
    sw_noted_blob blob = {.name = own->name};
    bool found = !own->file && sw_cache_get(job->cache, &own->name, &body);
    if (own->file && !sw_body_open(AT_FDCWD, own->file, SW_BLOB_MAX_BYTES, true, &body, &found, err))
        return false;
    if (!found)
        return sw_error_set(err, "`%s` is not in the cache", own->label);
    if (!sw_body_digest(&body, &blob.sha256, err))
        return false;
    blob.size = body.size;
    return keep_blob(job, &blob, own->label, &body, err);
}

/* The note's digest catches damage on the way. Whoever installs the blob checks it against the lock. */
static bool copy_source_blob(mirror *job, const sw_noted_blob *blob, sw_error **err)
{
    const sw_registry_path path = sw_digest_path(SW_BLOBS_FOLDER, &blob->name);
    SW_AUTO_BODY sw_body body = {0};
    sw_digest digest = blob->sha256;
    bool found = false;
    if (!job->options->dry_run && (!sw_store_get(job->source, &(sw_store_request){path.text, blob->size, .large = true},
                                                 sw_cache_spool_dir(job->cache), &body, &found, err) ||
                                   !sw_body_digest(&body, &digest, err)))
        return false;
    if (!sw_digest_equal(&digest, &blob->sha256))
        return sw_error_refuse(err, "digest_mismatch", "`%s` is %s", path.text, found ? "damaged" : "missing");
    return keep_blob(job, blob, path.text, &body, err);
}

static bool copy_blobs(mirror *job, sw_error **err)
{
    SW_EACH (own, &job->options->blobs) {
        if (lacks_blob(job, &own->name) && !copy_own_blob(job, own, err))
            return false;
    }
    const char *name;
    json_t *value;
    json_object_foreach (job->options->everything ? job->source_note.blobs : NULL, name, value) {
        sw_noted_blob blob;
        if (sw_mirror_note_blob(&job->source_note, name, &blob) && lacks_blob(job, &blob.name) &&
            !copy_source_blob(job, &blob, err))
            return false;
    }
    return true;
}

static bool has_file(void *user, const char *path)
{
    const mirror *job = user;
    return job->same_epoch && job->condition != SW_MIRROR_DAMAGED && sw_mirror_target_size_of(&job->target, path) > 0;
}

static bool put_file(void *user, const char *path, sw_str bytes, sw_error **err)
{
    return sw_mirror_target_put_bytes(&((mirror *)user)->target, path, bytes, err);
}

/* A head that is only signed earlier must not replace the target's. */
static bool has_head_of(const mirror *job, const sw_registry_state *source)
{
    const sw_registry_state *held = job->target.reader ? sw_reader_state(job->target.reader) : NULL;
    return held && job->condition != SW_MIRROR_DAMAGED && held->root_version == source->root_version &&
           sw_digest_equal(&held->checkpoint.root, &source->checkpoint.root) &&
           sw_digest_equal(&held->revocations_digest, &source->revocations_digest) &&
           held->signed_at >= source->signed_at;
}

static bool start_report(const mirror *job, const sw_registry_state *state)
{
    *job->report = (sw_mirror_report){state->identity, state->checkpoint, state->signed_at,
                                      .changed = !has_head_of(job, state), .complete = job->target.note.complete};
    return job->report->changed;
}

static bool refresh(void *user, sw_reader *reader, sw_error **err)
{
    mirror *job = user;
    sw_mirror_report *report = job->report;
    sw_mirror_note *note = &job->target.note;
    const bool new_head = start_report(job, sw_reader_state(reader));
    if (!sw_mirror_target_admit(job->context, &job->target, reader, err))
        return false;
    note->identity = report->identity;
    if (!job->options->dry_run && !note->present && !sw_mirror_target_put_note(&job->target, err))
        return false;
    if (!plan(job, reader, err) || (!job->options->dry_run && !copy_packages(job, err)) || !copy_blobs(job, err))
        return false;
    report->changed |= report->added.count + report->added_blobs.count > 0;
    if (job->options->dry_run || (!report->changed && note->complete == report->complete))
        return true;
    note->complete = report->complete;
    note->second_hand = job->source_note.present;
    return sw_mirror_target_put_note(&job->target, err) &&
           (!new_head || (sw_registry_copy(reader, &(sw_copy_options){put_file, has_file, job}, err) &&
                          sw_mirror_target_prune(&job->target, reader, err)));
}

/* Decided from the source's head alone, which is then the only request. */
static bool is_up_to_date(const mirror *job)
{
    const sw_mirror_note *note = &job->target.note;
    const sw_registry_state *source = sw_client_state(job->client);
    return note->complete && !note->second_hand && job->options->everything && job->condition == SW_MIRROR_INTACT &&
           sw_digest_equal(&note->identity, &source->identity) && !start_report(job, source);
}

bool sw_mirror(sw_context *context, const sw_registry_config *source, const sw_mirror_options *options, sw_arena *arena,
               sw_mirror_report *out, sw_error **err)
{
    SW_AUTO(sw_cache) cache = sw_cache_new(context);
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    mirror job = {context, options, arena, out, .cache = cache};
    /* Only a look at first, so that a mistake in the source leaves no empty destination behind. */
    if (!sw_mirror_target_open(context, options->destination, &(sw_store_options){.personal = true}, scratch,
                               &job.target, err))
        return false;
    sw_registry_config config = *source;
    if (!config.has_identity && config.origin != SW_REGISTRY_EMBEDDED && job.target.note.present) {
        config.has_identity = true;
        config.identity = job.target.note.identity;
    }
    SW_AUTO(sw_client) client = job.client =
        sw_client_new(context, &config, &(sw_client_options){.locked = options->locked});
    if (!sw_client_connect(client, err))
        return false;
    job.condition = options->repair ? SW_MIRROR_DAMAGED : sw_mirror_target_inspect(&job.target);
    const sw_store_options writing = {.writable = !options->dry_run, .listed = true, .personal = true};
    return is_up_to_date(&job) ||
           (sw_mirror_target_open(context, options->destination, &writing, scratch, &job.target, err) &&
            sw_client_read(client, refresh, &job, err));
}
