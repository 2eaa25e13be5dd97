/* Everything that is read before a signature is checked: notes, heads, roots, proofs, checkpoints and bundles. */
#include "keys/log/tile.h"
#include "keys/registry/head.h"
#include "keys/registry/proof.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const sw_str text = {(const char *)data, size};
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;

    sw_head head;
    if (sw_head_parse(text, &head, &err) && sw_note_is_signed_by(&head.note, "swpm-head", &(sw_public_key){0}))
        abort();
    sw_root_chain roots = {0};
    if (sw_root_chain_extend(&roots, text, arena, &err) && roots.count == 0)
        abort();
    sw_proof proof;
    if (sw_proof_check(text, &(sw_digest){0}, NULL, arena, &proof, &err))
        abort();
    sw_checkpoint checkpoint;
    if (sw_checkpoint_parse(text, &checkpoint, &err) && !sw_str_is(text, sw_checkpoint_text(&checkpoint).text))
        abort();
    sw_str entries[SW_TILE_WIDTH];
    if (sw_bundle_split(text, 2, entries) && entries[0].length + entries[1].length + 4 != size)
        abort();
    return 0;
}
