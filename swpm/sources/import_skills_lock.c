/* Reads the lock of npm's `skills`, and checks its copies by its own hash. */
#include "format/name.h"
#include "format/support/encoding.h"
#include "format/support/file.h"
#include "format/support/map.h"
#include "format/tree.h"
#include "swpm/sources/import_formats.h"

enum { NEWEST_VERSION = 3 }; /* 1 in a project, 3 in the user's home. */

/* NULL for a kind of source that swpm lacks. */
static const char *spec_of(sw_arena *arena, const json_t *entry)
{
    const char *type = sw_json_text(entry, "sourceType"), *source = sw_json_text(entry, "source");
    const char *url = sw_json_text(entry, "sourceUrl"), *ref = sw_json_text(entry, "ref");
    if (!source || sw_equal(type, "well-known"))
        return NULL;
    if (sw_equal(type, "node_modules"))
        return sw_arena_format(arena, "./node_modules/%s", source);
    if (sw_equal(type, "local"))
        return sw_arena_format(arena, "%s%s", source[0] == '/' || strncmp(source, "./", 2) == 0 ? "" : "./", source);
    if (!url && strchr(source, ':'))
        url = source;
    if (!url && type && !sw_equal(type, "github"))
        return NULL;
    return sw_arena_format(arena, "%s%s%s%s", url ? "" : "github:", url ? url : source, ref ? "#" : "", ref ? ref : "");
}

bool sw_import_skills_lock(sw_arena *arena, sw_str text, sw_import *out, sw_error **err)
{
    SW_AUTO_BUF sw_buf decoded = {0};
    SW_AUTO(json_t) lock = NULL;
    sw_text_decode(text, &decoded);
    if (!sw_json_parse(sw_buf_view(&decoded), &lock, err))
        return false;
    const json_int_t version = json_integer_value(json_object_get(lock, "version"));
    if (version > NEWEST_VERSION)
        return sw_import_refuse_version((uint64_t)version, NEWEST_VERSION, err);
    json_t *skills = json_object_get(lock, "skills"), *entry;
    if (!json_is_object(skills))
        return sw_error_set(err, "it has no map called `skills`");

    sw_map positions = {0}; /* From spec to its place in out->sources. */
    const char *name;
    json_object_foreach (skills, name, entry) {
        const char *spec = spec_of(arena, entry);
        if (!spec) {
            SW_PUSH(arena, &out->left_out,
                    sw_arena_format(arena, "`%s`, which comes from neither git nor a folder", name));
            continue;
        }
        size_t *position = sw_map_find(&positions, spec);
        if (!position) {
            position = SW_ARENA_NEW(arena, size_t);
            *position = out->sources.count;
            sw_map_put(arena, &positions, spec, position);
            SW_PUSH(arena, &out->sources, (sw_import_source){.spec = spec});
        }
        /* The path tells apart two skills of one name. */
        const char *path = sw_json_text(entry, "skillPath");
        const bool by_path = path && spec[0] != '.' && spec[0] != '/';
        SW_PUSH(arena, &out->sources.items[*position].skills,
                by_path ? sw_arena_format(arena, "./%s", path) : sw_arena_text(arena, name));
        const char *folder = sw_name_from_title(arena, sw_str_from(name));
        if (folder)
            SW_PUSH(arena, &out->copies,
                    (sw_import_copy){sw_name_flatten(arena, folder),
                                     sw_arena_text(arena, sw_json_text(entry, "computedHash"))});
    }
    return true;
}

/* JavaScript's localeCompare, for ASCII. Any other byte sorts last, which at worst makes a copy look edited. */
static int collation_rank(char c)
{
    static const char order[] = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";
    const char *place = strchr(order, c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
    return !c ? -1 : place ? (int)(place - order) : (int)sizeof order + (unsigned char)c;
}

static int compare_as_javascript(const void *left, const void *right)
{
    const char *a = ((const sw_file_entry *)left)->path, *b = ((const sw_file_entry *)right)->path;
    size_t i = 0;
    while (a[i] && collation_rank(a[i]) == collation_rank(b[i]))
        i++;
    const int difference = collation_rank(a[i]) - collation_rank(b[i]);
    return difference ? difference : strcmp(b, a);
}

bool sw_import_copy_is_unedited(const char *folder, const char *hash)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_tree) tree = NULL;
    sw_digest recorded;
    sw_file_list files;
    if (!sw_digest_parse(sw_str_from(hash), &recorded) || !sw_tree_open_folder(AT_FDCWD, folder, NULL, &tree, NULL) ||
        !sw_tree_list(tree, NULL, arena, &files, NULL))
        return false;
    SW_SORT(&files, compare_as_javascript);
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    SW_EACH (file, &files) {
        SW_AUTO_BUF sw_buf bytes = {0};
        if (!sw_file_read(AT_FDCWD, sw_arena_format(arena, "%s/%s", folder, file->path), file->size, &bytes, NULL))
            return false;
        sw_hasher_add(&hasher, file->path, strlen(file->path));
        sw_hasher_add(&hasher, sw_buf_text(&bytes), bytes.length);
    }
    const sw_digest actual = sw_hasher_finish(&hasher);
    return sw_digest_equal(&recorded, &actual);
}
