/* The keywords about an object's properties. */
#include "format/schema/walk.h"

typedef struct {
    const char *key;
    const json_t *value;
    size_t position;
} property;

typedef bool property_function(const schema_visit *visit, const schema_rule *rule, const property *member);

static bool each_property(const schema_visit *visit, const schema_rule *rule, property_function *check)
{
    bool valid = true;
    size_t position = 0;
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)visit->value, key, value) {
        valid &= check(visit, rule, &(property){key, value, position++});
        if (!valid && (!visit->problems || visit->walk->gave_up))
            break;
    }
    return valid;
}

static bool property_apply(const schema_visit *visit, const property *member, const schema_node *node)
{
    if (visit->evaluated)
        visit->evaluated[member->position] = true;
    const schema_path path = {.parent = visit->path, .key = member->key};
    const schema_visit inner = sw_schema_visit_inside(visit, member->value, &path);
    return sw_schema_apply(&inner, node);
}

static bool declared_check(const schema_visit *visit, const schema_rule *rule, const property *member)
{
    const schema_node *node = sw_map_find(rule->properties, member->key);
    return !node || property_apply(visit, member, node);
}

bool sw_schema_rule_properties(const schema_visit *visit, const schema_rule *rule)
{
    return each_property(visit, rule, declared_check);
}

static bool patterned_check(const schema_visit *visit, const schema_rule *rule, const property *member)
{
    bool valid = true;
    SW_EACH (child, &rule->children)
        if (sw_schema_text_matches(visit, child->pattern, sw_str_from(member->key)))
            valid &= property_apply(visit, member, child->node);
    return valid && !visit->walk->gave_up;
}

bool sw_schema_rule_pattern_properties(const schema_visit *visit, const schema_rule *rule)
{
    return each_property(visit, rule, patterned_check);
}

static const json_t *declared_properties(const schema_visit *visit)
{
    return json_object_get(visit->node->source, "properties");
}

static bool is_covered(const schema_visit *visit, const schema_rule *rule, const property *member)
{
    if (rule->keyword->dialects == VOCABULARY_UNEVALUATED)
        return visit->evaluated[member->position];
    if (json_object_get(declared_properties(visit), member->key))
        return true;
    const schema_rule *patterns = sw_schema_rule_find(visit->node, "patternProperties");
    for (size_t i = 0; patterns && i < patterns->children.count; i++)
        if (sw_schema_text_matches(visit, patterns->children.items[i].pattern, sw_str_from(member->key)))
            return true;
    return false;
}

static bool other_check(const schema_visit *visit, const schema_rule *rule, const property *member)
{
    if (is_covered(visit, rule, member))
        return true;
    if (!json_is_false(rule->source))
        return property_apply(visit, member, rule->children.items[0].node);
    if (!sw_schema_wants_report(visit))
        return false;
    sw_arena *arena = visit->walk->arena;
    const json_t *declared = declared_properties(visit);
    const schema_path path = {.parent = visit->path, .key = member->key};
    const schema_visit inner = sw_schema_visit_inside(visit, member->value, &path);
    schema_problem problem = {.rule = rule->keyword->name,
                              .expected = "no such property",
                              .near_match = sw_schema_nearest_choice(arena, member->key, declared)};
    if (!problem.near_match && json_object_size(declared) > 0)
        problem.advice = sw_arena_format(arena, "the properties are %s", sw_schema_choices_text(arena, declared));
    return sw_schema_report(&inner, problem);
}

bool sw_schema_rule_other_properties(const schema_visit *visit, const schema_rule *rule)
{
    return each_property(visit, rule, other_check);
}

static bool name_check(const schema_visit *visit, const schema_rule *rule, const property *member)
{
    SW_AUTO(json_t) name = json_string_nocheck(member->key);
    const schema_path path = {.parent = visit->path, .key = member->key};
    const schema_visit inner = sw_schema_visit_inside(visit, name, &path);
    if (sw_schema_apply_quietly(&inner, rule->children.items[0].node))
        return true;
    return visit->problems && sw_schema_expected(&inner, "propertyNames", "a property name that fits %s",
                                                 sw_schema_value_text(visit->walk->arena, rule->source));
}

bool sw_schema_rule_property_names(const schema_visit *visit, const schema_rule *rule)
{
    return each_property(visit, rule, name_check);
}

/* What a missing property should hold, as far as its own schema says so plainly. */
static const char *wanted_text(sw_arena *arena, const json_t *schema)
{
    const json_t *choices = json_object_get(schema, "enum");
    if (json_array_size(choices) > 0)
        return sw_arena_format(arena, "one of %s", sw_schema_choices_text(arena, choices));
    return sw_json_text(schema, "type") ? sw_json_text(schema, "type") : "a value";
}

static bool missing_report(const schema_visit *visit, const schema_rule *rule, const char *name, const char *because_of)
{
    sw_arena *arena = visit->walk->arena;
    const json_t *declared = declared_properties(visit);
    const char *wanted = wanted_text(arena, json_object_get(declared, name));
    schema_problem problem = {
        .rule = rule->keyword->name,
        .expected = because_of ? sw_arena_format(arena, "%s (required with \"%s\")", wanted, because_of)
                               : sw_arena_format(arena, "%s (required)", wanted),
        .found = "nothing",
    };
    const char *misspelt = sw_schema_nearest_choice(arena, name, visit->value);
    if (misspelt && !json_object_get(declared, misspelt)) {
        problem.near_match = misspelt;
        problem.advice = sw_arena_format(arena, "is \"%s\" a misspelling of it?", misspelt);
    }
    const schema_path path = {.parent = visit->path, .key = name};
    const schema_visit inner = sw_schema_visit_inside(visit, json_null(), &path);
    return sw_schema_report(&inner, problem);
}

static bool names_require(const schema_visit *visit, const schema_rule *rule, const json_t *names,
                          const char *because_of)
{
    bool valid = sw_schema_spend(visit, json_array_size(names));
    for (size_t i = 0; i < json_array_size(names) && (valid || visit->problems); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!json_object_get(visit->value, name))
            valid = sw_schema_wants_report(visit) && missing_report(visit, rule, name, because_of);
    }
    return valid;
}

bool sw_schema_rule_required(const schema_visit *visit, const schema_rule *rule)
{
    return names_require(visit, rule, rule->source, NULL);
}

static bool companions_check(const schema_visit *visit, const schema_rule *rule, const property *member)
{
    return names_require(visit, rule, json_object_get(rule->source, member->key), member->key);
}

bool sw_schema_rule_dependencies(const schema_visit *visit, const schema_rule *rule)
{
    bool valid = sw_schema_spend(visit, rule->children.count) && each_property(visit, rule, companions_check);
    SW_EACH (child, &rule->children)
        if ((valid || visit->problems) && json_object_get(visit->value, child->name))
            valid &= sw_schema_apply(visit, child->node);
    return valid;
}
