/* Loads libgit2. */
#include "swpm/sources/git_library.h"

static void start(const sw_git_library *git)
{
    git->git_libgit2_init();
    /* Left alone, libgit2 maps a whole pack, and all that it reads of one stays resident. */
    git->git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, SW_MIB);
    git->git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, 4 * SW_MIB);
    git->git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)(4 * SW_MIB));
}

SW_LAZY_DEFINE(sw_git_library, SW_GIT_FUNCTIONS, SW_LIBGIT2_SONAME, start)

bool sw_git_library_error(const sw_git_library *git, sw_error **err)
{
    const git_error *last = git->git_error_last();
    return sw_error_raise(err, SW_FAILED, "git", "%s", last ? last->message : "libgit2 gave no reason");
}
