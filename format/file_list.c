/* Path safety, collisions, the content digest, and comparing lists of files. */
#include "format/file_list.h"
#include "format/support/map.h"
#include "format/support/text.h"
#include <utf8proc.h>

#define CONTENT_DOMAIN "swpm-tree-1\n"

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return *text == 0;
}

static const char *mapped(sw_arena *arena, const char *path, utf8proc_option_t options)
{
    utf8proc_uint8_t *result = NULL;
    if (utf8proc_map((const utf8proc_uint8_t *)path, 0, &result, UTF8PROC_NULLTERM | UTF8PROC_STABLE | options) < 0)
        return path;
    return sw_arena_own(arena, result, free);
}

static const char *composed(sw_arena *arena, const char *path)
{
    return is_ascii(path) ? path : mapped(arena, path, UTF8PROC_COMPOSE);
}

/* What a file system that ignores case, Unicode form and invisible characters makes of a path. */
static const char *folded(sw_arena *arena, const char *path)
{
    if (!is_ascii(path))
        return mapped(arena, path, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
    char *lower = sw_arena_text(arena, path);
    for (char *c = lower; *c; c++)
        if (*c >= 'A' && *c <= 'Z')
            *c = (char)(*c - 'A' + 'a');
    return lower;
}

static const char *why_parts_are_unsafe(sw_str path)
{
    size_t depth = 0;
    for (bool more = true; more;) {
        sw_str part;
        more = sw_str_cut(path, '/', &part, &path);
        if (sw_str_is(part, ".."))
            return "leaves its folder through `..`";
        if (part.length == 0 || sw_str_is(part, "."))
            return "has an empty or `.` part";
        if (sw_str_is_ignoring_case(part, ".git"))
            return "lies in `.git`, where git would run what it finds";
        if (part.length > SW_TREE_MAX_NAME)
            return "has a part longer than 255 bytes";
        if (++depth > SW_TREE_MAX_DEPTH)
            return "is nested more than 32 deep";
    }
    return NULL;
}

static const char *why_unsafe(const char *path)
{
    const sw_str text = sw_str_from(path);
    if (path[0] == '/')
        return "is absolute";
    if (text.length > SW_TREE_MAX_PATH)
        return "is longer than 1024 bytes";
    for (const unsigned char *c = (const unsigned char *)path; *c; c++)
        if (*c < 0x20 || *c == 0x7F || *c == '\\')
            return *c == '\\' ? "holds a backslash" : "holds a control character";
    const char *why = why_parts_are_unsafe(text);
    if (why || is_ascii(path))
        return why;
    if (!sw_text_is_utf8(text))
        return "is not UTF-8";
    SW_AUTO(sw_arena) arena = sw_arena_new();
    return why_parts_are_unsafe(sw_str_from(folded(arena, path)));
}

bool sw_file_path_check(const char *path, sw_error **err)
{
    const char *why = why_unsafe(path);
    return !why || sw_error_refuse(err, "unsafe_path", "the path `%.200s` %s", path, why);
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const sw_file_entry *)a)->path, ((const sw_file_entry *)b)->path);
}

void sw_file_list_sort(sw_file_list *files)
{
    SW_SORT(files, compare_entries);
}

typedef struct {
    sw_str spelling;
    bool is_folder;
} taken_name;

static bool take_name(sw_arena *arena, sw_map *taken, sw_str key, taken_name name, sw_error **err)
{
    const taken_name *earlier = sw_map_get(taken, key);
    if (!earlier) {
        taken_name *copy = SW_ARENA_NEW(arena, taken_name);
        *copy = name;
        sw_map_set(arena, taken, key, copy);
        return true;
    }
    if (!sw_str_equal(earlier->spelling, name.spelling)) {
        sw_error_refuse(err, "unsafe_path", "`%.*s` and `%.*s` differ only by letter case or Unicode form",
                        SW_STR_ARG(earlier->spelling), SW_STR_ARG(name.spelling));
        return sw_error_hint(err, "on some systems one would replace the other; the author must rename one");
    }
    return (earlier->is_folder && name.is_folder) ||
           sw_error_refuse(err, "unsafe_path", "the path `%.*s` appears twice", SW_STR_ARG(name.spelling));
}

