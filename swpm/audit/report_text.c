/* An audit in words. */
#include "format/support/clock.h"
#include "format/support/path.h"
#include "swpm/audit/report.h"

static const char *paths_text(sw_arena *arena, const sw_audit *audit, const sw_strings *paths)
{
    sw_strings shown = {0};
    SW_EACH (path, paths)
        SW_PUSH(arena, &shown, sw_audit_short_path(arena, audit->root, *path));
    return sw_strings_join(arena, &shown, ", ");
}

static const char *source_text(sw_arena *arena, const sw_audited_skill *skill)
{
    const sw_provenance *source = &skill->provenance;
    const bool has_folder = source->folder && source->folder[0] && !sw_equal(source->folder, ".");
    return sw_arena_format(
        arena, "%s at %s%s%s%s (%s)", source->repository ? source->repository : "a repository with no remote",
        source->commit, has_folder ? ", in " : "", has_folder ? source->folder : "",
        source->dirty ? ", with uncommitted changes" : "", sw_provenance_standing_phrase(skill->standing));
}

#define FACT(label, ...) SW_PUSH(arena, &facts, (sw_audit_fact){label, sw_arena_format(arena, __VA_ARGS__)})

sw_audit_facts sw_audited_skill_facts(sw_arena *arena, const sw_audit *audit, const sw_audited_skill *skill)
{
    sw_audit_facts facts = {0};
    FACT("folder", "%s (%s%s)", sw_audit_short_path(arena, audit->root, skill->path), skill->tier,
         skill->active ? "" : ", hidden by another");
    if (skill->origin)
        FACT("from", "%s", skill->origin);
    if (skill->publisher)
        FACT("signed", "by %s at %s", skill->publisher, sw_time_text(skill->signed_at).text);
    if (skill->registry)
        FACT("logged", "as entry %llu at %s", (unsigned long long)skill->log_position,
             sw_time_text(skill->logged_at).text);
    if (skill->provenance.commit)
        FACT("source", "%s", source_text(arena, skill));
    else if (skill->publisher)
        FACT("source", "%s", sw_provenance_standing_phrase(SW_PROVENANCE_NONE));
    if (skill->content_digest)
        FACT("content", "%s", skill->content_digest);
    if (skill->reasons.count)
        FACT("why", "%s", sw_strings_join(arena, &skill->reasons, "; "));
    if (skill->skill)
        FACT("asks for", "%s",
             skill->permissions.count ? sw_strings_join(arena, &skill->permissions, ", ") : "nothing");
    if (skill->shadows.count)
        FACT("shadows", "%s", paths_text(arena, audit, &skill->shadows));
    if (skill->copies.count)
        FACT("copies", "%s", paths_text(arena, audit, &skill->copies));
    return facts;
}

const char *sw_audited_registry_text(sw_arena *arena, const sw_audit *audit, const sw_audited_registry *registry)
{
    if (!registry->signed_at)
        return "this user has never seen its head";
    return sw_arena_format(arena, "revocations known as of %s, %s old; last checked %s ago",
                           sw_time_text(registry->signed_at).text,
                           sw_duration_text(SW_MAX(audit->time - registry->signed_at, 0)).text,
                           sw_duration_text(SW_MAX(audit->time - registry->checked_at, 0)).text);
}

const char *sw_audit_summary(sw_arena *arena, const sw_audit *audit)
{
    size_t files = 0;
    SW_EACH (skill, &audit->skills)
        files += skill->file_count;
    const size_t failures = sw_audit_count(audit, SW_SEVERITY_FAILURE),
                 warnings = sw_audit_count(audit, SW_SEVERITY_WARNING);
    return sw_arena_format(arena, "Audited %zu skill%s (%zu file%s): %zu failure%s, %zu warning%s", audit->skills.count,
                           sw_plural(audit->skills.count), files, sw_plural(files), failures, sw_plural(failures),
                           warnings, sw_plural(warnings));
}
