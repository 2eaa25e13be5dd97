/* One line of the receipts file. Its first members have a fixed order, so a million are read with no JSON parser. */
#pragma once
#include "swpm/state/receipts.h"
#include "swpm/state/seal.h"

#define SW_RECEIPTS_FILE "receipts/log.jsonl" /* In the data folder. */
#define SW_RECEIPTS_MAC_PURPOSE "receipt-lines"
enum { SW_RECEIPT_VERSION = 1, SW_RECEIPT_MAX_BYTES = 256 * 1024 };

/* Slices of the line. Texts are still escaped as JSON. */
typedef struct {
    sw_str text; /* All of it, with no line end. */
    uint64_t number;
    sw_str previous, time, kind, project, skill;
    sw_str members; /* What follows `skill`. */
} sw_receipt_line;

/* Appends the line and its line end. Returns its hash. */
sw_digest sw_receipt_line_write(const sw_receipt *receipt, uint64_t number, const sw_digest *previous, const char *time,
                                const sw_seal_key *key, sw_buf *out);
/* Fails with the code "newer_format" or "receipts_altered". */
SW_MUST_CHECK bool sw_receipt_line_parse(sw_str text, sw_receipt_line *out, sw_error **err);
bool sw_receipt_line_is_ours(const sw_receipt_line *line, const sw_seal_key *key);
/* A text or number among `members`, without its quotes. Empty when there is none. */
sw_str sw_receipt_line_member(const sw_receipt_line *line, const char *key);

/* Reads the lines of a file in bounded memory, from either end. */
typedef struct {
    int fd;
    uint64_t start, end; /* What has not been read into the buffer. */
    bool backward;
    sw_buf buffer;
    sw_str unread;
} sw_line_reader;

#define SW_AUTO_LINES __attribute__((cleanup(sw_line_reader_release)))
void sw_line_reader_release(sw_line_reader *reader);
/* *line has its line end, which only the file's last one can lack. It is empty when none is left. */
SW_MUST_CHECK bool sw_line_reader_next(sw_line_reader *reader, sw_str *line, sw_error **err);
