/* Tells, with one stat, whether a small file that was read has changed since. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    int64_t inode, size, seconds, nanoseconds; /* All 0 for a missing file. */
} sw_file_stamp;

/* Take it before reading the file. */
static inline sw_file_stamp sw_file_stamp_take(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (sw_file_stamp){0};
    return (sw_file_stamp){(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

static inline bool sw_file_stamp_holds(const char *path, const sw_file_stamp *stamp)
{
    const sw_file_stamp now = sw_file_stamp_take(path);
    return memcmp(&now, stamp, sizeof now) == 0;
}
