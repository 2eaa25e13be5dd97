/* Chooses the parts of a skill that are searched. */
#include "format/search/index.h"
#include "format/support/json.h"

sw_search_document sw_search_document_of(sw_arena *arena, const sw_skill *skill)
{
    sw_strings lesser = {0};
    SW_PUSH(arena, &lesser, sw_strings_join(arena, &skill->tags, " "));
    const char *labels[] = {skill->short_description, sw_json_text(skill->card, "title")};
    for (size_t i = 0; i < SW_COUNT(labels); i++)
        if (labels[i])
            SW_PUSH(arena, &lesser, labels[i]);
    for (size_t i = 0; i < json_array_size(skill->examples); i++) {
        const json_t *example = json_array_get(skill->examples, i);
        if (sw_json_text(example, "description"))
            SW_PUSH(arena, &lesser, sw_json_text(example, "description"));
        const char *name = NULL;
        json_t *argument = NULL;
        json_object_foreach (json_object_get(example, "arguments"), name, argument)
            if (json_is_string(argument))
                SW_PUSH(arena, &lesser, json_string_value(argument));
    }
    return (sw_search_document){
        .name = skill->name,
        .description = skill->description,
        .use_when = sw_strings_join(arena, &skill->use_when, "\n"),
        .examples = sw_strings_join(arena, &lesser, "\n"),
        .not_for = sw_strings_join(arena, &skill->not_for, "\n"),
    };
}
