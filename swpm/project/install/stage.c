/* Gets the files that are needed and unpacks them into the stage, checking each against its pin. */
#include "format/chain/chain.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/project/fingerprint.h"
#include "swpm/project/install/job.h"
#include <errno.h>
#include <stdatomic.h>

typedef struct {
    sw_job *job;
    const char *folder;
    int folder_fd;
    sw_package_reader *readers[SW_MAX_WORKERS];
    SW_VEC(sw_item *) batch; /* The items of one registry, or those of none. */
    sw_release *packages;    /* For a batch of the second kind. */
    atomic_size_t done;
    size_t total;
} unpacking;

static bool have_same_dependencies(const sw_dependencies *a, const sw_dependencies *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (!sw_equal(a->items[i].name, b->items[i].name) || !sw_equal(a->items[i].range, b->items[i].range) ||
            a->items[i].optional != b->items[i].optional)
            return false;
    return a->count == b->count;
}

static bool refuse_mismatch(const sw_pin *pin, const char *what, sw_error **err)
{
    sw_error_refuse(err, "lock_mismatch", "`%s` has %s than `" SW_LOCK_FILE "` pins", pin->source, what);
    return sw_error_hint(err, "if the lock was edited, restore it from version control; `swpm update %s` pins it anew",
                         pin->name);
}

static void fill_record(sw_item *item, const sw_skill *skill, const sw_release *release, sw_arena *arena)
{
    SW_AUTO_BUF sw_buf manifest = {0};
    SW_AUTO(json_t) json = sw_skill_to_json(skill);
    sw_json_write(json, 0, &manifest);
    item->details.manifest = (sw_str){sw_arena_str(arena, sw_buf_view(&manifest)), manifest.length};
    if (release)
        item->details.envelope = (sw_str){sw_arena_str(arena, release->envelope), release->envelope.length};
    item->record = (sw_record){
        .pin = item->pin,
        .identity = item->link ? item->link->identity : NULL,
        .signer = release ? sw_arena_text(arena, sw_public_key_text(&release->publisher).text) : NULL,
        .git_host = item->snapshot ? item->snapshot->source.host : NULL,
        .description = sw_arena_text(arena, skill->description),
        .permissions = sw_permission_kinds(arena, skill),
        /* Only what swpm can run gets an environment from it. */
        .requirements = skill->entry_kind == SW_ENTRY_NONE ? NULL : sw_strings_join(arena, &skill->requirements, "\n"),
        .paths = sw_fingerprint_paths(arena, &item->details.files),
        .installed_at = sw_clock_now(),
        .for_agents = skill->agent_ready || skill->instructions_file || sw_skill_is_callable(skill)};
}

static bool load_staged(const sw_item *item, const sw_release *release, sw_tree *kept, sw_arena *arena, sw_skill **out,
                        sw_error **err)
{
    const sw_pin *pin = &item->pin;
    if (release && !sw_release_check_files(release, &item->details.files, err))
        return false;
    if (release ? !sw_equal(sw_content_digest_text(&release->content_digest).text, pin->content)
                : !sw_files_have_content(&item->details.files, pin->content))
        return refuse_mismatch(pin, "other content", err);
    const sw_skill_options options = {.name = pin->name, .version = pin->version, .supplement = pin->supplement};
    if (!(release ? sw_release_load_skill(release, kept, arena, out, err)
                  : sw_skill_load(kept, &options, arena, out, err)))
        return false;
    if (release && pin->publisher && !sw_equal(sw_public_key_text(&release->publisher).text, pin->publisher))
        return refuse_mismatch(pin, "another publisher", err);
    return have_same_dependencies(&(*out)->dependencies, &pin->dependencies) ||
           refuse_mismatch(pin, "other dependencies", err);
}

static bool unpack_tree(unpacking *u, sw_item *item, sw_tree *tree, const sw_release *release, size_t worker,
                        sw_error **err)
{
    sw_arena *arena = u->job->worker_arenas[worker];
    const char *name = sw_prefix_folder_name(arena, item->pin.name);
    SW_AUTO_FD int fd = -1;
    if (!sw_map_find(&u->job->staged_ahead, item->pin.name) && mkdirat(u->folder_fd, name, 0777) != 0)
        return sw_error_set_errno(err, errno, "cannot make a folder in `%s`", u->folder);
    /* What is locked already was scanned then. */
    const bool is_new = !item->locked || !sw_equal(item->locked->content, item->pin.content);
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_tree) kept = sw_tree_new_memory();
    sw_scan_collector scan = SW_SCAN_COLLECTOR(scratch);
    const sw_tree_pass_options options = {.keep = sw_skill_reads,
                                          .kept = kept,
                                          .inspect = is_new ? sw_scan_piece : NULL,
                                          .user = &scan,
                                          .threads = true,
                                          .expected_bytes = release ? release->unpacked_size : 0};
    sw_skill *skill;
    if (!sw_dir_open(u->folder_fd, name, &fd, err) ||
        !sw_tree_unpack(tree, fd, &options, arena, &item->details.files, err) ||
        !load_staged(item, release, kept, scratch, &skill, err))
        return false;
    fill_record(item, skill, release, arena);
    item->glance = sw_fingerprint_glance(fd, NULL, item->record.paths);
    item->staged = sw_path_join(arena, u->folder, name);
    SW_EACH (finding, &scan.findings)
        SW_PUSH(arena, &item->remarks, sw_scan_finding_text(arena, finding));
    for (size_t i = 0; is_new && !release && i < skill->warnings.count; i++)
        SW_PUSH(arena, &item->remarks, sw_arena_text(arena, skill->warnings.items[i]));
    return true;
}

