/* One pass over a tree. Small files gather in batches, which hash quicker. In a large tree, this thread reads on while
 * others deal with those. */
#include "format/file_pass.h"
#include "format/support/parallel.h"
#include <errno.h>
#include <sys/stat.h>

enum {
    ALONE_BYTES = 2 << 20, /* Threads would cost a smaller tree more than they save. */
    BATCH_BYTES = 256 * 1024,
    MAX_BATCH_BYTES = 2 * BATCH_BYTES, /* With the file that fills it. */
    BATCH_FILES = 64,
    MAX_WAITING_BATCHES = 4,
};

typedef struct {
    sw_file_entry entries[BATCH_FILES];
    size_t count;
    const char *lent[BATCH_FILES]; /* A file's bytes, where they last. */
    sw_buf bytes;                  /* Of each other file in turn. */
    bool for_pool;
} batch;

typedef struct {
    sw_file_pass passes[SW_MAX_WORKERS]; /* This thread's is the first. */
    sw_arena *arena, *scratch;
    sw_file_list files; /* Those of the pool join them at the end. */
    sw_str last_folder; /* Of the previous file. It exists, and so do its parents. */
    uint64_t bytes;
    bool may_share;
    batch filling;
    sw_pool *pool;
    batch **batches; /* The pool's. Never moved, since other threads read it. */
    size_t submitted;
} tree_pass;

/* Files come in order, so the folders that the previous file lacks are the only ones to make. */
static bool make_parents(tree_pass *pass, const char *path, sw_error **err)
{
    const char *slash = strrchr(path, '/');
    const sw_str folder = {path, slash ? (size_t)(slash - path) + 1 : 0};
    size_t shared = 0;
    while (shared < SW_MIN(folder.length, pass->last_folder.length) && path[shared] == pass->last_folder.data[shared])
        shared++;
    for (size_t end = shared; end < folder.length; end++) {
        if (path[end] != '/')
            continue;
        SW_AUTO_FREE char *parent = sw_str_dup((sw_str){path, end});
        if (mkdirat(pass->passes->dir_fd, parent, 0777) != 0 && errno != EEXIST)
            return sw_error_set_errno(err, errno, "cannot make the folder `%s`", parent);
    }
    pass->last_folder = folder;
    return true;
}

static bool run_batch(sw_file_pass *pass, batch *work, sw_error **err)
{
    sw_str texts[BATCH_FILES], rest = sw_buf_view(&work->bytes);
    sw_digest digests[BATCH_FILES];
    for (size_t i = 0; i < work->count; i++) {
        const sw_file_entry *entry = &work->entries[i];
        texts[i] = work->lent[i] ? (sw_str){work->lent[i], entry->size} : sw_str_slice(rest, 0, entry->size);
        rest = sw_str_slice(rest, work->lent[i] ? 0 : entry->size, rest.length);
        sw_tree_file file = {entry->path, entry->size, entry->executable, .bytes = texts[i]};
        if (!sw_file_pass_run(pass, &file, NULL, err))
            return false;
    }
    sw_sha256_each(texts, work->count, digests);
    for (size_t i = 0; i < work->count; i++)
        work->entries[i].digest = digests[i];
    return true;
}

static bool run_submitted(void *user, size_t index, size_t worker, sw_error **err)
{
    tree_pass *pass = user;
    const bool done = run_batch(&pass->passes[worker], pass->batches[index], err);
    sw_buf_release(&pass->batches[index]->bytes);
    return done;
}

/* When a batch has failed, the pool holds the reason. */
static bool submit(tree_pass *pass, sw_error **err)
{
    if (!pass->pool) {
        pass->pool = sw_pool_new(run_submitted, pass);
        pass->scratch = sw_arena_new();
        pass->batches = SW_ARENA_ARRAY(pass->scratch, batch *, SW_TREE_MAX_FILES);
    }
    *(pass->batches[pass->submitted] = SW_ARENA_NEW(pass->scratch, batch)) = pass->filling;
    pass->filling = (batch){0};
    if (sw_pool_backlog(pass->pool) >= MAX_WAITING_BATCHES)
        sw_pool_help(pass->pool);
    return sw_pool_submit(pass->pool, pass->submitted++) || sw_error_set(err, "a batch of files failed");
}

static void list_batch(tree_pass *pass, const batch *work)
{
    for (size_t i = 0; i < work->count; i++)
        SW_PUSH(pass->arena, &pass->files, work->entries[i]);
}

static bool close_batch(tree_pass *pass, sw_error **err)
{
    batch *work = &pass->filling;
    if (work->for_pool && work->count)
        return submit(pass, err);
    const bool done = run_batch(pass->passes, work, err);
    list_batch(pass, work);
    work->count = 0;
    sw_buf_set_length(&work->bytes, 0);
    return done;
}

