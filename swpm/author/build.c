/* Opening an author's folder, and building a package from it. */
#include "format/support/path.h"
#include "format/version.h"
#include "swpm/author/review.h"
#include "swpm/sources/work_tree.h"
#include <fcntl.h>

static void free_tree(void *tree)
{
    sw_tree_free(tree);
}

bool sw_draft_open(const char *folder, sw_arena *arena, sw_draft *out, sw_error **err)
{
    *out = (sw_draft){0};
    sw_work_tree *work;
    if (!sw_work_tree_open(sw_path_resolve(arena, folder), arena, &work, err) ||
        !sw_tree_open_folder(AT_FDCWD, folder, &(sw_folder_options){.ignore = sw_work_tree_ignores, .user = work},
                             &out->tree, err))
        return false;
    sw_arena_own(arena, out->tree, free_tree);
    const sw_skill_options options = sw_skill_options_for_folder(arena, folder);
    if (!sw_skill_load(out->tree, &options, arena, &out->skill, err))
        return sw_error_wrap(err, "cannot load the skill in `%s`", folder);
    return sw_work_tree_provenance(work, &out->provenance, err);
}

bool sw_draft_settle_version(sw_context *context, sw_draft *draft, const char *version, sw_arena *arena, sw_error **err)
{
    sw_skill *skill = draft->skill;
    if (version && !sw_version_normalize(sw_str_from(version), arena, &version, err))
        return sw_error_reclassify(err, SW_USAGE, "bad_version");
    if (version && skill->version && !sw_equal(version, skill->version))
        sw_context_warn(context, "`%s` keeps its own version %s: --version only fills a gap", skill->name,
                        skill->version);
    if (!skill->version)
        skill->version = version;
    if (skill->version)
        return true;
    SW_EACH (warning, &skill->warnings)
        sw_context_warn(context, "`%s`: %s", skill->name, *warning);
    sw_error_raise(err, SW_FAILED, "no_version", "`%s` has no version", skill->name);
    return sw_error_hint(err, "pass --version 1.0.0, or write `version: 1.0.0` in its " SW_MANIFEST_FILE);
}

static bool act_on_review(sw_context *context, const sw_skill *skill, const sw_review *review, sw_error **err)
{
    SW_EACH (remark, &review->remarks) {
        if (remark->level > SW_REMARK_INVALID)
            continue;
        sw_error_raise(err, remark->level == SW_REMARK_UNSAFE ? SW_REFUSED : SW_FAILED, remark->code, "%s",
                       remark->message);
        return sw_error_hint(err, "%s", remark->hint ? remark->hint : "`swpm check` lists all that is wrong");
    }
    SW_EACH (remark, &review->remarks)
        sw_context_warn(context, "`%s`: %s", skill->name, remark->message);
    return true;
}

bool sw_draft_build(sw_context *context, sw_draft *draft, const char *version, const sw_secret_key *key,
                    sw_arena *arena, sw_buf *package, sw_release *out, sw_error **err)
{
    if (!sw_draft_settle_version(context, draft, version, arena, err))
        return false;
    sw_review review;
    /* The last step notices a file that was saved between the review and the packing. */
    return (sw_review_draft(draft, arena, &review, err) && act_on_review(context, draft->skill, &review, err) &&
            sw_release_create(draft->tree, draft->skill, &draft->provenance, key, arena, package, out, err) &&
            (sw_release_check_files(out, &review.files, NULL) ||
             sw_error_set(err, "its files changed during the build"))) ||
           sw_error_wrap(err, "cannot build `%s`", draft->skill->name);
}
