/* The chain of roots. */
#include "keys/registry/root.h"
#include "keys/log/fields.h"
#include "keys/log/note.h"
#include <inttypes.h>

#define ROOT_KEY_NAME "swpm-root"

const sw_root *sw_root_chain_newest(const sw_root_chain *chain)
{
    return &chain->items[chain->count - 1];
}

sw_digest sw_root_chain_identity(const sw_root_chain *chain)
{
    return sw_sha256(chain->items[0].text);
}

static sw_digest newest_digest(const sw_root_chain *chain)
{
    return chain->count > 0 ? sw_sha256(sw_root_chain_newest(chain)->text) : (sw_digest){0};
}

static bool body_follows(const sw_root_chain *chain, sw_str body, sw_root *out)
{
    const sw_digest expected_previous = newest_digest(chain);
    const uint64_t least_epoch = chain->count > 0 ? sw_root_chain_newest(chain)->epoch : 1;
    uint64_t version = 0;
    sw_digest previous;
    sw_str line;
    return sw_field_line(&body, "version", &line) && sw_field_number(&line, &version) && version == chain->count + 1 &&
           sw_field_line(&body, "previous", &line) && sw_field_digest(&line, &previous) &&
           sw_digest_equal(&previous, &expected_previous) && //
           sw_field_line(&body, "epoch", &line) && sw_field_number(&line, &out->epoch) && out->epoch >= least_epoch &&
           sw_field_line(&body, "root-key", &line) && sw_field_key(&line, &out->root_key) &&
           sw_field_line(&body, "online-key", &line) && sw_field_key(&line, &out->online_key);
}

static bool take_root(const sw_root_chain *chain, sw_str *rest, sw_root *out, sw_error **err)
{
    sw_note note;
    if (chain->count == SW_ROOT_MAX_VERSION)
        return sw_error_refuse(err, "malformed", "a registry has at most %d roots", SW_ROOT_MAX_VERSION);
    if (!sw_note_take(rest, &note))
        return sw_error_refuse(err, "malformed", "it is not a signed note");
    sw_str body = note.body;
    if (!sw_field_format_line(&body, "root", err))
        return false;
    if (!body_follows(chain, body, out))
        return sw_error_refuse(err, "malformed", "it is damaged, or does not follow the root before it");

    const sw_public_key *previous_key = chain->count > 0 ? &sw_root_chain_newest(chain)->root_key : &out->root_key;
    if (!sw_note_is_signed_by(&note, ROOT_KEY_NAME, &out->root_key))
        return sw_error_refuse(err, "bad_signature", "the root key that it names did not sign it");
    if (!sw_public_key_equal(previous_key, &out->root_key) && !sw_note_is_signed_by(&note, ROOT_KEY_NAME, previous_key))
        return sw_error_refuse(err, "bad_signature", "the previous root key did not sign it");
    out->text = note.text;
    return true;
}

bool sw_root_chain_extend(sw_root_chain *chain, sw_str text, sw_arena *arena, sw_error **err)
{
    do {
        sw_root root;
        if (!take_root(chain, &text, &root, err))
            return sw_error_wrap(err, "cannot trust `root/%zu`", chain->count + 1);
        SW_PUSH(arena, chain, root);
    } while (text.length > 0);
    return true;
}

bool sw_identity_check(const sw_digest *actual, const sw_digest *expected, sw_error **err)
{
    if (sw_digest_equal(actual, expected))
        return true;
    sw_error_refuse(err, "wrong_identity", "the registry's identity is %s, and %s was expected",
                    sw_digest_hex(actual).text, sw_digest_hex(expected).text);
    return sw_error_hint(err, "this is another registry, or a forgery; check its location with whoever runs it");
}

bool sw_root_chain_names_operator(const sw_root_chain *chain, const sw_public_key *key)
{
    SW_EACH (root, chain) {
        if (sw_public_key_equal(&root->online_key, key))
            return true;
    }
    return false;
}

void sw_root_chain_write(const sw_root_chain *chain, sw_buf *out)
{
    SW_EACH (root, chain)
        sw_buf_add(out, root->text);
}

void sw_root_write_next(const sw_root_chain *chain, const sw_root_plan *plan, sw_buf *out)
{
    const sw_digest previous = newest_digest(chain);
    SW_AUTO_BUF sw_buf body = {0};
    sw_buf_printf(&body, "swpm root 1\nversion %zu\nprevious %s\nepoch %" PRIu64 "\nroot-key %s\nonline-key %s\n",
                  chain->count + 1, sw_digest_hex(&previous).text, plan->epoch,
                  sw_public_key_text(sw_secret_key_public(plan->root_key)).text,
                  sw_public_key_text(plan->online_key).text);
    sw_note_write(sw_buf_view(&body), ROOT_KEY_NAME, plan->root_key, out);
    if (plan->previous_root_key) {
        const sw_signature signature = sw_sign(plan->previous_root_key, sw_buf_view(&body));
        sw_note_add_signature(ROOT_KEY_NAME, sw_secret_key_public(plan->previous_root_key), &signature, out);
    }
}
