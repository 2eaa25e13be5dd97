/* Reading the lines of space-separated fields that the log and the registry are written in. Each value has one
 * spelling. Each function takes its field, and the space after it, from the start of *line. */
#pragma once
#include "format/support/sha256.h"
#include "keys/key.h"

/* Numbers stay below this, so that no sum of a few overflows and JSON holds them exactly. */
#define SW_FIELD_NUMBER_LIMIT ((uint64_t)1 << 53)

SW_MUST_CHECK bool sw_field_word(sw_str *line, sw_str *out);
SW_MUST_CHECK bool sw_field_number(sw_str *line, uint64_t *out);
SW_MUST_CHECK bool sw_field_time(sw_str *line, int64_t *out);
SW_MUST_CHECK bool sw_field_digest(sw_str *line, sw_digest *out);
SW_MUST_CHECK bool sw_field_key(sw_str *line, sw_public_key *out);
SW_MUST_CHECK bool sw_field_signature(sw_str *line, sw_signature *out);
void sw_field_write_signature(const sw_signature *signature, sw_buf *out);

/* Takes the next line of *text if its first field is `label`, and gives the fields after that. */
SW_MUST_CHECK bool sw_field_line(sw_str *text, const char *label, sw_str *fields);
/* Takes the line "swpm FORMAT 1". Another number is refused with the code "newer_format", all else as "malformed". */
SW_MUST_CHECK bool sw_field_format_line(sw_str *text, const char *format, sw_error **err);
/* Refuses with the code "newer_format". */
bool sw_field_refuse_version(const char *format, uint64_t version, sw_error **err);
