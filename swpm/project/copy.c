/* Compares a copy on disk with what it should hold. */
#include "swpm/project/copy.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/presence.h"
#include "swpm/project/fingerprint.h"

enum { MAX_CHANGES_SHOWN = 10, INSTALL_SECONDS = 5 };

const char *sw_copy_folder(const sw_project *project, const sw_copy *copy, sw_arena *arena)
{
    return sw_path_join(arena, project->root, copy->path);
}

sw_str sw_copy_parent(const sw_copy *copy)
{
    sw_str parent;
    return sw_str_cut_last(sw_str_from(copy->path), '/', &parent, NULL) ? parent : SW_STR(".");
}

const char *sw_copy_paths(const sw_record *record, const sw_copy *copy)
{
    return copy->form == SW_COPY_STUB ? SW_SKILL_FILE : record->paths;
}

sw_file_list sw_copy_files(const sw_copy *copy, const sw_file_list *skill_files, sw_arena *arena)
{
    sw_file_entry written = {.path = SW_SKILL_FILE, .size = copy->written_size};
    if (copy->form == SW_COPY_EXACT || !sw_digest_parse(sw_str_from(copy->written_digest), &written.digest))
        return *skill_files;
    sw_file_list files = {0};
    if (copy->form == SW_COPY_STUB) {
        SW_PUSH(arena, &files, written);
        return files;
    }
    SW_EACH (file, skill_files) {
        written.path = file->path;
        SW_PUSH(arena, &files, sw_str_is_ignoring_case(sw_str_from(file->path), SW_SKILL_FILE) ? written : *file);
    }
    return files;
}

bool sw_folder_files(const char *folder, sw_arena *arena, sw_file_list *out, sw_error **err)
{
    SW_AUTO(sw_tree) tree = NULL;
    if (!sw_tree_open_folder(AT_FDCWD, folder, &(sw_folder_options){.everything = true}, &tree, err) ||
        !sw_tree_list(tree, NULL, arena, out, err))
        return false;
    size_t kept = 0;
    SW_EACH (file, out)
        if (!sw_file_is_bytecode(file->path))
            out->items[kept++] = *file;
    out->count = kept;
    return true;
}

bool sw_files_have_content(const sw_file_list *files, const char *content)
{
    const sw_digest digest = sw_content_digest(files);
    return sw_equal(sw_content_digest_text(&digest).text, content);
}

/* Power loss leaves a file empty, or with other bytes though nobody has touched it since the install. */
static bool is_crash_damage(const sw_prefix *prefix, const sw_record *record, const char *folder,
                            const sw_file_change *change, sw_arena *arena)
{
    if (change->kind != SW_FILE_EDITED || change->after->irregular)
        return false;
    struct stat status;
    return change->after->size == 0 ||
           (prefix->restarted && lstat(sw_path_join(arena, folder, change->path), &status) == 0 &&
            status.st_ctim.tv_sec <= record->installed_at + INSTALL_SECONDS);
}

static sw_copy_condition judge(const sw_prefix *prefix, const sw_record *record, const char *folder,
                               const sw_file_changes *changes, sw_arena *arena)
{
    sw_copy_condition worst = SW_COPY_INTACT;
    SW_EACH (change, changes) {
        const sw_copy_condition condition = change->kind == SW_FILE_REMOVED ? SW_COPY_INCOMPLETE
                                            : is_crash_damage(prefix, record, folder, change, arena) ? SW_COPY_DAMAGED
                                                                                                     : SW_COPY_EDITED;
        worst = SW_MAX(worst, condition);
    }
    return worst;
}

bool sw_copy_is_untouched(const sw_prefix *prefix, const sw_record *record, const sw_copy *copy, int dir_fd,
                          const char *folder)
{
    return !prefix->restarted && sw_fingerprint_holds(dir_fd, folder, sw_copy_paths(record, copy), copy->fingerprint);
}

bool sw_copy_inspect(const sw_prefix *prefix, const sw_record *record, const sw_copy *copy, bool rehash,
                     sw_arena *arena, sw_copy_report *out, sw_error **err)
{
    const char *folder = sw_copy_folder(prefix->project, copy, arena);
    *out = (sw_copy_report){.condition = SW_COPY_INTACT};
    if (!rehash && sw_copy_is_untouched(prefix, record, copy, AT_FDCWD, folder))
        return true;
    out->hashed = true;
    struct stat status;
    if (!sw_path_status(folder, &status, err))
        return false;
    if (!status.st_mode) {
        out->condition = SW_COPY_ABSENT;
        return true;
    }
    if (!S_ISDIR(status.st_mode)) {
        out->condition = SW_COPY_EDITED;
        SW_PUSH(arena, &out->changes, (sw_file_change){.kind = SW_FILE_EDITED, .path = "."});
        return true;
    }
    sw_details details;
    if (!sw_details_load(prefix->project, record, arena, &details, NULL)) {
        out->condition = SW_COPY_DAMAGED;
        return true;
    }
    sw_file_list found;
    if (!sw_folder_files(folder, arena, &found, err))
        return sw_error_wrap(err, "cannot check `%s`", folder);
    const sw_file_list expected = sw_copy_files(copy, &details.files, arena);
    out->changes = sw_file_list_compare(arena, &expected, &found);
    out->condition = judge(prefix, record, folder, &out->changes, arena);
    return true;
}

const char *sw_copy_changes_text(sw_arena *arena, const sw_file_changes *changes)
{
    sw_strings parts = {0};
    for (size_t i = 0; i < SW_MIN(changes->count, MAX_CHANGES_SHOWN); i++)
        SW_PUSH(
            arena, &parts,
            sw_arena_format(arena, "`%s` (%s)", changes->items[i].path, sw_file_change_name(changes->items[i].kind)));
    if (changes->count > parts.count)
        SW_PUSH(arena, &parts, sw_arena_format(arena, "and %zu more", changes->count - parts.count));
    return sw_strings_join(arena, &parts, ", ");
}

const char *sw_copy_changes_line(sw_arena *arena, const sw_copy *copy, const sw_file_changes *changes)
{
    return sw_arena_format(arena, "in `%s`: %s", copy->path, sw_copy_changes_text(arena, changes));
}
