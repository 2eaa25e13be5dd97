/* Asks a remote for its refs, and fetches one commit into a scratch repository. */
#include "swpm/sources/git.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/sources/git_program.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FETCH "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"

enum { FETCH_HEAD_MAX_BYTES = 16 * 1024 };

typedef struct {
    sw_context *context;
    sw_arena *arena;
    const sw_git_source *source;
    const char *git_dir;
} fetching;

static bool ask_remote(const fetching *fetch, sw_git_target *out, const char **ref_name, sw_error **err)
{
    const sw_str ref = sw_str_from(fetch->source->ref);
    /* Without these options a forge also sends a ref for each pull request. */
    const bool is_branch_or_tag = ref.length && !sw_str_starts_with(ref, "refs/") && !sw_str_starts_with(ref, "HEAD/");
    const sw_git_command command = {
        .source = fetch->source,
        .arguments = is_branch_or_tag ? WORDS("ls-remote", "--heads", "--tags") : WORDS("ls-remote"),
        .operands = ref.length ? (const char *const[]){NULL} : WORDS("HEAD", "refs/heads/*"),
    };
    SW_AUTO_BUF sw_buf listing = {0};
    return sw_git_run(fetch->context, &command, &listing, err) &&
           sw_git_refs_choose(fetch->arena, sw_buf_view(&listing), fetch->source, out, ref_name, err);
}

static bool find_tip(const fetching *fetch, sw_git_target *out, const char **ref_name, sw_error **err)
{
    if (!sw_git_is_commit(fetch->source->ref, false))
        return ask_remote(fetch, out, ref_name, err);
    out->commit = fetch->source->ref;
    *ref_name = NULL;
    return true;
}

/* All that git asks of a repository, and no process has to start for it. */
static bool make_scratch_repository(fetching *fetch, sw_error **err)
{
    SW_AUTO_FD int dir = -1;
    return sw_dir_make_temporary(fetch->arena, NULL, &fetch->git_dir, err) &&
           sw_dir_open(AT_FDCWD, fetch->git_dir, &dir, err) && sw_dir_make(dir, "objects", 0700, err) &&
           sw_dir_make(dir, "refs", 0700, err) &&
           sw_file_write(dir, "HEAD", SW_STR("ref: refs/heads/unborn\n"), 0, err);
}

static bool take_id(const fetching *fetch, const sw_buf *text, const char **id, sw_error **err)
{
    *id = sw_arena_str(fetch->arena, sw_str_slice(sw_buf_view(text), 0, SW_GIT_COMMIT_LENGTH));
    return sw_git_is_commit(*id, false) || sw_error_set(err, "git named no commit of `%s`", fetch->source->repository);
}

static bool fetch_one(const fetching *fetch, const char *wanted, bool shallow, const char **id, sw_error **err)
{
    const sw_git_command command = {.source = fetch->source,
                                    .git_dir = fetch->git_dir,
                                    .arguments = shallow ? WORDS(FETCH, "--depth=1") : WORDS(FETCH),
                                    .operands = WORDS(wanted)};
    SW_AUTO_BUF sw_buf text = {0};
    return sw_git_run(fetch->context, &command, &text, err) &&
           sw_file_read(AT_FDCWD, sw_path_join(fetch->arena, fetch->git_dir, "FETCH_HEAD"), FETCH_HEAD_MAX_BYTES, &text,
                        err) &&
           take_id(fetch, &text, id, err);
}

static bool fetch_ref(const fetching *fetch, const char *name, const char **id, sw_error **err)
{
    SW_AUTO(sw_error) why = NULL;
    if (fetch_one(fetch, name, true, id, &why))
        return true;
    return sw_error_is(why, "needs_history") ? fetch_one(fetch, name, false, id, err) : sw_error_move(err, &why);
}

static bool find_in_history(const fetching *fetch, const char *commit, const char **id, sw_error **err)
{
    const sw_git_command everything = {.source = fetch->source,
                                       .git_dir = fetch->git_dir,
                                       .arguments = WORDS(FETCH, "--update-shallow"),
                                       .operands =
                                           WORDS("refs/heads/*:refs/all/heads/*", "refs/tags/*:refs/all/tags/*")};
    const sw_git_command lookup = {
        .source = fetch->source,
        .git_dir = fetch->git_dir,
        .arguments = WORDS("rev-parse", "--verify", sw_arena_format(fetch->arena, "%s^{commit}", commit))};
    SW_AUTO_BUF sw_buf text = {0};
    return sw_git_run(fetch->context, &everything, &text, err) && sw_git_run(fetch->context, &lookup, &text, err) &&
           take_id(fetch, &text, id, err);
}

/* Old servers hand over only the tips of refs, and none takes an abbreviation. */
static bool fetch_commit(const fetching *fetch, const char *commit, const char **id, sw_error **err)
{
    if (!sw_git_is_commit(commit, true))
        return sw_error_refuse(err, "bad_commit", "`%s` is not a git commit", commit);
    SW_AUTO(sw_error) why = NULL;
    if (sw_git_is_commit(commit, false) && fetch_one(fetch, commit, true, id, &why))
        return true;
    if (!why || sw_error_is(why, "needs_history")) {
        sw_error_clear(&why);
        if (find_in_history(fetch, commit, id, &why))
            return true;
    }
    if (!sw_error_is(why, "not_found"))
        return sw_error_move(err, &why);
    sw_error_raise(err, SW_FAILED, "not_found", "`%s` has no commit %s", fetch->source->repository, commit);
    return sw_error_hint(err, "if its history was rewritten, `swpm update` moves to what it has now");
}

static bool fetch_latest(const fetching *fetch, sw_git_target *out, sw_error **err)
{
    if (!fetch->source->ref) { /* The usual case takes one connection. */
        SW_AUTO(sw_error) why = NULL;
        if (fetch_ref(fetch, "HEAD", &out->commit, &why))
            return true;
        if (!sw_error_is(why, "not_found"))
            return sw_error_move(err, &why);
    }
    const char *ref_name;
    if (!find_tip(fetch, out, &ref_name, err))
        return false;
    if (ref_name)
        return fetch_ref(fetch, ref_name, &out->commit, err);
    if (!fetch_commit(fetch, out->commit, &out->commit, err))
        return false;
    out->source.ref = out->commit;
    return true;
}

bool sw_git_fetch(sw_context *context, sw_arena *arena, const sw_git_source *source, const char *commit,
                  sw_git_target *out, const char **git_dir, sw_error **err)
{
    fetching fetch = {.context = context, .arena = arena, .source = source};
    *out = (sw_git_target){.source = *source};
    if (!make_scratch_repository(&fetch, err))
        return false;
    *git_dir = fetch.git_dir;
    return commit ? fetch_commit(&fetch, commit, &out->commit, err) : fetch_latest(&fetch, out, err);
}

bool sw_git_tip(sw_context *context, sw_arena *arena, const sw_git_source *source, const char **commit, sw_error **err)
{
    sw_git_target target;
    const char *ref_name;
    if (!find_tip(&(fetching){context, arena, source}, &target, &ref_name, err))
        return false;
    *commit = target.commit;
    return true;
}
