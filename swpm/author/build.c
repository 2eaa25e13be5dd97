/* Reviews a draft, and packs and signs it. */
#include "swpm/author/build.h"
#include "swpm/author/review.h"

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
