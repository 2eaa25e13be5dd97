/* Settles which of a collection's skills are wanted: by name or folder, all of them, the only one, or by asking. */
#include "swpm/sources/discover.h"
#include "format/name.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "swpm/sources/companions.h"
#include "swpm/sources/git_url.h"

typedef struct {
    sw_collection *collection;
    sw_survey survey;
    bool *chosen; /* For each of survey.found. */
} choosing;

static bool is_offered(const sw_found_skill *found)
{
    return !found->internal && !found->same_name_as;
}

static sw_strings offered_names(const choosing *choice)
{
    sw_strings names = {0};
    SW_EACH (found, &choice->survey.found)
        if (is_offered(found))
            SW_PUSH(choice->collection->arena, &names, found->skill->name);
    return names;
}

/* How --skill names a folder and nothing else. */
static const char *folder_word(sw_arena *arena, const char *path)
{
    return sw_text_shell_word(arena, strchr(path, '/') ? path : sw_arena_format(arena, "./%s", path));
}

/* Ways in which a typed word can name a skill, the surest first. */
typedef enum { BY_NAME, BY_PATH, BY_DECLARED_NAME, BY_FOLDED_NAME, BY_UNSCOPED_NAME, BY_FOLDER_NAME, NO_MATCH } match;

typedef struct {
    const char *text, *folded, *path, *path_from_start;
} typed_word;

static match match_of(const typed_word *word, const char *path, const sw_skill *skill)
{
    if (skill && sw_equal(word->text, skill->name))
        return BY_NAME;
    if (sw_equal(word->path, path) || sw_equal(word->path_from_start, path))
        return BY_PATH;
    if (skill && sw_equal(word->text, skill->declared_name))
        return BY_DECLARED_NAME;
    if (skill && sw_equal(word->folded, skill->name))
        return BY_FOLDED_NAME;
    if (skill && sw_equal(word->folded, sw_name_base(skill->name)))
        return BY_UNSCOPED_NAME;
    return sw_equal(word->text, sw_path_base(path)) ? BY_FOLDER_NAME : NO_MATCH;
}

static bool raise_again(const sw_error *why, sw_error **err)
{
    sw_error_raise(err, why->kind, why->code, "%s", why->messages[why->message_count - 1]);
    for (size_t i = why->message_count - 1; i-- > 0;)
        sw_error_wrap(err, "%s", why->messages[i]);
    return why->hint && sw_error_hint(err, "%s", why->hint);
}

static bool report_unknown(const choosing *choice, const typed_word *word, sw_error **err)
{
    SW_EACH (broken, &choice->survey.unreadable)
        if (match_of(word, broken->path, NULL) != NO_MATCH)
            return raise_again(broken->error, err);
    sw_error_raise(err, SW_FAILED, "not_found", "`%s` has no skill called `%s`", choice->collection->shown, word->text);
    const sw_strings names = offered_names(choice);
    const char *nearest = sw_text_nearest(word->text, &names);
    if (nearest)
        return sw_error_hint(err, "did you mean `%s`?", nearest);
    return names.count && sw_error_hint(err, "it has %s", sw_strings_join(choice->collection->arena, &names, ", "));
}

static bool find_named(const choosing *choice, const char *text, const sw_found_skill **out, sw_error **err)
{
    sw_collection *collection = choice->collection;
    typed_word word = {.text = text};
    if (!sw_name_parse(sw_str_from(text), collection->arena, &word.folded, NULL))
        word.folded = NULL;
    if (sw_git_folder_parse(collection->arena, sw_str_from(text), &word.path, NULL))
        word.path_from_start = sw_collection_path(collection, collection->start, word.path);

    match best = NO_MATCH;
    const sw_found_skill *rival = NULL;
    SW_EACH (found, &choice->survey.found) {
        const match how = match_of(&word, found->path, found->skill);
        if (how < best) {
            best = how;
            *out = found;
            rival = NULL;
        } else if (how == best && how != NO_MATCH && !sw_equal(found->skill->name, (*out)->skill->name)) {
            rival = found;
        }
    }
    if (best == NO_MATCH)
        return report_unknown(choice, &word, err);
    return !rival || sw_error_usage(err, "`%s` could be `%s` or `%s`; give the whole name", text, (*out)->skill->name,
                                    rival->skill->name);
}

static void choose(choosing *choice, const sw_found_skill *found)
{
    choice->chosen[found - choice->survey.found.items] = true;
}

static bool ask(choosing *choice, const sw_choice *wishes, sw_error **err)
{
    sw_arena *arena = choice->collection->arena;
    sw_found_skills offered = {0};
    SW_EACH (found, &choice->survey.found)
        if (is_offered(found))
            SW_PUSH(arena, &offered, *found);
    bool *picked = SW_ARENA_ARRAY(arena, bool, offered.count);
    if (!wishes->pick(wishes->user, &offered, picked, err))
        return false;
    for (size_t i = 0; i < offered.count; i++)
        if (picked[i])
            choose(choice, sw_map_find(&choice->survey.by_name, offered.items[i].skill->name));
    return true;
}

static bool demand_choice(const choosing *choice, const sw_strings *names, sw_error **err)
{
    sw_arena *arena = choice->collection->arena;
    sw_error_raise(err, SW_USAGE, "choice_needed", "`%s` has %zu skills: %s", choice->collection->shown, names->count,
                   sw_strings_join(arena, names, ", "));
    if (err)
        (*err)->details = json_pack("{s:o}", "skills", sw_json_from_strings(names));
    return sw_error_hint(err, "choose with `--skill %s`, which may be repeated, or take them all with `--all`",
                         names->items[0]);
}

