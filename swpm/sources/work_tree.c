/* Ignore rules and provenance through libgit2, which is loaded only for a folder that git has a say in. */
#include "swpm/sources/work_tree.h"
#include "format/name.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/sources/git_library.h"

struct sw_work_tree {
    sw_arena *arena;
    const sw_git_library *git; /* NULL when git has no say. */
    git_repository *repository;
    git_index *index; /* NULL unless the folder is part of the repository. */
    const char *folder;
    const char *built_prefix; /* How the names of this skill's own packages start, or NULL. */
    const char *prefix;       /* From the top of the work tree: "" or "skills/pdf/". */
};

static void release(void *object)
{
    sw_work_tree *work = object;
    if (work->git) {
        work->git->git_index_free(work->index);
        work->git->git_repository_free(work->repository);
    }
    work->git = NULL;
    work->index = NULL;
    work->repository = NULL;
}

static const char *find_top(sw_arena *arena, const char *folder)
{
    for (;; folder = sw_path_parent(arena, folder)) {
        if (sw_file_exists(AT_FDCWD, sw_path_join(arena, folder, ".git")))
            return folder;
        if (sw_equal(folder, "/"))
            return NULL;
    }
}

static bool is_tracked(const sw_work_tree *work, const char *path, bool is_folder)
{
    if (!work->index)
        return false;
    return is_folder ? work->git->git_index_find_prefix(NULL, work->index, path) == 0
                     : work->git->git_index_get_bypath(work->index, path, 0) != NULL;
}

static bool matches_ignore_rule(const sw_work_tree *work, const char *path, bool *out, sw_error **err)
{
    int ignored = 0;
    if (work->git && work->git->git_ignore_path_is_ignored(&ignored, work->repository, path) != 0) {
        sw_git_library_error(work->git, err);
        return sw_error_wrap(err, "cannot tell whether git ignores `%s`", path);
    }
    *out = ignored;
    return true;
}

/* What tools drop into a folder, an earlier `swpm build` among them. */
static bool is_clutter(const sw_work_tree *work, const char *path)
{
    const sw_str name = sw_str_from(sw_path_base(path));
    const bool may_be_built = name.data == path || (work->built_prefix && sw_str_starts_with(name, work->built_prefix));
    return sw_str_is(name, ".DS_Store") || sw_str_is(name, ".pytest_cache") ||
           (may_be_built && sw_str_ends_with(name, SW_PACKAGE_SUFFIX));
}

void sw_work_tree_ignore_builds(sw_work_tree *work, const char *name)
{
    work->built_prefix = sw_arena_format(work->arena, "%s-", sw_name_flatten(work->arena, name));
}

static bool open_repository(sw_work_tree *work, const char *top, const char *folder, sw_error **err)
{
    work->git = sw_git_library_load(err);
    if (!work->git)
        return false;
    if (work->git->git_repository_open_ext(&work->repository, top, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) != 0 ||
        work->git->git_repository_index(&work->index, work->repository) != 0) {
        sw_git_library_error(work->git, err);
        sw_error_reclassify(err, SW_FAILED, "unsupported_repository");
        sw_error_wrap(err, "cannot read the git repository `%s`, so it is unknown which files it ignores", top);
        return sw_error_hint(
            err, "SHA-256 repositories, `extensions.worktreeConfig` and split or sparse indexes are not supported; "
                 "use a plain clone, or a copy made with `git archive`");
    }
    if (!sw_equal(top, folder))
        work->prefix = sw_arena_format(work->arena, "%s/", sw_path_relative(work->arena, top, folder));
    return true;
}

/* libgit2 applies ignore rules only for a repository, so an empty one is lent the folder as its work tree. */
static bool open_ignore_rules(sw_work_tree *work, sw_error **err)
{
    const char *scratch;
    work->git = sw_git_library_load(err);
    if (!work->git || !sw_dir_make_temporary(work->arena, NULL, &scratch, err))
        return false;
    if (work->git->git_repository_init(&work->repository, scratch, true) == 0 &&
        work->git->git_repository_set_workdir(work->repository, work->folder, false) == 0)
        return true;
    sw_git_library_error(work->git, err);
    return sw_error_wrap(err, "cannot read the `.gitignore` of `%s`", work->folder);
}

static bool has_ignore_rules(const sw_work_tree *work, const char *path)
{
    SW_AUTO_FREE char *file = sw_format("%s/%s/.gitignore", work->folder, path);
    return sw_file_exists(AT_FDCWD, file);
}

bool sw_work_tree_ignores(void *work_tree, const char *path, bool is_folder, bool *out, sw_error **err)
{
    sw_work_tree *work = work_tree;
    /* Outside a repository, the first rules may be those that a tool keeps in a folder of its own. */
    if (is_folder && !work->git && has_ignore_rules(work, path) && !open_ignore_rules(work, err))
        return sw_error_wrap(err, "cannot apply `%s/.gitignore`", path);
    SW_AUTO_FREE char *from_top = sw_format("%s%s%s", work->prefix, path, is_folder ? "/" : "");
    const bool tracked = is_tracked(work, from_top, is_folder);
    *out = !tracked && is_clutter(work, path);
    return tracked || *out || matches_ignore_rule(work, from_top, out, err);
}

