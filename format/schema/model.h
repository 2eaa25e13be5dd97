/* A compiled schema, as the files of this folder share it: nodes, each a list of rules, each one keyword in use. */
#pragma once
#include "format/schema/formats.h"
#include "format/schema/pattern.h"
#include "format/schema/schema.h"
#include "format/support/map.h"

/* What a keyword's value must look like. These are the meta-schemas' rules, and they also say how it compiles. */
typedef enum {
    SHAPE_ANYTHING,
    SHAPE_BOOLEAN,
    SHAPE_STRING,
    SHAPE_NUMBER,
    SHAPE_POSITIVE_NUMBER,
    SHAPE_COUNT,
    SHAPE_ARRAY,
    SHAPE_NAMES,
    SHAPE_NAMES_MAP,
    SHAPE_BOOLEAN_MAP,
    SHAPE_TYPES,
    SHAPE_IDENTIFIER,
    SHAPE_ANCHOR,
    SHAPE_REFERENCE,
    SHAPE_PATTERN,
    SHAPE_FORMAT,
    SHAPE_SCHEMA,
    SHAPE_SCHEMA_LIST,
    SHAPE_SCHEMA_OR_LIST,
    SHAPE_SCHEMA_MAP,
    SHAPE_PATTERN_MAP,
    SHAPE_DEPENDENCY_MAP,
} schema_shape;

enum {
    TYPE_NULL = 1,
    TYPE_BOOLEAN = 2,
    TYPE_INTEGER = 4,
    TYPE_NUMBER = 8, /* An integer has both bits. */
    TYPE_STRING = 16,
    TYPE_ARRAY = 32,
    TYPE_OBJECT = 64,
    TYPE_ANY = 127,
};

/* A dialect is a set of these. Draft 7 has no vocabularies, so it is one of its own. */
enum {
    DIALECT_DRAFT_7 = 1,
    VOCABULARY_CORE = 2, /* With the vocabularies that only annotate. */
    VOCABULARY_APPLICATOR = 4,
    VOCABULARY_UNEVALUATED = 8,
    VOCABULARY_VALIDATION = 16,
    DIALECT_2020_12 = VOCABULARY_CORE | VOCABULARY_APPLICATOR | VOCABULARY_UNEVALUATED | VOCABULARY_VALIDATION,
};

typedef struct schema_node schema_node;
typedef struct schema_rule schema_rule;
typedef struct schema_visit schema_visit;

typedef bool schema_apply_function(const schema_visit *visit, const schema_rule *rule);

typedef struct {
    const char *name;
    schema_shape shape;
    unsigned dialects;
    unsigned types;               /* Of the values that it has a say on. */
    schema_apply_function *apply; /* NULL when it only annotates, or serves another keyword. */
} schema_keyword;

/* A schema with a URI of its own. */
typedef struct {
    const char *uri;
    const json_t *source;
    unsigned dialect;
    sw_map anchors, dynamic_anchors; /* To nodes. */
} schema_resource;

typedef struct {
    const char *name;                 /* In a map. */
    const sw_schema_pattern *pattern; /* Of that name, in `patternProperties`. */
    const schema_node *node;          /* NULL for a list of names in `dependencies`. */
} schema_child;

struct schema_rule {
    const schema_keyword *keyword;
    const json_t *source; /* The keyword's value. */
    SW_VEC(schema_child) children;
    union {
        unsigned types;
        unsigned dialect; /* Of the meta-schema that the rule stands for. */
        const sw_schema_pattern *pattern;
        const sw_schema_format *format;
        const char *dynamic_anchor; /* Of a `$dynamicRef` whose target can be overridden. */
        sw_map *properties;         /* To nodes. */
    };
};

struct schema_node {
    const json_t *source;
    schema_resource *resource;
    SW_VEC(schema_rule *) rules;
    bool has_unevaluated;
};

struct sw_schema {
    sw_arena *arena;
    const schema_node *root;
};

/* A place in a JSON value. The root is NULL. */
typedef struct schema_path {
    const struct schema_path *parent;
    const char *key; /* NULL in an array. */
    size_t index;
} schema_path;

/* keywords.c */
const schema_keyword *sw_schema_keyword_find(const char *name, unsigned dialect); /* NULL when unknown. */
unsigned sw_schema_dialect_named(const char *uri); /* 0 unless it is a draft's meta-schema. */

/* meta.c */
const schema_node *sw_schema_meta_node(sw_arena *arena, unsigned dialect); /* Accepts what is a schema. */

/* values.c */
unsigned sw_schema_type_of(const json_t *value);
unsigned sw_schema_type_named(const char *name); /* 0 when unknown. */
sw_strings sw_schema_type_names(sw_arena *arena, unsigned types);
int sw_schema_number_compare(const json_t *a, const json_t *b);
/* As sw_schema_values_equal. These two add the work that they did to *steps. */
bool sw_schema_values_match(const json_t *a, const json_t *b, size_t *steps);
bool sw_schema_array_find_repeat(const json_t *array, size_t *index, size_t *steps);
char *sw_schema_value_text(sw_arena *arena, const json_t *value); /* Short, for messages. */
char *sw_schema_path_text(sw_arena *arena, const schema_path *path);

/* shapes.c */
/* NULL when `value` has the shape, else what was expected. Does not look into subschemas. */
const char *sw_schema_shape_fault(schema_shape shape, const json_t *value);
/* Calls `each` on the subschemas in a keyword's value, until it returns false. */
typedef bool schema_subschema_function(void *user, const json_t *subschema, const schema_path *path);
bool sw_schema_each_subschema(schema_shape shape, const json_t *value, const schema_path *path,
                              schema_subschema_function *each, void *user);
