/* The one model of a skill, whichever dialect it was written in. All of it lives in the arena that it was loaded into.
 */
#pragma once
#include "format/tree.h"

#define SW_SKILL_FILE "SKILL.md"
#define SW_MANIFEST_FILE "manifest.yaml"
#define SW_MANIFEST_SHORT_FILE "manifest.yml"
enum { SW_SKILL_MAX_TEXT_BYTES = 4 << 20, SW_SKILL_MAX_DEPENDENCIES = 1024, SW_SKILL_MAX_TIMEOUT_SECONDS = 86400 };

typedef struct {
    const char *name;  /* Folded. */
    const char *range; /* Valid; "*" for any. */
    bool optional;     /* Used when the project has it. */
} sw_dependency;
typedef SW_VEC(sw_dependency) sw_dependencies; /* Sorted by name. */

/* What a skill asks for. */
typedef struct {
    bool network;
    sw_strings read, write; /* Paths as the author wrote them: `.`, `~/notes`, `/etc/hosts`. */
    sw_strings exec;        /* Programs; `*` for any. */
} sw_permissions;

typedef struct {
    const char *name, *description; /* The description may be NULL. */
    bool required;
} sw_env_var;
typedef SW_VEC(sw_env_var) sw_env_vars;

typedef enum {
    SW_ENTRY_NONE,          /* Instructions or data alone. */
    SW_ENTRY_EXECUTABLE,    /* JSON on standard input and output. */
    SW_ENTRY_PYTHON_SCRIPT, /* The same, through Python: `main.py`, or an `entry` that ends in `.py`. */
    SW_ENTRY_PYTHON_CLASS,  /* Skillware's `skill.py`, under our host. */
} sw_entry_kind;

typedef struct sw_skill {
    const char *name;          /* Folded and valid. */
    const char *declared_name; /* As written, such as `finance/wallet_screening`; else the folder's. */
    const char *version;       /* Canonical, or NULL. */
    const char *description;   /* Never NULL; may be empty and may hold newlines. */
    /* From here on, a pointer is NULL when the skill does not have the thing. */
    const char *short_description, *license, *constitution;
    const char *instructions_file; /* `SKILL.md`, in its own letter case, or `instructions.md`. */
    const char *instructions;      /* Its text after the front matter, in UTF-8 with LF. Not in the JSON form. */
    bool agent_ready;              /* It has a SKILL.md, so an agent can read its folder as it is. */
    bool internal;                 /* `metadata.internal`: not offered by discovery. */
    bool user_only;                /* `disable-model-invocation`: not offered to a model. */
    bool destructive;              /* `effects: destructive` */

    sw_entry_kind entry_kind;
    const char *entry;   /* A safe path inside the skill. */
    bool worker;         /* The entry takes one call a line, and stays warm. */
    int timeout_seconds; /* For one call; 0 when the skill names none. */
    sw_dependencies dependencies;
    sw_permissions permissions;
    sw_env_vars env_vars;
    sw_strings requirements; /* Python's, from the manifest and requirements.txt, as written. */
    sw_strings use_when, not_for, tags;

    json_t *parameters; /* JSON Schema, also when it was written as a plain map. */
    json_t *returns;    /* JSON Schema. */
    json_t *examples;   /* [{"arguments": {...}, "result"?: what the result must contain, "description"?: text}] */
    json_t *outputs;    /* Skillware's: to show, never to enforce. */
    json_t *issuer;     /* Skillware's: an object, and only a claim. */
    json_t *card;       /* {"title"?, "icon"?, "color"?, "ui_schema"?}, from card.json and `presentation`. */
    json_t *extra;      /* The keys that are none of the above, such as `chain` and `allowed-tools`. */
    json_t *supplement; /* What sw_skill_options.supplement filled in. */

    sw_strings warnings; /* What was tolerated. Not in the JSON form. */
} sw_skill;

typedef struct {
    const char *folder_name;  /* Names a skill that does not name itself, and is compared with one that does. */
    const char *name;         /* A valid name that stands whatever the files say: a release's or a lock's. */
    const char *version;      /* Likewise. */
    const json_t *supplement; /* Manifest keys that fill gaps: see sw_skill_supplement_find. */
} sw_skill_options;

/* Reads only files at the top of the tree. Fails with "not_a_skill" when none marks it as one, and otherwise only for
 * what cannot be read or would be misread, naming file and line. `options` may be NULL. */
SW_MUST_CHECK bool sw_skill_load(sw_tree *tree, const sw_skill_options *options, sw_arena *arena, sw_skill **out,
                                 sw_error **err);
/* The same for a folder, with its name and any registry.json one or two levels above it. */
SW_MUST_CHECK bool sw_skill_load_folder(const char *path, sw_arena *arena, sw_skill **out, sw_error **err);
enum { SW_SKILL_SUPPLEMENT_LEVELS = 2 };
sw_skill_options sw_skill_options_for_folder(sw_arena *arena, const char *path); /* Those two. */

/* A file of this name makes its folder a skill: SKILL.md, manifest.yaml or skill.py, in any letter case. */
bool sw_skill_is_marker(const char *file_name);
/* True for each path that sw_skill_load looks at. */
bool sw_skill_reads(const char *path);
/* What the text of a registry.json says of the skill in `folder_name`, as manifest keys. NULL for nothing. */
json_t *sw_skill_supplement_find(sw_arena *arena, sw_str registry_json, const char *folder_name);

/* For caches and --json. The caller owns the result. */
json_t *sw_skill_to_json(const sw_skill *skill);
/* Reads that form back, sharing its values. */
SW_MUST_CHECK bool sw_skill_from_json(const json_t *json, sw_arena *arena, sw_skill **out, sw_error **err);

/* The forms that a manifest uses, which a signed release repeats. Reading takes NULL for none. */
json_t *sw_permissions_to_json(const sw_permissions *permissions);
SW_MUST_CHECK bool sw_permissions_from_json(const json_t *json, sw_arena *arena, sw_permissions *out, sw_error **err);
/* "network", "read:PATH", "write:PATH" and "exec:PROGRAM": for showing and comparing. */
sw_strings sw_permissions_list(sw_arena *arena, const sw_permissions *permissions);
/* An object from name to range, of the optional ones or of the others. Reading adds to *out. */
json_t *sw_dependencies_to_json(const sw_dependencies *dependencies, bool optional);
SW_MUST_CHECK bool sw_dependencies_from_json(const json_t *json, bool optional, sw_arena *arena, sw_dependencies *out,
                                             sw_error **err);

/* The whole header of a SKILL.md, typed as a YAML parser would: an object, empty without one. The caller owns *out. */
SW_MUST_CHECK bool sw_front_matter_parse(sw_str skill_md, json_t **out, sw_error **err);