bool sw_work_tree_open(const char *folder, sw_arena *arena, sw_work_tree **out, sw_error **err)
{
    sw_work_tree *work = sw_arena_own(arena, SW_ARENA_NEW(arena, sw_work_tree), release);
    *work = (sw_work_tree){.arena = arena, .folder = folder, .prefix = ""};
    *out = work;
    const char *top = find_top(arena, folder);
    if (top) {
        bool ignored = false;
        if (!open_repository(work, top, folder, err) || (work->prefix[0] && !is_tracked(work, work->prefix, true) &&
                                                         !matches_ignore_rule(work, work->prefix, &ignored, err)))
            return false;
        if (!ignored)
            return true;
        release(work);
        work->prefix = "";
    }
    return !has_ignore_rules(work, ".") || open_ignore_rules(work, err);
}

/* A token may stand as the user's name, as the password, or in the query. Only ssh needs the name. */
static const char *without_credentials(sw_arena *arena, const char *url)
{
    const char *separator = strstr(url, "://");
    if (!separator)
        return sw_arena_text(arena, url);
    const sw_str scheme = {url, (size_t)(separator - url)};
    const char *after = separator + strlen("://");
    const char *path = after + strcspn(after, "/");
    sw_str user = {0}, host = {after, (size_t)(path - after)}, before, behind;
    if (sw_str_cut_last(host, '@', &before, &behind)) {
        host = behind;
        if (sw_str_contains(scheme, "ssh"))
            sw_str_cut(before, ':', &user, NULL);
    }
    return sw_arena_format(arena, "%.*s://%s%s%.*s%.*s", SW_STR_ARG(scheme), sw_arena_str(arena, user),
                           user.length ? "@" : "", SW_STR_ARG(host), (int)strcspn(path, "?#"), path);
}

/* Of `origin`, else of the first remote. Read from the configuration, since libgit2 1.5 leaks in looking a remote up.
 */
static const char *remote_url(const sw_work_tree *work)
{
    const sw_git_library *git = work->git;
    git_config *config = NULL;
    git_config_iterator *entries = NULL;
    const char *url = NULL;
    if (git->git_repository_config_snapshot(&config, work->repository) == 0 &&
        git->git_config_iterator_new(&entries, config) == 0) {
        bool is_origin = false;
        for (git_config_entry *entry; !is_origin && git->git_config_next(&entry, entries) == 0;) {
            const sw_str key = sw_str_from(entry->name);
            if (!entry->value || !sw_str_starts_with(key, "remote.") || !sw_str_ends_with(key, ".url"))
                continue;
            is_origin = sw_str_is(key, "remote.origin.url");
            if (is_origin || !url)
                url = without_credentials(work->arena, entry->value);
        }
    }
    git->git_config_iterator_free(entries);
    git->git_config_free(config);
    return url;
}

static bool is_dirty(const sw_work_tree *work, char *folder, bool *out, sw_error **err)
{
    const git_status_options options = {
        .version = GIT_STATUS_OPTIONS_VERSION,
        .flags = GIT_STATUS_OPT_INCLUDE_UNTRACKED | GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS |
                 GIT_STATUS_OPT_DISABLE_PATHSPEC_MATCH | GIT_STATUS_OPT_NO_REFRESH,
        .pathspec = {&folder, work->prefix[0] ? 1 : 0},
    };
    git_status_list *changes = NULL;
    if (work->git->git_status_list_new(&changes, work->repository, &options) != 0) {
        sw_git_library_error(work->git, err);
        return sw_error_wrap(err, "cannot tell whether the files are committed");
    }
    *out = false;
    for (size_t i = 0; !*out && i < work->git->git_status_list_entrycount(changes); i++) {
        const git_status_entry *change = work->git->git_status_byindex(changes, i);
        const char *path = change->status == GIT_STATUS_WT_NEW ? change->index_to_workdir->new_file.path : NULL;
        /* An untracked file that no package would hold changes nothing. */
        *out = !path || !(is_clutter(work, path + strlen(work->prefix)) || sw_file_is_bytecode(path) ||
                          strstr(path, ".pytest_cache/"));
    }
    work->git->git_status_list_free(changes);
    return true;
}

bool sw_work_tree_provenance(sw_work_tree *work, sw_provenance *out, sw_error **err)
{
    *out = (sw_provenance){0};
    git_oid head;
    if (!work->index || work->git->git_reference_name_to_id(&head, work->repository, "HEAD") != 0)
        return true;
    char commit[GIT_OID_HEXSZ + 1];
    char *folder =
        sw_arena_str(work->arena, work->prefix[0] ? (sw_str){work->prefix, strlen(work->prefix) - 1} : SW_STR("."));
    out->commit = sw_arena_text(work->arena, work->git->git_oid_tostr(commit, sizeof commit, &head));
    out->folder = folder;
    out->repository = remote_url(work);
    return is_dirty(work, folder, &out->dirty, err);
}
