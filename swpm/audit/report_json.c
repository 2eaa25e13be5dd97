/* An audit as `swpm audit --json` prints it. */
#include "format/support/clock.h"
#include "swpm/audit/report.h"

static json_t *time_to_json(int64_t seconds)
{
    return seconds ? json_string(sw_time_text(seconds).text) : json_null();
}

static json_t *findings_to_json(const sw_findings *findings)
{
    json_t *all = json_array();
    SW_EACH (finding, findings) {
        const sw_finding_rule *rule = sw_finding_rule_of(finding->kind);
        json_t *item = json_pack("{ssssso}", "kind", rule->id, "severity", sw_severity_name(rule->severity), "message",
                                 sw_json_from_text(finding->message));
        sw_json_set_text(item, "path", finding->path);
        if (finding->line)
            json_object_set_new(item, "line", json_integer((json_int_t)finding->line));
        json_array_append_new(all, item);
    }
    return all;
}

static json_t *skill_to_json(const sw_audited_skill *skill)
{
    json_t *provenance = sw_provenance_to_json(&skill->provenance);
    if (skill->provenance.commit)
        sw_json_set_text(provenance, "standing", sw_provenance_standing_name(skill->standing));
    json_t *log = !skill->registry ? json_null()
                                   : json_pack("{sssIso}", "registry", skill->registry, "position",
                                               (json_int_t)skill->log_position, "time", time_to_json(skill->logged_at));
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"name", sw_json_from_text(skill->name)},
        {"version", sw_json_from_text(skill->version)},
        {"status", json_string(sw_audited_skill_status(skill))},
        {"tier", json_string(skill->tier)},
        {"path", sw_json_from_text(skill->path)},
        {"active", json_boolean(skill->active)},
        {"origin", sw_json_from_text(skill->origin)},
        {"content_digest", sw_json_from_text(skill->content_digest)},
        {"publisher", sw_json_from_text(skill->publisher)},
        {"signed_at", time_to_json(skill->signed_at)},
        {"log", log},
        {"provenance", provenance},
        {"reasons", sw_json_from_strings(&skill->reasons)},
        {"permissions", sw_json_from_strings(&skill->permissions)},
        {"shadows", sw_json_from_strings(&skill->shadows)},
        {"copies", sw_json_from_strings(&skill->copies)},
        {"findings", findings_to_json(&skill->findings)},
    };
    json_t *out = json_object();
    for (size_t i = 0; i < SW_COUNT(members); i++)
        json_object_set_new_nocheck(out, members[i].key, members[i].value);
    return out;
}

json_t *sw_audit_to_json(const sw_audit *audit)
{
    json_t *skills = json_array(), *registries = json_array();
    SW_EACH (skill, &audit->skills)
        json_array_append_new(skills, skill_to_json(skill));
    SW_EACH (registry, &audit->registries)
        json_array_append_new(
            registries,
            json_pack("{sososososososIso}", "name", sw_json_from_text(registry->name), "identity",
                      sw_json_from_text(registry->identity), "location", sw_json_from_text(registry->location),
                      "signed_at", time_to_json(registry->signed_at), "checked_at", time_to_json(registry->checked_at),
                      "age_seconds",
                      registry->signed_at ? json_integer(audit->time - registry->signed_at) : json_null(), "log_size",
                      (json_int_t)registry->log_size, "findings", findings_to_json(&registry->findings)));
    const size_t failures = sw_audit_count(audit, SW_SEVERITY_FAILURE);
    return json_pack("{sbsososIsIsoso}", "ok", failures == 0, "project", sw_json_from_text(audit->root), "time",
                     time_to_json(audit->time), "failures", (json_int_t)failures, "warnings",
                     (json_int_t)sw_audit_count(audit, SW_SEVERITY_WARNING), "skills", skills, "registries",
                     registries);
}