bool sw_file_list_check_collisions(const sw_file_list *files, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_map taken = {0};
    SW_EACH (file, files) {
        /* Folding neither adds nor removes a slash, so the parts of the two keep in step. */
        const char *key = folded(arena, file->path);
        size_t key_end = 0, end = 0;
        for (bool is_folder = true; is_folder; key_end++, end++) {
            key_end += strcspn(key + key_end, "/");
            end += strcspn(file->path + end, "/");
            is_folder = file->path[end] == '/' && key[key_end] == '/';
            if (!take_name(arena, &taken, (sw_str){key, key_end}, (taken_name){{file->path, end}, is_folder}, err))
                return false;
        }
    }
    return true;
}

const sw_file_entry *sw_file_list_find(const sw_file_list *files, const char *path)
{
    const sw_file_entry wanted = {.path = path};
    return files->count ? bsearch(&wanted, files->items, files->count, sizeof wanted, compare_entries) : NULL;
}

uint64_t sw_file_list_size(const sw_file_list *files)
{
    uint64_t size = 0;
    SW_EACH (file, files)
        size += file->size;
    return size;
}

sw_digest sw_content_digest(const sw_file_list *files)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_file_list ordered = {.items = SW_ARENA_ARRAY(arena, sw_file_entry, files->count + 1), .count = files->count};
    for (size_t i = 0; i < files->count; i++) {
        ordered.items[i] = files->items[i];
        ordered.items[i].path = composed(arena, files->items[i].path);
    }
    sw_file_list_sort(&ordered);

    sw_hasher hasher;
    sw_hasher_start(&hasher);
    sw_hasher_add(&hasher, CONTENT_DOMAIN, strlen(CONTENT_DOMAIN));
    SW_EACH (file, &ordered) {
        const size_t length = strlen(file->path);
        const unsigned char frame[] = {(unsigned char)(length >> 24), (unsigned char)(length >> 16),
                                       (unsigned char)(length >> 8), (unsigned char)length};
        const unsigned char mode = file->irregular ? 2 : file->executable;
        sw_hasher_add(&hasher, frame, sizeof frame);
        sw_hasher_add(&hasher, file->path, length);
        sw_hasher_add(&hasher, &mode, 1);
        sw_hasher_add(&hasher, file->digest.bytes, sizeof file->digest.bytes);
    }
    return sw_hasher_finish(&hasher);
}

sw_content_text sw_content_digest_text(const sw_digest *digest)
{
    sw_content_text out = {SW_CONTENT_PREFIX};
    memcpy(out.text + strlen(SW_CONTENT_PREFIX), sw_digest_hex(digest).text, SW_DIGEST_HEX_LENGTH);
    return out;
}

bool sw_content_digest_parse(sw_str text, sw_digest *out)
{
    return sw_str_take_prefix(&text, SW_CONTENT_PREFIX) && sw_digest_parse(text, out);
}

sw_file_changes sw_file_list_compare(sw_arena *arena, const sw_file_list *before, const sw_file_list *after)
{
    sw_file_changes changes = {0};
    for (size_t i = 0, j = 0; i < before->count || j < after->count;) {
        if (j == after->count || (i < before->count && compare_entries(&before->items[i], &after->items[j]) < 0)) {
            SW_PUSH(arena, &changes, (sw_file_change){SW_FILE_REMOVED, before->items[i].path, &before->items[i], NULL});
            i++;
        } else if (i == before->count || compare_entries(&before->items[i], &after->items[j]) > 0) {
            SW_PUSH(arena, &changes, (sw_file_change){SW_FILE_ADDED, after->items[j].path, NULL, &after->items[j]});
            j++;
        } else {
            const sw_file_entry *old = &before->items[i++], *new = &after->items[j++];
            if (old->irregular != new->irregular || !sw_digest_equal(&old->digest, &new->digest))
                SW_PUSH(arena, &changes, (sw_file_change){SW_FILE_EDITED, old->path, old, new});
            else if (old->executable != new->executable)
                SW_PUSH(arena, &changes, (sw_file_change){SW_FILE_MODE_CHANGED, old->path, old, new});
        }
    }
    return changes;
}

const char *sw_file_change_name(sw_file_change_kind kind)
{
    static const char *const names[] = {"added", "removed", "edited", "mode"};
    return names[kind];
}

bool sw_file_is_bytecode(const char *path)
{
    sw_str folder, name;
    return sw_str_cut_last(sw_str_from(path), '/', &folder, &name) && sw_str_ends_with(name, ".pyc") &&
           (sw_str_is(folder, "__pycache__") || sw_str_ends_with(folder, "/__pycache__"));
}
