/* Writes and reads single receipts. */
#include "swpm/state/receipt_line.h"
#include "format/support/text.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define MAC_OPENING ",\"mac\":\""
#define MAC_CLOSING "\"}"
enum {
    MAC_MEMBER_BYTES = sizeof MAC_OPENING - 1 + SW_DIGEST_HEX_LENGTH + sizeof MAC_CLOSING - 1,
    FIRST_READ_BYTES = 4096, /* An append needs only the last line. */
    READ_BYTES = 256 * 1024,
};

static void add_key(sw_buf *out, const char *key)
{
    sw_buf_add_text(out, ",\"");
    sw_buf_add_text(out, key);
    sw_buf_add_text(out, "\":");
}

static bool needs_no_escape(const char *text)
{
    for (; *text; text++)
        if (*text < ' ' || *text > '~' || *text == '"' || *text == '\\')
            return false;
    return true;
}

void sw_receipt_add_json(sw_buf *members, const char *key, const json_t *value)
{
    add_key(members, key);
    /* An export may go to a terminal, which obeys some characters beyond ASCII. A project is the user's own text, and
     * is looked up by its bytes. */
    sw_json_write(value, sw_equal(key, "project") ? 0 : JSON_ENSURE_ASCII, members);
}

void sw_receipt_add_text(sw_buf *members, const char *key, const char *text)
{
    if (text && needs_no_escape(text)) {
        add_key(members, key);
        sw_buf_add_char(members, '"');
        sw_buf_add_text(members, text);
        sw_buf_add_char(members, '"');
    } else if (text) {
        SW_AUTO(json_t) value = sw_json_from_text(text);
        sw_receipt_add_json(members, key, value);
    }
}

sw_digest sw_receipt_line_write(const sw_receipt *receipt, uint64_t number, const sw_digest *previous, const char *time,
                                const sw_seal_key *key, sw_buf *out)
{
    const size_t start = out->length;
    sw_buf_printf(out, "{\"v\":%d,\"seq\":%" PRIu64, SW_RECEIPT_VERSION, number);
    sw_receipt_add_text(out, "prev", sw_digest_hex(previous).text);
    sw_receipt_add_text(out, "time", time);
    sw_receipt_add_text(out, "kind", receipt->kind);
    sw_receipt_add_text(out, "project", receipt->project ? receipt->project : "");
    sw_receipt_add_text(out, "skill", receipt->skill ? receipt->skill : "");
    sw_receipt_add_text(out, "version", receipt->version);
    sw_receipt_add_text(out, "digest", receipt->digest);
    sw_buf_add(out, receipt->members);

    const sw_digest mac = sw_seal(key, sw_str_slice(sw_buf_view(out), start, out->length));
    sw_receipt_add_text(out, "mac", sw_digest_hex(&mac).text);
    sw_buf_add_text(out, "}\n");
    return sw_sha256(sw_str_slice(sw_buf_view(out), start, out->length - 1));
}

static sw_str take_digits(sw_str *rest)
{
    size_t length = 0;
    while (length < rest->length && rest->data[length] >= '0' && rest->data[length] <= '9')
        length++;
    const sw_str digits = sw_str_slice(*rest, 0, length);
    *rest = sw_str_slice(*rest, length, rest->length);
    return digits;
}

/* `opening` ends with the text's first quote. */
static bool take_text(sw_str *rest, const char *opening, sw_str *out)
{
    if (!sw_str_take_prefix(rest, opening))
        return false;
    size_t length = 0;
    while (length < rest->length && rest->data[length] != '"')
        length += rest->data[length] == '\\' ? 2 : 1;
    if (length >= rest->length)
        return false;
    *out = sw_str_slice(*rest, 0, length);
    *rest = sw_str_slice(*rest, length + 1, rest->length);
    return true;
}

bool sw_receipt_line_parse(sw_str text, sw_receipt_line *out, sw_error **err)
{
    sw_str rest = text;
    uint64_t version = 0;
    if (sw_str_take_prefix(&rest, "{\"v\":") && sw_str_to_u64(take_digits(&rest), &version) &&
        version > SW_RECEIPT_VERSION) {
        sw_error_raise(err, SW_FAILED, "newer_format",
                       "a receipt has format %" PRIu64 ", and this swpm reads format %d", version, SW_RECEIPT_VERSION);
        return sw_error_hint(err, "upgrade swpm");
    }
    if (version != SW_RECEIPT_VERSION || !sw_str_take_prefix(&rest, ",\"seq\":") ||
        !sw_str_to_u64(take_digits(&rest), &out->number) || !take_text(&rest, ",\"prev\":\"", &out->previous) ||
        !take_text(&rest, ",\"time\":\"", &out->time) || !take_text(&rest, ",\"kind\":\"", &out->kind) ||
        !take_text(&rest, ",\"project\":\"", &out->project) || !take_text(&rest, ",\"skill\":\"", &out->skill) ||
        rest.length < MAC_MEMBER_BYTES)
        return sw_error_refuse(err, "receipts_altered", "it is not a receipt");
    out->text = text;
    out->members = rest;
    return true;
}

