/* Makes a skill's state folders. The skill controls what is in them, so we never write into one that it has had: we
 * make a new folder, carry over plain files by a walk that follows no link, and swap the two. */
#include "swpm/run/skill_state.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/platform.h"
#include "swpm/state/format_version.h"
#include <errno.h>

/* An overlay's folder holds the copy, and beside it, out of the skill's reach, a record of what was shipped. */
#define OVERLAY_FILES "files"
#define OVERLAY_RECORD "record.json"
enum { OVERLAY_VERSION = 1, RECORD_MAX_BYTES = 32 << 20, STORE_KEY_DIGITS = 16 };

static bool is_code(const char *path)
{
    static const char *const endings[] = {".py", ".pyc", ".so", ".sh"};
    for (size_t i = 0; i < SW_COUNT(endings); i++)
        if (sw_str_ends_with(sw_str_from(path), endings[i]))
            return true;
    return sw_skill_is_marker(path);
}

typedef struct {
    const sw_file_list *present;
    json_t *shipped; /* From path to hash. With it, code and unchanged files are not carried over. */
    int to_fd;
} carry;

static bool carry_wants(void *user, const char *path, bool is_folder)
{
    const carry *job = user;
    const sw_file_entry *entry = sw_file_list_find(job->present, path);
    if (is_folder || !entry || entry->irregular)
        return is_folder;
    const char *as_shipped = sw_json_text(job->shipped, path);
    /* The copy is not synced, so a power cut can leave a shipped file empty. */
    const bool changed = !as_shipped || (entry->size > 0 && !sw_equal(as_shipped, sw_digest_hex(&entry->digest).text));
    return !job->shipped || (changed && !is_code(path));
}

static bool carry_file(void *user, sw_tree_file *file, sw_error **err)
{
    const carry *job = user;
    SW_AUTO_STAGED sw_staged_file copy = {0};
    if (!sw_staged_file_open(job->to_fd, file->path, SW_WRITE_PRIVATE, &copy, err))
        return false;
    for (sw_str chunk; sw_tree_file_next(file, &chunk, err);) {
        if (!chunk.length)
            return sw_staged_file_commit(&copy, file->path, err);
        if (!sw_fd_write_all(copy.fd, chunk, err))
            return false;
    }
    return false;
}

static bool carry_over(const char *from, json_t *shipped, const char *to, sw_error **err)
{
    if (!sw_dir_exists(AT_FDCWD, from))
        return true;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_tree) tree = NULL;
    SW_AUTO_FD int to_fd = -1;
    sw_file_list present;
    if (!sw_tree_open_folder(AT_FDCWD, from, &(sw_folder_options){.everything = true}, &tree, err) ||
        !sw_tree_list(tree, NULL, arena, &present, err) || !sw_dir_open(AT_FDCWD, to, &to_fd, err))
        return false;
    carry job = {&present, shipped, to_fd};
    return sw_tree_walk(tree, &(sw_tree_visitor){carry_wants, carry_file, &job}, err);
}

/* Changes when a file of code in the copy is replaced, which its folder's being writable allows. */
static sw_digest_text code_fingerprint(const char *overlay, json_t *shipped, sw_arena *arena)
{
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    const char *path;
    json_t *hash;
    json_object_foreach (shipped, path, hash) {
        struct stat status = {0};
        if (!is_code(path) || lstat(sw_arena_format(arena, "%s/" OVERLAY_FILES "/%s", overlay, path), &status) != 0)
            continue;
        const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
        sw_hasher_add(&hasher, facts, sizeof facts);
    }
    const sw_digest digest = sw_hasher_finish(&hasher);
    return sw_digest_hex(&digest);
}

/* An empty object when there is none to be read. Every file that is no code then counts as the skill's own. */
static bool read_record(const char *overlay, sw_arena *arena, const json_t **out, sw_error **err)
{
    const char *path = sw_path_join(arena, overlay, OVERLAY_RECORD);
    SW_AUTO_BUF sw_buf text = {0};
    json_t *record = NULL;
    if (!sw_file_read(AT_FDCWD, path, RECORD_MAX_BYTES, &text, NULL) ||
        !sw_json_parse(sw_buf_view(&text), &record, NULL))
        record = json_object();
    *out = sw_json_own(arena, record);
    return sw_format_version_check(path, json_integer_value(json_object_get(record, "version")), OVERLAY_VERSION, err);
}

