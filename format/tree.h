/* One way to read a skill's files, be they in a folder, a package, git or memory. One thread at a time per tree. */
#pragma once
#include "format/file_list.h"

typedef struct sw_tree sw_tree;
enum { SW_TREE_PIECE_BYTES = 1 << 20 };

/* A file during a walk. */
typedef struct sw_tree_file {
    const char *path;
    uint64_t size;
    bool executable, irregular;
    /* Gives the next bytes, which last until the next call, and an empty chunk at the end.
     * NULL when `bytes` is the whole file. Readers call sw_tree_file_next. */
    bool (*next)(struct sw_tree_file *file, sw_str *chunk, sw_error **err);
    void *source;
    sw_str bytes;
    bool chunk_lasts; /* The one just given lasts until the tree or its reader is next walked or freed. */
} sw_tree_file;

SW_MUST_CHECK bool sw_tree_file_next(sw_tree_file *file, sw_str *chunk, sw_error **err);
SW_MUST_CHECK bool sw_tree_file_read(sw_tree_file *file, size_t max_bytes, sw_buf *out, sw_error **err); /* Appends. */

typedef struct {
    /* Optional. A tree asks before it spends anything on a file or enters a folder; it need not ask about folders. */
    bool (*wants)(void *user, const char *path, bool is_folder);
    bool (*visit)(void *user, sw_tree_file *file, sw_error **err); /* Need not read the file. False ends the walk. */
    void *user;
} sw_tree_visitor;

/* A kind of tree starts its struct with this one. */
struct sw_tree {
    /* Visits the files in order of their paths' bytes (a package: as stored), and refuses a wanted link or device with
     * sw_tree_refuse_irregular. `wants` is never NULL here. Paths and limits are checked by sw_tree_walk. */
    bool (*walk)(sw_tree *tree, const sw_tree_visitor *visitor, sw_error **err);
    void (*free)(sw_tree *tree);
    bool lenient; /* Its paths and size are not checked: it is only being looked at. */
};

void sw_tree_free(sw_tree *tree); /* Accepts NULL. */
SW_DEFINE_AUTO(sw_tree, sw_tree_free)
bool sw_tree_refuse_irregular(const char *path, const char *what, sw_error **err); /* `what`: "a symbolic link" */

typedef struct {
    /* For inspecting an installed copy: nothing is left out or refused, and links and devices are listed as irregular.
     * Otherwise `.git`, `.swpm` and `__pycache__` are left out. */
    bool everything;
    bool (*ignore)(void *user, const char *path, bool is_folder, bool *left_out, sw_error **err); /* Optional. */
    void *user;
} sw_folder_options;

/* Follows a link at `path` itself, and none inside. `options` may be NULL. */
SW_MUST_CHECK bool sw_tree_open_folder(int dir_fd, const char *path, const sw_folder_options *options, sw_tree **out,
                                       sw_error **err);
/* An empty tree in memory, and a way to copy a file into it. A later file replaces one with the same path. */
sw_tree *sw_tree_new_memory(void);
void sw_tree_add(sw_tree *tree, const char *path, sw_str bytes, bool executable);

/* Any number of times. A visitor meets only safe paths, within the limits of file_list.h. */
SW_MUST_CHECK bool sw_tree_walk(sw_tree *tree, const sw_tree_visitor *visitor, sw_error **err);
/* Appends one file. A missing one sets *found to false, or is an error ("not_found") when `found` is NULL. */
SW_MUST_CHECK bool sw_tree_read(sw_tree *tree, const char *path, size_t max_bytes, sw_buf *out, bool *found,
                                sw_error **err);

typedef struct {
    /* Optional. Files that `keep` accepts are also copied into the memory tree `kept`, so that with sw_skill_reads
     * one pass both unpacks and loads a skill. */
    bool (*keep)(const char *path);
    sw_tree *kept;
    /* Optional: shown each file's bytes as they pass, so that sw_scan_text needs no second pass. A file above
     * SW_TREE_PIECE_BYTES comes in pieces that end at lines; `first_line` counts from 1. */
    void (*inspect)(void *user, const char *path, sw_str piece, size_t first_line);
    void *user;
    bool threads; /* A large tree may use all cores. `keep` and `inspect` are then called on several threads. */
    uint64_t expected_bytes; /* Optional: lets those threads start with the first file. */
} sw_tree_pass_options;

/* Hashes every file and checks for collisions. `options` may be NULL. */
SW_MUST_CHECK bool sw_tree_list(sw_tree *tree, const sw_tree_pass_options *options, sw_arena *arena, sw_file_list *out,
                                sw_error **err);
/* The same, while creating each file once in the empty folder `dir_fd`. Syncs nothing. After a failure the caller
 * removes the folder. */
SW_MUST_CHECK bool sw_tree_unpack(sw_tree *tree, int dir_fd, const sw_tree_pass_options *options, sw_arena *arena,
                                  sw_file_list *out, sw_error **err);
