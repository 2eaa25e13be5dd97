/* Appends to the user's hash-chained record of calls, installs and grants. See docs/formats/receipts.md. */
#pragma once
#include "swpm/state/context.h"

typedef struct {
    const char *kind;    /* "install", "update", "remove", "allow", "grant", "start", "call" */
    const char *project; /* Its root. */
    const char *skill;
    const char *version; /* Optional, as is `digest`. */
    const char *digest;  /* The content digest, as text. */
    sw_str members;      /* Further members, each written by sw_receipt_add_*. May be empty. */
} sw_receipt;

void sw_receipt_add_text(sw_buf *members, const char *key, const char *text); /* NULL adds nothing. */
void sw_receipt_add_json(sw_buf *members, const char *key, const json_t *value);

/* Appends them all in one write, with no sync. Safe beside any other writer. */
SW_MUST_CHECK bool sw_receipts_record(sw_context *context, const sw_receipt *receipts, size_t count, sw_error **err);

/* The same for a caller that appends again and again. Threads may share one. */
typedef struct sw_receipt_writer sw_receipt_writer;
SW_MUST_CHECK bool sw_receipt_writer_open(sw_context *context, sw_receipt_writer **out, sw_error **err);
/* *last_number, which may be NULL, is the sequence number of the last receipt written. */
SW_MUST_CHECK bool sw_receipt_writer_append(sw_receipt_writer *writer, const sw_receipt *receipts, size_t count,
                                            uint64_t *last_number, sw_error **err);
void sw_receipt_writer_free(sw_receipt_writer *writer);
SW_DEFINE_AUTO(sw_receipt_writer, sw_receipt_writer_free)
