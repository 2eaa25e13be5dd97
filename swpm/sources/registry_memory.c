/* The files in which heads, revocations and evidence are remembered. docs/formats/client.md gives their form. */
#include "swpm/sources/registry_memory.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/sources/registries.h"
#include <errno.h>
#include <inttypes.h>

#define MEMORY_SUFFIX ".head"
#define MEMORY_FORMAT "swpm-registry-memory "
#define MEMORY_MAX_BYTES (SW_REVOCATIONS_MAX_BYTES + 4 * SW_MIB)
enum { MEMORY_VERSION = 1 };

static char *memory_path(const sw_context *context, const sw_digest *identity)
{
    if (!identity)
        return sw_format("%s/" SW_LOCAL_FOLDER "/" SW_LOCAL_MEMORY_FILE, context->data_dir);
    return sw_format("%s/" SW_MEMORY_FOLDER "/%s" MEMORY_SUFFIX, context->data_dir, sw_digest_hex(identity).text);
}

static bool take_number(sw_str *rest, const char *label, uint64_t *out)
{
    sw_str line;
    return sw_str_next(rest, '\n', &line) && sw_str_take_prefix(&line, label) && sw_str_to_u64(line, out);
}

static bool take_section(sw_str *rest, const char *label, sw_str *out)
{
    uint64_t length = 0;
    if (!take_number(rest, label, &length) || length > rest->length)
        return false;
    *out = sw_str_slice(*rest, 0, length);
    *rest = sw_str_slice(*rest, length, SIZE_MAX);
    return true;
}

static void add_section(sw_buf *out, const char *label, sw_str bytes)
{
    sw_buf_printf(out, "%s%zu\n", label, bytes.length);
    sw_buf_add(out, bytes);
}

bool sw_registry_memory_parse(sw_str text, sw_arena *arena, sw_registry_memory *out, sw_error **err)
{
    uint64_t version = 0;
    uint64_t signed_at = 0;
    sw_str checkpoint;
    sw_str revocations;
    *out = (sw_registry_memory){.known = true};
    if (take_number(&text, MEMORY_FORMAT, &version) && version > MEMORY_VERSION) {
        sw_error_raise(err, SW_FAILED, "newer_format", "it has format %" PRIu64 ", from a newer swpm", version);
        return sw_error_hint(err, "upgrade swpm");
    }
    if (version != MEMORY_VERSION || !sw_str_next(&text, '\n', &checkpoint) ||
        !sw_checkpoint_parse(checkpoint, &out->checkpoint, NULL) || !take_number(&text, "signed ", &signed_at) ||
        signed_at > INT64_MAX || !take_section(&text, "head ", &out->head) ||
        !take_section(&text, "roots ", &out->roots) || !take_section(&text, "revoked ", &revocations) ||
        text.length > 0)
        return sw_error_refuse(err, "damaged", "it is damaged");
    out->signed_at = (int64_t)signed_at;
    return sw_revocations_parse(revocations, arena, &out->revocations, err);
}

