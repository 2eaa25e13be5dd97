/* Checkpoints as text. */
#include "keys/log/checkpoint.h"
#include "format/support/codec.h"
#include "keys/log/fields.h"
#include <inttypes.h>
#include <stdio.h>

sw_checkpoint_line sw_checkpoint_text(const sw_checkpoint *checkpoint)
{
    sw_checkpoint_line line;
    (void)snprintf(line.text, sizeof line.text, "%" PRIu64 " %" PRIu64 " %s", checkpoint->epoch, checkpoint->size,
                   sw_digest_hex(&checkpoint->root).text);
    return line;
}

bool sw_checkpoint_parse(sw_str text, sw_checkpoint *out, sw_error **err)
{
    if (!sw_field_number(&text, &out->epoch) || out->epoch == 0 || !sw_field_number(&text, &out->size) ||
        !sw_field_digest(&text, &out->root) || text.length > 0)
        return sw_error_set(err, "a checkpoint is an epoch, a size and a root hash, with a space between them");
    return true;
}

sw_checkpoint_line sw_checkpoint_origin(const sw_digest *identity, uint64_t epoch)
{
    sw_checkpoint_line line;
    (void)snprintf(line.text, sizeof line.text, "swpm/%s/%" PRIu64, sw_digest_hex(identity).text, epoch);
    return line;
}

void sw_checkpoint_write_body(const sw_digest *identity, const sw_checkpoint *checkpoint, sw_buf *out)
{
    sw_buf_printf(out, "%s\n%" PRIu64 "\n", sw_checkpoint_origin(identity, checkpoint->epoch).text, checkpoint->size);
    sw_base64_encode((sw_str){(const char *)checkpoint->root.bytes, SW_DIGEST_BYTES}, out);
    sw_buf_add_char(out, '\n');
}

bool sw_checkpoint_check_signature(const sw_digest *identity, const sw_checkpoint *checkpoint, const sw_public_key *key,
                                   const sw_signature *signature, sw_error **err)
{
    SW_AUTO_BUF sw_buf body = {0};
    sw_checkpoint_write_body(identity, checkpoint, &body);
    return sw_signature_is_valid(key, sw_buf_view(&body), signature) ||
           sw_error_refuse(err, "bad_signature", "the registry's online key did not sign the log's checkpoint");
}
