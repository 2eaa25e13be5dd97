/* Lines of tab-separated fields: the form of our own records, which hot commands read without a parser. */
#pragma once
#include "format/support/buf.h"
#include "format/support/error.h"

/* A line starts with a one-letter tag. NULL and "" are both written as an empty field. */
void sw_fields_begin(sw_buf *out, char tag);
void sw_fields_begin_header(sw_buf *out, int version); /* The first line, whose first field is the version. */
void sw_fields_add(sw_buf *out, const char *text);
void sw_fields_add_number(sw_buf *out, uint64_t number);
void sw_fields_end(sw_buf *out);

/* Reads in place, changing the text. */
typedef struct {
    char *next_line, *end;
    char *field, *line_end;
    bool has_escapes;
} sw_fields;

sw_fields sw_fields_open(char *text, size_t length);
char sw_fields_next_line(sw_fields *fields);   /* Its tag, or 0 at the end. */
const char *sw_fields_take(sw_fields *fields); /* NULL for an empty field, and past the last. */
uint64_t sw_fields_take_number(sw_fields *fields);
/* Enters the first line, and refuses a version above `newest`. `path` is for the error. */
SW_MUST_CHECK bool sw_fields_take_header(sw_fields *fields, const char *path, int newest, sw_error **err);
