/* Lines of tab-separated fields. */
#include "swpm/project/fields.h"
#include "swpm/state/format_version.h"
#include <limits.h>

enum { TAG_HEADER = 'v' };

void sw_fields_begin(sw_buf *out, char tag)
{
    sw_buf_add_char(out, tag);
}

void sw_fields_begin_header(sw_buf *out, int version)
{
    sw_fields_begin(out, TAG_HEADER);
    sw_fields_add_number(out, (uint64_t)version);
}

void sw_fields_add(sw_buf *out, const char *text)
{
    sw_buf_add_char(out, '\t');
    while (text && *text) {
        const size_t plain = strcspn(text, "\t\n\\");
        sw_buf_add_bytes(out, text, plain);
        text += plain;
        if (*text) {
            sw_buf_add_text(out, *text == '\t' ? "\\t" : *text == '\n' ? "\\n" : "\\\\");
            text++;
        }
    }
}

void sw_fields_add_number(sw_buf *out, uint64_t number)
{
    char text[sizeof "\t18446744073709551615"], *start = text + sizeof text;
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    *--start = '\t';
    sw_buf_add_bytes(out, start, (size_t)(text + sizeof text - start));
}

void sw_fields_end(sw_buf *out)
{
    sw_buf_add_char(out, '\n');
}

sw_fields sw_fields_open(char *text, size_t length)
{
    return (sw_fields){.next_line = text, .end = length ? text + length : text};
}

char sw_fields_next_line(sw_fields *fields)
{
    char *line = fields->next_line;
    fields->line_end = line < fields->end ? memchr(line, '\n', (size_t)(fields->end - line)) : NULL;
    if (!fields->line_end || fields->line_end == line)
        return '\0';
    fields->next_line = fields->line_end + 1;
    fields->field = line + 2;
    fields->has_escapes = memchr(line, '\\', (size_t)(fields->line_end - line));
    return *line;
}

static void unescape(char *from)
{
    char *to = from;
    for (; *from; from++, to++) {
        *to = *from;
        if (*from == '\\' && from[1]) {
            from++;
            *to = *from == 't' ? '\t' : *from == 'n' ? '\n' : *from;
        }
    }
    *to = '\0';
}

const char *sw_fields_take(sw_fields *fields)
{
    char *start = fields->field;
    if (start > fields->line_end)
        return NULL;
    char *end = memchr(start, '\t', (size_t)(fields->line_end - start));
    end = end ? end : fields->line_end;
    *end = '\0';
    fields->field = end + 1;
    if (fields->has_escapes && memchr(start, '\\', (size_t)(end - start)))
        unescape(start);
    return end > start ? start : NULL;
}

uint64_t sw_fields_take_number(sw_fields *fields)
{
    uint64_t number = 0;
    const char *text = sw_fields_take(fields);
    return text && sw_str_to_u64((sw_str){text, (size_t)(fields->field - 1 - text)}, &number) ? number : 0;
}

bool sw_fields_take_header(sw_fields *fields, const char *path, int newest, sw_error **err)
{
    const uint64_t version = sw_fields_next_line(fields) == TAG_HEADER ? sw_fields_take_number(fields) : INT_MAX;
    return sw_format_version_check(path, (long long)version, newest, err);
}
