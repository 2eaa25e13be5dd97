/* Lines of space-separated fields. */
#include "keys/log/fields.h"
#include "format/support/codec.h"
#include <inttypes.h>

bool sw_field_word(sw_str *line, sw_str *out)
{
    const bool more = sw_str_cut(*line, ' ', out, line);
    return out->length > 0 && (!more || line->length > 0);
}

bool sw_field_number(sw_str *line, uint64_t *out)
{
    sw_str word;
    return sw_field_word(line, &word) && (word.length == 1 || word.data[0] != '0') && sw_str_to_u64(word, out) &&
           *out < SW_FIELD_NUMBER_LIMIT;
}

bool sw_field_time(sw_str *line, int64_t *out)
{
    uint64_t seconds = 0;
    const bool valid = sw_field_number(line, &seconds);
    *out = (int64_t)seconds;
    return valid;
}

bool sw_field_digest(sw_str *line, sw_digest *out)
{
    sw_str word;
    return sw_field_word(line, &word) && sw_digest_parse(word, out) && sw_str_is(word, sw_digest_hex(out).text);
}

bool sw_field_key(sw_str *line, sw_public_key *out)
{
    sw_str word;
    return sw_field_word(line, &word) && word.length == SW_KEY_TEXT_LENGTH && sw_public_key_parse(word, out, NULL) &&
           sw_str_is(word, sw_public_key_text(out).text);
}

bool sw_field_signature(sw_str *line, sw_signature *out)
{
    sw_str word;
    return sw_field_word(line, &word) && sw_base64_decode_exact(word, out->bytes, sizeof out->bytes);
}

void sw_field_write_signature(const sw_signature *signature, sw_buf *out)
{
    sw_base64_encode((sw_str){(const char *)signature->bytes, sizeof signature->bytes}, out);
}

bool sw_field_line(sw_str *text, const char *label, sw_str *fields)
{
    sw_str after;
    if (!sw_str_cut(*text, '\n', fields, &after) || !sw_str_take_prefix(fields, label) ||
        !sw_str_take_prefix(fields, " "))
        return false;
    *text = after;
    return true;
}

bool sw_field_format_line(sw_str *text, const char *format, sw_error **err)
{
    sw_str fields;
    sw_str name;
    uint64_t version = 0;
    if (!sw_field_line(text, "swpm", &fields) || !sw_field_word(&fields, &name) || !sw_str_is(name, format) ||
        !sw_field_number(&fields, &version) || version == 0 || fields.length > 0)
        return sw_error_refuse(err, "malformed", "this is not a swpm %s", format);
    return version == 1 || sw_field_refuse_version(format, version, err);
}

bool sw_field_refuse_version(const char *format, uint64_t version, sw_error **err)
{
    sw_error_refuse(err, "newer_format", "the %s has format version %" PRIu64 ", and this swpm reads version 1", format,
                    version);
    return sw_error_hint(err, "upgrade swpm");
}
