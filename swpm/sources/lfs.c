/* Looks for Git LFS pointers among the files that have the size of one. */
#include "swpm/sources/lfs.h"

/* A pointer has three short lines. */
#define POINTER_START "version https://git-lfs."
enum { POINTER_MIN_BYTES = 120, POINTER_MAX_BYTES = 140 };

static bool has_pointer_size(const sw_file_entry *file)
{
    return file && file->size >= POINTER_MIN_BYTES && file->size <= POINTER_MAX_BYTES;
}

static bool may_be_pointer(void *files, const char *path, bool is_folder)
{
    return is_folder || has_pointer_size(sw_file_list_find(files, path));
}

static bool check_file(void *files, sw_tree_file *file, sw_error **err)
{
    (void)files;
    SW_AUTO_BUF sw_buf text = {0};
    if (!sw_tree_file_read(file, POINTER_MAX_BYTES, &text, err))
        return false;
    if (!sw_str_starts_with(sw_buf_view(&text), POINTER_START))
        return true;
    sw_error_raise(err, SW_FAILED, "lfs_pointer", "`%s` is only a pointer to a file in Git LFS", file->path);
    return sw_error_hint(err, "run `git lfs pull` in a clone of the repository, and use the skill's folder there");
}

bool sw_lfs_check(sw_tree *tree, const sw_file_list *files, sw_error **err)
{
    SW_EACH (file, files) {
        if (has_pointer_size(file))
            return sw_tree_walk(tree, &(sw_tree_visitor){may_be_pointer, check_file, (void *)files}, err);
    }
    return true;
}
