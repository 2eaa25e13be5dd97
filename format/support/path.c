/* Path names. */
#include "format/support/path.h"
#include "format/support/buf.h"

const char *sw_path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *sw_path_parent(sw_arena *arena, const char *path)
{
    sw_str parent;
    if (!sw_str_cut_last(sw_str_from(path), '/', &parent, NULL))
        parent = SW_STR(".");
    return sw_arena_str(arena, parent.length ? parent : SW_STR("/"));
}

char *sw_path_join(sw_arena *arena, const char *base, const char *path)
{
    if (*path == '/' || !*base)
        return sw_arena_text(arena, path);
    const size_t length = strlen(base);
    char *joined = sw_arena_alloc(arena, length + strlen(path) + 2);
    char *end = stpcpy(joined, base);
    if (end[-1] != '/')
        *end++ = '/';
    stpcpy(end, path);
    return joined;
}

char *sw_path_resolve(sw_arena *arena, const char *path)
{
    SW_AUTO_FREE char *real = realpath(*path ? path : ".", NULL);
    if (real || sw_equal(path, ".") || sw_equal(path, "/"))
        return sw_arena_text(arena, real ? real : path);
    char *parent = sw_path_resolve(arena, sw_path_parent(arena, path));
    const char *base = sw_path_base(path);
    if (!*base || sw_equal(base, "."))
        return parent;
    if (sw_equal(base, ".."))
        return sw_path_parent(arena, parent);
    /* "missing/../link" reaches a real entry only now. */
    char *joined = sw_path_join(arena, parent, base);
    real = realpath(joined, NULL);
    return real ? sw_arena_text(arena, real) : joined;
}

bool sw_path_is_within(const char *path, const char *folder)
{
    const size_t length = sw_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

char *sw_path_relative(sw_arena *arena, const char *folder, const char *path)
{
    SW_AUTO_BUF sw_buf way = {0};
    for (; *folder == '/' && folder[1] && !sw_path_is_within(path, folder); folder = sw_path_parent(arena, folder))
        sw_buf_add_text(&way, "../");
    sw_str rest = sw_str_from(path);
    sw_str_take_prefix(&rest, folder);
    sw_str_take_prefix(&rest, "/");
    sw_buf_add(&way, rest);
    sw_str result = sw_buf_view(&way);
    sw_str_take_suffix(&result, "/");
    return sw_arena_str(arena, result.length ? result : SW_STR("."));
}
