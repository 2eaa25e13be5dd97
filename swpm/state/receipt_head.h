/* A signed statement of where the chain of receipts stood. It pins every receipt up to there. */
#pragma once
#include "format/support/clock.h"
#include "swpm/state/seal.h"

enum { SW_RECEIPT_KEY_TEXT_BYTES = 45 };

typedef struct {
    uint64_t first, last; /* The receipts that it speaks for. `first` is `last` + 1 when there are none. */
    sw_digest hash;       /* Of the last one. */
    sw_short_text time;
    char key[SW_RECEIPT_KEY_TEXT_BYTES]; /* The signer's public key, in base64. */
} sw_receipt_head;

/* Fills in `time` and `key`, and appends the head as one line. */
SW_MUST_CHECK bool sw_receipt_head_sign(sw_context *context, sw_receipt_head *head, sw_buf *out, sw_error **err);
/* Checks the signature against the key that the line names: whether that is the right key is the caller's question. */
SW_MUST_CHECK bool sw_receipt_head_parse(sw_str line, sw_receipt_head *out, sw_error **err);
