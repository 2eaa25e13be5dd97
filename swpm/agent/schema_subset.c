/* Cuts a plain schema down to a vendor's subset. */
#include "swpm/agent/schema_subset.h"
#include "format/schema/document.h"

enum {
    USUAL = 1 << SW_SUBSET_USUAL,
    BASIC = 1 << SW_SUBSET_BASIC,
    STRICT = 1 << SW_SUBSET_STRICT,
    OPENAPI = 1 << SW_SUBSET_OPENAPI,
    MAX_NOTE_BYTES = 200,
    /* Under OpenAI's own caps, whichever way it counts. */
    STRICT_MAX_DEPTH = 9,
    STRICT_MAX_CHOICES = 250,
    STRICT_MAX_BYTES = 100000,
};

#define KIND(type) (1U << (type))
#define NUMBER (KIND(JSON_INTEGER) | KIND(JSON_REAL))
#define BOOLEAN (KIND(JSON_TRUE) | KIND(JSON_FALSE))
#define ANY (~0U)

/* The keywords that hold no schema of ours: which values are well formed, and which subsets keep them. */
static const struct {
    const char *name;
    unsigned kinds, subsets;
} keywords[] = {
    {"enum", KIND(JSON_ARRAY), USUAL | BASIC | STRICT | OPENAPI},
    {"format", KIND(JSON_STRING), USUAL | STRICT | OPENAPI},
    {"pattern", KIND(JSON_STRING), USUAL | OPENAPI},
    {"minimum", NUMBER, USUAL | STRICT | OPENAPI},
    {"maximum", NUMBER, USUAL | STRICT | OPENAPI},
    {"exclusiveMinimum", NUMBER, USUAL | STRICT},
    {"exclusiveMaximum", NUMBER, USUAL | STRICT},
    {"multipleOf", NUMBER, USUAL | STRICT},
    /* Gemini's SDKs disagree on whether these four are numbers or strings. */
    {"minItems", KIND(JSON_INTEGER), USUAL | STRICT},
    {"maxItems", KIND(JSON_INTEGER), USUAL | STRICT},
    {"minLength", KIND(JSON_INTEGER), USUAL},
    {"maxLength", KIND(JSON_INTEGER), USUAL},
    {"uniqueItems", BOOLEAN, USUAL},
    {"default", ANY, USUAL},
    {"minProperties", KIND(JSON_INTEGER), 0},
    {"maxProperties", KIND(JSON_INTEGER), 0},
    {"prefixItems", ANY, 0},
    {"patternProperties", ANY, 0},
    {"propertyNames", ANY, 0},
    {"dependentRequired", ANY, 0},
    {"requiredOneOf", ANY, 0},
    {"contains", ANY, 0},
    {"not", ANY, 0},
    {"examples", ANY, 0},
    {"example", ANY, 0},
};

static const char *const TYPES[] = {"string", "number", "integer", "boolean", "array", "object", "null"};
static const char *const OPENAPI_TYPES[] = {"STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT"};
enum { STRING_TYPE = 1 << 0, ARRAY_TYPE = 1 << 4, OBJECT_TYPE = 1 << 5, NULL_TYPE = 1 << 6 };

typedef struct {
    sw_subset subset;
    size_t choices; /* Values of `enum` so far. */
    bool impossible;
} cutter;

static unsigned types_of(const json_t *plain)
{
    const json_t *type = json_object_get(plain, "type");
    unsigned types = 0;
    for (size_t i = 0; i < SW_MAX(json_array_size(type), 1); i++)
        for (size_t known = 0; known < SW_COUNT(TYPES); known++)
            if (sw_equal(json_string_value(json_is_array(type) ? json_array_get(type, i) : type), TYPES[known]))
                types |= 1U << known;
    return types;
}

static void set_types(cutter *cut, unsigned types, json_t *out)
{
    bool openapi = cut->subset == SW_SUBSET_OPENAPI;
    SW_AUTO(json_t) list = json_array();
    for (size_t i = 0; i < (openapi ? SW_COUNT(OPENAPI_TYPES) : SW_COUNT(TYPES)); i++)
        if (types & 1U << i)
            json_array_append_new(list, json_string(openapi ? OPENAPI_TYPES[i] : TYPES[i]));
    if (json_array_size(list) > 0)
        json_object_set(out, "type", json_array_size(list) == 1 ? json_array_get(list, 0) : list);
    if (openapi && (types & NULL_TYPE))
        json_object_set_new(out, "nullable", json_true());
    cut->impossible |= openapi && json_array_size(list) != 1;
}

static bool takes_value(const cutter *cut, const char *keyword, const json_t *value, unsigned types)
{
    if (sw_equal(keyword, "format") && cut->subset != SW_SUBSET_USUAL) {
        SW_AUTO_FREE char *spaced = sw_format(" %s ", json_string_value(value));
        const char *formats = " date-time time date duration email hostname ipv4 ipv6 uuid ";
        return (types & ~NULL_TYPE) == STRING_TYPE && !strchr(json_string_value(value), ' ') &&
               strstr(cut->subset == SW_SUBSET_STRICT ? formats : " date-time ", spaced);
    }
    if (!sw_equal(keyword, "enum"))
        return true;
    for (size_t i = 0; cut->subset == SW_SUBSET_OPENAPI && i < json_array_size(value); i++)
        if (json_string_length(json_array_get(value, i)) == 0)
            return false;
    return json_array_size(value) > 0;
}

