/* An audit as one page for an auditor: the verdict, what needs attention, then every skill. */
#include "format/support/clock.h"
#include "format/support/embed.h"
#include "format/support/html.h"
#include "format/support/path.h"
#include "swpm/audit/report.h"

SW_EMBEDDED(audit_report_css);

static void write_findings(const sw_findings *findings, sw_buf *out)
{
    if (findings->count == 0)
        return;
    SW_HTML(out, "<ul>\n");
    SW_EACH (finding, findings) {
        const sw_finding_rule *rule = sw_finding_rule_of(finding->kind);
        SW_HTML(out, "<li><b class=\"%s\">%s</b> %s</li>\n", sw_severity_name(rule->severity), rule->id,
                finding->message);
    }
    SW_HTML(out, "</ul>\n");
}

static void write_overview(const sw_audit *audit, sw_buf *out)
{
    SW_HTML(out, "<h2>Skills</h2>\n<table>\n<thead><tr><th>Status</th><th>Skill</th><th>Version</th><th>Tier</"
                 "th><th>From</th></tr></thead>\n<tbody>\n");
    for (int severity = SW_SEVERITY_FAILURE; severity >= SW_SEVERITY_NOTE; severity--)
        SW_EACH (skill, &audit->skills)
            if ((int)sw_findings_severity(&skill->findings) == severity)
                SW_HTML(out,
                        "<tr><td><b class=\"%s\">%s</b></td><td><a "
                        "href=\"#skill-%zu\">%s</a></td><td>%s</td><td>%s</td><td>%s</td></tr>\n",
                        severity == SW_SEVERITY_NOTE && !skill->publisher ? "dim"
                                                                          : sw_severity_name((sw_severity)severity),
                        sw_audited_skill_status(skill), (size_t)(skill - audit->skills.items), skill->name,
                        skill->version ? skill->version : "", skill->tier, skill->origin ? skill->origin : "");
    SW_HTML(out, "</tbody>\n</table>\n");
}

static void write_skill(const sw_audit *audit, const sw_audited_skill *skill, sw_buf *out)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_HTML(out, "<article id=\"skill-%zu\">\n<h3>%s %s</h3>\n<p class=\"dim\">%s</p>\n<dl>\n",
            (size_t)(skill - audit->skills.items), skill->name, skill->version ? skill->version : "",
            skill->skill ? skill->skill->description : "");
    const sw_audit_facts facts = sw_audited_skill_facts(arena, audit, skill);
    SW_EACH (fact, &facts)
        SW_HTML(out, "<dt>%s</dt><dd>%s</dd>\n", fact->label, fact->text);
    SW_HTML(out, "</dl>\n");
    write_findings(&skill->findings, out);
    SW_HTML(out, "</article>\n");
}

static void write_registries(sw_arena *arena, const sw_audit *audit, sw_buf *out)
{
    if (audit->registries.count)
        SW_HTML(out, "<h2>Registries</h2>\n");
    SW_EACH (registry, &audit->registries) {
        SW_HTML(out,
                "<article>\n<h3>%s</h3>\n<dl>\n<dt>location</dt><dd>%s</dd>\n<dt>identity</dt><dd>%s</"
                "dd>\n<dt>knowledge</dt><dd>%s</dd>\n</dl>\n",
                registry->name, registry->location, registry->identity,
                sw_audited_registry_text(arena, audit, registry));
        write_findings(&registry->findings, out);
        SW_HTML(out, "</article>\n");
    }
}

static void write_legend(sw_buf *out)
{
    SW_HTML(out, "<h2>How to read this</h2>\n<p>Every file was hashed afresh. <b>verified</b> means that the files are "
                 "the ones that their "
                 "publisher signed. It does not mean that they are harmless, and neither does a quiet content "
                 "scan.</p>\n<dl>\n");
    for (int kind = SW_FOUND_KIND_COUNT; kind-- > 0;) {
        const sw_finding_rule *rule = sw_finding_rule_of((sw_finding_kind)kind);
        SW_HTML(out, "<dt>%s</dt><dd>%s</dd>\n", rule->id, rule->meaning);
    }
    SW_HTML(out, "</dl>\n");
}

void sw_audit_write_html(const sw_audit *audit, sw_buf *out)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const bool failed = sw_audit_count(audit, SW_SEVERITY_FAILURE) > 0;
    SW_HTML(out,
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Skill audit of "
            "%s</title>\n<style>\n",
            sw_path_base(audit->root));
    sw_buf_add(out, sw_data_audit_report_css);
    SW_HTML(out,
            "</style>\n<main>\n<h1>Skill audit of %s</h1>\n<p class=\"dim\">%s, at %s, by swpm " SW_VERSION "</p>\n"
            "<p class=\"verdict %s\"><b>%s.</b> %s.</p>\n",
            sw_path_base(audit->root), audit->root, sw_time_text(audit->time).text, failed ? "error" : "note",
            failed ? "Failed" : "Passed", sw_audit_summary(arena, audit));
    write_overview(audit, out);
    write_registries(arena, audit, out);
    SW_HTML(out, "<h2>Details</h2>\n");
    SW_EACH (skill, &audit->skills)
        write_skill(audit, skill, out);
    write_legend(out);
    SW_HTML(out, "</main>\n</html>\n");
}
