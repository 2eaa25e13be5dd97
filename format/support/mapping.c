/* Maps whole files read-only. */
#include "format/support/mapping.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

typedef struct {
    void *address;
    size_t length;
} mapping;

static void unmap(void *object)
{
    const mapping *mapped = object;
    munmap(mapped->address, mapped->length);
}

sw_str sw_file_map(sw_arena *arena, const char *path)
{
    SW_AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return SW_STR("");
    mapping *mapped = SW_ARENA_NEW(arena, mapping);
    mapped->length = (size_t)status.st_size;
    mapped->address = mmap(NULL, mapped->length, PROT_READ, MAP_PRIVATE, fd, 0);
    if (mapped->address == MAP_FAILED)
        return SW_STR("");
    sw_arena_own(arena, mapped, unmap);
    return (sw_str){mapped->address, mapped->length};
}