static void add_note(sw_buf *notes, const char *keyword, const json_t *value)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(value, 0, &text);
    if (text.length <= MAX_NOTE_BYTES || sw_equal(keyword, "enum"))
        sw_buf_printf(notes, "%s%s: %s", notes->length ? ", " : "", keyword, sw_buf_text(&text));
}

static void copy_keywords(cutter *cut, const json_t *plain, unsigned types, json_t *out)
{
    SW_AUTO_BUF sw_buf notes = {0};
    for (size_t i = 0; i < SW_COUNT(keywords); i++) {
        const json_t *value = json_object_get(plain, keywords[i].name);
        if (!value || !(keywords[i].kinds & KIND(json_typeof(value))))
            continue;
        if ((keywords[i].subsets & 1U << cut->subset) && takes_value(cut, keywords[i].name, value, types))
            json_object_set_new(out, keywords[i].name, json_deep_copy(value));
        else
            add_note(&notes, keywords[i].name, value);
    }
    cut->choices += json_array_size(json_object_get(out, "enum"));

    SW_AUTO_BUF sw_buf description = {0};
    const char *written = sw_json_text(plain, "description");
    sw_buf_add(&description, sw_str_trim(sw_str_from(written ? written : sw_json_text(plain, "title"))));
    if (notes.length > 0)
        sw_buf_printf(&description, "%s(%s)", description.length ? " " : "", notes.data);
    sw_json_set_text(out, "description", description.length ? description.data : NULL);
}

static json_t *cut_node(cutter *cut, const json_t *plain, bool nullable, size_t depth);

static void cut_properties(cutter *cut, const json_t *plain, size_t depth, json_t *out)
{
    bool strict = cut->subset == SW_SUBSET_STRICT, closed = strict || cut->subset == SW_SUBSET_OPENAPI;
    json_t *properties = json_object(), *required = json_array(), *property = NULL;
    const char *name = NULL;
    json_object_foreach (json_object_get(plain, "properties"), name, property) {
        bool needed = sw_schema_requires(plain, name);
        json_object_set_new(properties, name, cut_node(cut, property, strict && !needed, depth + 1));
        if (needed || strict)
            json_array_append_new(required, json_string(name));
    }
    json_t *others = json_object_get(plain, "additionalProperties");
    bool free_keys = (others && !json_is_false(others)) || json_object_get(plain, "patternProperties");
    cut->impossible |= closed && (free_keys || (depth > 0 && json_object_size(properties) == 0));

    json_object_set_new(out, "properties", properties);
    json_object_set_new(out, "required", required);
    if (depth > 0 && json_object_size(properties) == 0)
        json_object_del(out, "properties");
    if (!strict && json_array_size(required) == 0)
        json_object_del(out, "required");
    if (strict)
        json_object_set_new(out, "additionalProperties", json_false());
    else if (cut->subset == SW_SUBSET_USUAL && (json_is_boolean(others) || json_is_object(others)) &&
             !json_object_get(plain, "patternProperties"))
        json_object_set_new(out, "additionalProperties",
                            json_is_object(others) ? cut_node(cut, others, false, depth + 1) : others);
}

static void allow_null(json_t *choices)
{
    for (size_t i = 0; i < json_array_size(choices); i++)
        if (json_is_null(json_array_get(choices, i)))
            return;
    json_array_append(choices, json_null());
}

static json_t *cut_node(cutter *cut, const json_t *plain, bool nullable, size_t depth)
{
    json_t *out = json_object();
    const json_t *choices = json_object_get(plain, "anyOf");
    unsigned types = types_of(plain);
    set_types(cut, types && nullable ? types | NULL_TYPE : types, out);
    copy_keywords(cut, plain, types, out);
    if (nullable)
        allow_null(json_object_get(out, "enum"));
    if (types & OBJECT_TYPE)
        cut_properties(cut, plain, depth, out);
    if (types & ARRAY_TYPE) {
        const json_t *items = json_object_get(plain, "prefixItems") ? NULL : json_object_get(plain, "items");
        json_object_set_new(out, "items", cut_node(cut, items, false, depth + 1));
    }
    if (json_array_size(choices) > 0) {
        json_t *list = json_array();
        for (size_t i = 0; i < json_array_size(choices); i++)
            json_array_append_new(list, cut_node(cut, json_array_get(choices, i), nullable && i == 0, depth + 1));
        json_object_set_new(out, "anyOf", list);
    }
    if (cut->subset == SW_SUBSET_STRICT)
        cut->impossible |= (types != 0) == (json_array_size(choices) > 0) || depth > STRICT_MAX_DEPTH;
    cut->impossible |= cut->subset == SW_SUBSET_OPENAPI && json_array_size(choices) > 0;
    return out;
}

json_t *sw_schema_subset(const json_t *plain, sw_subset subset)
{
    cutter cut = {.subset = subset};
    SW_AUTO(json_t) schema = cut_node(&cut, plain, false, 0);
    json_object_del(schema, "enum"); /* Refused at the top, where only whole objects could be listed. */
    if (subset == SW_SUBSET_STRICT)
        cut.impossible |= cut.choices > STRICT_MAX_CHOICES || json_dumpb(schema, NULL, 0, 0) > STRICT_MAX_BYTES;
    return cut.impossible ? NULL : SW_STEAL(schema);
}
