/* Compiles a whole schema: first its nodes, then the links between them. */
#include "format/schema/compiler.h"

bool sw_schema_compile(const json_t *document, const sw_schema_options *options, sw_schema **out, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    schema_compiler compiler = {.arena = arena, .options = options ? *options : (sw_schema_options){0}, .err = err};
    const unsigned dialect = compiler.options.draft == SW_SCHEMA_DRAFT_7 ? DIALECT_DRAFT_7 : DIALECT_2020_12;
    const schema_node *root = sw_schema_compile_document(&compiler, "", document, dialect);
    for (size_t i = 0; root && i < compiler.links.count; i++)
        if (!sw_schema_link(&compiler, compiler.links.items[i]))
            root = NULL;
    if (!root)
        return sw_error_reclassify(err, SW_FAILED, "invalid_schema");
    *out = SW_ARENA_NEW(arena, sw_schema);
    **out = (sw_schema){.arena = SW_STEAL(arena), .root = root};
    return true;
}

void sw_schema_free(sw_schema *schema)
{
    if (schema)
        sw_arena_free(schema->arena);
}

bool sw_schema_check(const json_t *document, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const unsigned dialect = sw_schema_dialect_named(sw_json_text(document, "$schema"));
    const sw_schema meta_schema = {.root = sw_schema_meta_node(arena, dialect ? dialect : DIALECT_2020_12)};
    if (!sw_schema_validate(&meta_schema, document, err))
        return sw_error_reclassify(err, SW_FAILED, "invalid_schema");
    SW_AUTO(sw_schema) schema = NULL;
    return sw_schema_compile(document, NULL, &schema, err);
}
