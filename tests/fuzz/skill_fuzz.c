/* Front matter, manifests and the other files of a skill, split at form feeds. What loads survives its JSON form. */
#include "format/name.h"
#include "format/skill.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const paths[] = {"SKILL.md", "manifest.yaml", "requirements.txt", "card.json", "skill.py"};
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_tree) tree = sw_tree_new_memory();
    sw_str rest = {(const char *)data, size}, text;
    for (size_t i = 0; i < SW_COUNT(paths) && sw_str_next(&rest, '\f', &text); i++)
        if (text.length)
            sw_tree_add(tree, paths[i], text, false);
    const sw_skill_options options = {.folder_name = "a", .supplement = sw_skill_supplement_find(arena, rest, "a")};
    SW_AUTO(sw_error) err = NULL;
    sw_skill *skill, *copy;
    if (!sw_skill_load(tree, &options, arena, &skill, &err))
        return 0;
    SW_AUTO(json_t) json = sw_skill_to_json(skill);
    if (!sw_name_is_valid(sw_str_from(skill->name)) || !sw_skill_from_json(json, arena, &copy, &err))
        abort();
    SW_AUTO(json_t) again = sw_skill_to_json(copy);
    if (!json_equal(json, again))
        abort();
    return 0;
}
