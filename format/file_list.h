/* The files of a skill: which paths are safe, the limits, and the content digest that identifies them. */
#pragma once
#include "format/support/json.h"
#include "format/support/sha256.h"

enum { SW_TREE_MAX_FILES = 20000, SW_TREE_MAX_DEPTH = 32, SW_TREE_MAX_PATH = 1024, SW_TREE_MAX_NAME = 255 };
#define SW_TREE_MAX_BYTES ((uint64_t)2 << 30)

typedef struct {
    const char *path; /* Relative, with `/`, in the bytes that it has on disk. */
    uint64_t size;
    bool executable;
    bool irregular; /* A link, pipe or device, with no size or digest. See sw_folder_options.everything. */
    sw_digest digest;
} sw_file_entry;

typedef SW_VEC(sw_file_entry) sw_file_list; /* Sorted by path, wherever this library returns one. */

/* Refuses, with the code "unsafe_path": an absolute path; an empty, `.`, `..` or `.git` part; a backslash or control
 * character; what is not UTF-8; and what passes the limits. */
SW_MUST_CHECK bool sw_file_path_check(const char *path, sw_error **err);

void sw_file_list_sort(sw_file_list *files);
/* Refuses two paths that some file system would take for one: by case or Unicode form, or as a file and a folder. */
SW_MUST_CHECK bool sw_file_list_check_collisions(const sw_file_list *files, sw_error **err);
const sw_file_entry *sw_file_list_find(const sw_file_list *files, const char *path); /* NULL when absent. */
uint64_t sw_file_list_size(const sw_file_list *files);

/* A release's identity. The list may be in any order. */
sw_digest sw_content_digest(const sw_file_list *files);

#define SW_CONTENT_PREFIX "tree1:"
typedef struct {
    char text[sizeof(SW_CONTENT_PREFIX) + SW_DIGEST_HEX_LENGTH];
} sw_content_text;
sw_content_text sw_content_digest_text(const sw_digest *digest); /* "tree1:" and 64 hex digits. */
SW_MUST_CHECK bool sw_content_digest_parse(sw_str text, sw_digest *out);

typedef enum { SW_FILE_ADDED, SW_FILE_REMOVED, SW_FILE_EDITED, SW_FILE_MODE_CHANGED } sw_file_change_kind;
typedef struct {
    sw_file_change_kind kind; /* A file whose bytes and mode both changed is edited. */
    const char *path;
    const sw_file_entry *before, *after; /* Into the two lists; NULL where there is none. */
} sw_file_change;
typedef SW_VEC(sw_file_change) sw_file_changes;

sw_file_changes sw_file_list_compare(sw_arena *arena, const sw_file_list *before, const sw_file_list *after);
const char *sw_file_change_name(sw_file_change_kind kind); /* "added", "removed", "edited", "mode" */
/* Python's cache, which appears by itself and is never an edit: *.pyc inside a `__pycache__`. */
bool sw_file_is_bytecode(const char *path);
