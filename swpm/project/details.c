/* Reads and writes `.swpm/details`. */
#include "swpm/project/details.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include <unistd.h>

/* Each is a run of parts, and each part its length in 8 bytes and then its bytes. A file is one part: FILE_HEAD_BYTES
 * of digest, size and executable bit, then its path. */
enum { LENGTH_BYTES = 8, FILE_HEAD_BYTES = SW_DIGEST_BYTES + LENGTH_BYTES + 1 };

static void add_number(sw_buf *out, uint64_t number)
{
    unsigned char bytes[LENGTH_BYTES];
    for (size_t i = 0; i < LENGTH_BYTES; i++)
        bytes[i] = (unsigned char)(number >> (8 * i));
    sw_buf_add_bytes(out, bytes, sizeof bytes);
}

static uint64_t read_number(sw_str bytes)
{
    uint64_t number = 0;
    for (size_t i = 0; i < SW_MIN(LENGTH_BYTES, bytes.length); i++)
        number |= (uint64_t)(unsigned char)bytes.data[i] << (8 * i);
    return number;
}

static sw_str take_part(sw_str *rest)
{
    const sw_str part = sw_str_slice(*rest, LENGTH_BYTES, LENGTH_BYTES + read_number(*rest));
    *rest = sw_str_slice(*rest, LENGTH_BYTES + part.length, rest->length);
    return part;
}

void sw_details_write(const sw_details *details, const char *file, uint64_t written, sw_buf *pending, sw_arena *arena,
                      sw_record *record)
{
    const size_t start = pending->length;
    const sw_str parts[] = {details->manifest, details->envelope, details->proof};
    for (size_t i = 0; i < SW_COUNT(parts); i++) {
        add_number(pending, parts[i].length);
        sw_buf_add(pending, parts[i]);
    }
    SW_EACH (entry, &details->files) {
        add_number(pending, FILE_HEAD_BYTES + strlen(entry->path));
        sw_buf_add_bytes(pending, entry->digest.bytes, SW_DIGEST_BYTES);
        add_number(pending, entry->size);
        sw_buf_add_char(pending, (char)entry->executable);
        sw_buf_add_text(pending, entry->path);
    }
    const sw_digest digest = sw_sha256(sw_str_slice(sw_buf_view(pending), start, pending->length));
    record->details.file = file;
    record->details.offset = written + start;
    record->details.length = pending->length - start;
    record->details.digest = sw_arena_text(arena, sw_digest_hex(&digest).text);
}

bool sw_details_load(const sw_project *project, const sw_record *record, sw_arena *arena, sw_details *out,
                     sw_error **err)
{
    const char *path = sw_arena_format(arena, "%s/" SW_DETAILS_DIR "/%s", project->prefix, record->details.file);
    SW_AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char *bytes = sw_arena_alloc(arena, record->details.length);
    const ssize_t length = fd < 0 ? 0 : pread(fd, bytes, record->details.length, (off_t)record->details.offset);
    sw_str rest = {bytes, (size_t)SW_MAX(length, 0)};
    const sw_digest digest = sw_sha256(rest);
    if (!sw_equal(sw_digest_hex(&digest).text, record->details.digest)) {
        sw_error_refuse(err, "record_lost", "the record of `%s` in `%s` is damaged", record->pin.name, project->prefix);
        return sw_error_hint(err, "run `swpm audit --fix` to restore it");
    }
    *out = (sw_details){.manifest = take_part(&rest)};
    out->envelope = take_part(&rest);
    out->proof = take_part(&rest);
    for (sw_str part; (part = take_part(&rest)).length > FILE_HEAD_BYTES;) {
        sw_file_entry entry = {.path = sw_arena_str(arena, sw_str_slice(part, FILE_HEAD_BYTES, part.length)),
                               .size = read_number(sw_str_slice(part, SW_DIGEST_BYTES, part.length)),
                               .executable = part.data[FILE_HEAD_BYTES - 1]};
        memcpy(entry.digest.bytes, part.data, SW_DIGEST_BYTES);
        SW_PUSH(arena, &out->files, entry);
    }
    return true;
}

bool sw_details_skill(const sw_details *details, sw_arena *arena, sw_skill **out, sw_error **err)
{
    json_t *json = NULL;
    return sw_json_parse(details->manifest, &json, err) &&
           sw_skill_from_json(sw_json_own(arena, json), arena, out, err);
}

void sw_details_collect(const sw_prefix *prefix)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const char *folder = sw_path_join(arena, prefix->project->prefix, SW_DETAILS_DIR);
    sw_strings present = {0}, used = {0};
    SW_EACH (record, &prefix->records)
        sw_strings_add_once(arena, &used, record->details.file);
    if (sw_dir_list(AT_FDCWD, folder, arena, &present, NULL))
        SW_EACH (name, &present)
            if (!sw_strings_contain(&used, *name))
                unlink(sw_path_join(arena, folder, *name));
}
