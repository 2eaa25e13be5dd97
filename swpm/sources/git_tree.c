/* A commit's folders as trees, through libgit2. */
#include "swpm/sources/git_tree.h"
#include "format/support/map.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "swpm/sources/git_library.h"
#include "swpm/sources/git_refs.h"
#include "swpm/sources/git_stream.h"

enum { MAX_LINKS_FOLLOWED = 16, MAX_ENTRIES_WALKED = 1000000 };

/* A file, folder, link or submodule. Folders are read once, when first entered. */
typedef struct node {
    const char *name;
    git_oid id;
    git_filemode_t mode;
    struct node *parent;
    sw_map *children; /* From name to node. */
} node;

struct sw_git_commit {
    const sw_git_library *git;
    sw_arena *arena;
    sw_git_clone clone;
    git_odb *objects;
    git_repository *repository;
    char id[SW_GIT_COMMIT_LENGTH + 1];
    node top;
    size_t folders_read, entries_read;
};

typedef struct {
    sw_tree base;
    sw_git_commit *commit;
    node *folder;
} commit_tree;

typedef struct {
    sw_git_commit *commit;
    const sw_tree_visitor *visitor;
    sw_buf path;
    size_t entries;
} tree_walk;

typedef struct {
    const char *name;
    const char *order; /* A folder's name ends in `/` here, which puts whole paths in order. */
    node *target;      /* NULL for a link that leads nowhere in the commit. */
} step;

static void commit_release(void *object)
{
    sw_git_commit *commit = object;
    commit->git->git_repository_free(commit->repository);
    commit->git->git_odb_free(commit->objects);
}

static bool peel(sw_git_commit *commit, const char *id, sw_error **err)
{
    const sw_git_library *git = commit->git;
    git_oid oid;
    git_object *named = NULL, *peeled = NULL;
    const bool found = git->git_oid_fromstr(&oid, id) == 0 &&
                       git->git_object_lookup(&named, commit->repository, &oid, GIT_OBJECT_ANY) == 0 &&
                       git->git_object_peel(&peeled, named, GIT_OBJECT_COMMIT) == 0;
    if (found) {
        git->git_oid_tostr(commit->id, sizeof commit->id, git->git_object_id(peeled));
        commit->top = (node){.id = *git->git_commit_tree_id((git_commit *)peeled), .mode = GIT_FILEMODE_TREE};
    }
    git->git_object_free(named);
    git->git_object_free(peeled);
    return found || sw_git_library_error(git, err);
}

bool sw_git_commit_open(sw_arena *arena, const sw_git_clone *clone, const char *id, sw_git_commit **out, sw_error **err)
{
    const sw_git_library *git = sw_git_library_load(err);
    if (!git)
        return false;
    sw_git_commit *commit = sw_arena_own(arena, SW_ARENA_NEW(arena, sw_git_commit), commit_release);
    *commit = (sw_git_commit){.git = git, .arena = arena, .clone = *clone};
    *out = commit;
    /* Objects alone make a repository with no configuration, attributes or replacements. */
    if (git->git_odb_open(&commit->objects, sw_path_join(arena, clone->git_dir, "objects")) != 0 ||
        git->git_repository_wrap_odb(&commit->repository, commit->objects) != 0)
        return sw_git_library_error(git, err);
    return peel(commit, id, err) || sw_error_wrap(err, "cannot read the commit %s", id);
}

const char *sw_git_commit_id(const sw_git_commit *commit)
{
    return commit->id;
}

/* A few objects that name each other many times can describe billions of files. */
static bool refuse_size(sw_error **err)
{
    return sw_error_refuse(err, "too_large", "the commit has more than %d folders or %d files", SW_GIT_MAX_FOLDERS,
                           MAX_ENTRIES_WALKED);
}

static bool read_folder(sw_git_commit *commit, node *folder, sw_error **err)
{
    if (folder->children)
        return true;
    if (++commit->folders_read > SW_GIT_MAX_FOLDERS || commit->entries_read > MAX_ENTRIES_WALKED)
        return refuse_size(err);
    const sw_git_library *git = commit->git;
    git_tree *tree;
    if (git->git_tree_lookup(&tree, commit->repository, &folder->id) != 0)
        return sw_git_library_error(git, err);
    folder->children = SW_ARENA_NEW(commit->arena, sw_map);
    for (size_t i = 0; i < git->git_tree_entrycount(tree); i++, commit->entries_read++) {
        const git_tree_entry *entry = git->git_tree_entry_byindex(tree, i);
        node *child = SW_ARENA_NEW(commit->arena, node);
        *child = (node){.name = sw_arena_text(commit->arena, git->git_tree_entry_name(entry)),
                        .id = *git->git_tree_entry_id(entry),
                        .mode = git->git_tree_entry_filemode(entry),
                        .parent = folder};
        sw_map_put(commit->arena, folder->children, child->name, child);
    }
    git->git_tree_free(tree);
    return true;
}