static bool unpack(void *user, size_t index, size_t worker, const sw_release *release, sw_error **err)
{
    unpacking *u = user;
    sw_job *job = u->job;
    sw_item *item = u->batch.items[index];
    if (!u->readers[worker])
        u->readers[worker] = sw_package_reader_new();
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_tree) tree = release          ? sw_release_tree(release, u->readers[worker])
                            : item->snapshot ? sw_snapshot_tree(item->snapshot, u->readers[worker])
                                             : NULL;
    if (!sw_context_proceed(job->context, err))
        return false;
    if ((!tree && !sw_job_open_folder(job, item->pin.source, scratch, &tree, err)) ||
        !unpack_tree(u, item, tree, release, worker, err))
        return sw_error_wrap(err, "cannot install `%s`", item->pin.name);
    sw_context_progress(job->context, "Installing", ++u->done, u->total);
    return true;
}

static void gather(unpacking *u, const sw_link *link)
{
    u->batch.count = 0;
    SW_EACH (item, &u->job->items)
        if (item->needs_files && item->link == link)
            SW_PUSH(u->job->arena, &u->batch, item);
}

static bool unpack_registry(unpacking *u, const sw_link *link, sw_error **err)
{
    sw_job *job = u->job;
    gather(u, link);
    if (!u->batch.count && !sw_client_state(link->client))
        return true;
    sw_wanted_release *wanted = SW_ARENA_ARRAY(job->arena, sw_wanted_release, u->batch.count);
    sw_digest *digests = SW_ARENA_ARRAY(job->arena, sw_digest, u->batch.count);
    for (size_t i = 0; i < u->batch.count; i++) {
        const sw_item *item = u->batch.items[i];
        const bool pinned = sw_content_digest_parse(sw_str_from(item->pin.content), &digests[i]);
        wanted[i] = (sw_wanted_release){item->pin.name, item->pin.version, item->entry, pinned ? &digests[i] : NULL};
    }
    if ((link->config->has_identity && !sw_policy_check_registry(job->policy, link->identity, err)) ||
        !sw_client_obtain(link->client, wanted, u->batch.count, unpack, u, err))
        return false;
    for (size_t i = 0; i < u->batch.count; i++) {
        sw_item *item = u->batch.items[i];
        item->details.proof = wanted[i].proof;
        item->record.published_at = wanted[i].entry->logged_at;
        if (link->config->has_identity)
            item->record.pin.publisher = item->pin.publisher = item->record.signer;
    }
    return true;
}

static bool restore_snapshots(unpacking *u, sw_error **err)
{
    sw_job *job = u->job;
    sw_snapshot *snapshots = SW_ARENA_ARRAY(job->arena, sw_snapshot, u->batch.count);
    size_t count = 0;
    SW_EACH (each, &u->batch) {
        sw_item *item = *each;
        if (item->pin.kind != SW_PIN_GIT || item->snapshot)
            continue;
        sw_snapshot *snapshot = item->snapshot = &snapshots[count++];
        *snapshot = (sw_snapshot){.name = item->pin.name, .commit = item->pin.commit};
        if (!sw_git_source_parse(job->arena, item->pin.source, &snapshot->source, err) ||
            !sw_policy_check_git(job->policy, snapshot->source.host, err) ||
            !sw_content_digest_parse(sw_str_from(item->pin.content), &snapshot->content))
            return sw_error_wrap(err, "cannot restore `%s`", item->pin.name);
        snapshot->source.path = item->pin.path ? item->pin.path : "";
    }
    return !count || sw_snapshots_restore(job->context, job->arena, snapshots, count, err);
}

static bool unpack_other(void *user, size_t index, size_t worker, sw_error **err)
{
    const unpacking *u = user;
    return unpack(user, index, worker, u->packages[index].name ? &u->packages[index] : NULL, err);
}

static bool unpack_all(unpacking *u, sw_error **err)
{
    sw_job *job = u->job;
    SW_EACH (link, &job->links)
        if (!unpack_registry(u, *link, err))
            return false;
    gather(u, NULL);
    u->packages = SW_ARENA_ARRAY(job->arena, sw_release, u->batch.count);
    for (size_t i = 0; i < u->batch.count; i++)
        if (u->batch.items[i]->pin.kind == SW_PIN_PACKAGE &&
            !sw_job_open_package(job, u->batch.items[i]->pin.source, &u->packages[i], err))
            return false;
    return restore_snapshots(u, err) && sw_parallel_for(u->batch.count, unpack_other, u, err);
}

size_t sw_job_count_needed(const sw_job *job)
{
    size_t count = 0;
    SW_EACH (item, &job->items)
        count += item->needs_files;
    return count;
}

bool sw_job_unpack(sw_job *job, const char *folder, sw_error **err)
{
    SW_AUTO_FD int fd = -1;
    if (folder && !sw_dir_open(AT_FDCWD, folder, &fd, err))
        return false;
    unpacking u = {.job = job, .folder = folder, .folder_fd = fd, .total = sw_job_count_needed(job)};
    const bool unpacked = unpack_all(&u, err);
    for (size_t i = 0; i < SW_MAX_WORKERS; i++)
        sw_package_reader_free(u.readers[i]);
    return unpacked;
}

bool sw_job_stage(sw_job *job, sw_error **err)
{
    /* With nothing to unpack, a registry that was read must still prove that its log has only grown. */
    if (!sw_job_count_needed(job))
        return sw_job_unpack(job, NULL, err);
    sw_shelf *own = job->shelves.items;
    return sw_job_open_stage(job, own, err) && sw_job_unpack(job, own->stage, err);
}
