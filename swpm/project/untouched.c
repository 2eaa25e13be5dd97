/* Checks a prefix's fingerprints in the background. */
#include "swpm/project/untouched.h"
#include "format/support/file.h"
#include "format/support/parallel.h"
#include "format/support/path.h"
#include "swpm/project/copy.h"

enum { RECORDS_PER_JOB = 8 };

/* The shortest way to a copy's files. Each thread opens its own, since sharing a descriptor would slow them. */
typedef struct {
    sw_str path;
    int fd;
} parent_folder;

typedef struct {
    sw_arena *arena;
    SW_VEC(parent_folder) parents;
} searcher;

struct sw_untouched {
    sw_arena *arena;
    const sw_prefix *prefix;
    sw_pool *pool;
    bool **flags; /* By record, then by copy. */
    searcher searchers[SW_MAX_WORKERS];
};

/* No fingerprint holds under the -1 of a folder that cannot be opened. */
static int open_parent(searcher *self, const char *root, sw_str path)
{
    SW_EACH (parent, &self->parents)
        if (sw_str_equal(parent->path, path))
            return parent->fd;
    int fd;
    if (!sw_dir_open(AT_FDCWD, sw_path_join(self->arena, root, sw_arena_str(self->arena, path)), &fd, NULL))
        fd = -1;
    SW_PUSH(self->arena, &self->parents, (parent_folder){path, sw_fd_own(self->arena, fd)});
    return fd;
}

static bool check_records(void *user, size_t index, size_t worker, sw_error **err)
{
    (void)err;
    sw_untouched *search = user;
    const sw_prefix *prefix = search->prefix;
    for (size_t at = index * RECORDS_PER_JOB; at < SW_MIN((index + 1) * RECORDS_PER_JOB, prefix->records.count); at++) {
        const sw_record *record = &prefix->records.items[at];
        SW_EACH (copy, &record->copies) {
            const int fd = open_parent(&search->searchers[worker], prefix->project->root, sw_copy_parent(copy));
            search->flags[at][copy - record->copies.items] =
                sw_copy_is_untouched(prefix, record, copy, fd, sw_path_base(copy->path));
        }
    }
    return true;
}

sw_untouched *sw_untouched_start(const sw_prefix *prefix)
{
    sw_arena *arena = sw_arena_new();
    sw_untouched *search = SW_ARENA_NEW(arena, sw_untouched);
    *search = (sw_untouched){arena, prefix, sw_pool_new(check_records, search)};
    search->flags = SW_ARENA_ARRAY(arena, bool *, prefix->records.count);
    for (size_t i = 0; i < prefix->records.count; i++)
        search->flags[i] = SW_ARENA_ARRAY(arena, bool, prefix->records.items[i].copies.count);
    for (size_t i = 0; i < SW_MAX_WORKERS; i++)
        search->searchers[i].arena = sw_arena_new_child(arena);
    for (size_t i = 0; i * RECORDS_PER_JOB < prefix->records.count; i++)
        sw_pool_submit(search->pool, i);
    return search;
}

void sw_untouched_free(sw_untouched *search)
{
    if (!search)
        return;
    sw_pool_free(search->pool);
    sw_arena_free(search->arena);
}

void sw_untouched_finish(sw_untouched *search)
{
    (void)!sw_pool_finish(search->pool, NULL); /* No job fails. */
}

const bool *sw_untouched_copies(const sw_untouched *search, const sw_record *record)
{
    return search->flags[record - search->prefix->records.items];
}