static bool measure_blob(sw_git_commit *commit, const node *file, size_t max_bytes, size_t *size, sw_error **err)
{
    git_object_t type;
    if (commit->git->git_odb_read_header(size, &type, commit->objects, &file->id) != 0)
        return sw_git_library_error(commit->git, err);
    return *size <= max_bytes ||
           sw_error_refuse(err, "too_large", "`%s` is larger than %s", file->name, sw_size_text(max_bytes).text);
}

static bool load_blob(sw_git_commit *commit, const node *file, git_odb_object **out, sw_error **err)
{
    return commit->git->git_odb_read(out, commit->objects, &file->id) == 0 || sw_git_library_error(commit->git, err);
}

static bool read_blob(sw_git_commit *commit, const node *file, size_t max_bytes, git_odb_object **out, sw_error **err)
{
    size_t size;
    return measure_blob(commit, file, max_bytes, &size, err) && load_blob(commit, file, out, err);
}

static sw_str blob_bytes(const sw_git_commit *commit, git_odb_object *blob)
{
    return (sw_str){commit->git->git_odb_object_data(blob), commit->git->git_odb_object_size(blob)};
}

static bool look_up(sw_git_commit *commit, sw_str path, size_t *links_left, node **at, sw_error **err);

/* Moves *at from a link to what it names, or to NULL. */
static bool follow(sw_git_commit *commit, size_t *links_left, node **at, sw_error **err)
{
    if (!*at || (*at)->mode != GIT_FILEMODE_LINK)
        return true;
    git_odb_object *blob;
    if (!read_blob(commit, *at, SW_TREE_MAX_PATH, &blob, err))
        return false;
    const sw_str target = blob_bytes(commit, blob);
    const bool stays_inside = *links_left > 0 && !sw_str_starts_with(target, "/");
    *at = stays_inside ? (*at)->parent : NULL;
    *links_left -= stays_inside;
    const bool done = look_up(commit, target, links_left, at, err);
    commit->git->git_odb_object_free(blob);
    return done;
}

/* Moves *at along `path`, or to NULL. */
static bool look_up(sw_git_commit *commit, sw_str path, size_t *links_left, node **at, sw_error **err)
{
    for (sw_str part; *at && sw_str_next(&path, '/', &part);) {
        if ((*at)->mode != GIT_FILEMODE_TREE) {
            *at = NULL;
        } else if (sw_str_is(part, "..")) {
            *at = (*at)->parent;
        } else if (part.length && !sw_str_is(part, ".")) {
            if (!read_folder(commit, *at, err))
                return false;
            *at = sw_map_get((*at)->children, part);
            if (!follow(commit, links_left, at, err))
                return false;
        }
    }
    return true;
}

static bool open_folder(sw_git_commit *commit, const char *path, node **out, sw_error **err)
{
    size_t links_left = MAX_LINKS_FOLLOWED;
    *out = &commit->top;
    if (!look_up(commit, sw_str_from(path), &links_left, out, err))
        return false;
    if (!*out || (*out)->mode != GIT_FILEMODE_TREE)
        return sw_error_raise(err, SW_FAILED, "not_found", "commit %.12s has no folder `%s`", commit->id, path);
    return read_folder(commit, *out, err);
}

bool sw_git_commit_list(sw_git_commit *commit, const char *path, sw_folder_listing *out, sw_error **err)
{
    node *folder;
    if (!open_folder(commit, path, &folder, err))
        return false;
    *out = (sw_folder_listing){0};
    SW_EACH (entry, &folder->children->entries) {
        const node *child = entry->value;
        SW_PUSH(commit->arena, child->mode == GIT_FILEMODE_TREE ? &out->folders : &out->files, child->name);
    }
    return true;
}

