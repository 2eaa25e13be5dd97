/* A folder on disk as a tree. Every step is relative to an open folder and follows no link. */
#include "format/support/file.h"
#include "format/tree.h"
#include <dirent.h>
#include <errno.h>
#include <unistd.h>

enum { READ_BYTES = 256 * 1024, LENIENT_MAX_DEPTH = 256 };

typedef struct {
    sw_tree base;
    DIR *root;
    sw_folder_options options;
} folder_tree;

typedef struct {
    const folder_tree *tree;
    const sw_tree_visitor *visitor;
    sw_buf path, chunk;
    int fd;          /* Of the file being visited. */
    uint64_t unread; /* Of its bytes. */
} folder_walk;

typedef struct {
    const char *name;
    const char *order; /* A folder's name ends in `/` here, which puts whole paths in order. */
    unsigned char type;
} child;
typedef SW_VEC(child) children;

SW_DEFINE_AUTO(DIR, closedir)

static bool walk_folder(folder_walk *walk, DIR *folder, size_t depth, sw_error **err);

/* Stops at the size that the visitor was told, so that a file costs no read to find its end. */
static bool next_chunk(sw_tree_file *file, sw_str *chunk, sw_error **err)
{
    folder_walk *walk = file->source;
    const size_t wanted = (size_t)SW_MIN(walk->unread, READ_BYTES);
    *chunk = (sw_str){0};
    if (wanted == 0)
        return true;
    char *room = sw_buf_reserve(&walk->chunk, wanted);
    ssize_t count;
    do
        count = read(walk->fd, room, wanted);
    while (count < 0 && errno == EINTR);
    if (count < 0)
        return sw_error_set_errno(err, errno, "cannot read `%s`", file->path);
    if (count == 0)
        return sw_error_set(err, "`%s` changed while it was being read", file->path);
    walk->unread -= (uint64_t)count;
    *chunk = (sw_str){room, (size_t)count};
    return true;
}

static bool visit_irregular(folder_walk *walk, unsigned char type, sw_error **err)
{
    sw_tree_file file = {.path = walk->path.data, .irregular = true};
    if (!walk->tree->options.everything)
        return sw_tree_refuse_irregular(file.path, type == DT_LNK ? "a symbolic link" : "a device, pipe or socket",
                                        err);
    return walk->visitor->visit(walk->visitor->user, &file, err);
}

static bool visit_file(folder_walk *walk, int parent, const child *item, sw_error **err)
{
    if (item->type != DT_REG)
        return visit_irregular(walk, item->type, err);
    SW_AUTO_FD int fd = openat(parent, item->name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return sw_error_set_errno(err, errno, "cannot open `%s`", walk->path.data);
    if (!S_ISREG(status.st_mode))
        return visit_irregular(walk, IFTODT(status.st_mode), err);
    walk->fd = fd;
    walk->unread = (uint64_t)status.st_size;
    sw_tree_file file = {.path = walk->path.data,
                         .size = walk->unread,
                         .executable = (status.st_mode & S_IXUSR) != 0,
                         .next = next_chunk,
                         .source = walk};
    return walk->visitor->visit(walk->visitor->user, &file, err);
}

static DIR *open_folder(int parent, const char *path, int flags)
{
    SW_AUTO_FD int fd = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (folder)
        (void)SW_STEAL_FD(fd);
    return folder;
}

static bool enter_folder(folder_walk *walk, int parent, const char *name, size_t depth, sw_error **err)
{
    if (depth >= (walk->tree->options.everything ? LENIENT_MAX_DEPTH : SW_TREE_MAX_DEPTH))
        return sw_error_refuse(err, "unsafe_path", "the folder `%.200s` is nested more than %zu deep", walk->path.data,
                               depth);
    SW_AUTO(DIR) folder = open_folder(parent, name, O_NOFOLLOW);
    if (!folder)
        return sw_error_set_errno(err, errno, "cannot open `%s`", walk->path.data);
    sw_buf_add_char(&walk->path, '/');
    return walk_folder(walk, folder, depth, err);
}

static bool is_wanted(const folder_walk *walk, const child *item)
{
    const sw_folder_options *options = &walk->tree->options;
    const bool is_folder = item->type == DT_DIR;
    if (!options->everything &&
        (sw_equal(item->name, ".git") || sw_equal(item->name, ".swpm") || sw_equal(item->name, "__pycache__")))
        return false;
    return walk->visitor->wants(walk->visitor->user, walk->path.data, is_folder);
}

static int compare_children(const void *a, const void *b)
{
    return strcmp(((const child *)a)->order, ((const child *)b)->order);
}

/* Sets errno when it fails. */
static bool list_children(DIR *folder, sw_arena *arena, children *out)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            break;
        if (sw_equal(entry->d_name, ".") || sw_equal(entry->d_name, ".."))
            continue;
        child item = {.name = sw_arena_text(arena, entry->d_name), .type = entry->d_type};
        struct stat status;
        if (item.type == DT_UNKNOWN) {
            if (fstatat(dirfd(folder), item.name, &status, AT_SYMLINK_NOFOLLOW) != 0)
                return false;
            item.type = IFTODT(status.st_mode);
        }
        item.order = item.type == DT_DIR ? sw_arena_format(arena, "%s/", item.name) : item.name;
        SW_PUSH(arena, out, item);
    }
    return errno == 0;
}

static bool walk_folder(folder_walk *walk, DIR *folder, size_t depth, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    children items = {0};
    if (!list_children(folder, arena, &items))
        return sw_error_set_errno(err, errno, "cannot list `%s`", depth ? walk->path.data : ".");
    SW_SORT(&items, compare_children);
    const size_t prefix_length = walk->path.length;
    SW_EACH (item, &items) {
        sw_buf_set_length(&walk->path, prefix_length);
        sw_buf_add_text(&walk->path, item->name);
        if (!is_wanted(walk, item))
            continue;
        const sw_folder_options *options = &walk->tree->options;
        bool left_out = false;
        if (options->ignore && !options->ignore(options->user, walk->path.data, item->type == DT_DIR, &left_out, err))
            return false;
        if (left_out)
            continue;
        if (!(item->type == DT_DIR ? enter_folder(walk, dirfd(folder), item->name, depth + 1, err)
                                   : visit_file(walk, dirfd(folder), item, err)))
            return false;
    }
    return true;
}

static bool folder_tree_walk(sw_tree *tree, const sw_tree_visitor *visitor, sw_error **err)
{
    folder_walk walk = {.tree = (folder_tree *)tree, .visitor = visitor};
    rewinddir(walk.tree->root);
    const bool done = walk_folder(&walk, walk.tree->root, 0, err);
    sw_buf_release(&walk.path);
    sw_buf_release(&walk.chunk);
    return done;
}

static void folder_tree_free(sw_tree *tree)
{
    closedir(((folder_tree *)tree)->root);
    free(tree);
}

bool sw_tree_open_folder(int dir_fd, const char *path, const sw_folder_options *options, sw_tree **out, sw_error **err)
{
    DIR *root = open_folder(dir_fd, path, 0);
    if (!root)
        return sw_error_set_errno(err, errno, "cannot open the folder `%s`", path);
    folder_tree *tree = SW_NEW(folder_tree);
    tree->root = root;
    if (options)
        tree->options = *options;
    tree->base = (sw_tree){.walk = folder_tree_walk, .free = folder_tree_free, .lenient = tree->options.everything};
    *out = &tree->base;
    return true;
}
