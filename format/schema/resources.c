/* What a schema says of itself: its dialect, its URI and its anchors. */
#include "format/schema/compiler.h"
#include "format/schema/uri.h"
#include <string.h>

enum { MAX_URI_BYTES = 4096 };

static bool vocabularies_read(schema_compiler *compiler, const json_t *vocabularies, unsigned *dialect)
{
    static const struct {
        const char *name;
        unsigned bit;
    } known[] = {
        {"applicator", VOCABULARY_APPLICATOR}, {"unevaluated", VOCABULARY_UNEVALUATED},
        {"validation", VOCABULARY_VALIDATION}, {"core", VOCABULARY_CORE},
        {"meta-data", VOCABULARY_CORE},        {"format-annotation", VOCABULARY_CORE},
        {"content", VOCABULARY_CORE},
    };
    *dialect = VOCABULARY_CORE;
    const char *uri;
    json_t *required;
    json_object_foreach ((json_t *)vocabularies, uri, required) {
        sw_str name = sw_str_from(uri);
        unsigned bit = 0;
        if (sw_str_take_prefix(&name, "https://json-schema.org/draft/2020-12/vocab/"))
            for (size_t i = 0; i < SW_COUNT(known); i++)
                bit |= sw_str_is(name, known[i].name) ? known[i].bit : 0;
        if (!bit && json_is_true(required))
            return sw_error_set(compiler->err, "its meta-schema needs the unknown vocabulary `%s`", uri);
        *dialect |= bit;
    }
    return true;
}

bool sw_schema_read_dialect(schema_compiler *compiler, const json_t *source, unsigned *dialect)
{
    const char *uri = sw_json_text(source, "$schema");
    if (!uri)
        return true;
    *dialect = sw_schema_dialect_named(uri);
    if (*dialect)
        return true;
    const json_t *vocabularies = json_object_get(json_object_get(compiler->options.documents, uri), "$vocabulary");
    if (vocabularies)
        return vocabularies_read(compiler, vocabularies, dialect);
    sw_error_set(compiler->err, "`$schema` names `%s`, which is neither draft 2020-12 nor draft 7", uri);
    return sw_error_hint(compiler->err, "remove `$schema`, and it is read as draft 2020-12");
}

const char *sw_schema_resolve_uri(schema_compiler *compiler, const schema_resource *base, const char *reference)
{
    const char *uri = reference[0] == '#' ? base->uri : sw_uri_resolve(compiler->arena, base->uri, reference);
    if (strlen(uri) <= MAX_URI_BYTES)
        return uri;
    sw_error_set(compiler->err, "a URI is longer than %d bytes", MAX_URI_BYTES);
    return NULL;
}

static bool resource_open(schema_compiler *compiler, schema_node *node, const char *id)
{
    const char *uri = sw_schema_resolve_uri(compiler, node->resource, id);
    if (!uri)
        return false;
    const schema_resource *known = sw_map_find(&compiler->resources, uri);
    if (known && known->source != node->source)
        return sw_error_set(compiler->err, "two schemas have the `$id` `%s`", uri);
    /* A document keeps the URI that it was found under, too. */
    if (node->resource->source != node->source) {
        schema_resource *resource = SW_ARENA_NEW(compiler->arena, schema_resource);
        *resource = (schema_resource){.source = node->source, .dialect = node->resource->dialect};
        node->resource = resource;
    }
    node->resource->uri = uri;
    sw_map_put(compiler->arena, &compiler->resources, uri, node->resource);
    return sw_schema_read_dialect(compiler, node->source, &node->resource->dialect);
}

bool sw_schema_identify(schema_compiler *compiler, schema_node *node)
{
    const bool draft_7 = node->resource->dialect == DIALECT_DRAFT_7;
    const char *id = draft_7 && json_object_get(node->source, "$ref") ? NULL : sw_json_text(node->source, "$id");
    if (id && id[0] && id[0] != '#' && !resource_open(compiler, node, id))
        return false;
    const char *fragment = id ? strchr(id, '#') : NULL;
    const char *anchor = draft_7 ? (fragment ? fragment + 1 : NULL) : sw_json_text(node->source, "$anchor");
    const char *dynamic_anchor = draft_7 ? NULL : sw_json_text(node->source, "$dynamicAnchor");
    if (anchor)
        sw_map_put(compiler->arena, &node->resource->anchors, anchor, node);
    if (dynamic_anchor) {
        sw_map_put(compiler->arena, &node->resource->anchors, dynamic_anchor, node);
        sw_map_put(compiler->arena, &node->resource->dynamic_anchors, dynamic_anchor, node);
    }
    return true;
}
