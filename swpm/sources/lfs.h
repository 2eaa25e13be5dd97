/* Git LFS pointers, which a commit holds in place of large files. */
#pragma once
#include "format/tree.h"

/* Refuses, with the code "lfs_pointer", a tree in which one stands for a file. `files` lists the tree. */
SW_MUST_CHECK bool sw_lfs_check(sw_tree *tree, const sw_file_list *files, sw_error **err);
