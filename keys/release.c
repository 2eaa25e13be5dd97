/* Making and checking signed packages. */
#include "format/package_writer.h"
#include "format/support/clock.h"
#include "keys/envelope.h"
#include "keys/statement.h"

bool sw_release_open_envelope(sw_str envelope, sw_arena *arena, sw_release *out, sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_envelope opened;
    if (!sw_envelope_open(envelope, SW_STATEMENT_MEDIA_TYPE, scratch, &opened, err))
        return false;
    /* Anyone can add a signature to an envelope, so with two it would be unclear whose release this is. */
    if (opened.signer_count != 1)
        return sw_error_refuse(err, "bad_signature", "a release has one signer, and this has %zu", opened.signer_count);
    *out = (sw_release){.publisher = opened.signers[0], .envelope = envelope};
    return sw_statement_read(opened.body, arena, out, err);
}

static bool check_payload(const sw_release *release, sw_error **err)
{
    const sw_package *package = &release->package;
    const uint64_t size = package->size - package->payload_offset;
    sw_digest digest;
    if (size < release->payload_size)
        sw_error_refuse(err, "bad_package", "the package is cut off: it lacks %llu bytes",
                        (unsigned long long)(release->payload_size - size));
    else if (size > release->payload_size)
        sw_error_refuse(err, "bad_package", "the package was altered: it has more bytes than were signed");
    else if (!sw_package_hash(package, package->payload_offset, &digest, err))
        return false;
    else if (sw_digest_equal(&digest, &release->payload_digest))
        return true;
    else
        sw_error_refuse(err, "bad_package", "the package was altered: its digest is not the signed one");
    return sw_error_hint(err, "get a fresh copy from its publisher");
}

bool sw_release_open(sw_package_source source, sw_arena *arena, sw_release *out, sw_error **err)
{
    sw_package package;
    if (!sw_package_open(source, arena, &package, err) || !sw_release_open_envelope(package.envelope, arena, out, err))
        return false;
    out->package = package;
    return check_payload(out, err);
}

sw_tree *sw_release_tree(const sw_release *release, sw_package_reader *reader)
{
    return sw_package_tree(&release->package, release->file_count, release->unpacked_size, reader);
}

bool sw_release_check_files(const sw_release *release, const sw_file_list *files, sw_error **err)
{
    const sw_digest digest = sw_content_digest(files);
    if (!sw_digest_equal(&digest, &release->content_digest))
        return sw_error_refuse(err, "bad_package", "the files are not the signed ones: their content digest differs");
    return (files->count == release->file_count && sw_file_list_size(files) == release->unpacked_size) ||
           sw_error_refuse(err, "bad_package", "the package holds fewer files or bytes than it declares");
}

static sw_strings env_var_names(sw_arena *arena, const sw_skill *skill)
{
    sw_strings names = {0};
    SW_EACH (variable, &skill->env_vars)
        SW_PUSH(arena, &names, variable->name);
    return names;
}

static bool same_json(json_t *a, json_t *b)
{
    const bool same = json_equal(a, b);
    json_decref(a);
    json_decref(b);
    return same;
}

/* What the statement and the files disagree on, or NULL. */
static const char *disagreement(sw_arena *arena, const sw_release *release, const sw_skill *skill)
{
    for (int optional = 0; optional <= 1; optional++)
        if (!same_json(sw_dependencies_to_json(&release->dependencies, optional),
                       sw_dependencies_to_json(&skill->dependencies, optional)))
            return "dependencies";
    if (!same_json(sw_permissions_to_json(&release->permissions), sw_permissions_to_json(&skill->permissions)))
        return "permissions";
    const sw_strings names = env_var_names(arena, skill);
    return same_json(sw_json_from_strings(&release->env_vars), sw_json_from_strings(&names)) ? NULL : "env_vars";
}

bool sw_release_load_skill(const sw_release *release, sw_tree *tree, sw_arena *arena, sw_skill **out, sw_error **err)
{
    const sw_skill_options options = {
        .name = release->name, .version = release->version, .supplement = release->supplement};
    if (!sw_skill_load(tree, &options, arena, out, err))
        return false;
    const char *field = disagreement(arena, release, *out);
    return !field ||
           sw_error_refuse(err, "bad_package", "the `%s` in its manifest are not the ones that were signed", field);
}

bool sw_release_inspect(const sw_release *release, sw_package_reader *reader, sw_arena *arena, sw_file_list *files,
                        sw_skill **skill, sw_error **err)
{
    SW_AUTO(sw_tree) tree = sw_release_tree(release, reader);
    SW_AUTO(sw_tree) kept = sw_tree_new_memory();
    return sw_tree_list(tree, &(sw_tree_pass_options){.keep = sw_skill_reads, .kept = kept}, arena, files, err) &&
           sw_release_check_files(release, files, err) && sw_release_load_skill(release, kept, arena, skill, err);
}

bool sw_release_create(sw_tree *tree, const sw_skill *skill, const sw_provenance *provenance, const sw_secret_key *key,
                       sw_arena *arena, sw_buf *package, sw_release *out, sw_error **err)
{
    if (!skill->version)
        return sw_error_raise(err, SW_FAILED, "no_version", "`%s` has no version", skill->name);
    SW_AUTO_PAYLOAD sw_packed_payload payload = {0};
    if (!sw_payload_pack(tree, arena, &payload, err))
        return false;
    const sw_release claims = {.name = skill->name,
                               .version = skill->version,
                               .description = skill->description,
                               .dependencies = skill->dependencies,
                               .permissions = skill->permissions,
                               .env_vars = env_var_names(arena, skill),
                               .supplement = skill->supplement,
                               .content_digest = sw_content_digest(&payload.files),
                               .payload_digest = payload.digest,
                               .payload_size = payload.size,
                               .unpacked_size = sw_file_list_size(&payload.files),
                               .file_count = payload.files.count,
                               .provenance = provenance ? *provenance : (sw_provenance){0},
                               .signed_at = sw_clock_now()};

    SW_AUTO_BUF sw_buf statement = {0};
    SW_AUTO_BUF sw_buf envelope = {0};
    sw_statement_write(&claims, &statement);
    sw_envelope_write(SW_STATEMENT_MEDIA_TYPE, sw_buf_view(&statement), &key, 1, &envelope);
    sw_package_source source;
    if (!sw_package_assemble(sw_buf_view(&envelope), &payload, arena, package, &source, err))
        return false;

    /* Read back, so that the caller sees exactly what every later reader will. */
    *out = (sw_release){.publisher = *sw_secret_key_public(key)};
    if (!sw_package_open(source, arena, &out->package, err))
        return false;
    out->envelope = out->package.envelope;
    return sw_statement_read(sw_buf_view(&statement), arena, out, err);
}
