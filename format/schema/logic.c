/* The keywords that apply further schemas to the same value: references, combinations and conditions. */
#include "format/schema/walk.h"

/* How far a failure is from what its alternative wants. Another type is further than another tag, and so on. */
enum { DISTANCE_OF_TYPE = 10000, DISTANCE_OF_TAG = 100 };

bool sw_schema_rule_reference(const schema_visit *visit, const schema_rule *rule)
{
    const schema_node *target = rule->children.items[0].node;
    for (const schema_scope *scope = visit->scope; scope && rule->dynamic_anchor; scope = scope->outer) {
        const schema_node *override = sw_map_find(&scope->resource->dynamic_anchors, rule->dynamic_anchor);
        target = override ? override : target;
        visit->walk->steps++;
    }
    return sw_schema_apply(visit, target);
}

bool sw_schema_rule_all_of(const schema_visit *visit, const schema_rule *rule)
{
    bool valid = true;
    SW_EACH (child, &rule->children) {
        valid &= sw_schema_apply(visit, child->node);
        if (!valid && !visit->problems)
            break;
    }
    return valid;
}

static size_t distance(const schema_problems *problems, const char *path)
{
    size_t total = problems->count;
    SW_EACH (problem, &problems->listed) {
        if (sw_equal(problem->rule, "type") && sw_equal(problem->path, path))
            total += DISTANCE_OF_TYPE;
        else if (sw_equal(problem->rule, "const") || sw_equal(problem->rule, "enum"))
            total += problem->near_match ? DISTANCE_OF_TAG / 2 : DISTANCE_OF_TAG;
    }
    return total;
}

/* When the nearest alternatives each want one thing in the same place, that is one problem: "A or B". */
static void alternative_join(sw_arena *arena, schema_problems *nearest, const schema_problems *other)
{
    if (nearest->listed.count != 1 || other->listed.count != 1)
        return;
    schema_problem *joined = nearest->listed.items;
    const schema_problem *next = other->listed.items;
    if (!sw_equal(joined->path, next->path) || strlen(joined->expected) > SW_KIB)
        return;
    if (!sw_equal(joined->expected, next->expected))
        joined->expected = sw_arena_format(arena, "%s or %s", joined->expected, next->expected);
    if (!joined->near_match && !joined->advice) {
        joined->near_match = next->near_match;
        joined->advice = next->advice;
    }
}

/* No alternative fits. The problems of the one that the sender most likely meant help more than "none fits". */
static bool alternatives_explain(const schema_visit *visit, const schema_rule *rule)
{
    if (!visit->problems || !sw_schema_spend(visit, 0))
        return false;
    sw_arena *arena = visit->walk->arena;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    const char *path = sw_schema_path_text(scratch, visit->path);
    schema_problems nearest = {0};
    size_t least = SIZE_MAX;
    SW_EACH (child, &rule->children) {
        schema_problems problems = {0};
        schema_visit trial = *visit;
        trial.problems = &problems;
        sw_schema_apply(&trial, child->node);
        const size_t far = distance(&problems, path);
        if (far < least) {
            least = far;
            nearest = problems;
        } else if (far == least) {
            alternative_join(arena, &nearest, &problems);
        }
    }
    sw_schema_problems_add(visit, &nearest);
    return false;
}

bool sw_schema_rule_any_of(const schema_visit *visit, const schema_rule *rule)
{
    bool valid = false;
    SW_EACH (child, &rule->children) {
        valid |= sw_schema_apply_quietly(visit, child->node);
        if (valid && !visit->evaluated)
            break;
    }
    return valid || alternatives_explain(visit, rule);
}

bool sw_schema_rule_one_of(const schema_visit *visit, const schema_rule *rule)
{
    size_t matches = 0;
    SW_EACH (child, &rule->children)
        matches += sw_schema_apply_quietly(visit, child->node);
    if (matches == 0)
        return alternatives_explain(visit, rule);
    return matches == 1 ||
           sw_schema_expected(visit, "oneOf", "a value that fits one alternative only, not %zu of them", matches);
}

bool sw_schema_rule_not(const schema_visit *visit, const schema_rule *rule)
{
    const schema_visit unmarked = sw_schema_visit_inside(visit, visit->value, visit->path);
    if (!sw_schema_apply_quietly(&unmarked, rule->children.items[0].node))
        return true;
    return visit->problems && sw_schema_expected(visit, "not", "a value that does not fit %s",
                                                 sw_schema_value_text(visit->walk->arena, rule->source));
}

bool sw_schema_rule_if(const schema_visit *visit, const schema_rule *rule)
{
    const bool holds = sw_schema_apply_quietly(visit, rule->children.items[0].node);
    const schema_rule *branch = sw_schema_rule_find(visit->node, holds ? "then" : "else");
    return !branch || sw_schema_apply(visit, branch->children.items[0].node);
}
