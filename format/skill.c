/* Loads a skill: gathers manifest keys from the files of any dialect, then settles its name, version and entry. */
#include "format/front_matter.h"
#include "format/manifest.h"
#include "format/name.h"
#include "format/parameters.h"
#include "format/skill_files.h"
#include "format/support/text.h"
#include "format/version.h"

enum { QUOTE_MAX_CHARACTERS = 80, GENERATED_NAME_DIGITS = 8 };

typedef struct {
    sw_arena *arena;
    sw_skill *skill;
    sw_skill_options options;
    sw_skill_file files[SW_ROLE_COUNT];
    json_t *keys; /* The manifest's, then those of the front matter and the supplement that it lacks. */
} loader;

static const char *const text_keys[] = {"name",         "version",      "description",           "license", "metadata",
                                        "requirements", "dependencies", "optional_dependencies", "tags",    NULL};

#define WARN(load, ...) SW_SKILL_WARN((load)->arena, (load)->skill, __VA_ARGS__)

static const char *quoted(const loader *load, const char *text)
{
    return sw_text_summary(load->arena, sw_str_from(text), QUOTE_MAX_CHARACTERS);
}

static bool lacks(const json_t *keys, const char *key)
{
    const json_t *value = json_object_get(keys, key);
    return !value || json_is_null(value);
}

static bool says_destructive(const json_t *value)
{
    bool says = sw_str_is_ignoring_case(sw_str_trim(sw_json_view(value)), "destructive");
    for (size_t i = 0; i < json_array_size(value); i++)
        says = says || says_destructive(json_array_get(value, i));
    return says;
}

/* People capitalise keys, write `use-when` for `use_when`, and mistype. Passing over `Effects:` would open a gate. */
static void fold_known_keys(loader *load, json_t *keys, const char *file)
{
    static const char *const known[] = {"name",    "version",  "description",  "license",     "parameters",
                                        "returns", "entry",    "dependencies", "permissions", "optional_dependencies",
                                        "effects", "env_vars", "use_when",     "not_for",     "examples",
                                        "worker",  "timeout",  "requirements"};
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (keys, next, key, value) {
        if (sw_strings_contain(&(sw_strings){(const char **)known, SW_COUNT(known)}, key))
            continue;
        SW_AUTO_FREE char *spelling = sw_strdup(key);
        for (char *c = strchr(spelling, '-'); c; c = strchr(c, '-'))
            *c = '_';
        for (size_t i = 0; i < SW_COUNT(known); i++) {
            if (json_object_get(keys, known[i]))
                continue;
            const bool is_near = sw_text_distance(sw_str_from(spelling), sw_str_from(known[i]), 1) == 1;
            const bool closes_gate = is_near && sw_equal(known[i], "effects") && says_destructive(value);
            if (closes_gate || sw_str_is_ignoring_case(sw_str_from(spelling), known[i])) {
                WARN(load, "%s: `%s` was read as `%s`", file, key, known[i]);
                json_object_set(keys, known[i], value);
                json_object_del(keys, key);
                break;
            }
            if (is_near)
                WARN(load, "%s: the key `%s` means nothing to swpm; did you mean `%s`?", file, key, known[i]);
        }
    }
}

static bool read_manifest(loader *load, sw_error **err)
{
    const sw_skill_file *file = &load->files[SW_ROLE_MANIFEST];
    /* Beside a SKILL.md, a file of this name may be a Kubernetes template. */
    const bool is_foreign = load->files[SW_ROLE_SKILL_MD].name && (sw_str_starts_with(file->text, "apiVersion:") ||
                                                                   sw_str_contains(file->text, "\napiVersion:"));
    if (is_foreign)
        WARN(load, "%s has an `apiVersion`, so it was not read as the skill's manifest", file->name);
    if (!file->name || is_foreign)
        load->keys = json_object();
    else if (!sw_yaml_parse_map(file->text, &(sw_yaml_options){.text_keys = text_keys}, &load->keys, err))
        return sw_error_wrap(err, "cannot read `%s`", file->name);
    sw_json_own(load->arena, load->keys);
    fold_known_keys(load, load->keys, file->name);
    return true;
}

/* Other tools give these keys other meanings in front matter (`dependencies: pandas`), so there they govern nothing. */
static bool is_manifest_only(const char *key, json_t *value)
{
    static const char *const keys[] = {"dependencies", "optional_dependencies",
                                       "requirements", "permissions",
                                       "env_vars",     "entry",
                                       "returns",      "examples",
                                       "worker",       "timeout"};
    for (size_t i = 0; i < SW_COUNT(keys); i++)
        if (sw_equal(key, keys[i]))
            return true;
    SW_AUTO(json_t) schema = NULL;
    if (sw_equal(key, "parameters"))
        return !sw_parameters_to_schema(value, &schema, NULL);
    return sw_equal(key, "effects") && !says_destructive(value);
}

