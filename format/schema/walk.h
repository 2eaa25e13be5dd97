/* One value's way through a schema. It is walked quietly first, and again to explain only if it fails. */
#pragma once
#include "format/schema/model.h"

typedef struct {
    const char *path, *rule, *expected;
    const char *found;      /* May be NULL. */
    const char *near_match; /* May be NULL. */
    const char *advice;     /* In place of "did you mean". May be NULL. */
} schema_problem;

typedef struct {
    SW_VEC(schema_problem) listed;
    size_t count; /* Those left out too. */
} schema_problems;

typedef struct {
    sw_arena *arena; /* Only while explaining. */
    size_t steps, problems_written;
    const char *gave_up; /* Why. The value is then refused, whatever the rules answered. */
} schema_walk;

/* The resources that were entered on the way here, for `$dynamicRef`. */
typedef struct schema_scope {
    const struct schema_scope *outer;
    const schema_resource *resource;
} schema_scope;

struct schema_visit {
    schema_walk *walk;
    const schema_node *node;
    const json_t *value;
    const schema_path *path;
    const schema_scope *scope;
    size_t depth;
    bool *evaluated;           /* By position, for each item or property. NULL when no rule will ask. */
    schema_problems *problems; /* NULL: quiet, so the first failure ends the visit. */
};

/* walk.c */
schema_visit sw_schema_visit_inside(const schema_visit *visit, const json_t *value, const schema_path *path);
bool sw_schema_spend(const schema_visit *visit, size_t steps); /* False once the walk has given up. */
bool sw_schema_text_matches(const schema_visit *visit, const sw_schema_pattern *pattern, sw_str text);
const schema_rule *sw_schema_rule_find(const schema_node *node, const char *keyword);

/* problems.c */
/* Counts a problem, and returns true when it is worth describing with sw_schema_report. */
bool sw_schema_wants_report(const schema_visit *visit);
bool sw_schema_report(const schema_visit *visit, schema_problem problem); /* Fills in the path. Returns false. */
/* The common case of both: "expected THIS, found VALUE". */
bool sw_schema_expected(const schema_visit *visit, const char *rule, const char *format, ...) SW_PRINTF(3, 4);
void sw_schema_problems_add(const schema_visit *visit, const schema_problems *more);
char *sw_schema_choices_text(sw_arena *arena, const json_t *array_or_keys);
const char *sw_schema_nearest_choice(sw_arena *arena, const char *word, const json_t *array_or_keys);
bool sw_schema_problems_raise(sw_arena *arena, const schema_problems *problems, sw_error **err);

/* validate.c */
bool sw_schema_apply(const schema_visit *visit, const schema_node *node); /* To the same value. */
bool sw_schema_apply_quietly(const schema_visit *visit, const schema_node *node);

/* assertions.c */
schema_apply_function sw_schema_rule_type, sw_schema_rule_const, sw_schema_rule_enum, sw_schema_rule_multiple_of,
    sw_schema_rule_bound, sw_schema_rule_size, sw_schema_rule_pattern, sw_schema_rule_format,
    sw_schema_rule_unique_items;

/* logic.c */
schema_apply_function sw_schema_rule_reference, sw_schema_rule_all_of, sw_schema_rule_any_of, sw_schema_rule_one_of,
    sw_schema_rule_not, sw_schema_rule_if;

/* objects.c */
schema_apply_function sw_schema_rule_properties, sw_schema_rule_pattern_properties, sw_schema_rule_other_properties,
    sw_schema_rule_property_names, sw_schema_rule_required, sw_schema_rule_dependencies;

/* arrays.c */
schema_apply_function sw_schema_rule_items, sw_schema_rule_additional_items, sw_schema_rule_unevaluated_items,
    sw_schema_rule_contains;
