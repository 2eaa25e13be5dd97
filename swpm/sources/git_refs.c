/* Settles a source's ref: the default branch, a name, the split of a tree URL, a commit, or a range over tags. */
#include "swpm/sources/git_refs.h"
#include "format/support/map.h"
#include "format/support/text.h"
#include "format/version.h"

#define BRANCHES "refs/heads/"
#define TAGS "refs/tags/"
enum { MIN_ABBREVIATION = 7 };

typedef struct {
    sw_arena *arena;
    sw_map commits;            /* By full name. */
    sw_strings branches, tags; /* Short names. */
    sw_git_target *target;
    const char *chosen;
} remote_refs;

bool sw_git_is_commit(const char *text, bool abbreviated)
{
    const size_t length = text ? strspn(text, "0123456789abcdefABCDEF") : 0;
    return length >= (abbreviated ? MIN_ABBREVIATION : SW_GIT_COMMIT_LENGTH) && length <= SW_GIT_COMMIT_LENGTH &&
           !text[length];
}

static bool read_listing(remote_refs *refs, sw_str listing, sw_error **err)
{
    for (sw_str line, id, name; sw_str_next_line(&listing, &line);) {
        if (!sw_str_cut(line, '\t', &id, &name))
            continue;
        const char *commit = sw_arena_str(refs->arena, id);
        if (!sw_git_is_commit(commit, false)) {
            sw_error_raise(err, SW_FAILED, "unsupported", "`%s` is not a SHA-1 repository",
                           refs->target->source.repository);
            return sw_error_hint(err, "clone it, and install the folder");
        }
        /* An annotated tag is listed twice, and the second line has its commit. */
        const bool is_repeat = sw_str_take_suffix(&name, "^{}");
        sw_map_put(refs->arena, &refs->commits, sw_arena_str(refs->arena, name), commit);
        if (sw_str_take_prefix(&name, BRANCHES))
            SW_PUSH(refs->arena, &refs->branches, sw_arena_str(refs->arena, name));
        else if (!is_repeat && sw_str_take_prefix(&name, TAGS))
            SW_PUSH(refs->arena, &refs->tags, sw_arena_str(refs->arena, name));
    }
    return true;
}

static bool choose(remote_refs *refs, const char *prefix, const char *name)
{
    refs->chosen = sw_arena_format(refs->arena, "%s%s", prefix, name);
    refs->target->commit = sw_map_find(&refs->commits, refs->chosen);
    return refs->target->commit != NULL;
}

/* In git's own order. */
static bool choose_named(remote_refs *refs, const char *name)
{
    return choose(refs, "", name) || choose(refs, TAGS, name) || choose(refs, BRANCHES, name);
}

static bool choose_commit(remote_refs *refs, const char *text)
{
    refs->chosen = NULL;
    refs->target->commit = text;
    return sw_git_is_commit(text, true);
}

/* A bare repository's HEAD often names a branch that nobody pushed. */
static bool choose_default(remote_refs *refs, sw_error **err)
{
    if (choose(refs, "", "HEAD") || (refs->branches.count == 1 && choose(refs, BRANCHES, refs->branches.items[0])))
        return true;
    const char *repository = refs->target->source.repository;
    if (refs->branches.count == 0)
        return sw_error_raise(err, SW_FAILED, "not_found", "`%s` has no commits", repository);
    sw_error_raise(err, SW_FAILED, "not_found", "`%s` has no default branch", repository);
    return sw_error_hint(err, "name one, as in `%s#%s`", repository, refs->branches.items[0]);
}

/* The longest leading part that is a ref is the ref. */
static bool choose_split(remote_refs *refs)
{
    sw_git_source *source = &refs->target->source;
    const char *whole = source->ref;
    for (sw_str part = sw_str_from(whole);;) {
        const char *ref = sw_arena_str(refs->arena, part);
        const bool is_default = sw_equal(ref, "HEAD");
        if (is_default ? choose_default(refs, NULL) : choose_named(refs, ref) || choose_commit(refs, ref)) {
            source->ref = is_default ? NULL : ref;
            source->path = whole + part.length + (whole[part.length] == '/');
            source->unsettled = false;
            return true;
        }
        if (!sw_str_cut_last(part, '/', &part, NULL))
            return false;
    }
}

static bool choose_in_range(remote_refs *refs, const char *text)
{
    const sw_range *range;
    if (!sw_range_parse(sw_str_from(text), refs->arena, &range, NULL))
        return false;
    const char *best = NULL;
    SW_EACH (tag, &refs->tags) {
        const char *version;
        if (!sw_version_normalize(sw_str_from(*tag), refs->arena, &version, NULL) ||
            !sw_range_matches_text(range, version))
            continue;
        /* Of `v1` and `v1.0.0`, which is listed later, the first may move. */
        if (!best || sw_version_compare_text(version, best) >= 0) {
            best = version;
            refs->target->tag = *tag;
        }
    }
    return best && choose(refs, TAGS, refs->target->tag);
}

static bool report_unknown(const remote_refs *refs, sw_error **err)
{
    enum { NAMES_SHOWN = 8 };
    const sw_git_source *source = &refs->target->source;
    sw_error_raise(err, SW_FAILED, "not_found", "`%s` has no branch or tag that %s `%s`", source->repository,
                   source->unsettled ? "begins" : "matches", source->ref);
    sw_strings names = {0};
    for (size_t i = refs->tags.count; i-- > 0;)
        SW_PUSH(refs->arena, &names, refs->tags.items[i]);
    SW_EACH (branch, &refs->branches)
        SW_PUSH(refs->arena, &names, *branch);
    const char *nearest = sw_text_nearest(source->ref, &names);
    if (nearest)
        return sw_error_hint(err, "did you mean `#%s`?", nearest);
    const size_t hidden = names.count - SW_MIN(names.count, NAMES_SHOWN);
    names.count -= hidden;
    return names.count && sw_error_hint(err, "it has %s%s", sw_strings_join(refs->arena, &names, ", "),
                                        hidden ? sw_arena_format(refs->arena, " and %zu more", hidden) : "");
}

bool sw_git_refs_choose(sw_arena *arena, sw_str listing, const sw_git_source *source, sw_git_target *out,
                        const char **ref_name, sw_error **err)
{
    *out = (sw_git_target){.source = *source};
    remote_refs refs = {.arena = arena, .target = out};
    if (!read_listing(&refs, listing, err))
        return false;
    const char *ref = source->ref;
    if (!ref) {
        if (!choose_default(&refs, err))
            return false;
    } else if (source->unsettled
                   ? !choose_split(&refs)
                   : !choose_named(&refs, ref) && !choose_in_range(&refs, ref) && !choose_commit(&refs, ref)) {
        return report_unknown(&refs, err);
    }
    *ref_name = refs.chosen;
    return true;
}
