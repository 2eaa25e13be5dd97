/* Signed notes. */
#include "keys/log/note.h"
#include "format/support/codec.h"
#include "format/support/sha256.h"

#define SIGNATURE_MARK "\xe2\x80\x94 " /* An em dash and a space. */
#define ED25519_TYPE "\x01"
enum { KEY_ID_BYTES = 4 };

/* What a signature line holds. */
typedef struct {
    unsigned char key_id[KEY_ID_BYTES];
    sw_signature signature;
} note_seal;

/* The key id is the start of this. */
static sw_digest key_hash(const char *name, const sw_public_key *key)
{
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    sw_hasher_add(&hasher, name, strlen(name));
    sw_hasher_add(&hasher, "\n" ED25519_TYPE, 2);
    sw_hasher_add(&hasher, key->bytes, sizeof key->bytes);
    return sw_hasher_finish(&hasher);
}

bool sw_note_take(sw_str *rest, sw_note *out)
{
    sw_str after = *rest;
    sw_str line;
    do {
        if (!sw_str_cut(after, '\n', &line, &after))
            return false;
    } while (line.length > 0);
    const size_t signatures_start = rest->length - after.length;

    size_t count = 0;
    for (; sw_str_starts_with(after, SIGNATURE_MARK); count++) {
        if (!sw_str_cut(after, '\n', NULL, &after))
            return false;
    }
    if (signatures_start == 1 || count == 0 || count > SW_NOTE_MAX_SIGNATURES)
        return false;

    const size_t end = rest->length - after.length;
    *out = (sw_note){.text = sw_str_slice(*rest, 0, end),
                     .body = sw_str_slice(*rest, 0, signatures_start - 1),
                     .signatures = sw_str_slice(*rest, signatures_start, end)};
    *rest = after;
    return true;
}

bool sw_note_parse(sw_str text, sw_note *out)
{
    return sw_note_take(&text, out) && text.length == 0;
}

bool sw_note_is_signed_by(const sw_note *note, const char *name, const sw_public_key *key)
{
    const sw_digest id = key_hash(name, key);
    sw_str rest = note->signatures;
    for (sw_str line; sw_str_next(&rest, '\n', &line);) {
        note_seal seal;
        if (sw_str_take_prefix(&line, SIGNATURE_MARK) && sw_str_take_prefix(&line, name) &&
            sw_str_take_prefix(&line, " ") && sw_base64_decode_exact(line, &seal, sizeof seal) &&
            memcmp(seal.key_id, id.bytes, KEY_ID_BYTES) == 0)
            return sw_signature_is_valid(key, note->body, &seal.signature);
    }
    return false;
}

void sw_note_add_signature(const char *name, const sw_public_key *key, const sw_signature *signature, sw_buf *out)
{
    note_seal seal = {.signature = *signature};
    const sw_digest id = key_hash(name, key);
    memcpy(seal.key_id, id.bytes, KEY_ID_BYTES);
    sw_buf_printf(out, SIGNATURE_MARK "%s ", name);
    sw_base64_encode((sw_str){(const char *)&seal, sizeof seal}, out);
    sw_buf_add_char(out, '\n');
}

void sw_note_write(sw_str body, const char *name, const sw_secret_key *key, sw_buf *out)
{
    const sw_signature signature = sw_sign(key, body);
    sw_buf_add(out, body);
    sw_buf_add_char(out, '\n');
    sw_note_add_signature(name, sw_secret_key_public(key), &signature, out);
}

void sw_note_write_verifier(const char *name, const sw_public_key *key, sw_buf *out)
{
    const sw_digest id = key_hash(name, key);
    char typed_key[1 + SW_PUBLIC_KEY_BYTES] = ED25519_TYPE;
    memcpy(typed_key + 1, key->bytes, SW_PUBLIC_KEY_BYTES);
    sw_buf_printf(out, "%s+%.*s+", name, 2 * KEY_ID_BYTES, sw_digest_hex(&id).text);
    sw_base64_encode((sw_str){typed_key, sizeof typed_key}, out);
}
