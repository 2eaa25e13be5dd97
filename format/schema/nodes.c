/* Turns a schema's JSON into nodes and rules. */
#include "format/schema/compiler.h"

typedef struct {
    schema_compiler *compiler;
    schema_rule *rule;
    schema_resource *resource;
} rule_builder;

static bool fail_at(schema_compiler *compiler, const schema_path *path)
{
    return path ? sw_error_wrap(compiler->err, "at `%s`", sw_schema_path_text(compiler->arena, path)) : false;
}

static bool shape_require(schema_compiler *compiler, schema_shape shape, const json_t *value, const schema_path *path)
{
    const char *expected = sw_schema_shape_fault(shape, value);
    if (!expected)
        return true;
    sw_error_set(compiler->err, "expected %s, found %s", expected, sw_schema_value_text(compiler->arena, value));
    return fail_at(compiler, path);
}

static bool child_build(void *user, const json_t *subschema, const schema_path *path)
{
    const rule_builder *builder = user;
    schema_compiler *compiler = builder->compiler;
    schema_child child = {.name = path->key};
    if (builder->rule->keyword->shape == SHAPE_PATTERN_MAP &&
        !sw_schema_pattern_compile(compiler->arena, sw_str_from(child.name), &child.pattern, compiler->err))
        return fail_at(compiler, path);
    child.node = sw_schema_compile_node(compiler, subschema, builder->resource, path);
    SW_PUSH(compiler->arena, &builder->rule->children, child);
    return child.node != NULL;
}

static unsigned types_named(const json_t *value)
{
    unsigned types = sw_schema_type_named(json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        types |= sw_schema_type_named(json_string_value(json_array_get(value, i)));
    return types;
}

static bool rule_build(schema_compiler *compiler, schema_rule *rule, schema_resource *resource, const schema_path *path)
{
    sw_arena *arena = compiler->arena;
    const schema_shape shape = rule->keyword->shape;
    if (!shape_require(compiler, shape, rule->source, path) ||
        !sw_schema_each_subschema(shape, rule->source, path, child_build, &(rule_builder){compiler, rule, resource}))
        return false;
    switch (shape) {
    case SHAPE_TYPES: rule->types = types_named(rule->source); return true;
    case SHAPE_FORMAT:
        rule->format = compiler->options.ignore_formats ? NULL : sw_schema_format_find(json_string_value(rule->source));
        return true;
    case SHAPE_PATTERN:
        return sw_schema_pattern_compile(arena, sw_json_view(rule->source), &rule->pattern, compiler->err) ||
               fail_at(compiler, path);
    case SHAPE_REFERENCE:
        SW_PUSH(arena, &compiler->links, (schema_link){rule, resource, sw_schema_path_text(arena, path)});
        return true;
    case SHAPE_SCHEMA_MAP:
        rule->properties = SW_ARENA_NEW(arena, sw_map);
        SW_EACH (child, &rule->children)
            sw_map_put(arena, rule->properties, child->name, child->node);
        return true;
    default: return true;
    }
}

/* Draft 7 ignores what stands beside a `$ref`, though other references may still lead into it. */
static bool is_hidden_by_reference(const schema_node *node, const schema_keyword *keyword)
{
    return node->resource->dialect == DIALECT_DRAFT_7 && json_object_get(node->source, "$ref") &&
           keyword->shape != SHAPE_REFERENCE && !sw_equal(keyword->name, "definitions");
}

/* The `unevaluated` keywords go in a pass of their own, because they must apply after all the others. */
static bool rules_build(schema_compiler *compiler, schema_node *node, bool unevaluated, const schema_path *path)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)node->source, name, value) {
        if ((strncmp(name, "unevaluated", strlen("unevaluated")) == 0) != unevaluated)
            continue;
        const schema_keyword *keyword = sw_schema_keyword_find(name, node->resource->dialect);
        if (!keyword || !keyword->types || is_hidden_by_reference(node, keyword))
            continue;
        schema_rule *rule = SW_ARENA_NEW(compiler->arena, schema_rule);
        *rule = (schema_rule){.keyword = keyword, .source = value};
        if (!rule_build(compiler, rule, node->resource, &(schema_path){.parent = path, .key = name}))
            return false;
        SW_PUSH(compiler->arena, &node->rules, rule);
        node->has_unevaluated |= unevaluated;
    }
    return true;
}

const schema_node *sw_schema_compiled_node(const schema_compiler *compiler, const json_t *source)
{
    return sw_map_get(&compiler->nodes, (sw_str){(const char *)&source, sizeof(const json_t *)});
}

static bool node_build(schema_compiler *compiler, schema_node *node, const schema_path *path)
{
    if (++compiler->node_count > SW_SCHEMA_MAX_SUBSCHEMAS)
        return sw_error_set(compiler->err, "it has more than %d subschemas", SW_SCHEMA_MAX_SUBSCHEMAS);
    if (compiler->depth > SW_SCHEMA_MAX_DEPTH)
        return sw_error_set(compiler->err, "it is nested more than %d deep", SW_SCHEMA_MAX_DEPTH);
    if (!shape_require(compiler, SHAPE_SCHEMA, node->source, path))
        return false;
    if (json_is_boolean(node->source))
        return true;
    sw_map_set(compiler->arena, &compiler->nodes, (sw_str){(const char *)&node->source, sizeof(const json_t *)}, node);
    if (!sw_schema_identify(compiler, node))
        return fail_at(compiler, path);
    return rules_build(compiler, node, false, path) && rules_build(compiler, node, true, path);
}

const schema_node *sw_schema_compile_node(schema_compiler *compiler, const json_t *source, schema_resource *resource,
                                          const schema_path *path)
{
    const schema_node *known = sw_schema_compiled_node(compiler, source);
    if (known)
        return known;
    schema_node *node = SW_ARENA_NEW(compiler->arena, schema_node);
    *node = (schema_node){.source = source, .resource = resource};
    compiler->depth++;
    const bool built = node_build(compiler, node, path);
    compiler->depth--;
    return built ? node : NULL;
}

const schema_node *sw_schema_compile_document(schema_compiler *compiler, const char *uri, const json_t *source,
                                              unsigned dialect)
{
    schema_resource *resource = SW_ARENA_NEW(compiler->arena, schema_resource);
    *resource = (schema_resource){.uri = uri, .source = source, .dialect = dialect};
    if (!sw_schema_read_dialect(compiler, source, &resource->dialect))
        return NULL;
    sw_json_own(compiler->arena, json_incref((json_t *)source));
    sw_map_put(compiler->arena, &compiler->resources, uri, resource);
    return sw_schema_compile_node(compiler, source, resource, NULL);
}