static bool report_nothing(const choosing *choice, sw_error **err)
{
    const sw_collection *collection = choice->collection;
    if (choice->survey.found.count) {
        sw_error_raise(err, SW_USAGE, "choice_needed", "every skill in `%s` is marked as internal", collection->shown);
        return sw_error_hint(err, "name the one that you want, as in `--skill %s`",
                             choice->survey.found.items[0].skill->name);
    }
    sw_error_raise(err, SW_FAILED, "no_skills", "found no skill that can be read in `%s`%s%s", collection->shown,
                   *collection->start ? ", under " : "", collection->start);
    return sw_error_hint(err,
                         "a skill is a folder with a SKILL.md, or with a manifest.yaml that names and describes it");
}

static void warn_of_unreadable(const choosing *choice)
{
    SW_EACH (broken, &choice->survey.unreadable) {
        SW_AUTO_FREE char *text = sw_error_text(broken->error);
        sw_context_warn(choice->collection->context, "%s", text);
    }
}

static bool choose_unnamed(choosing *choice, const sw_choice *wishes, bool all, sw_error **err)
{
    const sw_survey *survey = &choice->survey;
    /* A source that is itself a skill means that skill, whatever others it holds. */
    SW_EACH (broken, &survey->unreadable)
        if (survey->found.count ? !all && sw_equal(broken->path, choice->collection->start)
                                : survey->unreadable.count == 1)
            return raise_again(broken->error, err);
    SW_EACH (found, &survey->found) {
        if (!all && sw_equal(found->path, choice->collection->start)) {
            choose(choice, found);
            return true;
        }
    }
    warn_of_unreadable(choice);
    const sw_strings names = offered_names(choice);
    if (names.count == 0)
        return report_nothing(choice, err);
    if (!all && names.count > 1)
        return wishes->pick ? ask(choice, wishes, err) : demand_choice(choice, &names, err);
    SW_EACH (found, &survey->found)
        if (is_offered(found))
            choose(choice, found);
    return true;
}

static bool choose_wished(choosing *choice, const sw_choice *wishes, sw_error **err)
{
    const bool all = wishes->all || sw_strings_contain(&wishes->names, "*");
    if ((all || wishes->names.count == 0) && !choose_unnamed(choice, wishes, all, err))
        return false;
    SW_EACH (name, &wishes->names) {
        const sw_found_skill *found = NULL;
        if (sw_equal(*name, "*"))
            continue;
        if (!find_named(choice, *name, &found, err))
            return false;
        choose(choice, found);
    }
    return true;
}

static bool collect(const choosing *choice, sw_found_skills *out, sw_error **err)
{
    sw_collection *collection = choice->collection;
    *out = (sw_found_skills){0};
    for (size_t i = 0; i < choice->survey.found.count; i++) {
        const sw_found_skill *found = &choice->survey.found.items[i];
        const sw_found_skill *last = out->count ? &out->items[out->count - 1] : NULL;
        const bool name_is_taken = last && sw_equal(last->skill->name, found->skill->name);
        if (choice->chosen[i] && name_is_taken)
            return sw_error_usage(err, "`%s` and `%s` are both called `%s`, so only one can be chosen", last->path,
                                  found->path, found->skill->name);
        if (choice->chosen[i])
            SW_PUSH(collection->arena, out, *found);
        else if (name_is_taken && !last->same_name_as)
            sw_context_warn(collection->context,
                            "`%s` is also called `%s`, and `%s` was taken; for the other, use `--skill %s`",
                            found->path, found->skill->name, last->path, folder_word(collection->arena, found->path));
    }
    return out->count || sw_error_raise(err, SW_FAILED, "cancelled", "no skill was chosen");
}

bool sw_discover(sw_collection *collection, const sw_choice *wishes, sw_found_skills *out, sw_error **err)
{
    choosing choice = {.collection = collection};
    if (!sw_survey_take(collection, collection->start, &choice.survey, err))
        return false;
    choice.chosen = SW_ARENA_ARRAY(collection->arena, bool, choice.survey.found.count + 1);
    if (!choose_wished(&choice, wishes, err) || !collect(&choice, out, err))
        return false;
    sw_warn_of_siblings(collection, &choice.survey, out, wishes->present);
    sw_warn_of_plugin_parts(collection, out);
    return true;
}

bool sw_discover_again(sw_collection *collection, const char *name, const char *path, sw_found_skill *out,
                       sw_error **err)
{
    SW_AUTO(sw_error) why = NULL;
    if (sw_survey_load(collection, path ? path : collection->start, name, out, &why))
        return true;
    if (!sw_error_is(why, "not_found") && !sw_error_is(why, "not_a_skill"))
        return sw_error_move(err, &why);
    choosing choice = {.collection = collection};
    const sw_found_skill *found = NULL;
    if (!sw_survey_take(collection, path ? "" : collection->start, &choice.survey, err))
        return false;
    found = sw_map_find(&choice.survey.by_name, name);
    if (!found && !path && !find_named(&choice, name, &found, err))
        return false;
    if (!found) {
        sw_error_raise(err, SW_FAILED, "not_found", "`%s` has no skill at `%s`, and none called `%s`",
                       collection->shown, path, name);
        return sw_error_hint(err, "if its author has dropped it, keep the copy that you have, or run `swpm remove %s`",
                             name);
    }
    return sw_survey_load(collection, found->path, name, out, err);
}
