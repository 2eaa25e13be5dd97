/* The kinds of finding, and summing them up. */
#include "swpm/audit/findings.h"
#include "format/support/path.h"

#define FIX "`swpm audit --fix` restores it"
#define SEE_AND_FIX "`swpm diff NAME` shows the edits; " FIX ", and keeps them in quarantine"

const sw_finding_rule *sw_finding_rule_of(sw_finding_kind kind)
{
    static const sw_finding_rule rules[SW_FOUND_KIND_COUNT] = {
        [SW_FOUND_BYTECODE] = {"bytecode", SW_SEVERITY_NOTE, "Python left compiled files here. swpm never runs them."},
        [SW_FOUND_UNSIGNED] = {"unsigned", SW_SEVERITY_NOTE,
                               "Nobody signed it. Only the lock's digest pins its files."},
        [SW_FOUND_UNMANAGED] = {"unmanaged", SW_SEVERITY_NOTE,
                                "swpm did not install it, and has nothing to compare it with."},
        [SW_FOUND_NOT_REBUILT] = {"not-rebuilt", SW_SEVERITY_WARNING, "Its provenance could not be tested."},
        [SW_FOUND_UNREADABLE] = {"unreadable", SW_SEVERITY_WARNING,
                                 "A folder that swpm did not install cannot be read as a skill.",
                                 "mend the file, or remove the folder"},
        [SW_FOUND_SUSPICIOUS] = {"suspicious", SW_SEVERITY_WARNING,
                                 "The content scan found a pattern that has harmed people.",
                                 "read that line before you use the skill"},
        [SW_FOUND_STALE] = {"stale", SW_SEVERITY_WARNING,
                            "What is known of a registry's revocations may be out of date.",
                            "run `swpm audit` where the registry, or a fresh mirror of it, can be reached"},
        [SW_FOUND_YANKED] = {"yanked", SW_SEVERITY_WARNING, "Its publisher has withdrawn this release.",
                             "run `swpm update NAME`"},
        [SW_FOUND_FROZEN] = {"frozen", SW_SEVERITY_FAILURE,
                             "A registry was asked and gave no recent head, so revocations may be hidden.",
                             "reach the registry or a fresh mirror; `--offline` accepts what is known"},
        [SW_FOUND_TAKEOVER] = {"takeover", SW_SEVERITY_FAILURE,
                               "It hides a signed or shipped skill, and the user has not allowed that.",
                               "run `swpm allow NAME` if that is what you want, or remove one of the two"},
        [SW_FOUND_POLICY] = {"policy", SW_SEVERITY_FAILURE,
                             "The site's, the user's or the project's policy forbids it.",
                             "remove the skill, or ask whoever sets the policy"},
        [SW_FOUND_REBUILD_DIFFERS] = {"rebuild-differs", SW_SEVERITY_FAILURE,
                                      "The recorded commit does not give these files.",
                                      "ask its publisher where the files came from"},
        [SW_FOUND_MISSING] = {"missing", SW_SEVERITY_FAILURE, "A file or a locked skill is not there.", FIX},
        [SW_FOUND_MODE] = {"mode", SW_SEVERITY_FAILURE, "A file's executable bit has changed.", FIX},
        [SW_FOUND_ADDED] = {"added", SW_SEVERITY_FAILURE, "A file is here that the skill did not come with.",
                            SEE_AND_FIX},
        [SW_FOUND_EDITED] = {"edited", SW_SEVERITY_FAILURE, "A file's bytes have changed.", SEE_AND_FIX},
        [SW_FOUND_UNPROVEN] = {"unproven", SW_SEVERITY_FAILURE,
                               "Its files, signature, log entry and lock entry do not agree.", FIX},
        [SW_FOUND_REGISTRY] = {"registry", SW_SEVERITY_FAILURE,
                               "A registry has contradicted itself, or failed a check.",
                               "tell the registry's operator; `swpm audit --log NAME` replays its whole log"},
        [SW_FOUND_REVOKED] = {"revoked", SW_SEVERITY_FAILURE, "This release, or the key that signed it, is revoked.",
                              "run `swpm update NAME` or `swpm remove NAME`"},
    };
    return &rules[kind];
}

const char *sw_finding_remedy(sw_arena *arena, const sw_finding *finding, const char *name)
{
    if (finding->kind == SW_FOUND_MISSING && !finding->path) /* The whole skill, as in a fresh clone. */
        return "run `swpm install`";
    const char *rest = sw_finding_rule_of(finding->kind)->remedy;
    SW_AUTO_BUF sw_buf start = {0};
    for (const char *gap; rest && (gap = strstr(rest, "NAME")); rest = gap + strlen("NAME"))
        sw_buf_printf(&start, "%.*s%s", (int)(gap - rest), rest, name);
    return rest ? sw_arena_format(arena, "%s%s", sw_buf_text(&start), rest) : NULL;
}

void sw_findings_add_error(sw_arena *arena, sw_findings *findings, sw_finding_kind kind, const char *path,
                           const sw_error *error)
{
    SW_AUTO_FREE char *text = sw_error_text(error);
    SW_FINDING(arena, findings, kind, path, "%s%s%s", text, error->hint ? "; " : "", error->hint ? error->hint : "");
}

const char *sw_severity_name(sw_severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

static const char *const standings[][2] = {
    [SW_PROVENANCE_NONE] = {"none", "not recorded"},
    [SW_PROVENANCE_CLAIMED] = {"claimed", "the publisher's word"},
    [SW_PROVENANCE_FETCHED] = {"fetched", "fetched from there by swpm"},
    [SW_PROVENANCE_REBUILT] = {"rebuilt", "confirmed by a rebuild"},
    [SW_PROVENANCE_REFUTED] = {"refuted", "refuted by a rebuild"},
};

const char *sw_provenance_standing_name(sw_provenance_standing standing)
{
    return standings[standing][0];
}

const char *sw_provenance_standing_phrase(sw_provenance_standing standing)
{
    return standings[standing][1];
}

static size_t count_in(const sw_findings *findings, sw_severity severity)
{
    size_t count = 0;
    SW_EACH (finding, findings)
        count += sw_finding_rule_of(finding->kind)->severity == severity;
    return count;
}

size_t sw_audit_count(const sw_audit *audit, sw_severity severity)
{
    size_t count = 0;
    SW_EACH (skill, &audit->skills)
        count += count_in(&skill->findings, severity);
    SW_EACH (registry, &audit->registries)
        count += count_in(&registry->findings, severity);
    return count;
}

static sw_finding_kind gravest(const sw_findings *findings)
{
    sw_finding_kind kind = SW_FOUND_BYTECODE;
    SW_EACH (finding, findings)
        kind = SW_MAX(kind, finding->kind);
    return kind;
}

sw_severity sw_findings_severity(const sw_findings *findings)
{
    return sw_finding_rule_of(gravest(findings))->severity;
}

const char *sw_audited_skill_status(const sw_audited_skill *skill)
{
    const sw_finding_kind kind = gravest(&skill->findings);
    if (kind != SW_FOUND_BYTECODE)
        return sw_finding_rule_of(kind)->id;
    return skill->publisher ? "verified" : "shipped";
}

const char *sw_audit_short_path(sw_arena *arena, const char *root, const char *path)
{
    return sw_path_is_within(path, root) ? sw_path_relative(arena, root, path) : path;
}
