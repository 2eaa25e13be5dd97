/* libgit2, loaded on first use. It reads objects and work trees; the `git` program talks to remotes. */
#pragma once
#include "format/support/arena.h"
#include "format/support/lazy.h"
#include <git2.h>

/* clang-format off */
#define SW_GIT_FUNCTIONS(F) \
    F(git_libgit2_init) F(git_libgit2_opts) F(git_error_last) F(git_oid_fromstr) F(git_oid_tostr) \
    F(git_repository_open_ext) F(git_repository_wrap_odb) F(git_repository_free) \
    F(git_odb_open) F(git_odb_read) F(git_odb_read_header) F(git_odb_free) \
    F(git_odb_object_data) F(git_odb_object_size) F(git_odb_object_free) \
    F(git_object_lookup) F(git_object_peel) F(git_object_id) F(git_object_free) F(git_commit_tree_id) \
    F(git_tree_lookup) F(git_tree_entrycount) F(git_tree_entry_byindex) F(git_tree_free) \
    F(git_tree_entry_name) F(git_tree_entry_id) F(git_tree_entry_filemode) \
    F(git_reference_name_to_id) \
    F(git_ignore_path_is_ignored) \
    F(git_repository_index) F(git_index_get_bypath) F(git_index_find_prefix) F(git_index_free) \
    F(git_repository_init) F(git_repository_set_workdir) F(git_status_byindex) \
    F(git_repository_config_snapshot) F(git_config_free) \
    F(git_config_iterator_new) F(git_config_next) F(git_config_iterator_free) \
    F(git_status_list_new) F(git_status_list_entrycount) F(git_status_list_free)
/* clang-format on */

SW_LAZY_DECLARE(sw_git_library, SW_GIT_FUNCTIONS)

/* Sets *err to libgit2's last error on this thread, for the caller to wrap. Returns false. */
bool sw_git_library_error(const sw_git_library *git, sw_error **err);
