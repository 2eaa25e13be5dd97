/* An audit as SARIF, for code-scanning tools. They place each result in a file, so one about no file goes to the lock.
 */
#include "format/support/codec.h"
#include "swpm/audit/report.h"

#define ROOT_ID "PROJECTROOT"

static json_t *uri_of(const char *path, const char *ending)
{
    SW_AUTO_BUF sw_buf uri = {0};
    sw_buf_add_text(&uri, path[0] == '/' ? "file://" : NULL);
    sw_percent_encode(sw_str_from(path), "/", &uri);
    sw_buf_add_text(&uri, ending);
    return sw_json_from_str(sw_buf_view(&uri));
}

/* In a SARIF message, square brackets make links and braces placeholders. */
static json_t *message_of(const char *subject, const char *text)
{
    SW_AUTO_FREE char *whole = sw_format("%s: %s", subject, text);
    SW_AUTO_BUF sw_buf escaped = {0};
    for (const char *c = whole; *c; c++) {
        if (strchr("[]\\", *c))
            sw_buf_add_char(&escaped, '\\');
        else if (strchr("{}", *c))
            sw_buf_add_char(&escaped, *c);
        sw_buf_add_char(&escaped, *c);
    }
    return json_pack("{so}", "text", sw_json_from_str(sw_buf_view(&escaped)));
}

static void add_results(const sw_audit *audit, const char *subject, const sw_findings *findings, json_t *results)
{
    SW_EACH (finding, findings) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        const char *path = finding->path ? sw_audit_short_path(arena, audit->root, finding->path) : SW_LOCK_FILE;
        json_t *place = json_pack("{s{soss*}}", "artifactLocation", "uri", uri_of(path, NULL), "uriBaseId",
                                  path[0] == '/' ? NULL : ROOT_ID);
        if (finding->line)
            json_object_set_new(place, "region", json_pack("{sI}", "startLine", (json_int_t)finding->line));
        const sw_finding_rule *rule = sw_finding_rule_of(finding->kind);
        json_array_append_new(results,
                              json_pack("{sssisssos[{so}]}", "ruleId", rule->id, "ruleIndex", (int)finding->kind,
                                        "level", sw_severity_name(rule->severity), "message",
                                        message_of(subject, finding->message), "locations", "physicalLocation", place));
    }
}

json_t *sw_audit_to_sarif(const sw_audit *audit)
{
    json_t *rules = json_array(), *results = json_array();
    for (int kind = 0; kind < SW_FOUND_KIND_COUNT; kind++) {
        const sw_finding_rule *rule = sw_finding_rule_of((sw_finding_kind)kind);
        json_array_append_new(rules,
                              json_pack("{sss{ss}s{ss}}", "id", rule->id, "shortDescription", "text", rule->meaning,
                                        "defaultConfiguration", "level", sw_severity_name(rule->severity)));
    }
    SW_EACH (skill, &audit->skills)
        add_results(audit, skill->name, &skill->findings, results);
    SW_EACH (registry, &audit->registries)
        add_results(audit, registry->name, &registry->findings, results);
    return json_pack("{sss[{s{s{ssssso}}s{s{so}}so}]}", "version", "2.1.0", "runs", "tool", "driver", "name", "swpm",
                     "version", SW_VERSION, "rules", rules, "originalUriBaseIds", ROOT_ID, "uri",
                     uri_of(audit->root, "/"), "results", results);
}
