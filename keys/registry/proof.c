/* Proofs that stand alone: an entry, the hashes up to the root, the signed checkpoint and the chain of roots. */
#include "keys/registry/proof.h"
#include "keys/log/fields.h"
#include "keys/registry/snapshot.h"

/* The trailer is the checkpoint's line, its signature's, and the roots. */
static bool check_trailer(sw_str trailer, const sw_digest *identity, sw_arena *arena, sw_checkpoint *out,
                          sw_error **err)
{
    sw_str line;
    sw_signature signature;
    if (!sw_field_line(&trailer, "checkpoint", &line) || !sw_checkpoint_parse(line, out, NULL) ||
        !sw_field_line(&trailer, "checkpoint-signature", &line) || !sw_field_signature(&line, &signature) ||
        line.length > 0)
        return sw_error_refuse(err, "malformed", "the proof's checkpoint is damaged");
    sw_root_chain roots = {0};
    if (!sw_root_chain_extend(&roots, trailer, arena, err))
        return false;
    const sw_digest actual = sw_root_chain_identity(&roots);
    if (!sw_identity_check(&actual, identity, err))
        return false;

    const sw_root *root = sw_root_chain_newest(&roots);
    if (out->epoch != root->epoch)
        return sw_error_refuse(err, "malformed", "the proof's checkpoint is of another epoch than its root");
    return sw_checkpoint_check_signature(identity, out, &root->online_key, &signature, err);
}

static bool recall_or_check_trailer(sw_str trailer, const sw_digest *identity, sw_proof_memo *memo, sw_arena *arena,
                                    sw_checkpoint *out, sw_error **err)
{
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    sw_hasher_add(&hasher, identity->bytes, sizeof identity->bytes);
    sw_hasher_add(&hasher, trailer.data, trailer.length);
    const sw_digest digest = sw_hasher_finish(&hasher);
    if (memo && sw_digest_equal(&memo->trailer, &digest)) {
        *out = memo->checkpoint;
        return true;
    }
    if (!check_trailer(trailer, identity, arena, out, err))
        return false;
    if (memo)
        *memo = (sw_proof_memo){digest, *out};
    return true;
}

bool sw_proof_check(sw_str text, const sw_digest *identity, sw_proof_memo *memo, sw_arena *arena, sw_proof *out,
                    sw_error **err)
{
    sw_str line;
    sw_entry *entry = NULL;
    if (!sw_field_format_line(&text, "proof", err))
        return false;
    if (!sw_field_line(&text, "entry", &line))
        return sw_error_refuse(err, "malformed", "the proof names no entry");
    if (!sw_entry_parse_row(line, arena, &entry, err))
        return false;
    sw_merkle_path path = {0};
    while (sw_field_line(&text, "sibling", &line)) {
        if (path.count == SW_MERKLE_MAX_HEIGHT || !sw_field_digest(&line, &path.siblings[path.count++]) || line.length)
            return sw_error_refuse(err, "malformed", "the proof's hashes are damaged");
    }
    if (!recall_or_check_trailer(text, identity, memo, arena, &out->checkpoint, err))
        return false;
    const sw_digest leaf = sw_merkle_leaf(entry->text);
    if (!sw_merkle_path_holds(&path, &leaf, entry->position, out->checkpoint.size, &out->checkpoint.root))
        return sw_error_refuse(err, "not_in_log", "the proof does not lead from `%s` to the signed log",
                               entry->subject);
    out->entry = entry;
    return true;
}

/* Nothing else on the way of an install checks the checkpoint's own signature, and a proof is no use without it. */
static bool prepare_trailer(sw_reader *reader, sw_error **err)
{
    SW_AUTO_BUF sw_buf trailer = {0};
    sw_buf_printf(&trailer, "checkpoint %s\ncheckpoint-signature ", sw_checkpoint_text(&reader->head.checkpoint).text);
    sw_field_write_signature(&reader->head.checkpoint_signature, &trailer);
    sw_buf_add_char(&trailer, '\n');
    sw_buf_add(&trailer, reader->state.roots);
    if (!sw_checkpoint_check_signature(&reader->head.identity, &reader->head.checkpoint, &reader->state.online_key,
                                       &reader->head.checkpoint_signature, err))
        return false;
    reader->proof_trailer = (sw_str){sw_arena_str(reader->arena, sw_buf_view(&trailer)), trailer.length};
    return true;
}

bool sw_reader_write_proof(sw_reader *reader, const sw_entry *entry, sw_buf *out, sw_error **err)
{
    sw_merkle_path path;
    if (!sw_reader_prove_entry(reader, entry, err) || !sw_log_view_path(reader->log, entry->position, &path, err) ||
        (reader->proof_trailer.length == 0 && !prepare_trailer(reader, err)))
        return false;
    sw_buf_add_text(out, "swpm proof 1\nentry ");
    sw_buf_add(out, sw_entry_row(reader->arena, entry));
    sw_buf_add_char(out, '\n');
    for (size_t i = 0; i < path.count; i++)
        sw_buf_printf(out, "sibling %s\n", sw_digest_hex(&path.siblings[i]).text);
    sw_buf_add(out, reader->proof_trailer);
    return true;
}
