/* A model sees a skill's name and description, chooses by them alone, and then guesses arguments from the schema. */
#include "swpm/author/advice.h"
#include "format/chain/chain.h"
#include "format/search/words.h"
#include "format/support/encoding.h"
#include "format/support/file.h"
#include "format/support/path.h"

enum { MAX_WORDS = 300, MIN_WORDS = 4, STEM_BYTES = 6, ADVISED_MAX_LINES = 500, OVERLAP_PERCENT = 60, SHOWN_NAMES = 8 };

/* The distinct words that carry meaning, cut short so that "converts" meets "converting", and sorted. */
static sw_strings stems_of(sw_arena *arena, const char *description)
{
    sw_strings words = sw_words_split(arena, sw_str_from(description), SW_WORDS_OF_QUERY, MAX_WORDS), stems = {0};
    SW_EACH (word, &words) {
        sw_str stem = sw_str_from(*word);
        sw_str_take_suffix(&stem, "s");
        if (!sw_word_is_filler(*word))
            sw_strings_add_once(arena, &stems, sw_arena_str(arena, sw_str_slice(stem, 0, STEM_BYTES)));
    }
    sw_strings_sort(&stems);
    return stems;
}

void sw_neighbours_add(sw_neighbours *neighbours, const sw_skill *skill)
{
    sw_strings *stems = SW_ARENA_NEW(neighbours->arena, sw_strings);
    *stems = stems_of(neighbours->arena, skill->description);
    sw_map_put(neighbours->arena, &neighbours->by_name, sw_arena_text(neighbours->arena, skill->name), stems);
}

void sw_neighbours_add_beside(sw_neighbours *neighbours, const char *folder)
{
    sw_arena *arena = neighbours->arena;
    const char *parent = sw_path_parent(arena, sw_path_resolve(arena, folder));
    sw_strings names = {0};
    if (sw_map_find(&neighbours->parents, parent) || !sw_dir_list(AT_FDCWD, parent, arena, &names, NULL))
        return;
    sw_map_put(arena, &neighbours->parents, parent, parent);
    for (size_t i = 0; i < SW_MIN(names.count, (size_t)SW_NEIGHBOURS_MAX); i++) {
        SW_AUTO(sw_arena) scratch = sw_arena_new();
        sw_skill *skill;
        if (sw_skill_load_folder(sw_path_join(scratch, parent, names.items[i]), scratch, &skill, NULL))
            sw_neighbours_add(neighbours, skill);
    }
}

/* Dice's coefficient. */
static size_t overlap_percent(const sw_strings *a, const sw_strings *b)
{
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        const int order = strcmp(a->items[i], b->items[j]);
        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    return shared ? 200 * shared / (a->count + b->count) : 0;
}

static void advise_on_description(sw_review *review, const sw_skill *skill, const sw_neighbours *neighbours)
{
    const sw_strings stems = stems_of(review->arena, skill->description);
    if (skill->description[0] && stems.count < MIN_WORDS)
        SW_REMARK(review, SW_REMARK_ADVICE, "short_description",
                  "say what it does, to what, and in the words that a user would use",
                  "its description is too short to tell it from other skills");
    const char *nearest = NULL;
    size_t most = OVERLAP_PERCENT - 1;
    SW_EACH (neighbour, &neighbours->by_name.entries) {
        const size_t percent = overlap_percent(&stems, neighbour->value);
        if (percent > most && !sw_str_is(neighbour->key, skill->name)) {
            most = percent;
            nearest = neighbour->key.data;
        }
    }
    if (nearest)
        SW_REMARK(review, SW_REMARK_ADVICE, "overlap",
                  "say what sets the two apart, and name the other under \"not for\"",
                  "its description overlaps that of `%s` (%zu%% of their words), so a model may pick the wrong one",
                  nearest, most);
}

static bool mentions(const char *text, const char *const *phrases)
{
    for (; text && *phrases; phrases++)
        if (strcasestr(text, *phrases))
            return true;
    return false;
}

