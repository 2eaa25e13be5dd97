/* Finds skills by walking every folder: layouts are too many to list, and plugin manifests are often wrong. */
#include "swpm/sources/survey.h"
#include "format/support/encoding.h"
#include "format/support/path.h"

enum { MAX_SKILLS = 20000 };

static const char *const skipped_folders[] = {".git", ".swpm", "node_modules", "__pycache__", ".venv", "site-packages"};

static const char *find_file(const sw_folder_listing *listing, const char *name)
{
    SW_EACH (file, &listing->files)
        if (sw_str_is_ignoring_case(sw_str_from(*file), name))
            return *file;
    return NULL;
}

/* Many tools have a manifest.yaml. Ours has a name and a description or an entry at its top level. */
static bool is_our_manifest(sw_collection *collection, const char *path, const char *file)
{
    SW_AUTO_BUF sw_buf bytes = {0};
    SW_AUTO_BUF sw_buf text = {0};
    if (!sw_collection_read(collection, path, file, &bytes))
        return false;
    sw_buf_add_char(&text, '\n');
    sw_text_decode(sw_buf_view(&bytes), &text);
    return strstr(text.data, "\nname:") && (strstr(text.data, "\ndescription:") || strstr(text.data, "\nentry:")) &&
           !strstr(text.data, "\napiVersion:");
}

static bool holds_skill(sw_collection *collection, const char *path, const sw_folder_listing *listing)
{
    const char *manifest = find_file(listing, SW_MANIFEST_FILE);
    if (!manifest)
        manifest = find_file(listing, SW_MANIFEST_SHORT_FILE);
    return find_file(listing, SW_SKILL_FILE) ||
           (manifest && (find_file(listing, "skill.py") || is_our_manifest(collection, path, manifest)));
}

static sw_skill_options options_for(sw_collection *collection, const char *path)
{
    sw_arena *arena = collection->arena;
    if (collection->folder)
        return sw_skill_options_for_folder(arena, sw_path_join(arena, collection->folder, path));
    sw_skill_options options = {.folder_name =
                                    *path ? sw_path_base(path) : sw_git_source_name(arena, &collection->target.source)};
    for (size_t level = 0;
         level < SW_SKILL_SUPPLEMENT_LEVELS && !options.supplement && sw_collection_climb(collection, &path); level++) {
        SW_AUTO_BUF sw_buf text = {0};
        if (sw_collection_read(collection, path, "registry.json", &text))
            options.supplement = sw_skill_supplement_find(arena, sw_buf_view(&text), options.folder_name);
    }
    return options;
}

bool sw_survey_load(sw_collection *collection, const char *path, const char *name, sw_found_skill *out, sw_error **err)
{
    SW_AUTO(sw_tree) tree = NULL;
    if (!sw_collection_tree(collection, path, &tree, err))
        return false;
    sw_skill_options options = options_for(collection, path);
    options.name = name;
    sw_skill *skill;
    if (!sw_skill_load(tree, &options, collection->arena, &skill, err))
        return sw_error_wrap(err, "cannot load the skill in `%s`", *path ? path : collection->shown);
    *out = (sw_found_skill){.path = path, .skill = skill, .internal = skill->internal};
    return true;
}

static void note_unreadable(sw_collection *collection, const char *path, sw_error *why, sw_survey *survey)
{
    SW_PUSH(collection->arena, &survey->unreadable, (sw_unreadable_skill){path, sw_error_own(collection->arena, why)});
}

static void add_skill(sw_collection *collection, const char *path, sw_survey *survey)
{
    sw_found_skill found;
    sw_error *why = NULL;
    if (sw_survey_load(collection, path, NULL, &found, &why))
        SW_PUSH(collection->arena, &survey->found, found);
    else
        note_unreadable(collection, path, why, survey);
}

static bool is_skipped(const char *folder)
{
    for (size_t i = 0; i < SW_COUNT(skipped_folders); i++)
        if (sw_equal(folder, skipped_folders[i]))
            return true;
    /* git allows names that no checkout could hold. */
    return sw_equal(folder, ".") || sw_equal(folder, "..") || strchr(folder, '/');
}

static bool walk(sw_collection *collection, const char *path, size_t depth, sw_survey *survey, sw_error **err)
{
    sw_folder_listing listing;
    SW_AUTO(sw_error) why = NULL;
    if (!sw_collection_list(collection, path, &listing, &why)) {
        if (depth == 0 || !why->errnum)
            return sw_error_move(err, &why);
        note_unreadable(collection, path, SW_STEAL(why), survey);
        return true;
    }
    if (holds_skill(collection, path, &listing))
        add_skill(collection, path, survey);
    if (survey->found.count + survey->unreadable.count > MAX_SKILLS)
        return sw_error_refuse(err, "too_large", "it holds more than %d skills", MAX_SKILLS);
    SW_EACH (folder, &listing.folders)
        if (depth < SW_TREE_MAX_DEPTH && !is_skipped(*folder) &&
            !walk(collection, sw_collection_path(collection, path, *folder), depth + 1, survey, err))
            return false;
    /* A folder that the user named needs less proof of being a skill. */
    if (depth == 0 && survey->found.count + survey->unreadable.count == 0) {
        SW_EACH (file, &listing.files) {
            if (sw_skill_is_marker(*file)) {
                add_skill(collection, path, survey);
                break;
            }
        }
    }
    return sw_context_proceed(collection->context, err);
}

/* Lowest wins: a hidden skill or a copy in an agent's folder gives way, then one whose name had to be folded, then the
 * deeper. */
static size_t rank(const sw_found_skill *found)
{
    size_t depth = 0;
    for (const char *c = found->path; *c; c++)
        depth += *c == '/';
    const bool is_aside = found->internal || found->path[0] == '.' || strstr(found->path, "/.");
    const bool is_folded = !sw_equal(found->skill->name, found->skill->declared_name);
    return ((size_t)is_aside * 2 + is_folded) * SW_TREE_MAX_PATH + depth;
}

static int compare_found(const void *left, const void *right)
{
    const sw_found_skill *a = left, *b = right;
    const int by_name = strcmp(a->skill->name, b->skill->name);
    if (by_name)
        return by_name;
    return rank(a) == rank(b) ? strcmp(a->path, b->path) : rank(a) < rank(b) ? -1 : 1;
}

bool sw_survey_take(sw_collection *collection, const char *start, sw_survey *out, sw_error **err)
{
    *out = (sw_survey){0};
    if (!walk(collection, start, 0, out, err))
        return sw_error_wrap(err, "cannot look for skills in `%s`", collection->shown);
    SW_SORT(&out->found, compare_found);
    SW_EACH (found, &out->found) {
        const sw_found_skill *first = sw_map_find(&out->by_name, found->skill->name);
        if (first)
            found->same_name_as = first->path;
        else
            sw_map_put(collection->arena, &out->by_name, found->skill->name, found);
    }
    return true;
}