bool sw_git_commit_read(sw_git_commit *commit, const char *path, size_t max_bytes, sw_buf *out)
{
    size_t links_left = MAX_LINKS_FOLLOWED;
    node *file = &commit->top;
    git_odb_object *blob;
    if (!look_up(commit, sw_str_from(path), &links_left, &file, NULL) || !file || file->mode == GIT_FILEMODE_TREE ||
        !read_blob(commit, file, max_bytes, &blob, NULL))
        return false;
    sw_buf_add(out, blob_bytes(commit, blob));
    commit->git->git_odb_object_free(blob);
    return true;
}

static bool visit_file(tree_walk *walk, const node *file, sw_error **err)
{
    const char *path = walk->path.data;
    if (!file || file->mode == GIT_FILEMODE_COMMIT)
        return sw_tree_refuse_irregular(path, file ? "a git submodule" : "a symbolic link to nothing in the repository",
                                        err);
    size_t size;
    if (!measure_blob(walk->commit, file, SW_GIT_MAX_FILE_BYTES, &size, err))
        return false;
    sw_tree_file visited = {.path = path, .size = size, .executable = file->mode == GIT_FILEMODE_BLOB_EXECUTABLE};
    if (size > SW_GIT_LARGE_FILE_BYTES) {
        char id[SW_GIT_COMMIT_LENGTH + 1];
        walk->commit->git->git_oid_tostr(id, sizeof id, &file->id);
        return sw_git_stream_visit(&walk->commit->clone, id, visited, walk->visitor, err);
    }
    git_odb_object *blob;
    if (!load_blob(walk->commit, file, &blob, err))
        return false;
    visited.bytes = blob_bytes(walk->commit, blob);
    const bool done = walk->visitor->visit(walk->visitor->user, &visited, err);
    walk->commit->git->git_odb_object_free(blob);
    return done;
}

static bool is_folder(const node *target)
{
    return target && target->mode == GIT_FILEMODE_TREE;
}

static int compare_steps(const void *a, const void *b)
{
    return strcmp(((const step *)a)->order, ((const step *)b)->order);
}

static bool walk_folder(tree_walk *walk, node *folder, size_t depth, sw_error **err)
{
    if (depth >= SW_TREE_MAX_DEPTH)
        return sw_error_refuse(err, "unsafe_path",
                               "the folder `%.200s` is nested more than %zu deep, or links to itself", walk->path.data,
                               depth);
    if (!read_folder(walk->commit, folder, err))
        return false;
    if ((walk->entries += folder->children->entries.count) > MAX_ENTRIES_WALKED)
        return refuse_size(err);

    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_VEC(step) steps = {0};
    SW_EACH (entry, &folder->children->entries) {
        step next = {.name = entry->key.data, .target = entry->value};
        size_t links_left = MAX_LINKS_FOLLOWED;
        if (!follow(walk->commit, &links_left, &next.target, err))
            return false;
        next.order = is_folder(next.target) ? sw_arena_format(arena, "%s/", next.name) : next.name;
        /* A folder on disk leaves out the same, so a skill has one digest from either. */
        if (!sw_equal(next.name, "__pycache__") && !sw_equal(next.name, ".swpm"))
            SW_PUSH(arena, &steps, next);
    }
    SW_SORT(&steps, compare_steps);

    const size_t prefix_length = walk->path.length;
    SW_EACH (next, &steps) {
        sw_buf_set_length(&walk->path, prefix_length);
        sw_buf_add_text(&walk->path, next->name);
        if (!walk->visitor->wants(walk->visitor->user, walk->path.data, is_folder(next->target)))
            continue;
        if (is_folder(next->target))
            sw_buf_add_char(&walk->path, '/');
        if (!(is_folder(next->target) ? walk_folder(walk, next->target, depth + 1, err)
                                      : visit_file(walk, next->target, err)))
            return false;
    }
    return true;
}

static bool commit_tree_walk(sw_tree *base, const sw_tree_visitor *visitor, sw_error **err)
{
    const commit_tree *tree = (commit_tree *)base;
    tree_walk walk = {.commit = tree->commit, .visitor = visitor};
    const bool done = walk_folder(&walk, tree->folder, 0, err);
    sw_buf_release(&walk.path);
    return done;
}

static void commit_tree_free(sw_tree *tree)
{
    free(tree);
}

bool sw_git_commit_tree(sw_git_commit *commit, const char *path, sw_tree **out, sw_error **err)
{
    node *folder;
    if (!open_folder(commit, path, &folder, err))
        return false;
    commit_tree *tree = SW_NEW(commit_tree);
    *tree =
        (commit_tree){.base = {.walk = commit_tree_walk, .free = commit_tree_free}, .commit = commit, .folder = folder};
    *out = &tree->base;
    return true;
}
