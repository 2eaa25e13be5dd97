/* The head. */
#include "keys/registry/head.h"
#include "keys/log/fields.h"
#include "keys/log/merkle.h"
#include "keys/registry/revocations.h"
#include <inttypes.h>

#define HEAD_KEY_NAME "swpm-head"

sw_head sw_head_empty(const sw_root_chain *roots)
{
    return (sw_head){
        .identity = sw_root_chain_identity(roots),
        .root_version = roots->count,
        .checkpoint = {.epoch = sw_root_chain_newest(roots)->epoch, .root = sw_merkle_root(NULL, 0)},
        .revoked = sw_file_ref_of(SW_STR("")),
    };
}

static sw_str take_lines(sw_str *body, const char *label)
{
    const sw_str start = *body;
    for (sw_str line; sw_field_line(body, label, &line);)
        continue;
    return sw_str_slice(start, 0, start.length - body->length);
}

static bool parse_body(sw_str body, sw_head *out)
{
    sw_str line;
    const bool valid =
        sw_field_line(&body, "registry", &line) && sw_field_digest(&line, &out->identity) &&
        sw_field_line(&body, "root", &line) && sw_field_number(&line, &out->root_version) &&
        sw_field_line(&body, "time", &line) && sw_field_time(&line, &out->signed_at) &&
        sw_field_line(&body, "checkpoint", &line) && sw_checkpoint_parse(line, &out->checkpoint, NULL) &&
        sw_field_line(&body, "checkpoint-signature", &line) && sw_field_signature(&line, &out->checkpoint_signature) &&
        sw_field_line(&body, "revoked", &line) && sw_file_ref_parse(line, SW_REVOCATIONS_MAX_BYTES, &out->revoked);
    out->index = take_lines(&body, SW_INDEX_FOLDER);
    out->catalog = take_lines(&body, SW_CATALOG_FOLDER);
    return valid && out->root_version >= 1 && out->root_version <= SW_ROOT_MAX_VERSION;
}

bool sw_head_parse(sw_str text, sw_head *out, sw_error **err)
{
    *out = (sw_head){0};
    sw_str after_format = text;
    if (text.length == 0) {
        sw_error_refuse(err, "malformed", "the registry's `" SW_HEAD_PATH "` is empty");
        return sw_error_hint(err, "after a power cut, whoever runs it has to run `swpm-registry refresh DIR`");
    }
    if (!sw_field_format_line(&after_format, "head", err))
        return sw_error_wrap(err, "cannot read `" SW_HEAD_PATH "`");
    if (!sw_note_parse(text, &out->note) ||
        !parse_body(sw_str_slice(out->note.body, text.length - after_format.length, text.length), out))
        return sw_error_refuse(err, "malformed", "the registry's `" SW_HEAD_PATH "` is damaged or cut off");
    return true;
}

bool sw_head_check(const sw_head *head, const sw_root_chain *roots, sw_error **err)
{
    const sw_digest identity = sw_root_chain_identity(roots);
    const sw_root *root = sw_root_chain_newest(roots);
    if (!sw_identity_check(&head->identity, &identity, err))
        return false;
    if (head->root_version < roots->count)
        return sw_error_refuse(err, "behind", "the head is signed under root %" PRIu64 ", which root %zu has replaced",
                               head->root_version, roots->count);
    if (head->root_version > roots->count || head->checkpoint.epoch != root->epoch ||
        !sw_note_is_signed_by(&head->note, HEAD_KEY_NAME, &root->online_key)) {
        sw_error_refuse(err, "bad_signature", "the registry's online key did not sign this head");
        return sw_error_hint(err, "this copy of the registry is damaged or was altered; tell whoever runs it");
    }
    return true;
}

void sw_head_sign(sw_head *head, const sw_secret_key *online_key, sw_buf *out)
{
    SW_AUTO_BUF sw_buf body = {0};
    sw_checkpoint_write_body(&head->identity, &head->checkpoint, &body);
    head->checkpoint_signature = sw_sign(online_key, sw_buf_view(&body));

    sw_buf_set_length(&body, 0);
    sw_buf_printf(&body, "swpm head 1\nregistry %s\nroot %" PRIu64 "\ntime %" PRId64 "\ncheckpoint %s\n",
                  sw_digest_hex(&head->identity).text, head->root_version, head->signed_at,
                  sw_checkpoint_text(&head->checkpoint).text);
    sw_buf_add_text(&body, "checkpoint-signature ");
    sw_field_write_signature(&head->checkpoint_signature, &body);
    sw_buf_add_text(&body, "\nrevoked ");
    sw_file_ref_write(&head->revoked, &body);
    sw_buf_add(&body, head->index);
    sw_buf_add(&body, head->catalog);
    sw_note_write(sw_buf_view(&body), HEAD_KEY_NAME, online_key, out);
}

void sw_head_write_checkpoint(const sw_head *head, const sw_public_key *online_key, sw_buf *out)
{
    sw_checkpoint_write_body(&head->identity, &head->checkpoint, out);
    sw_buf_add_char(out, '\n');
    sw_note_add_signature(sw_checkpoint_origin(&head->identity, head->checkpoint.epoch).text, online_key,
                          &head->checkpoint_signature, out);
}
