/* Opens the package of a log entry, or the note that was made of it. */
#include "registry-server/database/contents.h"
#include "format/support/file.h"
#include "keys/registry/submission.h"
#include <errno.h>

#define NOTE_MAX_BYTES (64 * SW_MIB)

static void write_note(const char *path, const release_contents *contents)
{
    json_t *files = json_array();
    SW_EACH (file, &contents->files)
        json_array_append_new(files, json_pack("[sIbs]", file->path, (json_int_t)file->size, file->executable,
                                               sw_digest_hex(&file->digest).text));
    SW_AUTO(json_t) note = json_pack("[sooo]", SW_VERSION, sw_skill_to_json(contents->skill),
                                     sw_json_from_text(contents->skill->instructions), files);
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(note, 0, &text);
    (void)!sw_file_write(AT_FDCWD, path, sw_buf_view(&text), SW_WRITE_PRIVATE, NULL); /* It only saves time. */
}

static bool read_noted_file(json_t *row, sw_file_entry *out)
{
    json_int_t size = 0;
    int executable = 0;
    const char *digest = NULL;
    if (json_unpack(row, "[sIbs]", &out->path, &size, &executable, &digest) != 0)
        return false;
    out->size = (uint64_t)size;
    out->executable = executable;
    return sw_digest_parse(sw_str_from(digest), &out->digest);
}

/* False for a note that is missing, damaged or of another version of this program. */
static bool read_note(const char *path, sw_arena *arena, release_contents *out)
{
    SW_AUTO_BUF sw_buf text = {0};
    json_t *note = NULL;
    json_t *skill = NULL;
    json_t *instructions = NULL;
    json_t *files = NULL;
    const char *version = NULL;
    if (!sw_file_read(AT_FDCWD, path, NOTE_MAX_BYTES, &text, NULL) || !sw_json_parse(sw_buf_view(&text), &note, NULL) ||
        json_unpack(sw_json_own(arena, note), "[sooo]", &version, &skill, &instructions, &files) != 0 ||
        !sw_equal(version, SW_VERSION) || !sw_skill_from_json(skill, arena, &out->skill, NULL))
        return false;
    out->skill->instructions = json_string_value(instructions);
    for (size_t i = 0; i < json_array_size(files); i++) {
        sw_file_entry file = {0};
        if (!read_noted_file(json_array_get(files, i), &file))
            return false;
        SW_PUSH(arena, &out->files, file);
    }
    return true;
}

static bool open_noted(const char *path, sw_package_source source, sw_arena *arena, release_contents *out)
{
    sw_package package;
    if (!read_note(path, arena, out) || !sw_package_open(source, arena, &package, NULL) ||
        !sw_release_open_envelope(package.envelope, arena, &out->release, NULL))
        return false;
    out->release.package = package;
    return true;
}

bool contents_open(const database *db, const sw_entry *entry, sw_package_reader *reader, sw_arena *arena,
                   release_contents *out, sw_error **err)
{
    const sw_registry_path path = sw_package_path(&entry->package_digest);
    const int fd = sw_fd_own(arena, openat(db->registry_fd, path.text, O_RDONLY | O_CLOEXEC));
    if (fd < 0)
        return sw_error_set_errno(err, errno, "cannot open `%s`", path.text);
    const sw_package_source source = {.fd = fd};
    const char *note = sw_arena_format(arena, "%s/%s", db->notes_path, sw_digest_hex(&entry->package_digest).text);
    *out = (release_contents){0};
    if (open_noted(note, source, arena, out) && sw_entry_check_release(entry, &out->release, NULL))
        return true;

    *out = (release_contents){0};
    if (!sw_release_open(source, arena, &out->release, err) || !sw_entry_check_release(entry, &out->release, err) ||
        !sw_release_inspect(&out->release, reader, arena, &out->files, &out->skill, err))
        return sw_error_wrap(err, "cannot read `%s`", path.text);
    if (out->release.unpacked_size > CONTENTS_NOTED_ABOVE_BYTES)
        write_note(note, out);
    return true;
}

bool contents_open_tree(const release_contents *contents, sw_arena *arena, sw_tree **out, sw_error **err)
{
    /* With a note, the payload has not been hashed yet. */
    sw_release *checked = SW_ARENA_NEW(arena, sw_release);
    if (!sw_release_open(contents->release.package.source, arena, checked, err))
        return false;
    *out = sw_release_tree(checked, NULL);
    return true;
}
