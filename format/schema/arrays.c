/* The keywords about an array's items. */
#include "format/schema/walk.h"
#include <math.h>

static bool item_apply(const schema_visit *visit, size_t index, const schema_node *node)
{
    if (visit->evaluated)
        visit->evaluated[index] = true;
    const schema_path path = {.parent = visit->path, .index = index};
    const schema_visit item = sw_schema_visit_inside(visit, json_array_get(visit->value, index), &path);
    return sw_schema_apply(&item, node);
}

/* Applies the rule's one schema from `start` on, passing over the items that are marked in `skipped`. */
static bool rest_apply(const schema_visit *visit, const schema_rule *rule, size_t start, const bool *skipped)
{
    bool valid = true;
    for (size_t i = start; i < json_array_size(visit->value) && (valid || visit->problems); i++)
        if (!skipped || !skipped[i])
            valid &= item_apply(visit, i, rule->children.items[0].node);
    return valid;
}

bool sw_schema_rule_items(const schema_visit *visit, const schema_rule *rule)
{
    if (!json_is_array(rule->source)) {
        const schema_rule *prefix = sw_schema_rule_find(visit->node, "prefixItems");
        return rest_apply(visit, rule, prefix ? prefix->children.count : 0, NULL);
    }
    bool valid = true;
    for (size_t i = 0; i < rule->children.count && i < json_array_size(visit->value) && (valid || visit->problems); i++)
        valid &= item_apply(visit, i, rule->children.items[i].node);
    return valid;
}

bool sw_schema_rule_additional_items(const schema_visit *visit, const schema_rule *rule)
{
    const json_t *items = json_object_get(visit->node->source, "items");
    return !json_is_array(items) || rest_apply(visit, rule, json_array_size(items), NULL);
}

bool sw_schema_rule_unevaluated_items(const schema_visit *visit, const schema_rule *rule)
{
    return rest_apply(visit, rule, 0, visit->evaluated);
}

static double sibling_number(const schema_visit *visit, const char *keyword, double otherwise)
{
    const schema_rule *rule = sw_schema_rule_find(visit->node, keyword);
    return rule ? json_number_value(rule->source) : otherwise;
}

bool sw_schema_rule_contains(const schema_visit *visit, const schema_rule *rule)
{
    size_t matches = 0;
    for (size_t i = 0; i < json_array_size(visit->value); i++) {
        const schema_visit item = sw_schema_visit_inside(visit, json_array_get(visit->value, i), visit->path);
        if (!sw_schema_apply_quietly(&item, rule->children.items[0].node))
            continue;
        matches++;
        if (visit->evaluated)
            visit->evaluated[i] = true;
    }
    const double least = sibling_number(visit, "minContains", 1);
    const double most = sibling_number(visit, "maxContains", INFINITY);
    const bool too_few = (double)matches < least;
    if (!too_few && (double)matches <= most)
        return true;
    return visit->problems &&
           sw_schema_expected(visit, "contains", "at %s %.0f of the items to fit %s", too_few ? "least" : "most",
                              too_few ? least : most, sw_schema_value_text(visit->walk->arena, rule->source));
}
