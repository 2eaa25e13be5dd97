/* Finds the skills that lie in a folder, and remembers their manifests. */
#include "swpm/project/loose.h"
#include "format/name.h"
#include "format/support/file.h"
#include "format/support/map.h"
#include "format/support/parallel.h"
#include "format/support/path.h"
#include "swpm/project/fields.h"
#include "swpm/project/fingerprint.h"
#include "swpm/state/seal.h"

#define REGISTRY_JSON "registry.json"
enum { MAX_DEPTH = 2, CACHE_MAX_BYTES = 256 << 20, TAG_SKILL = 's', SKILLS_PER_THREAD = 64 };

/* The cache is the user's own, so its seal is only a checksum. A new swpm may read skills otherwise. */
static const sw_seal_key checksum_key = {"loose skills 1, swpm " SW_VERSION};

typedef struct {
    sw_context *context;
    sw_arena *arena;
    const char *fence;
    int64_t started_at;
    sw_loose_skills cached, found;
    sw_map unchanged; /* By path. */
    bool cache_is_stale;
    sw_str last_parent;
    bool last_parent_has_registry;
} search;

static const char *cache_path(const sw_context *context, const char *kind, const char *folder, sw_arena *arena)
{
    const sw_digest key = sw_sha256(sw_str_from(folder));
    return sw_arena_format(arena, "%s/folders/%s-%.32s", context->cache_dir, kind, sw_digest_hex(&key).text);
}

/* Empty when the file is missing or damaged. */
static sw_fields recall(const char *path, sw_arena *arena)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_str body;
    if (!sw_file_read(AT_FDCWD, path, CACHE_MAX_BYTES, &text, NULL) ||
        !sw_seal_open(&checksum_key, sw_buf_view(&text), &body))
        return sw_fields_open(NULL, 0);
    return sw_fields_open(sw_arena_own(arena, sw_buf_take(&text), free), body.length);
}

/* A home that cannot be written only makes the next look slower, so callers may ignore the result. */
static bool remember(const char *path, sw_buf *text)
{
    sw_seal_append(&checksum_key, text);
    return sw_file_write(AT_FDCWD, path, sw_buf_view(text), SW_WRITE_PRIVATE, NULL);
}

static void read_cache(search *s, const char *path)
{
    sw_fields fields = recall(path, s->arena);
    while (sw_fields_next_line(&fields) == TAG_SKILL) {
        sw_loose_skill skill = {.fingerprint = sw_fields_take_number(&fields)};
        const char **const texts[] = {&skill.path,     &skill.name,    &skill.version, &skill.description,
                                      &skill.manifest, &skill.problem, &skill.inputs};
        for (size_t i = 0; i < SW_COUNT(texts); i++)
            *texts[i] = sw_fields_take(&fields);
        SW_PUSH(s->arena, &s->cached, skill);
    }
}

static void write_cache(const search *s, const char *path)
{
    SW_AUTO_BUF sw_buf text = {0};
    SW_EACH (skill, &s->found) {
        const char *const texts[] = {skill->path,     skill->name,    skill->version, skill->description,
                                     skill->manifest, skill->problem, skill->inputs};
        sw_fields_begin(&text, TAG_SKILL);
        sw_fields_add_number(&text, skill->fingerprint);
        for (size_t i = 0; i < SW_COUNT(texts); i++)
            sw_fields_add(&text, texts[i]);
        sw_fields_end(&text);
    }
    remember(path, &text);
}

static bool forget_changed(void *user, size_t index, size_t worker, sw_error **err)
{
    (void)worker, (void)err;
    sw_loose_skill *skill = &((const sw_loose_skills *)user)->items[index];
    if (!sw_fingerprint_holds(AT_FDCWD, skill->path, skill->inputs, skill->fingerprint))
        skill->fingerprint = SW_NO_FINGERPRINT;
    return true;
}

/* Such a file one or two levels above a skill may describe it. Siblings share the answer. */
static bool has_registry_json(search *s, const char *path)
{
    sw_str parent;
    sw_str_cut_last(sw_str_from(path), '/', &parent, NULL);
    if (!s->last_parent.data || !sw_str_equal(parent, s->last_parent)) {
        s->last_parent = parent;
        s->last_parent_has_registry =
            sw_file_exists(AT_FDCWD, sw_arena_format(s->arena, "%.*s/" REGISTRY_JSON, SW_STR_ARG(parent))) ||
            sw_file_exists(AT_FDCWD, sw_arena_format(s->arena, "%.*s/../" REGISTRY_JSON, SW_STR_ARG(parent)));
    }
    return s->last_parent_has_registry;
}

static sw_loose_skill load_skill(search *s, const char *path, const sw_strings *names)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_strings inputs = {0};
    SW_EACH (name, names)
        if (sw_skill_reads(*name))
            SW_PUSH(scratch, &inputs, *name);
    if (has_registry_json(s, path)) {
        SW_PUSH(scratch, &inputs, "../" REGISTRY_JSON);
        SW_PUSH(scratch, &inputs, "../../" REGISTRY_JSON);
    }
    sw_loose_skill loose = {.path = path, .inputs = sw_strings_join(s->arena, &inputs, SW_PATH_SEPARATOR)};

    sw_skill *skill = NULL;
    SW_AUTO(sw_error) problem = NULL;
    if (sw_skill_load_folder(path, scratch, &skill, &problem)) {
        SW_AUTO_BUF sw_buf manifest = {0};
        sw_json_write(sw_json_own(scratch, sw_skill_to_json(skill)), 0, &manifest);
        loose.manifest = sw_arena_text(s->arena, manifest.data);
        loose.name = sw_arena_text(s->arena, skill->name);
        loose.version = sw_arena_text(s->arena, skill->version);
        loose.description = sw_arena_text(s->arena, skill->description);
    } else {
        loose.problem = sw_arena_own(s->arena, sw_error_text(problem), free);
        loose.name = sw_name_from_title(s->arena, sw_str_from(sw_path_base(path)));
    }
    if (!problem || !problem->errnum)
        loose.fingerprint = sw_fingerprint(AT_FDCWD, path, loose.inputs, s->started_at);
    s->cache_is_stale = true;
    return loose;
}