static void merge_header(loader *load, json_t *header, const char *file)
{
    fold_known_keys(load, header, file);
    const char *ours = sw_json_text(load->keys, "name"), *theirs = sw_json_text(header, "name");
    if (ours && theirs &&
        !sw_equal(sw_name_from_title(load->arena, sw_str_from(sw_name_base(ours))),
                  sw_name_from_title(load->arena, sw_str_from(sw_name_base(theirs)))))
        WARN(load, "%s names it `%s`, and the manifest's `%s` stands", file, quoted(load, theirs), quoted(load, ours));
    const char *key;
    json_t *value;
    json_object_foreach (header, key, value) {
        if (is_manifest_only(key, value))
            WARN(load, "%s: `%s` was left out: swpm reads it from " SW_MANIFEST_FILE " only", file, key);
        else if (lacks(load->keys, key))
            json_object_set_new(load->keys, key,
                                sw_equal(key, "effects") ? json_string("destructive") : json_incref(value));
    }
}

static bool read_instructions(loader *load, sw_error **err)
{
    sw_skill *skill = load->skill;
    skill->agent_ready = load->files[SW_ROLE_SKILL_MD].name != NULL;
    const sw_skill_file *file = &load->files[skill->agent_ready ? SW_ROLE_SKILL_MD : SW_ROLE_INSTRUCTIONS];
    skill->instructions_file = sw_arena_text(load->arena, file->name);
    if (!skill->agent_ready) {
        skill->instructions = file->name ? sw_arena_str(load->arena, file->text) : NULL;
        return true;
    }
    sw_skill_document document;
    sw_strings warnings = {0};
    if (!sw_skill_document_parse(file->text, text_keys, load->arena, &document, &warnings, err))
        return sw_error_wrap(err, "cannot read `%s`", file->name);
    SW_EACH (warning, &warnings)
        WARN(load, "%s: %s", file->name, *warning);
    if (!sw_equal(file->name, SW_SKILL_FILE))
        WARN(load, "most agents look for `" SW_SKILL_FILE "`, not `%s`", file->name);
    skill->instructions = document.body;
    merge_header(load, document.header, file->name);
    return true;
}

static void merge_supplement(loader *load)
{
    static const char *const keys[] = {"description", "version", "parameters", "entry"};
    json_t *used = sw_json_own(load->arena, json_object());
    for (size_t i = 0; i < SW_COUNT(keys); i++)
        if (lacks(load->keys, keys[i]) && !lacks(load->options.supplement, keys[i]))
            json_object_set_new(used, keys[i], json_deep_copy(json_object_get(load->options.supplement, keys[i])));
    json_object_update(load->keys, used);
    load->skill->supplement = json_object_size(used) ? used : NULL;
}

/* A name in another script leaves no letters, so its folder stands in, and failing that a digest of it. */
static const char *nearest_name(const loader *load, const char *declared)
{
    const char *name = sw_name_from_title(load->arena, sw_str_from(declared));
    const char *folder = load->options.folder_name;
    const char *from_folder = folder ? sw_name_from_title(load->arena, sw_str_from(folder)) : NULL;
    const bool lost_most = !name || 2 * strlen(name) < SW_MIN(strlen(declared), (size_t)SW_NAME_PART_MAX);
    if (lost_most && from_folder && !sw_equal(folder, declared))
        return from_folder;
    if (!lost_most)
        return name;
    const sw_digest digest = sw_sha256(sw_str_from(declared));
    return sw_arena_format(load->arena, "%.32s-%.*s", name ? name : "skill", GENERATED_NAME_DIGITS,
                           sw_digest_hex(&digest).text);
}

static bool settle_name(loader *load, sw_error **err)
{
    sw_skill *skill = load->skill;
    const char *written = sw_manifest_take_text(load->keys, "name", load->arena, skill);
    const char *folder = load->options.folder_name;
    if (sw_str_trim(sw_str_from(written)).length == 0)
        written = sw_arena_text(load->arena, folder ? folder : load->options.name);
    skill->declared_name = written;
    skill->name = sw_arena_text(load->arena, load->options.name);
    if (skill->name)
        return true;
    if (!written) {
        sw_manifest_error(err, "it has no name");
        return sw_error_hint(err, "add a line `name: my-skill`");
    }
    if (!sw_name_parse(sw_str_from(written), load->arena, &skill->name, NULL)) {
        skill->name = nearest_name(load, written);
        WARN(load, "`%s` is not a valid name, so the skill is called `%s`", quoted(load, written), skill->name);
    } else if (folder && !sw_equal(sw_name_base(skill->name), sw_name_from_title(load->arena, sw_str_from(folder))) &&
               !sw_equal(sw_name_flatten(load->arena, skill->name), folder)) {
        WARN(load, "it is named `%s`, but its folder is `%s`", skill->name, quoted(load, folder));
    }
    return true;
}

static void settle_version(loader *load)
{
    sw_skill *skill = load->skill;
    const char *written = sw_manifest_take_text(load->keys, "version", load->arena, skill);
    if (!written)
        written = sw_json_text(json_object_get(load->keys, "metadata"), "version");
    SW_AUTO(sw_error) why = NULL;
    if (load->options.version)
        skill->version = sw_arena_text(load->arena, load->options.version);
    else if (written && !sw_version_normalize(sw_str_from(written), load->arena, &skill->version, &why))
        WARN(load, "its version was left out: %s", why->messages[0]);
}

