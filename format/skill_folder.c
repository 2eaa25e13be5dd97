/* What a skill takes from its surroundings: its folder's name, and a registry.json above it. */
#include "format/name.h"
#include "format/skill.h"
#include "format/support/file.h"
#include "format/support/path.h"

static bool names_folder(sw_arena *arena, const char *text, const char *folder_name)
{
    sw_str path = sw_str_from(text), last;
    sw_str_take_suffix(&path, "/");
    const char *name = sw_name_from_title(arena, sw_str_cut_last(path, '/', NULL, &last) ? last : path);
    return name && sw_equal(name, sw_name_from_title(arena, sw_str_from(folder_name)));
}

/* The skills are a list or a map by name, at the top or under `skills`. */
static const json_t *find_listing(sw_arena *arena, json_t *registry, const char *folder_name)
{
    json_t *skills = json_object_get(registry, "skills") ? json_object_get(registry, "skills") : registry;
    const char *name;
    json_t *listing;
    json_object_foreach (skills, name, listing)
        if (names_folder(arena, name, folder_name) || names_folder(arena, sw_json_text(listing, "path"), folder_name))
            return listing;
    static const char *const naming_keys[] = {"path", "name", "id"};
    for (size_t i = 0; i < json_array_size(skills); i++)
        for (size_t k = 0; k < SW_COUNT(naming_keys); k++)
            if (names_folder(arena, sw_json_text(json_array_get(skills, i), naming_keys[k]), folder_name))
                return json_array_get(skills, i);
    return NULL;
}

/* An entry point there is often written from the registry's own folder: `skills/NAME/main.py`. */
static const char *entry_inside(sw_arena *arena, const json_t *listing, const char *folder_name)
{
    static const char *const keys[] = {"entry", "entry_point", "entrypoint", "entryPoint"};
    for (size_t i = 0; i < SW_COUNT(keys); i++) {
        const char *entry = sw_json_text(listing, keys[i]);
        if (!entry)
            continue;
        const char *folder = sw_arena_format(arena, "/%s/", folder_name);
        const char *inside = strstr(sw_arena_format(arena, "/%s", entry), folder);
        return inside ? inside + strlen(folder) : entry;
    }
    return NULL;
}

json_t *sw_skill_supplement_find(sw_arena *arena, sw_str registry_json, const char *folder_name)
{
    SW_AUTO(json_t) registry = NULL;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    if (!sw_json_parse(registry_json, &registry, NULL))
        return NULL;
    const json_t *listing = find_listing(scratch, registry, folder_name);
    json_t *supplement = sw_json_own(arena, json_object());
    sw_json_set_text(supplement, "description", sw_json_text(listing, "description"));
    sw_json_set_text(supplement, "version", sw_json_text(listing, "version"));
    sw_json_set_text(supplement, "entry", entry_inside(scratch, listing, folder_name));
    json_object_set(supplement, "parameters", json_object_get(listing, "parameters"));
    return json_object_size(supplement) ? supplement : NULL;
}

sw_skill_options sw_skill_options_for_folder(sw_arena *arena, const char *path)
{
    const char *above = sw_path_resolve(arena, path);
    sw_skill_options options = {.folder_name = sw_path_base(above)};
    for (size_t level = 0; level < SW_SKILL_SUPPLEMENT_LEVELS && !options.supplement; level++) {
        above = sw_path_parent(arena, above);
        SW_AUTO_BUF sw_buf text = {0};
        /* Many tools have a file of this name, so one that we cannot read is somebody else's. */
        if (sw_file_read(AT_FDCWD, sw_path_join(arena, above, "registry.json"), SW_SKILL_MAX_TEXT_BYTES, &text, NULL))
            options.supplement = sw_skill_supplement_find(arena, sw_buf_view(&text), options.folder_name);
    }
    return options;
}

bool sw_skill_load_folder(const char *path, sw_arena *arena, sw_skill **out, sw_error **err)
{
    SW_AUTO(sw_tree) tree = NULL;
    if (!sw_tree_open_folder(AT_FDCWD, path, NULL, &tree, err))
        return false;
    const sw_skill_options options = sw_skill_options_for_folder(arena, path);
    return sw_skill_load(tree, &options, arena, out, err) || sw_error_wrap(err, "cannot load the skill in `%s`", path);
}
