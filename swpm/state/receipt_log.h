/* Reading receipts: checking the chain, exporting a part of it, and saying what was used. */
#pragma once
#include "swpm/state/receipt_head.h"

/* The user's receipts as they stand between two appends. *fd is -1 when there are none; the caller closes it. */
SW_MUST_CHECK bool sw_receipts_open(sw_context *context, int *fd, uint64_t *size, sw_error **err);

typedef struct {
    const char *export_path; /* NULL: this user's own receipts. */
    const char *head_path;   /* An earlier head, or an export that ends in one, which must still hold. Optional. */
    const char *key;         /* The signer that is expected. Optional. */
} sw_receipt_check;

/* Refuses with the code "receipts_altered", naming the first line that is wrong. The user's own receipts must also
 * agree with the last head that was signed here, and get a new one. Its line is appended to `head_line`. */
SW_MUST_CHECK bool sw_receipts_verify(sw_context *context, const sw_receipt_check *check, sw_receipt_head *out,
                                      sw_buf *head_line, sw_error **err);

/* From the first receipt that has at least this number and this time. Zero means from the start. */
typedef struct {
    uint64_t number;
    int64_t time;
} sw_receipt_since;

/* Takes a receipt's number, a date or time, or a duration such as `7d`. */
SW_MUST_CHECK bool sw_receipt_since_parse(const char *text, sw_receipt_since *out, sw_error **err);
/* Verifies those of the user's receipts, then writes them and a signed head to `fd`. */
SW_MUST_CHECK bool sw_receipts_export(sw_context *context, sw_receipt_since since, int fd, sw_receipt_head *out,
                                      sw_error **err);

typedef struct {
    const char *project, *skill; /* Either may be NULL, for any. */
    sw_receipt_since since;
} sw_receipt_filter;

/* The last `count` receipts, oldest first, as a new array. A call that has its `call` receipt shows no `start`. */
SW_MUST_CHECK bool sw_receipts_latest(sw_context *context, const sw_receipt_filter *filter, size_t count, json_t **out,
                                      sw_error **err);

typedef struct {
    const char *skill;
    uint64_t calls, failed, refused; /* Failures are among the calls. Refusals never ran. */
    sw_short_text last_used;         /* Empty when it never ran. */
} sw_skill_use;
typedef SW_VEC(sw_skill_use) sw_skill_uses;

/* Most used first. Each of `also`, such as the installed skills, is there even with no call. */
SW_MUST_CHECK bool sw_receipts_usage(sw_context *context, const sw_receipt_filter *filter, const sw_strings *also,
                                     sw_arena *arena, sw_skill_uses *out, sw_error **err);
