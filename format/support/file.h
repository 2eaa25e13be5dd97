/* Files and folders. A `path` is relative to `dir_fd`, which may be AT_FDCWD. Errors name the path and keep errno. */
#pragma once
#include "format/support/error.h"
#include "format/support/vec.h"
#include <fcntl.h>
#include <sys/stat.h>

/* Appends a whole plain file to `out`. More than `max_bytes` is an error with the code "too_large". */
SW_MUST_CHECK bool sw_file_read(int dir_fd, const char *path, size_t max_bytes, sw_buf *out, sw_error **err);
/* The same, but a missing file sets *found (which may be NULL) to false and is no error. */
SW_MUST_CHECK bool sw_file_read_optional(int dir_fd, const char *path, size_t max_bytes, sw_buf *out, bool *found,
                                         sw_error **err);
int sw_fd_own(sw_arena *arena, int fd); /* Closes it with the arena. Returns `fd`, which may be -1. */
SW_MUST_CHECK bool sw_fd_read_all(int fd, size_t max_bytes, sw_buf *out, sw_error **err); /* Pipes too. */
SW_MUST_CHECK bool sw_fd_write_all(int fd, sw_str bytes, sw_error **err);

enum {
    SW_WRITE_SYNC = 1,       /* Survives power loss: for what cannot be made again. */
    SW_WRITE_PRIVATE = 2,    /* Mode 0600, and 0700 for folders that it makes. */
    SW_WRITE_EXECUTABLE = 4, /* Mode 0777 before the umask. */
    SW_WRITE_NEW = 8,        /* Fails with EEXIST in place of replacing. */
};
/* Writes a temporary file and renames it, so readers see the old or the new. Makes missing parent folders. */
SW_MUST_CHECK bool sw_file_write(int dir_fd, const char *path, sw_str bytes, unsigned flags, sw_error **err);

/* With no temporary file, for one that nobody reads until it is whole, or whose readers can tell. */
SW_MUST_CHECK bool sw_file_write_in_place(int dir_fd, const char *path, sw_str bytes, sw_error **err);

/* sw_file_write in steps, for content that is streamed: `SW_AUTO_STAGED sw_staged_file file = {0};`, open it, write to
 * `fd`, commit. One that is not committed is removed at scope exit. */
typedef struct {
    int fd, dir_fd;
    unsigned flags;
    char *temporary_path;
} sw_staged_file;
#define SW_AUTO_STAGED __attribute__((cleanup(sw_staged_file_release)))
SW_MUST_CHECK bool sw_staged_file_open(int dir_fd, const char *near_path, unsigned flags, sw_staged_file *file,
                                       sw_error **err);
SW_MUST_CHECK bool sw_staged_file_commit(sw_staged_file *file, const char *path, sw_error **err);
void sw_staged_file_release(sw_staged_file *file);

bool sw_file_exists(int dir_fd, const char *path); /* Of any kind; a dangling link counts. */
bool sw_dir_exists(int dir_fd, const char *path);  /* Follows links. */

SW_MUST_CHECK bool sw_dir_open(int dir_fd, const char *path, int *out_fd, sw_error **err);
SW_MUST_CHECK bool sw_dir_make(int dir_fd, const char *path, mode_t mode, sw_error **err); /* As `mkdir -p`. */
SW_MUST_CHECK bool sw_dir_make_parent(int dir_fd, const char *path, mode_t mode, sw_error **err);
SW_MUST_CHECK bool sw_dir_sync(int dir_fd, const char *path, sw_error **err);
/* The names in a folder, sorted by bytes. A missing folder is empty. */
SW_MUST_CHECK bool sw_dir_list(int dir_fd, const char *path, sw_arena *arena, sw_strings *out, sw_error **err);
/* As `rm -rf`: follows no link, and a missing path is no error. */
bool sw_path_remove(int dir_fd, const char *path, sw_error **err);
bool sw_dir_empty(int dir_fd, const char *path, sw_error **err); /* The same, but the folder itself stays. */

/* Takes an exclusive lock on a file, making it if needed, and waits for it. Closing *out_fd releases it. */
SW_MUST_CHECK bool sw_file_lock(int dir_fd, const char *path, int *out_fd, sw_error **err);

/* A private folder inside `parent` (NULL: $TMPDIR or /tmp) that is removed, with its contents, with the arena. */
SW_MUST_CHECK bool sw_dir_make_temporary(sw_arena *arena, const char *parent, const char **out, sw_error **err);
