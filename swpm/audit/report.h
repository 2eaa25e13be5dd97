/* An audit, written down for people and for other programs. The caller owns each JSON result. */
#pragma once
#include "swpm/audit/findings.h"

json_t *sw_audit_to_json(const sw_audit *audit);
json_t *sw_audit_to_sarif(const sw_audit *audit);     /* SARIF 2.1.0 */
json_t *sw_audit_to_cyclonedx(const sw_audit *audit); /* CycloneDX 1.6 */
/* One page that loads nothing and runs nothing. */
void sw_audit_write_html(const sw_audit *audit, sw_buf *out);

typedef struct {
    const char *label, *text;
} sw_audit_fact;
typedef SW_VEC(sw_audit_fact) sw_audit_facts;

/* What the terminal and the page both say of a skill, and of a registry. Not yet escaped for either. */
sw_audit_facts sw_audited_skill_facts(sw_arena *arena, const sw_audit *audit, const sw_audited_skill *skill);
const char *sw_audited_registry_text(sw_arena *arena, const sw_audit *audit, const sw_audited_registry *registry);
/* "Audited 3 skills (41 files): 1 failure, 2 warnings" */
const char *sw_audit_summary(sw_arena *arena, const sw_audit *audit);