static bool copy_shipped(const sw_subject *subject, const char *to, json_t *shipped, sw_arena *arena, sw_error **err)
{
    SW_AUTO(sw_tree) tree = NULL;
    SW_AUTO_FD int to_fd = -1;
    sw_file_list files;
    if (!sw_dir_make(AT_FDCWD, to, 0700, err) || !sw_dir_open(AT_FDCWD, to, &to_fd, err) ||
        !sw_tree_open_folder(AT_FDCWD, subject->folder, NULL, &tree, err) ||
        !sw_tree_unpack(tree, to_fd, NULL, arena, &files, err))
        return false;
    SW_EACH (file, &files) {
        sw_json_set_text(shipped, file->path, sw_digest_hex(&file->digest).text);
        if (is_code(file->path) && fchmodat(to_fd, file->path, file->executable ? 0500 : 0400, 0) != 0)
            return sw_error_set_errno(err, errno, "cannot protect `%s`", file->path);
    }
    return true;
}

/* `earlier` may be NULL. */
static bool build_overlay(const sw_subject *subject, const char *earlier, const char *overlay, sw_arena *arena,
                          sw_error **err)
{
    const char *files = sw_path_join(arena, overlay, OVERLAY_FILES);
    json_t *shipped = sw_json_own(arena, json_object());
    if (!copy_shipped(subject, files, shipped, arena, err))
        return false;
    if (earlier) {
        const json_t *record;
        if (!read_record(earlier, arena, &record, err))
            return false;
        json_t *before = json_object_get(record, "shipped");
        if (!carry_over(sw_path_join(arena, earlier, OVERLAY_FILES), before ? before : shipped, files, err))
            return false;
    }
    SW_AUTO_BUF sw_buf text = {0};
    SW_AUTO(json_t)
    record = json_pack("{si ss? ss sO}", "version", OVERLAY_VERSION, "digest", subject->digest, "code",
                       code_fingerprint(overlay, shipped, arena).text, "shipped", shipped);
    sw_json_write(record, 0, &text);
    return sw_file_write(AT_FDCWD, sw_path_join(arena, overlay, OVERLAY_RECORD), sw_buf_view(&text), 0, err);
}

static bool refresh_overlay(const sw_subject *subject, const char *overlay, sw_arena *arena, sw_error **err)
{
    SW_AUTO_FD int lock = -1;
    if (!sw_file_lock(AT_FDCWD, sw_arena_format(arena, "%s.lock", overlay), &lock, err))
        return false;
    const json_t *record;
    if (!read_record(overlay, arena, &record, err))
        return false;
    if (sw_equal(sw_json_text(record, "digest"), subject->digest) &&
        sw_equal(sw_json_text(record, "code"),
                 code_fingerprint(overlay, json_object_get(record, "shipped"), arena).text))
        return true;

    /* The copy that is replaced stays until the next update, as what was carried over from it has not been synced. */
    const char *other = sw_arena_format(arena, "%s.previous", overlay);
    if (!sw_path_remove(AT_FDCWD, other, err) || !build_overlay(subject, overlay, other, arena, err) ||
        !sw_dir_make(AT_FDCWD, overlay, 0700, err))
        return false;
    return sw_platform_exchange(AT_FDCWD, other, AT_FDCWD, overlay) == 0 ||
           sw_error_set_errno(err, errno, "cannot replace `%s`", overlay);
}

static bool prepare(const sw_subject *subject, const char *lasting, sw_state_mode mode, const char *root,
                    sw_arena *arena, sw_skill_state *out, sw_error **err)
{
    const bool copied = mode == SW_STATE_COPIED;
    *out = (sw_skill_state){.home = sw_path_join(arena, root, "home")};
    if (!sw_dir_make(AT_FDCWD, out->home, 0700, err) ||
        (copied && !carry_over(sw_path_join(arena, lasting, "home"), NULL, out->home, err)))
        return false;
    if (subject->skill->entry_kind != SW_ENTRY_PYTHON_CLASS)
        return true;

    const char *overlay = sw_path_join(arena, root, "overlay");
    out->overlay = sw_path_join(arena, overlay, OVERLAY_FILES);
    if (mode == SW_STATE_LASTING)
        return refresh_overlay(subject, overlay, arena, err);
    return build_overlay(subject, copied ? sw_path_join(arena, lasting, "overlay") : NULL, overlay, arena, err);
}

bool sw_skill_state_prepare(const sw_subject *subject, const char *store, sw_state_mode mode, const char *scratch,
                            sw_arena *arena, sw_skill_state *out, sw_error **err)
{
    const char *lasting = sw_arena_format(arena, "%s/skill-state/%s", subject->project->context->data_dir,
                                          sw_subject_key(subject, arena));
    if (store) {
        const sw_digest digest = sw_sha256(sw_str_from(store));
        lasting = sw_arena_format(arena, "%s/stores/%.*s", lasting, STORE_KEY_DIGITS, sw_digest_hex(&digest).text);
    }
    const char *root = mode == SW_STATE_LASTING ? lasting : sw_path_join(arena, scratch, "state");
    return prepare(subject, lasting, mode, root, arena, out, err) ||
           sw_error_wrap(err, "cannot prepare the state of `%s`", subject->skill->name);
}