bool sw_receipt_line_is_ours(const sw_receipt_line *line, const sw_seal_key *key)
{
    const size_t body_length = line->text.length - MAC_MEMBER_BYTES;
    sw_str hex = sw_str_slice(line->text, body_length, line->text.length);
    const sw_digest mac = sw_seal(key, sw_str_slice(line->text, 0, body_length));
    /* Comparing text is quicker than decoding it. Nobody who lacks the key can time this. */
    return sw_str_take_prefix(&hex, MAC_OPENING) && sw_str_take_suffix(&hex, MAC_CLOSING) &&
           sw_str_is(hex, sw_digest_hex(&mac).text);
}

sw_str sw_receipt_line_member(const sw_receipt_line *line, const char *key)
{
    /* A quote inside a text is escaped, so only a key can match. */
    const size_t key_length = strlen(key);
    const char *end = line->members.data + line->members.length;
    for (const char *at = line->members.data; (at = memchr(at, ',', (size_t)(end - at))); at++) {
        sw_str rest = {at, (size_t)(end - at)};
        if (rest.length < key_length + 2 || at[1] != '"' || memcmp(at + 2, key, key_length) != 0)
            continue;
        rest = sw_str_slice(rest, key_length + 2, rest.length);
        sw_str text;
        if (sw_str_take_prefix(&rest, "\":"))
            return take_text(&rest, "\"", &text) ? text : take_digits(&rest);
    }
    return SW_STR("");
}

void sw_line_reader_release(sw_line_reader *reader)
{
    sw_buf_release(&reader->buffer);
}

/* Reads the next block, to stand behind what is unread, or before it when going backward. */
static bool refill(sw_line_reader *reader, sw_error **err)
{
    const size_t kept = reader->unread.length;
    if (kept > SW_RECEIPT_MAX_BYTES)
        return sw_error_refuse(err, "receipts_altered", "a line is longer than any receipt");
    const size_t offset = kept ? (size_t)(reader->unread.data - reader->buffer.data) : 0;
    const size_t block = reader->buffer.data ? READ_BYTES : FIRST_READ_BYTES;
    const size_t count = (size_t)SW_MIN(reader->end - reader->start, block);
    sw_buf_reserve(&reader->buffer, SW_MAX(kept + count, reader->buffer.length) - reader->buffer.length);

    char *data = reader->buffer.data;
    memmove(data + (reader->backward ? count : 0), data + offset, kept);
    const uint64_t position = reader->backward ? reader->end - count : reader->start;
    const ssize_t got = pread(reader->fd, data + (reader->backward ? 0 : kept), count, (off_t)position);
    if (got != (ssize_t)count)
        return sw_error_set_errno(err, got < 0 ? errno : EIO, "cannot read the receipts");
    if (reader->backward)
        reader->end -= count;
    else
        reader->start += count;
    sw_buf_set_length(&reader->buffer, kept + count);
    reader->unread = sw_buf_view(&reader->buffer);
    return true;
}

/* Where the unread bytes divide between a whole line and the rest. NULL when more must be read to tell. */
static const char *find_boundary(const sw_line_reader *reader)
{
    const sw_str unread = reader->unread;
    if (!unread.length)
        return NULL;
    const char *newline =
        reader->backward ? memrchr(unread.data, '\n', unread.length - 1) : memchr(unread.data, '\n', unread.length);
    return newline ? newline + 1 : NULL;
}

bool sw_line_reader_next(sw_line_reader *reader, sw_str *line, sw_error **err)
{
    const char *boundary;
    while (!(boundary = find_boundary(reader)) && reader->start < reader->end)
        if (!refill(reader, err))
            return false;
    if (!boundary) {
        *line = reader->unread;
        reader->unread = (sw_str){0};
        return true;
    }
    const sw_str before = {reader->unread.data, (size_t)(boundary - reader->unread.data)};
    const sw_str after = {boundary, reader->unread.length - before.length};
    *line = reader->backward ? after : before;
    reader->unread = reader->backward ? before : after;
    return true;
}