static void advise_on_scope(sw_review *review, const sw_skill *skill)
{
    static const char *const uses[] = {" when",    "use for",  "use it for", "use this", "use to ",
                                       "used for", "use case", "trigger",    NULL};
    static const char *const use_sections[] = {"when to use", "use when", "use case", "use this skill", NULL};
    static const char *const limits[] = {
        "not for",      "not to use",   "do not use",   "don't use",      "not use this",
        "out of scope", "not intended", "not suitable", "do not trigger", NULL};
    if (skill->use_when.count == 0 && !mentions(skill->description, uses) &&
        !mentions(skill->instructions, use_sections))
        SW_REMARK(review, SW_REMARK_ADVICE, "no_use_cases",
                  "end the description with \"Use when ...\", or list `use_when` in " SW_MANIFEST_FILE,
                  "it names no use cases, so a model has to guess when it applies");
    if (skill->not_for.count == 0 && !mentions(skill->description, limits) && !mentions(skill->instructions, limits))
        SW_REMARK(review, SW_REMARK_ADVICE, "no_not_for",
                  "add a \"Not for\" section, or list `not_for` in " SW_MANIFEST_FILE,
                  "it does not say what it is not for, so a model may pick it for tasks that only sound alike");
    const size_t lines = sw_text_count_newlines(sw_str_from(skill->instructions));
    if (lines > ADVISED_MAX_LINES)
        SW_REMARK(review, SW_REMARK_ADVICE, "long_instructions",
                  "move reference material into other files, and link to them",
                  "%s has %zu lines, all of which a model reads on every use", skill->instructions_file, lines);
}

static bool has_example(const sw_skill *skill, const char *name, const json_t *schema)
{
    static const char *const keys[] = {"examples", "example", "enum", "const", "default"};
    for (size_t i = 0; i < SW_COUNT(keys); i++)
        if (json_object_get(schema, keys[i]))
            return true;
    for (size_t i = 0; i < json_array_size(skill->examples); i++)
        if (json_object_get(json_object_get(json_array_get(skill->examples, i), "arguments"), name))
            return true;
    return sw_equal(sw_json_text(schema, "type"), "boolean");
}

static const char *listed(sw_arena *arena, sw_strings names)
{
    const size_t count = names.count;
    names.count = SW_MIN(count, (size_t)SHOWN_NAMES);
    const char *shown = sw_strings_join(arena, &names, "`, `");
    return count > SHOWN_NAMES ? sw_arena_format(arena, "`%s` and %zu more", shown, count - SHOWN_NAMES)
                               : sw_arena_format(arena, "`%s`", shown);
}

static void advise_on_parameters(sw_review *review, const sw_skill *skill)
{
    sw_strings undescribed = {0}, unexemplified = {0};
    const char *name;
    json_t *schema;
    json_object_foreach (json_object_get(skill->parameters, "properties"), name, schema) {
        if (!sw_json_text(schema, "description"))
            SW_PUSH(review->arena, &undescribed, name);
        if (!has_example(skill, name, schema))
            SW_PUSH(review->arena, &unexemplified, name);
    }
    if (skill->entry && !skill->parameters)
        SW_REMARK(review, SW_REMARK_ADVICE, "no_parameters", "declare `parameters` in " SW_MANIFEST_FILE,
                  "it can be run but declares no parameters, so nothing tells a model what to pass");
    if (undescribed.count)
        SW_REMARK(review, SW_REMARK_ADVICE, "parameter_description",
                  "give each parameter a `description`, with its unit or format", "no description for %s",
                  listed(review->arena, undescribed));
    if (unexemplified.count)
        SW_REMARK(review, SW_REMARK_ADVICE, "parameter_example",
                  "give each parameter an `example`, or use it in one of the manifest's `examples`",
                  "no example for %s", listed(review->arena, unexemplified));
}

void sw_review_advise(sw_review *review, const sw_skill *skill, const sw_neighbours *neighbours)
{
    if (!skill->version)
        SW_REMARK(review, SW_REMARK_ADVICE, "no_version",
                  "write `version: 1.0.0` in " SW_MANIFEST_FILE ", or under `metadata` in " SW_SKILL_FILE,
                  "it has no version, so `swpm publish` will need --version");
    /* No model ever picks a package of data. */
    if (!sw_skill_is_callable(skill) && !skill->instructions)
        return;
    advise_on_description(review, skill, neighbours);
    advise_on_scope(review, skill);
    advise_on_parameters(review, skill);
}
