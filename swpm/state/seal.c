/* Keyed digests under a secret of this user's. */
#include "swpm/state/seal.h"
#include "format/support/codec.h"
#include "format/support/file.h"
#include <errno.h>
#include <sodium.h>

#define SEAL_LABEL "seal "
enum { SECRET_BYTES = 32, SEAL_LINE_LENGTH = sizeof SEAL_LABEL + SW_DIGEST_HEX_LENGTH };

static bool load_secret(const char *path, sw_buf *secret, sw_error **err)
{
    bool found;
    if (!sw_file_read_optional(AT_FDCWD, path, SECRET_BYTES, secret, &found, err))
        return false;
    if (found)
        return secret->length == SECRET_BYTES || sw_error_set(err, "`%s` is damaged", path) ||
               sw_error_hint(err, "delete it, then run `swpm install` in each project");
    char fresh[SECRET_BYTES];
    randombytes_buf(fresh, sizeof fresh);
    SW_AUTO(sw_error) failure = NULL;
    if (!sw_file_write(AT_FDCWD, path, (sw_str){fresh, sizeof fresh}, SW_WRITE_SYNC | SW_WRITE_PRIVATE | SW_WRITE_NEW,
                       &failure) &&
        failure->errnum != EEXIST) /* Another process was first. */
        return sw_error_move(err, &failure);
    return sw_file_read(AT_FDCWD, path, SECRET_BYTES, secret, err);
}

bool sw_seal_key_load(sw_context *context, const char *purpose, sw_seal_key *out, sw_error **err)
{
    SW_AUTO_FREE char *path = sw_format("%s/seal.key", context->data_dir);
    SW_AUTO_BUF sw_buf secret = {0};
    if (!load_secret(path, &secret, err))
        return false;
    crypto_generichash(out->bytes, sizeof out->bytes, (const unsigned char *)purpose, strlen(purpose),
                       (const unsigned char *)secret.data, secret.length);
    return true;
}

/* Hashing first lets long records go at the speed of the processor's SHA-256. */
sw_digest sw_seal(const sw_seal_key *key, sw_str bytes)
{
    const sw_digest hash = sw_sha256(bytes);
    sw_digest seal;
    crypto_generichash(seal.bytes, sizeof seal.bytes, hash.bytes, sizeof hash.bytes, key->bytes, sizeof key->bytes);
    return seal;
}

bool sw_seal_matches(const sw_seal_key *key, sw_str bytes, const sw_digest *seal)
{
    const sw_digest expected = sw_seal(key, bytes);
    return sodium_memcmp(expected.bytes, seal->bytes, sizeof expected.bytes) == 0;
}

void sw_seal_append(const sw_seal_key *key, sw_buf *record)
{
    const sw_digest seal = sw_seal(key, sw_buf_view(record));
    sw_buf_printf(record, SEAL_LABEL "%s\n", sw_digest_hex(&seal).text);
}

bool sw_seal_open(const sw_seal_key *key, sw_str record, sw_str *body)
{
    if (record.length < SEAL_LINE_LENGTH)
        return false;
    *body = sw_str_slice(record, 0, record.length - SEAL_LINE_LENGTH);
    sw_str line = sw_str_slice(record, body->length, record.length);
    sw_digest seal;
    return sw_str_take_prefix(&line, SEAL_LABEL) && sw_str_take_suffix(&line, "\n") && sw_digest_parse(line, &seal) &&
           sw_seal_matches(key, *body, &seal);
}