static bool has_marker(const sw_strings *names)
{
    SW_EACH (name, names)
        if (sw_skill_is_marker(*name))
            return true;
    return false;
}

static void search_folder(search *s, const char *path, int depth)
{
    const sw_loose_skill *known = sw_map_find(&s->unchanged, path);
    struct stat status;
    if (!known && lstat(path, &status) == 0 && S_ISLNK(status.st_mode)) {
        const char *link = path;
        path = sw_path_resolve(s->arena, link);
        if (s->fence && !sw_path_is_within(path, s->fence)) {
            sw_context_warn(s->context,
                            "`%s` is a link that leaves the project, and is not used; put its folder on "
                            "SWPM_PATH to use it",
                            link);
            return;
        }
        known = sw_map_find(&s->unchanged, path);
    }
    sw_strings names = {0};
    SW_AUTO(sw_error) problem = NULL;
    if (known)
        SW_PUSH(s->arena, &s->found, *known);
    else if (!sw_dir_list(AT_FDCWD, path, s->arena, &names, &problem) && sw_dir_exists(AT_FDCWD, path))
        sw_context_warn(s->context, "%s", problem->messages[0]);
    else if (has_marker(&names))
        SW_PUSH(s->arena, &s->found, load_skill(s, path, &names));
    else if (depth < MAX_DEPTH)
        SW_EACH (name, &names)
            if (**name != '.' && !sw_equal(*name, "__pycache__") && !sw_equal(*name, "node_modules"))
                search_folder(s, sw_path_join(s->arena, path, *name), depth + 1);
}

bool sw_loose_skills_find(sw_context *context, const char *root, const char *fence, sw_arena *arena,
                          sw_loose_skills *out, sw_error **err)
{
    *out = (sw_loose_skills){0};
    if (!sw_dir_exists(AT_FDCWD, root))
        return true;
    const char *cache = cache_path(context, "skills", root, arena);
    search s = {.context = context, .arena = arena, .fence = fence, .started_at = sw_fingerprint_now()};
    read_cache(&s, cache);
    if (!sw_parallel_for_light(s.cached.count, SKILLS_PER_THREAD, forget_changed, &s.cached, err))
        return false;
    SW_EACH (skill, &s.cached)
        if (skill->fingerprint != SW_NO_FINGERPRINT &&
            has_registry_json(&s, skill->path) == sw_str_ends_with(sw_str_from(skill->inputs), REGISTRY_JSON))
            sw_map_put(arena, &s.unchanged, skill->path, skill);
    search_folder(&s, root, 0);
    if (s.cache_is_stale || s.found.count != s.cached.count)
        write_cache(&s, cache);
    *out = s.found;
    return true;
}

bool sw_loose_is_tooling(void *user, const char *path, bool is_folder, bool *out, sw_error **err)
{
    (void)user, (void)err;
    static const char *const left_out[] = {".git", ".swpm", ".venv", "__pycache__"};
    *out = false;
    for (size_t i = 0; is_folder && i < SW_COUNT(left_out); i++)
        *out |= sw_equal(sw_path_base(path), left_out[i]);
    return true;
}

bool sw_loose_content_find(sw_context *context, const char *folder, sw_arena *arena, sw_loose_content *out,
                           sw_error **err)
{
    const char *cache = cache_path(context, "content", folder, arena);
    sw_fields fields = recall(cache, arena);
    if (sw_fields_next_line(&fields) == TAG_SKILL) {
        out->fingerprint = sw_fields_take_number(&fields);
        out->digest = sw_fields_take(&fields);
        out->paths = sw_fields_take(&fields);
        if (sw_fingerprint_holds(AT_FDCWD, folder, out->paths, out->fingerprint))
            return true;
    }
    const int64_t started_at = sw_fingerprint_now();
    const sw_folder_options options = {.everything = true, .ignore = sw_loose_is_tooling};
    SW_AUTO(sw_tree) tree = NULL;
    sw_file_list files;
    if (!sw_tree_open_folder(AT_FDCWD, folder, &options, &tree, err) || !sw_tree_list(tree, NULL, arena, &files, err))
        return false;
    const sw_digest digest = sw_content_digest(&files);
    out->digest = sw_arena_text(arena, sw_content_digest_text(&digest).text);
    out->paths = sw_fingerprint_paths(arena, &files);
    out->fingerprint = sw_fingerprint(AT_FDCWD, folder, out->paths, started_at);
    SW_AUTO_BUF sw_buf text = {0};
    sw_fields_begin(&text, TAG_SKILL);
    sw_fields_add_number(&text, out->fingerprint);
    sw_fields_add(&text, out->digest);
    sw_fields_add(&text, out->paths);
    sw_fields_end(&text);
    remember(cache, &text);
    return true;
}
