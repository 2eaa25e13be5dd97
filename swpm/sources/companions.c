/* Reads chosen skills for mentions of their siblings and of their plugin. */
#include "swpm/sources/companions.h"
#include "format/support/text.h"

#define PLUGIN_ROOT "CLAUDE_PLUGIN_ROOT"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

/* `writing-plans` can only be a skill. A plain word such as `pdf` needs more: `kit:pdf`, `../pdf/`, "the pdf skill". */
static bool reads_as_skill(sw_str before, sw_str word, const char *after)
{
    if (sw_str_contains(word, "-"))
        return true;
    if (sw_str_ends_with(before, "../") || sw_str_ends_with(before, "skills/"))
        return after[0] != '.';
    const bool after_plugin =
        sw_str_take_suffix(&before, ":") && before.length && strchr(NAME_CHARACTERS, before.data[before.length - 1]);
    after += strspn(after, "`*\"'");
    return after_plugin || strncmp(after, " skill", strlen(" skill")) == 0;
}

static sw_strings siblings_named(sw_arena *arena, const char *text, const sw_map *by_name, const sw_map *at_hand)
{
    sw_strings names = {0};
    for (const char *at = text; at && *(at += strcspn(at, NAME_CHARACTERS));) {
        const sw_str before = {text, (size_t)(at - text)}, word = {at, strspn(at, NAME_CHARACTERS)};
        at += word.length;
        const sw_found_skill *sibling = sw_map_get(by_name, word);
        if (sibling && !sw_map_get(at_hand, word) && reads_as_skill(before, word, at))
            sw_strings_add_once(arena, &names, sibling->skill->name);
    }
    sw_strings_sort(&names);
    return names;
}

void sw_warn_of_siblings(sw_collection *collection, const sw_survey *survey, const sw_found_skills *chosen,
                         const sw_strings *present)
{
    sw_arena *arena = collection->arena;
    /* A source that names one skill's folder has its siblings next door. */
    sw_survey wider;
    const char *above = collection->start;
    if (chosen->count == 1 && sw_equal(chosen->items[0].path, above) && sw_collection_climb(collection, &above) &&
        sw_survey_take(collection, above, &wider, NULL))
        survey = &wider;
    if (chosen->count == survey->by_name.entries.count)
        return;

    sw_map at_hand = {0};
    SW_EACH (found, chosen)
        sw_map_put(arena, &at_hand, found->skill->name, found);
    for (size_t i = 0; present && i < present->count; i++)
        sw_map_put(arena, &at_hand, present->items[i], present);
    SW_EACH (found, chosen) {
        const sw_strings names = siblings_named(arena, found->skill->instructions, &survey->by_name, &at_hand);
        if (names.count)
            sw_context_warn(
                collection->context,
                "`%s` refers to `%s`, which you did not choose; to add %s, run `swpm install %s --skill %s`",
                found->skill->name, sw_strings_join(arena, &names, "`, `"), names.count == 1 ? "it" : "them",
                sw_text_shell_word(arena, collection->shown), sw_strings_join(arena, &names, " --skill "));
    }
}

typedef struct {
    sw_arena *arena;
    const char *file; /* The first that uses the variable. */
} variable_search;

static bool may_use_variable(void *user, const char *path, bool is_folder)
{
    static const char *const kinds[] = {".md", ".sh", ".py", ".js", ".mjs", ".cjs", ".ts", ".json"};
    bool wanted = is_folder;
    for (size_t i = 0; i < SW_COUNT(kinds); i++)
        wanted = wanted || sw_str_ends_with(sw_str_from(path), kinds[i]);
    return wanted && !((const variable_search *)user)->file;
}

static bool look_for_variable(void *user, sw_tree_file *file, sw_error **err)
{
    variable_search *search = user;
    SW_AUTO_BUF sw_buf text = {0};
    if (file->size <= SW_SKILL_MAX_TEXT_BYTES && !sw_tree_file_read(file, SW_SKILL_MAX_TEXT_BYTES, &text, err))
        return false;
    if (strstr(sw_buf_text(&text), PLUGIN_ROOT))
        search->file = sw_arena_text(search->arena, file->path);
    return true;
}

static const char *file_using_variable(sw_collection *collection, const sw_found_skill *found, bool in_plugin)
{
    if (found->skill->instructions && strstr(found->skill->instructions, PLUGIN_ROOT))
        return found->skill->instructions_file;
    variable_search search = {.arena = collection->arena};
    const sw_tree_visitor visitor = {.wants = may_use_variable, .visit = look_for_variable, .user = &search};
    SW_AUTO(sw_tree) tree = NULL;
    /* A tree that cannot be walked is reported when it is installed. */
    return in_plugin && sw_collection_tree(collection, found->path, &tree, NULL) && sw_tree_walk(tree, &visitor, NULL)
               ? search.file
               : NULL;
}

typedef struct {
    bool is_plugin;
    const char *hooks; /* The file that declares them, or NULL. */
    bool reported;
} surroundings;

static surroundings *surroundings_of(sw_collection *collection, const char *path, sw_map *known)
{
    surroundings *here = sw_map_find(known, path);
    if (here)
        return here;
    here = SW_ARENA_NEW(collection->arena, surroundings);
    SW_AUTO_BUF sw_buf text = {0};
    here->is_plugin = sw_collection_read(collection, path, ".claude-plugin/plugin.json", &text);
    if (strstr(sw_buf_text(&text), "\"hooks\":"))
        here->hooks = sw_collection_path(collection, path, ".claude-plugin/plugin.json");
    else if (sw_collection_read(collection, path, "hooks/hooks.json", &text))
        here->hooks = sw_collection_path(collection, path, "hooks/hooks.json");
    const char *above = path;
    if (!here->is_plugin && !here->hooks && sw_collection_climb(collection, &above))
        here = surroundings_of(collection, above, known);
    sw_map_put(collection->arena, known, path, here);
    return here;
}

void sw_warn_of_plugin_parts(sw_collection *collection, const sw_found_skills *chosen)
{
    sw_map known = {0};
    SW_EACH (found, chosen) {
        surroundings *around = surroundings_of(collection, found->path, &known);
        const char *file = file_using_variable(collection, found, around->is_plugin || around->hooks);
        if (file)
            sw_context_warn(collection->context,
                            "`%s` uses " PLUGIN_ROOT
                            " in `%s`; that is set only when Claude Code installs the whole plugin",
                            found->skill->name, file);
        if (around->hooks && !around->reported)
            sw_context_warn(collection->context,
                            "`%s` is a plugin with hooks (`%s`), which swpm does not install; what relies on them "
                            "needs the plugin itself",
                            collection->shown, around->hooks);
        around->reported = true;
    }
}
