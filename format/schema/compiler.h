/* The state of one compilation: first every node is built, then references are linked, which may build more. */
#pragma once
#include "format/schema/model.h"

typedef struct {
    schema_rule *rule;
    const schema_resource *base;
    const char *path;
} schema_link;

typedef struct {
    sw_arena *arena; /* The schema's. */
    sw_schema_options options;
    sw_map resources; /* By URI. */
    sw_map nodes;     /* By the address of their source. */
    SW_VEC(schema_link) links;
    size_t depth, node_count;
    sw_error **err;
} schema_compiler;

/* nodes.c. These give NULL after setting the compiler's error. */
const schema_node *sw_schema_compile_document(schema_compiler *compiler, const char *uri, const json_t *source,
                                              unsigned dialect);
const schema_node *sw_schema_compile_node(schema_compiler *compiler, const json_t *source, schema_resource *resource,
                                          const schema_path *path);
const schema_node *sw_schema_compiled_node(const schema_compiler *compiler, const json_t *source); /* Or NULL. */

/* resources.c */
/* Registers a node's `$id` and anchors. With an `$id` the node moves into a resource of its own. */
SW_MUST_CHECK bool sw_schema_identify(schema_compiler *compiler, schema_node *node);
/* Follows `$schema`, and leaves *dialect alone without one. */
SW_MUST_CHECK bool sw_schema_read_dialect(schema_compiler *compiler, const json_t *source, unsigned *dialect);
/* The URI that `reference` leads to, without its fragment. NULL after setting the compiler's error. */
const char *sw_schema_resolve_uri(schema_compiler *compiler, const schema_resource *base, const char *reference);

/* references.c */
SW_MUST_CHECK bool sw_schema_link(schema_compiler *compiler, schema_link link);
