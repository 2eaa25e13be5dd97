/* Signs and checks heads of the receipts, with an Ed25519 key that follows from the user's secret. */
#include "swpm/state/receipt_head.h"
#include "format/support/codec.h"
#include "swpm/state/receipt_line.h"
#include <inttypes.h>
#include <sodium.h>

static char *signed_text(const sw_receipt_head *head)
{
    return sw_format("swpm receipts head v1\n%" PRIu64 "\n%" PRIu64 "\n%s\n%s\n", head->first, head->last,
                     sw_digest_hex(&head->hash).text, head->time.text);
}

bool sw_receipt_head_sign(sw_context *context, sw_receipt_head *head, sw_buf *out, sw_error **err)
{
    sw_seal_key seed;
    if (!sw_seal_key_load(context, "receipt-heads", &seed, err))
        return false;
    unsigned char public_key[crypto_sign_PUBLICKEYBYTES];
    unsigned char secret_key[crypto_sign_SECRETKEYBYTES];
    unsigned char signature[crypto_sign_BYTES];
    crypto_sign_seed_keypair(public_key, secret_key, seed.bytes);
    sodium_bin2base64(head->key, sizeof head->key, public_key, sizeof public_key, sodium_base64_VARIANT_ORIGINAL);
    head->time = sw_time_text(sw_clock_now());
    SW_AUTO_FREE char *text = signed_text(head);
    crypto_sign_detached(signature, NULL, (const unsigned char *)text, strlen(text), secret_key);
    sodium_memzero(secret_key, sizeof secret_key);
    sodium_memzero(&seed, sizeof seed);

    sw_buf_printf(out, "{\"v\":%d,\"kind\":\"head\",\"first\":%" PRIu64 ",\"last\":%" PRIu64, SW_RECEIPT_VERSION,
                  head->first, head->last);
    sw_buf_printf(out, ",\"hash\":\"%s\",\"time\":\"%s\",\"key\":\"%s\",\"signature\":\"",
                  sw_digest_hex(&head->hash).text, head->time.text, head->key);
    sw_base64_encode((sw_str){(const char *)signature, sizeof signature}, out);
    sw_buf_add_text(out, "\"}\n");
    return true;
}

bool sw_receipt_head_parse(sw_str line, sw_receipt_head *out, sw_error **err)
{
    SW_AUTO(json_t) json = NULL;
    if (!sw_json_parse(line, &json, NULL) || !sw_equal(sw_json_text(json, "kind"), "head"))
        return sw_error_refuse(err, "receipts_altered", "its last line is no signed head");
    const json_int_t version = json_integer_value(json_object_get(json, "v"));
    if (version > SW_RECEIPT_VERSION) {
        sw_error_raise(err, SW_FAILED, "newer_format", "its head has format %lld, and this swpm reads format %d",
                       version, SW_RECEIPT_VERSION);
        return sw_error_hint(err, "upgrade swpm");
    }

    unsigned char public_key[crypto_sign_PUBLICKEYBYTES];
    unsigned char signature[crypto_sign_BYTES];
    int64_t time;
    if (version != SW_RECEIPT_VERSION || !sw_digest_parse(sw_json_view(json_object_get(json, "hash")), &out->hash) ||
        !sw_time_parse(sw_json_view(json_object_get(json, "time")), &time) ||
        !sw_base64_decode_exact(sw_json_view(json_object_get(json, "key")), public_key, sizeof public_key) ||
        !sw_base64_decode_exact(sw_json_view(json_object_get(json, "signature")), signature, sizeof signature))
        return sw_error_refuse(err, "receipts_altered", "its head is damaged");
    out->first = (uint64_t)json_integer_value(json_object_get(json, "first"));
    out->last = (uint64_t)json_integer_value(json_object_get(json, "last"));
    out->time = sw_time_text(time);
    sodium_bin2base64(out->key, sizeof out->key, public_key, sizeof public_key, sodium_base64_VARIANT_ORIGINAL);

    SW_AUTO_FREE char *text = signed_text(out);
    return crypto_sign_verify_detached(signature, (const unsigned char *)text, strlen(text), public_key) == 0 ||
           sw_error_refuse(err, "receipts_altered", "the signature of its head is wrong");
}
