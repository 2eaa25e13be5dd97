/* Checkpoints: a log's size and root hash, as the text of a C2SP signed note. */
#pragma once
#include "format/support/sha256.h"
#include "keys/key.h"

typedef struct {
    uint64_t epoch; /* From 1. Logs of different epochs need not agree. 0 marks a checkpoint that is not set. */
    uint64_t size;
    sw_digest root;
} sw_checkpoint;

typedef struct {
    char text[128];
} sw_checkpoint_line;

/* "EPOCH SIZE ROOT", for heads and locks. */
sw_checkpoint_line sw_checkpoint_text(const sw_checkpoint *checkpoint);
SW_MUST_CHECK bool sw_checkpoint_parse(sw_str text, sw_checkpoint *out, sw_error **err);

/* "swpm/IDENTITY/EPOCH": the log's origin, and the name of the key that signs for it. */
sw_checkpoint_line sw_checkpoint_origin(const sw_digest *identity, uint64_t epoch);
/* Appends the three lines that are signed. */
void sw_checkpoint_write_body(const sw_digest *identity, const sw_checkpoint *checkpoint, sw_buf *out);
/* Refuses with the code "bad_signature". */
SW_MUST_CHECK bool sw_checkpoint_check_signature(const sw_digest *identity, const sw_checkpoint *checkpoint,
                                                 const sw_public_key *key, const sw_signature *signature,
                                                 sw_error **err);
