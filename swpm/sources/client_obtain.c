/* From the releases that a project wants to checked packages: their entries, their state, and their place in the log.
 */
#include "swpm/sources/client_packages.h"
#include "swpm/sources/proof_cache.h"

typedef struct {
    sw_client *client;
    sw_wanted_release *wanted;
    size_t count;
    sw_proof_cache proofs;
    sw_entries unproven;
    bool proved;
} errand;

static bool is_locked_content(const sw_wanted_release *wanted, const sw_entry *entry)
{
    return !wanted->content_digest || sw_digest_equal(wanted->content_digest, &entry->content_digest);
}

static bool look_up(sw_client *client, sw_wanted_release *wanted, sw_error **err)
{
    sw_entries releases = {0};
    if (!sw_client_releases(client, wanted->name, &releases, err))
        return false;
    SW_EACH (release, &releases) {
        if (sw_equal((*release)->version, wanted->version))
            wanted->entry = *release;
    }
    if (wanted->entry)
        return true;
    sw_error_raise(err, SW_FAILED, "not_found", "the registry `%s` has no `%s` %s", client->config->name, wanted->name,
                   wanted->version);
    if (client->config->origin == SW_REGISTRY_EMBEDDED)
        return sw_error_hint(err,
                             "what is published to `local` stays on that machine; have it published to a shared "
                             "registry, or run `swpm update %s`",
                             wanted->name);
    return sw_error_hint(err, "run `swpm update %s` to choose a release that it has", wanted->name);
}

static bool find_entries(errand *job, sw_error **err)
{
    sw_client *client = job->client;
    sw_strings names = {0};
    for (sw_wanted_release *wanted = job->wanted; wanted < job->wanted + job->count; wanted++) {
        wanted->proof = (sw_str){0};
        if (wanted->entry)
            continue;
        sw_str proof;
        const sw_entry *cached = sw_proof_cache_find(&job->proofs, wanted->name, wanted->version, &proof);
        if (cached && is_locked_content(wanted, cached)) {
            wanted->entry = cached;
            wanted->proof = proof;
        } else {
            SW_PUSH(client->arena, &names, wanted->name);
        }
    }
    if (names.count == 0)
        return true;
    client->options.will_resolve = client->options.will_obtain = true;
    SW_AUTO(sw_error) failure = NULL;
    if (!sw_client_load(client, names.items, names.count, &failure)) {
        if (sw_error_is(failure, "offline"))
            sw_error_wrap(&failure, "`%s` is not in the cache", names.items[0]);
        return sw_error_move(err, &failure);
    }
    for (sw_wanted_release *wanted = job->wanted; wanted < job->wanted + job->count; wanted++) {
        if (!wanted->entry && !look_up(client, wanted, err))
            return false;
    }
    return true;
}

static bool check_entries(const errand *job, sw_error **err)
{
    const sw_revocations *revocations = NULL;
    if (!sw_client_revocations(job->client, &revocations, err))
        return false;
    for (const sw_wanted_release *wanted = job->wanted; wanted < job->wanted + job->count; wanted++) {
        const sw_entry *entry = wanted->entry;
        if (!is_locked_content(wanted, entry)) {
            sw_error_refuse(err, "lock_mismatch", "`swpm.lock` pins `%s` %s to %s, but the registry `%s` has %s",
                            entry->subject, entry->version, sw_content_digest_text(wanted->content_digest).text,
                            job->client->config->name, sw_content_digest_text(&entry->content_digest).text);
            return sw_error_hint(
                err, "if the lock was edited, restore it from version control; else tell the registry's operator");
        }
        const sw_release_status status =
            sw_revocations_status(revocations, entry->subject, entry->version, &entry->signer);
        if (status.state == SW_RELEASE_REVOKED)
            return sw_refuse_revoked(entry->subject, entry->version, &status, err);
    }
    return true;
}

static bool prove_with(void *user, sw_reader *reader, sw_error **err)
{
    errand *job = user;
    sw_client *client = job->client;
    const sw_log_claims claims = {.entries = job->unproven.items, .entry_count = job->unproven.count};
    if (!sw_head_accept(&client->expected, reader, err) || !sw_reader_prove(reader, &claims, err))
        return false;
    SW_AUTO_BUF sw_buf proof = {0};
    for (sw_wanted_release *wanted = job->wanted; wanted < job->wanted + job->count; wanted++) {
        sw_buf_set_length(&proof, 0);
        if (wanted->proof.length > 0)
            continue;
        if (!sw_reader_write_proof(reader, wanted->entry, &proof, err))
            return false;
        wanted->proof = (sw_str){sw_arena_str(client->arena, sw_buf_view(&proof)), proof.length};
    }
    return true;
}

static bool prove(void *user, sw_error **err)
{
    errand *job = user;
    if (job->proved || (!job->client->reader && job->unproven.count == 0))
        return true;
    if (!sw_client_read(job->client, prove_with, job, err))
        return false;
    job->proved = true;
    sw_proven_entry *proven = SW_ARENA_ARRAY(job->client->arena, sw_proven_entry, job->count + 1);
    for (size_t i = 0; i < job->count; i++)
        proven[i] = (sw_proven_entry){job->wanted[i].entry, job->wanted[i].proof};
    sw_proof_cache_keep(&job->proofs, proven, job->count);
    return true;
}

bool sw_client_has_cache(const sw_context *context, const sw_registry_config *config)
{
    SW_AUTO_FREE char *path = sw_proof_cache_path(context, &config->identity);
    return sw_file_exists(AT_FDCWD, path);
}

bool sw_client_obtain(sw_client *client, sw_wanted_release *wanted, size_t count, sw_release_use *use, void *user,
                      sw_error **err)
{
    errand job = {.client = client, .wanted = wanted, .count = count};
    if (client->config->has_identity && count > 0)
        sw_proof_cache_load(client->context, &client->config->identity, client->arena, &job.proofs);
    if (!find_entries(&job, err) || !sw_client_look(client, false, err) || !check_entries(&job, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (wanted[i].proof.length == 0)
            SW_PUSH(client->arena, &job.unproven, wanted[i].entry);
    }
    const sw_checkpoint earlier[] = {client->expected.memory.checkpoint, client->expected.locked};
    const sw_package_order order = {wanted,
                                    count,
                                    use,
                                    user,
                                    .claims = {job.unproven.items, job.unproven.count, earlier, SW_COUNT(earlier)},
                                    .meanwhile = prove,
                                    .meanwhile_user = &job};
    /* The entries are checked again because a newer head may have been read on the way. */
    return sw_client_get_packages(client, &order, err) && prove(&job, err) && check_entries(&job, err);
}
