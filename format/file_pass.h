/* What a pass over a tree does to each file. For tree_pass.c only. */
#pragma once
#include "format/tree.h"

enum { SW_NOT_UNPACKING = -1 };

/* One thread's. */
typedef struct {
    sw_tree_pass_options options;
    int dir_fd;
    sw_buf kept, piece;
    size_t piece_line;
} sw_file_pass;

/* When unpacking, the file's folder must exist. `digest` may be NULL. */
SW_MUST_CHECK bool sw_file_pass_run(sw_file_pass *pass, sw_tree_file *file, sw_digest *digest, sw_error **err);
void sw_file_pass_release(sw_file_pass *pass);
