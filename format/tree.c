/* What all trees share: a walk that checks paths and limits, and reading files. */
#include "format/tree.h"

void sw_tree_free(sw_tree *tree)
{
    if (tree)
        tree->free(tree);
}

bool sw_tree_refuse_irregular(const char *path, const char *what, sw_error **err)
{
    sw_error_refuse(err, "unsafe_file", "`%.200s` is %s", path, what);
    return sw_error_hint(
        err, "a skill holds plain files and folders only; its author must remove this, or put a copy in its place");
}

bool sw_tree_file_next(sw_tree_file *file, sw_str *chunk, sw_error **err)
{
    if (file->next)
        return file->next(file, chunk, err);
    *chunk = file->bytes;
    file->bytes = (sw_str){0};
    return true;
}

bool sw_tree_file_read(sw_tree_file *file, size_t max_bytes, sw_buf *out, sw_error **err)
{
    if (file->size > max_bytes)
        return sw_error_raise(err, SW_FAILED, "too_large", "`%s` is larger than %zu KiB", file->path,
                              max_bytes / SW_KIB);
    for (sw_str chunk; sw_tree_file_next(file, &chunk, err); sw_buf_add(out, chunk))
        if (chunk.length == 0)
            return true;
    return false;
}

typedef struct {
    const sw_tree_visitor *visitor;
    bool lenient;
    size_t files;
    uint64_t bytes;
} checked_walk;

static bool checked_wants(void *user, const char *path, bool is_folder)
{
    const sw_tree_visitor *visitor = ((const checked_walk *)user)->visitor;
    return !visitor->wants || visitor->wants(visitor->user, path, is_folder);
}

static bool checked_visit(void *user, sw_tree_file *file, sw_error **err)
{
    checked_walk *walk = user;
    if (!walk->lenient) {
        if (!sw_file_path_check(file->path, err))
            return false;
        if (++walk->files > SW_TREE_MAX_FILES)
            return sw_error_refuse(err, "too_large", "it has more than %d files", SW_TREE_MAX_FILES);
        if (file->size > SW_TREE_MAX_BYTES - walk->bytes)
            return sw_error_refuse(err, "too_large", "with `%s` its files pass 2 GiB", file->path);
        walk->bytes += file->size;
    }
    return walk->visitor->visit(walk->visitor->user, file, err);
}

bool sw_tree_walk(sw_tree *tree, const sw_tree_visitor *visitor, sw_error **err)
{
    checked_walk walk = {.visitor = visitor, .lenient = tree->lenient};
    return tree->walk(tree, &(sw_tree_visitor){.wants = checked_wants, .visit = checked_visit, .user = &walk}, err);
}

typedef struct {
    const char *path;
    size_t max_bytes;
    sw_buf *out;
    bool found;
} file_search;

static bool search_wants(void *user, const char *path, bool is_folder)
{
    sw_str rest = sw_str_from(((const file_search *)user)->path);
    return sw_str_take_prefix(&rest, path) && (is_folder ? sw_str_starts_with(rest, "/") : rest.length == 0);
}

static bool search_visit(void *user, sw_tree_file *file, sw_error **err)
{
    file_search *search = user;
    search->found = true;
    return sw_tree_file_read(file, search->max_bytes, search->out, err);
}

bool sw_tree_read(sw_tree *tree, const char *path, size_t max_bytes, sw_buf *out, bool *found, sw_error **err)
{
    file_search search = {.path = path, .max_bytes = max_bytes, .out = out};
    if (!sw_tree_walk(tree, &(sw_tree_visitor){.wants = search_wants, .visit = search_visit, .user = &search}, err))
        return false;
    if (found)
        *found = search.found;
    return found || search.found || sw_error_raise(err, SW_FAILED, "not_found", "it has no file `%s`", path);
}
