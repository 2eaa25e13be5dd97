/* Reads a process's descendants from /proc. */
#include "swpm/run/family.h"
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROC_PATH_BYTES = 64, PROC_TEXT_BYTES = 4096, LINKS_WITH_ONE_THREAD = 3 };

static int open_of_process(pid_t process, const char *name)
{
    char path[PROC_PATH_BYTES];
    (void)snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static int open_children(pid_t process, long thread)
{
    char path[PROC_PATH_BYTES];
    (void)snprintf(path, sizeof path, "/proc/%d/task/%ld/children", process, thread);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static void read_and_close(int fd, char out[PROC_TEXT_BYTES])
{
    const ssize_t length = fd < 0 ? 0 : read(fd, out, PROC_TEXT_BYTES - 1);
    out[length < 0 ? 0 : length] = '\0';
    if (fd >= 0)
        close(fd);
}

static size_t add_children(pid_t process, pid_t *out, size_t count, size_t capacity)
{
    const int fd = open_of_process(process, "task");
    DIR *threads = fd < 0 ? NULL : fdopendir(fd);
    if (!threads)
        return count;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        if (entry->d_name[0] == '.')
            continue;
        char text[PROC_TEXT_BYTES];
        read_and_close(open_children(process, strtol(entry->d_name, NULL, 10)), text);
        /* A space follows each number, so one that was cut short is not taken for another process. */
        char *rest = text;
        for (long child; count < capacity && (child = strtol(rest, &rest, 10)) > 0 && *rest == ' ';)
            out[count++] = (pid_t)child;
    }
    closedir(threads);
    return count;
}

size_t sw_family_list(pid_t ancestor, pid_t *out, size_t capacity)
{
    size_t count = add_children(ancestor, out, 0, capacity);
    for (size_t i = 0; i < count && count < capacity; i++)
        count = add_children(out[i], out, count, capacity);
    return count;
}

uint64_t sw_family_member_bytes(pid_t member)
{
    static const char label[] = "\nPss:";
    char text[PROC_TEXT_BYTES];
    read_and_close(open_of_process(member, "smaps_rollup"), text);
    const char *found = strstr(text, label);
    return found ? strtoull(found + sizeof label - 1, NULL, 10) * 1024 : 0;
}

sw_family_watch sw_family_watch_open(pid_t parent, pid_t child)
{
    return (sw_family_watch){.parent = parent,
                             .parents_children = open_children(parent, parent),
                             .own_children = open_children(child, child),
                             .own_threads = open_of_process(child, "task")};
}

bool sw_family_watch_is_alone(const sw_family_watch *watch)
{
    struct stat threads;
    if (fstat(watch->own_threads, &threads) != 0)
        return false;
    if (threads.st_nlink != LINKS_WITH_ONE_THREAD) {
        pid_t family[2];
        return sw_family_list(watch->parent, family, 2) == 1;
    }

    /* In this order, because an orphan moves from the first list to the second. */
    char text[PROC_PATH_BYTES];
    if (pread(watch->own_children, text, sizeof text, 0) != 0)
        return false;
    const ssize_t length = pread(watch->parents_children, text, sizeof text, 0);
    return length > 0 && memchr(text, ' ', (size_t)length) == text + length - 1;
}

void sw_family_watch_close(sw_family_watch *watch)
{
    const int fds[] = {watch->parents_children, watch->own_children, watch->own_threads};
    for (size_t i = 0; i < sizeof fds / sizeof *fds; i++)
        if (fds[i] >= 0)
            close(fds[i]);
    *watch = (sw_family_watch){.parents_children = -1, .own_children = -1, .own_threads = -1};
}
