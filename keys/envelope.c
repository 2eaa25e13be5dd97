/* Writing and checking DSSE envelopes. */
#include "keys/envelope.h"
#include "format/support/codec.h"
#include "format/support/json.h"

#define PAYLOAD_OPENING "{\"payload\":\""

void sw_envelope_signed_bytes(const char *type, sw_str body, sw_buf *out)
{
    sw_buf_printf(out, "DSSEv1 %zu %s %zu ", strlen(type), type, body.length);
    sw_buf_add(out, body);
}

static json_t *base64_string(sw_str bytes)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_base64_encode(bytes, &text);
    return json_string_nocheck(sw_buf_text(&text));
}

void sw_envelope_write(const char *type, sw_str body, const sw_secret_key *const *keys, size_t key_count, sw_buf *out)
{
    SW_AUTO_BUF sw_buf message = {0};
    sw_envelope_signed_bytes(type, body, &message);
    json_t *signatures = json_array();
    for (size_t i = 0; i < key_count; i++) {
        const sw_signature signature = sw_sign(keys[i], sw_buf_view(&message));
        json_array_append_new(
            signatures, json_pack("{ssso}", "keyid", sw_public_key_text(sw_secret_key_public(keys[i])).text, "sig",
                                  base64_string((sw_str){(const char *)signature.bytes, sizeof signature.bytes})));
    }
    SW_AUTO(json_t) envelope =
        json_pack("{sossso}", "payload", base64_string(body), "payloadType", type, "signatures", signatures);
    sw_json_write(envelope, 0, out);
}

bool sw_envelope_is_signed_by(const sw_envelope *envelope, const sw_public_key *key)
{
    for (size_t i = 0; i < envelope->signer_count; i++)
        if (sw_public_key_equal(&envelope->signers[i], key))
            return true;
    return false;
}

static bool signature_holds(const json_t *item, sw_str message, sw_public_key *signer)
{
    SW_AUTO_BUF sw_buf bytes = {0};
    sw_signature signature;
    if (!sw_public_key_parse(sw_json_view(json_object_get(item, "keyid")), signer, NULL) ||
        !sw_base64_decode(sw_json_view(json_object_get(item, "sig")), &bytes) || bytes.length != sizeof signature.bytes)
        return false;
    memcpy(signature.bytes, bytes.data, sizeof signature.bytes);
    return sw_signature_is_valid(signer, message, &signature);
}

/* Our envelopes begin with their payload, which is most of their bytes. Base64 needs no unescaping, so the JSON parser
 * is given an empty one in its place. */
static bool parse_envelope(sw_str text, json_t **out, sw_str *payload)
{
    sw_str rest = text;
    SW_AUTO_BUF sw_buf shortened = {0};
    const bool is_cut = sw_str_take_prefix(&rest, PAYLOAD_OPENING) && sw_str_cut(rest, '"', payload, &rest) &&
                        !sw_str_cut(*payload, '\\', NULL, NULL);
    if (is_cut) {
        sw_buf_add_text(&shortened, PAYLOAD_OPENING "\"");
        sw_buf_add(&shortened, rest);
    }
    if (!sw_json_parse(is_cut ? sw_buf_view(&shortened) : text, out, NULL))
        return false;
    const json_t *parsed = json_object_get(*out, "payload");
    if (!is_cut)
        *payload = sw_json_view(parsed);
    return json_is_string(parsed);
}

bool sw_envelope_open(sw_str text, const char *type, sw_arena *arena, sw_envelope *out, sw_error **err)
{
    SW_AUTO(json_t) envelope = NULL;
    SW_AUTO_BUF sw_buf body = {0};
    sw_str payload;
    if (!parse_envelope(text, &envelope, &payload))
        return sw_error_refuse(err, "bad_signature", "the signature's envelope is damaged");
    const json_t *signatures = json_object_get(envelope, "signatures");
    const char *signed_type = sw_json_text(envelope, "payloadType");
    if (!signed_type || !sw_base64_decode(payload, &body) || json_array_size(signatures) > SW_ENVELOPE_MAX_SIGNATURES)
        return sw_error_refuse(err, "bad_signature", "the signature's envelope is damaged");

    SW_AUTO_BUF sw_buf message = {0};
    sw_envelope_signed_bytes(signed_type, sw_buf_view(&body), &message);
    *out = (sw_envelope){0};
    for (size_t i = 0; i < json_array_size(signatures); i++) {
        sw_public_key signer;
        if (signature_holds(json_array_get(signatures, i), sw_buf_view(&message), &signer) &&
            !sw_envelope_is_signed_by(out, &signer))
            out->signers[out->signer_count++] = signer;
    }
    if (out->signer_count == 0)
        return sw_error_refuse(err, "bad_signature", "%s",
                               json_array_size(signatures) ? "the signature does not match what was signed"
                                                           : "it is not signed");
    if (!sw_equal(signed_type, type))
        return sw_error_refuse(err, "bad_signature", "what was signed is a `%.100s`, not a `%s`", signed_type, type);
    out->body = (sw_str){sw_arena_str(arena, sw_buf_view(&body)), body.length};
    return true;
}
