/* audit --rebuild: a content digest is all that a build makes of the files, so hashing the commit's folder rebuilds it.
 */
#include "swpm/audit/examine.h"
#include "swpm/sources/collection.h"

typedef struct {
    sw_collection *collection;
    sw_error *failure;
} fetched_commit;

typedef struct {
    sw_context *context;
    const sw_policy *policy;
    sw_arena *arena;
    sw_map commits; /* By "COMMIT REPOSITORY". */
} rebuilder;

static const fetched_commit *fetch_once(rebuilder *r, const sw_provenance *claim)
{
    const char *key = sw_arena_format(r->arena, "%s %s", claim->commit, claim->repository);
    fetched_commit *fetched = sw_map_find(&r->commits, key);
    if (fetched)
        return fetched;
    fetched = SW_ARENA_NEW(r->arena, fetched_commit);
    sw_map_put(r->arena, &r->commits, key, fetched);
    const char *url =
        sw_arena_format(r->arena, "%s%s", claim->repository[0] == '/' ? "file://" : "", claim->repository);
    sw_git_source source;
    if (!sw_git_source_parse(r->arena, url, &source, &fetched->failure) ||
        !sw_policy_check_git(r->policy, source.host, &fetched->failure) ||
        !sw_collection_open_git(r->context, r->arena, &source, claim->commit, &fetched->collection, &fetched->failure))
        sw_error_own(r->arena, fetched->failure);
    return fetched;
}

static bool rebuild(sw_collection *collection, const sw_audited_skill *skill, sw_error **err)
{
    const sw_provenance *claim = &skill->provenance;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_tree) tree = NULL;
    sw_file_list files;
    if (!sw_collection_tree(collection, !claim->folder || sw_equal(claim->folder, ".") ? "" : claim->folder, &tree,
                            err) ||
        !sw_tree_list(tree, NULL, scratch, &files, err))
        return false;
    const sw_digest digest = sw_content_digest(&files);
    return sw_files_have_content(&files, skill->content_digest) ||
           sw_error_set(err, "commit %.12s gives %s, not the installed content%s", claim->commit,
                        sw_content_digest_text(&digest).text,
                        claim->dirty ? "; its publisher declared uncommitted changes" : "");
}

static void test_claim(rebuilder *r, sw_arena *arena, sw_audited_skill *skill)
{
    if (!skill->provenance.repository) {
        SW_FINDING(arena, &skill->findings, SW_FOUND_NOT_REBUILT, NULL, "it names no repository to rebuild it from");
        return;
    }
    SW_AUTO(sw_error) why = NULL;
    const fetched_commit *fetched = fetch_once(r, &skill->provenance);
    if (fetched->failure && !sw_error_is(fetched->failure, "not_found")) {
        sw_findings_add_error(arena, &skill->findings, SW_FOUND_NOT_REBUILT, NULL, fetched->failure);
    } else if (!fetched->failure && rebuild(fetched->collection, skill, &why)) {
        skill->standing = SW_PROVENANCE_REBUILT;
    } else {
        skill->standing = SW_PROVENANCE_REFUTED;
        sw_findings_add_error(arena, &skill->findings, SW_FOUND_REBUILD_DIFFERS, NULL, why ? why : fetched->failure);
    }
}

bool sw_examine_provenance(sw_context *context, const sw_policy *policy, sw_arena *arena, sw_audit *audit,
                           sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    rebuilder r = {.context = context, .policy = policy, .arena = scratch};
    for (size_t i = 0; i < audit->skills.count; i++) {
        sw_audited_skill *skill = &audit->skills.items[i];
        if (!sw_context_proceed(context, err))
            return false;
        if (skill->publisher || skill->provenance.commit)
            test_claim(&r, arena, skill);
        sw_context_progress(context, "Rebuilding", i + 1, audit->skills.count);
    }
    return true;
}