static void settle_entry(loader *load)
{
    sw_skill *skill = load->skill;
    const sw_skill_file *class_file = &load->files[SW_ROLE_CLASS], *main_file = &load->files[SW_ROLE_MAIN];
    /* Beside a SKILL.md or a main.py, or named as `entry`, a skill.py may be any script. */
    const bool is_class = class_file->name && (sw_str_contains(class_file->text, "BaseSkill") ||
                                               (!skill->agent_ready && !main_file->name && !skill->entry));
    if (!skill->entry)
        skill->entry = sw_arena_text(load->arena, is_class ? class_file->name : main_file->name);
    if (!skill->entry)
        skill->entry_kind = SW_ENTRY_NONE;
    else if (is_class && sw_equal(skill->entry, class_file->name))
        skill->entry_kind = SW_ENTRY_PYTHON_CLASS;
    else if (sw_str_ends_with(sw_str_from(skill->entry), ".py") || sw_equal(skill->entry, main_file->name))
        skill->entry_kind = SW_ENTRY_PYTHON_SCRIPT;
    else
        skill->entry_kind = SW_ENTRY_EXECUTABLE;
}

static void read_requirements(loader *load)
{
    sw_str rest = load->files[SW_ROLE_REQUIREMENTS].text;
    for (sw_str line; sw_str_next_line(&rest, &line);) {
        sw_str_cut(line, '#', &line, NULL);
        line = sw_str_trim(line);
        sw_str_take_suffix(&line, "\\");
        if (line.length == 0 || sw_str_starts_with(line, "--hash"))
            continue;
        if (line.data[0] == '-')
            WARN(load, "requirements.txt: the option `%s` was left out", quoted(load, sw_arena_str(load->arena, line)));
        else
            SW_PUSH(load->arena, &load->skill->requirements, sw_arena_str(load->arena, sw_str_trim(line)));
    }
}

static void read_card(loader *load)
{
    const sw_skill_file *file = &load->files[SW_ROLE_CARD];
    SW_AUTO(json_t) written = NULL;
    SW_AUTO(sw_error) why = NULL;
    if (file->name && !sw_json_parse(file->text, &written, &why))
        WARN(load, "%s was left out: %s", file->name, why->messages[0]);
    const json_t *presentation = sw_manifest_take(load->keys, "presentation", load->arena);
    json_t *card = sw_json_own(load->arena, json_object());
    sw_json_set_text(card, "title", sw_json_text(written, "name"));
    static const char *const looks[] = {"icon", "color"};
    for (size_t i = 0; i < SW_COUNT(looks); i++)
        sw_json_set_text(card, looks[i],
                         sw_json_text(sw_json_text(written, looks[i]) ? written : presentation, looks[i]));
    json_object_set(card, "ui_schema", json_object_get(written, "ui_schema"));
    load->skill->card = json_object_size(card) ? card : NULL;
}

static bool check_files(loader *load, sw_error **err)
{
    const sw_skill_file *files = load->files;
    for (size_t role = 0; role < SW_ROLE_COUNT; role++)
        if (files[role].bad_line && role != SW_ROLE_CLASS)
            WARN(load, "%s: line %zu: it is not UTF-8, so some characters were lost; save it as UTF-8",
                 files[role].name, files[role].bad_line);
    if (files[SW_ROLE_SKILL_MD].name || files[SW_ROLE_MANIFEST].name || files[SW_ROLE_CLASS].name)
        return true;
    sw_error_raise(err, SW_FAILED, "not_a_skill",
                   "it has no `" SW_SKILL_FILE "`, `" SW_MANIFEST_FILE "` or `skill.py`");
    return sw_error_hint(err, "name a skill's own folder, or start a skill with `swpm new NAME`");
}

bool sw_skill_load(sw_tree *tree, const sw_skill_options *options, sw_arena *arena, sw_skill **out, sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_skill *skill = SW_ARENA_NEW(arena, sw_skill);
    loader load = {.arena = arena, .skill = skill, .options = options ? *options : (sw_skill_options){0}};
    if (!sw_skill_files_read(tree, scratch, load.files, err) || !check_files(&load, err) ||
        !read_manifest(&load, err) || !read_instructions(&load, err))
        return false;
    merge_supplement(&load);
    if (!settle_name(&load, err))
        return false;
    settle_version(&load);
    read_card(&load);
    if (!sw_manifest_read(load.keys, arena, skill, err))
        return sw_error_wrap(err, "cannot read `%s`",
                             load.files[SW_ROLE_MANIFEST].name ? load.files[SW_ROLE_MANIFEST].name : "registry.json");
    settle_entry(&load);
    read_requirements(&load);
    if (!skill->description[0] && skill->instructions) {
        skill->description = sw_markdown_first_paragraph(arena, sw_str_from(skill->instructions));
        if (skill->description[0])
            WARN(&load, "it has no `description`, so its first paragraph stands in");
    }
    *out = skill;
    return true;
}
