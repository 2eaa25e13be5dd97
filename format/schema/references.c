/* Links each `$ref` to the node that it names. */
#include "format/schema/compiler.h"
#include "format/schema/document.h"
#include "format/schema/uri.h"
#include "format/support/codec.h"

/* A pointer may lead where no keyword did, so its target may still have to be compiled. */
static bool pointer_follow(schema_compiler *compiler, schema_resource *resource, sw_str pointer,
                           const schema_node **out)
{
    const json_t *value = resource->source;
    for (bool more = sw_str_take_prefix(&pointer, "/"); more && value;) {
        sw_str token;
        more = sw_str_cut(pointer, '/', &token, &pointer);
        value = sw_schema_pointer_step(value, token);
        const schema_node *passed = sw_schema_compiled_node(compiler, value);
        resource = passed ? passed->resource : resource;
    }
    *out = value ? sw_schema_compile_node(compiler, value, resource, NULL) : NULL;
    return !value || *out;
}

static bool fragment_follow(schema_compiler *compiler, schema_resource *resource, schema_rule *rule,
                            const schema_node **out)
{
    SW_AUTO_BUF sw_buf fragment = {0};
    if (!sw_percent_decode(sw_uri_split(sw_json_view(rule->source)).fragment, &fragment))
        return true;
    const char *name = sw_buf_text(&fragment);
    if (name[0] == '\0' || name[0] == '/')
        return pointer_follow(compiler, resource, sw_str_from(name), out);
    *out = sw_map_find(&resource->anchors, name);
    if (sw_equal(rule->keyword->name, "$dynamicRef") && sw_map_find(&resource->dynamic_anchors, name))
        rule->dynamic_anchor = sw_arena_text(compiler->arena, name);
    return true;
}

static bool target_find(schema_compiler *compiler, schema_link link, const schema_node **out)
{
    const char *reference = json_string_value(link.rule->source);
    const char *uri = sw_schema_resolve_uri(compiler, link.base, reference);
    if (!uri)
        return false;
    const json_t *document = json_object_get(compiler->options.documents, uri);
    if (document && !sw_map_find(&compiler->resources, uri) &&
        !sw_schema_compile_document(compiler, uri, document, link.base->dialect))
        return false;
    schema_resource *resource = sw_map_find(&compiler->resources, uri);
    if (resource)
        return fragment_follow(compiler, resource, link.rule, out) &&
               (*out || sw_error_set(compiler->err, "`%s` leads to nothing", reference));
    if (!sw_schema_dialect_named(reference)) {
        sw_error_set(compiler->err, "`%s` is outside this schema, and nothing is fetched", reference);
        return sw_error_hint(compiler->err, "copy what it names into `$defs`");
    }
    *out = sw_schema_meta_node(compiler->arena, sw_schema_dialect_named(reference));
    return true;
}

bool sw_schema_link(schema_compiler *compiler, schema_link link)
{
    const schema_node *target = NULL;
    if (!target_find(compiler, link, &target))
        return sw_error_wrap(compiler->err, "at `%s`", link.path);
    SW_PUSH(compiler->arena, &link.rule->children, (schema_child){.node = target});
    return true;
}
