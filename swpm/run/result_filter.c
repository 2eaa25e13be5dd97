/* Cuts a result down to the members that its skill declares, so that nothing undeclared reaches a model. */
#include "format/schema/document.h"
#include "swpm/run/result.h"

enum { MAX_SCHEMAS_AT_ONE_PLACE = 256 };

/* Every schema that may describe one value. A member stays when any of them declares it. */
typedef struct {
    const json_t *root;
    SW_VEC(const json_t *) schemas;
    sw_arena *arena;
} place;

static void add_schema(place *at, const json_t *schema)
{
    if (!json_is_object(schema) || at->schemas.count >= MAX_SCHEMAS_AT_ONE_PLACE)
        return;
    SW_EACH (known, &at->schemas)
        if (*known == schema)
            return;
    SW_PUSH(at->arena, &at->schemas, schema);
}

static void add_alternatives(place *at)
{
    static const char *const lists[] = {"allOf", "anyOf", "oneOf"};
    for (size_t i = 0; i < at->schemas.count; i++) {
        const json_t *schema = at->schemas.items[i];
        add_schema(at, sw_schema_target(at->root, sw_json_text(schema, "$ref")));
        add_schema(at, json_object_get(schema, "then"));
        add_schema(at, json_object_get(schema, "else"));
        for (size_t list = 0; list < SW_COUNT(lists); list++) {
            const json_t *alternatives = json_object_get(schema, lists[list]);
            for (size_t n = 0; n < json_array_size(alternatives); n++)
                add_schema(at, json_array_get(alternatives, n));
        }
    }
}

/* Adds the member's own schemas to `inner`, and says whether it stays. */
static bool enter_member(const place *at, const char *key, place *inner)
{
    bool lists_members = false;
    bool declared = false;
    SW_EACH (schema, &at->schemas) {
        const json_t *properties = json_object_get(*schema, "properties");
        const json_t *others = json_object_get(*schema, "additionalProperties");
        const json_t *own = json_object_get(properties, key);
        lists_members |= properties || others;
        declared |= own || (others && !json_is_false(others)) || json_object_get(*schema, "patternProperties") ||
                    sw_schema_requires(*schema, key);
        add_schema(inner, own ? own : others);
    }
    return declared || !lists_members;
}

static void enter_item(const place *at, size_t index, place *inner)
{
    SW_EACH (schema, &at->schemas) {
        const json_t *items = json_object_get(*schema, "items");
        const json_t *own =
            json_array_get(json_is_array(items) ? items : json_object_get(*schema, "prefixItems"), index);
        add_schema(inner, own ? own : items);
    }
}

static bool explains_status(const char *key)
{
    return sw_equal(key, "status") || sw_equal(key, "error") || sw_equal(key, "message");
}

/* NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth. */
static void cut(json_t *value, place *at, bool keep_status)
{
    if (!at->schemas.count || (!json_is_object(value) && !json_is_array(value)))
        return;
    add_alternatives(at);
    place inner = {.root = at->root, .arena = at->arena};
    for (size_t i = 0; i < json_array_size(value); i++) {
        inner.schemas.count = 0;
        enter_item(at, i, &inner);
        cut(json_array_get(value, i), &inner, false);
    }

    const char *key;
    json_t *member;
    void *next;
    json_object_foreach_safe (value, next, key, member) {
        inner.schemas.count = 0;
        if (enter_member(at, key, &inner) || (keep_status && explains_status(key)))
            cut(member, &inner, false);
        else
            json_object_del(value, key);
    }
}

void sw_result_filter(json_t *result, const json_t *returns)
{
    if (!returns)
        return;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    place top = {.root = returns, .arena = arena};
    add_schema(&top, returns);
    cut(result, &top, sw_result_is_failure(result) || sw_result_needs_confirmation(result));
}