static bool borrow_or_copy(tree_pass *pass, sw_tree_file *file, sw_error **err)
{
    batch *work = &pass->filling;
    sw_str first;
    if (!sw_tree_file_next(file, &first, err))
        return false;
    work->lent[work->count] = file->chunk_lasts && first.length == file->size ? first.data : NULL;
    if (work->lent[work->count] || first.length == 0)
        return true;
    if (!work->bytes.length)
        sw_buf_reserve(&work->bytes, work->for_pool ? MAX_BATCH_BYTES
                                                    : SW_MIN(pass->passes->options.expected_bytes, MAX_BATCH_BYTES));
    sw_buf_add(&work->bytes, first);
    return sw_tree_file_read(file, BATCH_BYTES, &work->bytes, err);
}

static bool add_to_batch(tree_pass *pass, sw_tree_file *file, const sw_file_entry *entry, sw_error **err)
{
    batch *work = &pass->filling;
    if (!borrow_or_copy(pass, file, err))
        return false;
    work->entries[work->count++] = *entry;
    return (work->count < BATCH_FILES && work->bytes.length < BATCH_BYTES) || close_batch(pass, err);
}

static bool finish_pool(tree_pass *pass, sw_error **err)
{
    const bool done = sw_pool_finish(pass->pool, err);
    for (size_t i = 0; i < pass->submitted; i++) {
        list_batch(pass, pass->batches[i]);
        sw_buf_release(&pass->batches[i]->bytes);
    }
    sw_pool_free(pass->pool);
    sw_arena_free(pass->scratch);
    return done;
}

static bool fits_batch(const tree_pass *pass, const sw_tree_file *file)
{
    const sw_tree_pass_options *options = &pass->passes->options;
    const bool must_stay_here = pass->filling.for_pool && options->keep && options->keep(file->path);
    return !file->irregular && file->size <= BATCH_BYTES && !must_stay_here;
}

static bool pass_visit(void *user, sw_tree_file *file, sw_error **err)
{
    tree_pass *pass = user;
    sw_file_pass *own = pass->passes;
    batch *work = &pass->filling;
    const sw_file_entry entry = {.path = sw_arena_text(pass->arena, file->path),
                                 .size = file->size,
                                 .executable = file->executable,
                                 .irregular = file->irregular};
    pass->bytes += file->size;
    if (!work->count)
        work->for_pool = pass->may_share && SW_MAX(pass->bytes, own->options.expected_bytes) > ALONE_BYTES;
    const bool has_folder = own->dir_fd == SW_NOT_UNPACKING || make_parents(pass, entry.path, err);
    if (has_folder && fits_batch(pass, file))
        return add_to_batch(pass, file, &entry, err);
    /* On one thread, files are shown in their order. */
    const bool may_run = has_folder && (work->for_pool || close_batch(pass, err));
    SW_PUSH(pass->arena, &pass->files, entry);
    return may_run && sw_file_pass_run(own, file, &pass->files.items[pass->files.count - 1].digest, err);
}

bool sw_tree_unpack(sw_tree *tree, int dir_fd, const sw_tree_pass_options *options, sw_arena *arena, sw_file_list *out,
                    sw_error **err)
{
    tree_pass pass = {.arena = arena, .may_share = options && options->threads && !tree->lenient};
    for (size_t i = 0; i < SW_MAX_WORKERS; i++)
        pass.passes[i] = (sw_file_pass){.options = options ? *options : (sw_tree_pass_options){0}, .dir_fd = dir_fd};
    bool done =
        sw_tree_walk(tree, &(sw_tree_visitor){.visit = pass_visit, .user = &pass}, err) && close_batch(&pass, err);
    if (pass.pool && !finish_pool(&pass, err))
        done = false;
    list_batch(&pass, &pass.filling); /* After a failure, which a collision may explain. */
    sw_buf_release(&pass.filling.bytes);
    for (size_t i = 0; i < SW_MAX_WORKERS; i++)
        sw_file_pass_release(&pass.passes[i]);
    sw_file_list_sort(&pass.files);
    *out = pass.files;
    /* After a failure too: two paths that collide explain it better than the file system does. */
    return (tree->lenient || sw_file_list_check_collisions(&pass.files, err)) && done;
}

bool sw_tree_list(sw_tree *tree, const sw_tree_pass_options *options, sw_arena *arena, sw_file_list *out,
                  sw_error **err)
{
    return sw_tree_unpack(tree, SW_NOT_UNPACKING, options, arena, out, err);
}
