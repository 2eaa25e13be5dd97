/* audit --fix: a frozen install that believes no fingerprint. The plan is still the only code that changes a project.
 */
#include "swpm/audit/audit.h"
#include "swpm/project/install.h"

static bool is_repairable(const sw_audited_skill *skill)
{
    SW_EACH (finding, &skill->findings)
        if (finding->kind >= SW_FOUND_MISSING || finding->kind == SW_FOUND_TAKEOVER)
            return skill->owner != NULL;
    return false;
}

/* Only the audited skills' own folders may be displaced. */
static bool repair_project(const sw_audit *audit, sw_project *project, sw_arena *arena, sw_strings *restored,
                           sw_strings *quarantined, sw_error **err)
{
    sw_install_options options = {.frozen = true, .rehash = true};
    SW_EACH (skill, &audit->skills) {
        if (skill->owner != project || !is_repairable(skill))
            continue;
        SW_PUSH(arena, &options.displace, skill->path);
        SW_EACH (copy, &skill->copies)
            SW_PUSH(arena, &options.displace, *copy);
    }
    sw_install_result result;
    if (!sw_project_install(project, &options, arena, &result, err))
        return sw_error_wrap(err, "cannot restore the skills of `%s`", project->root);
    SW_EACH (change, &result.changes)
        if (change->kind != SW_CHANGE_REMOVED)
            SW_PUSH(arena, restored, change->name);
    SW_EACH (path, &result.quarantined)
        SW_PUSH(arena, quarantined, *path);
    return true;
}

bool sw_audit_repair(const sw_audit *audit, sw_arena *arena, sw_strings *restored, sw_strings *quarantined,
                     sw_error **err)
{
    sw_strings done = {0};
    SW_EACH (skill, &audit->skills) {
        if (!is_repairable(skill) || sw_strings_contain(&done, skill->owner->root))
            continue;
        SW_PUSH(arena, &done, skill->owner->root);
        if (!repair_project(audit, skill->owner, arena, restored, quarantined, err))
            return false;
    }
    return true;
}
