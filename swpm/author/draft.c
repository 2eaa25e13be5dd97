/* Opens an author's folder, and settles its version. */
#include "swpm/author/draft.h"
#include "format/support/path.h"
#include "format/version.h"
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
    sw_work_tree_ignore_builds(work, out->skill->name);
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