static bool load_file(const char *path, sw_arena *arena, sw_registry_memory *out, sw_error **err)
{
    struct stat status;
    *out = (sw_registry_memory){0};
    if (stat(path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return sw_revocations_parse(SW_STR(""), arena, &out->revocations, err);
    SW_AUTO_BUF sw_buf text = {0};
    if (!sw_file_read(AT_FDCWD, path, MEMORY_MAX_BYTES, &text, err))
        return false;
    const size_t length = text.length;
    if (sw_registry_memory_parse((sw_str){sw_arena_own(arena, sw_buf_take(&text), free), length}, arena, out, err)) {
        out->checked_at = status.st_mtime;
        return true;
    }
    if (err && !(*err)->hint)
        sw_error_hint(err, "remove the file, and swpm learns the registry's head and revocations afresh");
    return sw_error_wrap(err, "cannot read `%s`", path);
}

bool sw_registry_memory_load(sw_context *context, const sw_digest *identity, sw_arena *arena, sw_registry_memory *out,
                             sw_error **err)
{
    SW_AUTO_FREE char *path = memory_path(context, identity);
    return load_file(path, arena, out, err);
}

bool sw_registry_memory_status(sw_context *context, const char *name, const char *version,
                               const sw_public_key *publisher, sw_arena *arena, sw_release_status *out, sw_error **err)
{
    const char *folder = sw_path_join(arena, context->data_dir, SW_MEMORY_FOLDER);
    sw_strings files = {0};
    if (!sw_dir_list(AT_FDCWD, folder, arena, &files, err))
        return false;
    SW_PUSH(arena, &files, sw_arena_own(arena, memory_path(context, NULL), free));
    *out = (sw_release_status){SW_RELEASE_LIVE, NULL};
    SW_EACH (file, &files) {
        sw_registry_memory memory;
        if (!sw_str_ends_with(sw_str_from(*file), MEMORY_SUFFIX))
            continue;
        if (!load_file(sw_path_join(arena, folder, *file), arena, &memory, err))
            return false;
        const sw_release_status status = sw_revocations_status(memory.revocations, name, version, publisher);
        if (status.state > out->state)
            *out = status;
    }
    return true;
}

bool sw_refuse_revoked(const char *name, const char *version, const sw_release_status *status, sw_error **err)
{
    const sw_entry *cause = status->cause;
    sw_error_refuse(err, "revoked", "`%s` %s was revoked on %.10s%s: %s", name, version,
                    sw_time_text(cause->logged_at).text,
                    cause->kind == SW_LOG_KEY_REVOKE ? ", with all that its publisher's key signed" : "",
                    cause->reason ? cause->reason : "no reason was given");
    return sw_error_hint(err, "run `swpm update %s` to move to another release, or `swpm remove %s`", name, name);
}

bool sw_registry_memory_lock(sw_context *context, int *out_fd, sw_error **err)
{
    SW_AUTO_FREE char *path = sw_format("%s/" SW_MEMORY_FOLDER "/lock", context->data_dir);
    return sw_dir_make_parent(AT_FDCWD, path, 0700, err) && sw_file_lock(AT_FDCWD, path, out_fd, err);
}

bool sw_registry_memory_store(sw_context *context, const sw_digest *identity, const sw_registry_state *state,
                              sw_str revocations, sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_buf_printf(&text, MEMORY_FORMAT "%d\n%s\nsigned %" PRId64 "\n", MEMORY_VERSION,
                  sw_checkpoint_text(&state->checkpoint).text, state->signed_at);
    add_section(&text, "head ", state->head);
    add_section(&text, "roots ", state->roots);
    add_section(&text, "revoked ", revocations);
    SW_AUTO_FREE char *path = memory_path(context, identity);
    return sw_file_write(AT_FDCWD, path, sw_buf_view(&text), SW_WRITE_SYNC | SW_WRITE_PRIVATE, err);
}

void sw_registry_memory_confirm(sw_context *context, const sw_digest *identity)
{
    SW_AUTO_FREE char *path = memory_path(context, identity);
    utimensat(AT_FDCWD, path, NULL, 0); /* In a read-only home, the knowledge only seems older than it is. */
}

static const char *evidence_folder(const sw_context *context, const sw_digest *identity, sw_arena *arena)
{
    return sw_arena_format(arena, "%s/evidence/%s", context->data_dir, sw_digest_hex(identity).text);
}

bool sw_registry_evidence_list(sw_context *context, const sw_digest *identity, sw_arena *arena, sw_strings *out,
                               sw_error **err)
{
    const char *folder = evidence_folder(context, identity, arena);
    sw_strings names = {0};
    if (!sw_dir_list(AT_FDCWD, folder, arena, &names, err))
        return false;
    SW_EACH (name, &names) {
        if (sw_str_ends_with(sw_str_from(*name), ".json"))
            SW_PUSH(arena, out, sw_path_join(arena, folder, *name));
    }
    return true;
}

static json_t *head_to_json(sw_str head, sw_str roots)
{
    return json_pack("{soso}", "head", sw_json_from_str(head), "roots", sw_json_from_str(roots));
}

bool sw_registry_evidence_keep(sw_context *context, const sw_registry_state *offered, sw_str earlier_head,
                               sw_str earlier_roots, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(json_t) evidence =
        json_pack("{sisssoso}", "swpm-evidence", 1, "registry", sw_digest_hex(&offered->identity).text, "earlier",
                  head_to_json(earlier_head, earlier_roots), "offered", head_to_json(offered->head, offered->roots));
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(evidence, JSON_INDENT(2), &text);
    sw_buf_add_char(&text, '\n');
    /* Named by the offered log, so that meeting one fork every day makes one file. */
    const char *path = sw_arena_format(arena, "%s/%.16s.json", evidence_folder(context, &offered->identity, arena),
                                       sw_digest_hex(&offered->checkpoint.root).text);
    const bool kept = sw_file_exists(AT_FDCWD, path) ||
                      sw_file_write(AT_FDCWD, path, sw_buf_view(&text), SW_WRITE_SYNC | SW_WRITE_PRIVATE, NULL);
    if (!kept)
        return sw_error_hint(err, "tell the registry's operator");
    return sw_error_hint(err, "both signed heads are kept in `%s`; show it to the registry's operator", path);
}
