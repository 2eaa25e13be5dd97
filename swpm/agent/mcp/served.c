/* A skill's files as MCP serves them: its own, with a SKILL.md that every host accepts. */
#include "swpm/agent/mcp/served.h"
#include "format/name.h"
#include "format/scan.h"
#include "format/schema/schema.h"
#include "format/secret_file.h"
#include "format/skill_stub.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "format/yaml.h"
#include "swpm/agent/offered.h"

/* The Agent Skills rules for a header, but for its name. Hosts reject a whole list for one entry that breaks them. */
static const char header_rules[] =
    "{\"required\": [\"description\"], \"properties\": {"
    "\"description\": {\"type\": \"string\", \"minLength\": 1, \"maxLength\": 1024},"
    "\"compatibility\": {\"type\": \"string\", \"minLength\": 1, \"maxLength\": 500},"
    "\"metadata\": {\"type\": \"object\", \"additionalProperties\": {\"type\": \"string\"}}, \"__proto__\": false}}";

/* NULL unless a strict reader finds a header that keeps the rules. */
static json_t *conforming_header(sw_arena *arena, sw_str text, const char *name)
{
    sw_str rest = sw_text_without_bom(text);
    sw_str line;
    if (!sw_text_is_utf8(text) || !sw_str_next_line(&rest, &line) || !sw_str_is(line, "---"))
        return NULL;
    const sw_str start = rest;
    json_t *header = NULL;
    while (sw_str_next_line(&rest, &line) && !sw_str_is(line, "---")) {
    }
    if (!sw_str_is(line, "---") ||
        !sw_yaml_parse_map(sw_str_slice(start, 0, (size_t)(line.data - start.data)), NULL, &header, NULL))
        return NULL;
    sw_json_own(arena, header);
    SW_AUTO(json_t) rules = json_loads(header_rules, 0, NULL);
    SW_AUTO(sw_schema) schema = NULL;
    const bool conforms = sw_equal(sw_json_text(header, "name"), name) &&
                          sw_schema_compile(rules, NULL, &schema, NULL) && sw_schema_validate(schema, header, NULL);
    return conforms ? header : NULL;
}

bool sw_served_open(sw_inventory *inventory, sw_installed *installed, sw_served *out, sw_error **err)
{
    sw_arena *arena = inventory->arena;
    const sw_skill *skill = NULL;
    if (!sw_offered_skill(inventory, installed, err) || !sw_installed_load_verified(inventory, installed, &skill, err))
        return false;
    const char *name = sw_name_base(skill->name);
    SW_AUTO_BUF sw_buf text = {0};
    if (!skill->agent_ready)
        sw_skill_stub_write(skill, name, &text);
    else if (!sw_file_read(AT_FDCWD, sw_path_join(arena, installed->path, skill->instructions_file),
                           SW_SKILL_MAX_TEXT_BYTES, &text, err))
        return false;
    json_t *header = conforming_header(arena, sw_buf_view(&text), name);
    if (!header) {
        sw_buf_set_length(&text, 0);
        sw_skill_header_write(skill, name, &text);
        sw_buf_add_text(&text, skill->instructions);
        header = conforming_header(arena, sw_buf_view(&text), name);
    }
    *out = (sw_served){.arena = arena,
                       .skill = skill,
                       .path = installed->path,
                       .skill_md = {sw_arena_str(arena, sw_buf_view(&text)), text.length},
                       .front_matter = header};
    return header || sw_error_set(err, "the header of `%s` cannot be put in a form that hosts accept", skill->name);
}

/* A skill that lies in a folder may have its author's secrets beside it. */
static bool is_withheld(void *user, const char *path, bool is_folder, bool *out, sw_error **err)
{
    (void)err;
    const sw_skill *skill = user;
    *out = !skill->agent_ready || sw_equal(path, skill->instructions_file) || sw_equal(path, SW_SKILL_FILE) ||
           (is_folder ? sw_equal(sw_path_base(path), ".env") : sw_file_holds_secrets(path));
    return true;
}

static bool holds_private_key(const char *path, sw_str bytes)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_scan_findings findings = {0};
    sw_scan_text(path, bytes, 1, arena, &findings);
    SW_EACH (finding, &findings)
        if (finding->secret)
            return true;
    return false;
}

static bool tree_open(const sw_served *served, sw_tree **out, sw_error **err)
{
    const sw_folder_options options = {.ignore = is_withheld, .user = (void *)served->skill};
    return sw_tree_open_folder(AT_FDCWD, served->path, &options, out, err);
}

typedef struct {
    sw_arena *arena;
    bool hashed;
    sw_file_list *files;
    uint64_t total_size;
} listing;

static bool file_note(void *user, sw_tree_file *file, sw_error **err)
{
    listing *list = user;
    sw_file_entry entry = {.path = sw_arena_text(list->arena, file->path), .size = file->size};
    list->total_size += file->size;
    if (list->hashed) {
        SW_AUTO_BUF sw_buf bytes = {0};
        if (list->files->count == SW_SERVED_MAX_FILES || list->total_size > SW_SERVED_MAX_BYTES)
            return sw_error_raise(err, SW_FAILED, "too_large", "it has more than %d files or %d MiB",
                                  SW_SERVED_MAX_FILES, SW_SERVED_MAX_BYTES >> 20);
        if (!sw_tree_file_read(file, SW_SERVED_MAX_BYTES, &bytes, err))
            return false;
        entry.digest = sw_sha256(sw_buf_view(&bytes));
    }
    SW_PUSH(list->arena, list->files, entry);
    return true;
}

bool sw_served_list(const sw_served *served, bool hashed, sw_file_list *out, sw_error **err)
{
    const sw_str text = served->skill_md;
    SW_PUSH(served->arena, out, (sw_file_entry){.path = SW_SKILL_FILE, .size = text.length, .digest = sw_sha256(text)});
    listing list = {.arena = served->arena, .hashed = hashed, .files = out, .total_size = text.length};
    SW_AUTO(sw_tree) tree = NULL;
    return tree_open(served, &tree, err) &&
           sw_tree_walk(tree, &(sw_tree_visitor){.visit = file_note, .user = &list}, err);
}

bool sw_served_read(const sw_served *served, const char *path, sw_buf *out, sw_error **err)
{
    if (sw_equal(path, SW_SKILL_FILE)) {
        sw_buf_add(out, served->skill_md);
        return true;
    }
    SW_AUTO(sw_tree) tree = NULL;
    return tree_open(served, &tree, err) && sw_tree_read(tree, path, SW_SERVED_MAX_BYTES, out, NULL, err) &&
           (!holds_private_key(path, sw_buf_view(out)) ||
            sw_error_refuse(err, "secret", "`%s` holds a private key, so it is not served", path));
}
