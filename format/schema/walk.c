/* The steps of a walk that every rule may take: moving inward, and spending its budget. */
#include "format/schema/walk.h"
#include <string.h>

bool sw_schema_spend(const schema_visit *visit, size_t steps)
{
    schema_walk *walk = visit->walk;
    walk->steps += steps;
    if (!walk->gave_up && walk->steps > SW_SCHEMA_MAX_STEPS)
        walk->gave_up = "checking it against the schema takes too much work";
    if (!walk->gave_up && visit->depth > SW_SCHEMA_MAX_DEPTH)
        walk->gave_up = "it is nested too deeply, or the schema refers to itself without end";
    return !walk->gave_up;
}

bool sw_schema_text_matches(const schema_visit *visit, const sw_schema_pattern *pattern, sw_str text)
{
    const bool matches = sw_schema_pattern_matches(pattern, text, SW_SCHEMA_MAX_STEPS, &visit->walk->steps);
    return sw_schema_spend(visit, 0) && matches;
}

schema_visit sw_schema_visit_inside(const schema_visit *visit, const json_t *value, const schema_path *path)
{
    schema_visit inner = *visit;
    inner.value = value;
    inner.path = path;
    inner.evaluated = NULL;
    return inner;
}

const schema_rule *sw_schema_rule_find(const schema_node *node, const char *keyword)
{
    SW_EACH (rule, &node->rules)
        if (strcmp((*rule)->keyword->name, keyword) == 0)
            return *rule;
    return NULL;
}
