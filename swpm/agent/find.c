/* Chooses among the skills that a project offers. */
#include "swpm/agent/find.h"
#include "swpm/agent/offered.h"
#include "swpm/agent/ranking.h"
#include <math.h>

static void consider(sw_inventory *inventory, sw_installed *installed, double score, const sw_choice *choice,
                     sw_arena *arena, sw_offers *out)
{
    const sw_skill *skill = installed ? sw_offered_skill(inventory, installed, NULL) : NULL;
    if (!skill || (choice->callable_only && !sw_skill_is_callable(skill)))
        return;
    SW_AUTO(sw_error) why = NULL;
    if (choice->verified_only && !sw_installed_verify(inventory, installed, &why))
        sw_context_warn_of(inventory->project->context, why, "`%s` is left out", skill->name);
    else
        SW_PUSH(arena, out, (sw_offer){skill, installed->path, score});
}

/* Stops at `most`, so that no more manifests are read than are needed. */
static sw_offers first_by_name(sw_inventory *inventory, const sw_choice *choice, size_t most, sw_arena *arena)
{
    sw_offers offers = {0};
    for (size_t i = 0; i < inventory->winners.count && offers.count < most; i++)
        consider(inventory, inventory->winners.items[i], 0, choice, arena, &offers);
    return offers;
}

static void add_the_rest(const sw_offers *all, sw_arena *arena, sw_offers *out)
{
    sw_map taken = {0};
    SW_EACH (offer, out)
        sw_map_put(arena, &taken, offer->skill->name, offer->skill);
    SW_EACH (offer, all)
        if (!sw_map_find(&taken, offer->skill->name))
            SW_PUSH(arena, out, *offer);
}

sw_choice sw_choice_for_model(const char *task, size_t limit, bool callable_only)
{
    if (limit || !task)
        return (sw_choice){task, limit, callable_only, .few = limit};
    return (sw_choice){task, SW_CHOICE_BEST, callable_only, .few = SW_CHOICE_FEW};
}

bool sw_offers_choose(sw_project *project, const sw_choice *choice, sw_arena *arena, sw_offers *out, sw_error **err)
{
    *out = (sw_offers){0};
    sw_inventory *inventory = NULL;
    if (!sw_inventory_open_in(project, arena, &inventory, err))
        return false;
    size_t limit = choice->limit ? choice->limit : SIZE_MAX;
    if (!choice->task) {
        *out = first_by_name(inventory, choice, limit, arena);
        return true;
    }
    const sw_offers first = first_by_name(inventory, choice, choice->few ? choice->few + 1 : 0, arena);
    const bool are_few = choice->few && first.count <= choice->few;
    limit = are_few ? choice->few : limit;
    sw_ranking ranking;
    if (!sw_rank(inventory, choice->task, choice->callable_only || choice->verified_only || are_few ? 0 : choice->limit,
                 arena, &ranking, err))
        return false;
    for (size_t i = 0; i < ranking.names.count && out->count < limit; i++)
        consider(inventory, sw_map_find(&inventory->by_name, ranking.names.items[i]), ranking.hits.items[i].score,
                 choice, arena, out);
    if (are_few)
        add_the_rest(&first, arena, out);
    return true;
}

bool sw_offers_list(sw_project *project, sw_arena *arena, sw_offers *out, sw_error **err)
{
    return sw_offers_choose(project, &(sw_choice){0}, arena, out, err);
}

bool sw_find(sw_project *project, const char *task, size_t limit, sw_arena *arena, sw_offers *out, sw_error **err)
{
    return sw_offers_choose(project, &(sw_choice){.task = task, .limit = limit ? limit : SW_FIND_DEFAULT_MATCHES},
                            arena, out, err);
}

static sw_installed *named_by_tool(const sw_inventory *inventory, const char *name)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    const char *skill_name = sw_tool_skill_name(scratch, name);
    if (skill_name)
        return sw_map_find(&inventory->by_name, skill_name);
    SW_EACH (winner, &inventory->winners)
        if (sw_equal(sw_tool_name(scratch, (*winner)->name), name))
            return *winner;
    return NULL;
}

bool sw_offer_look_up(sw_inventory *inventory, const char *name, sw_offer *out, sw_error **err)
{
    sw_installed *installed = named_by_tool(inventory, name);
    if (!installed && !sw_inventory_find(inventory, name, &installed, err))
        return false;
    *out = (sw_offer){sw_offered_skill(inventory, installed, err), installed->path, 0};
    return out->skill || (err && sw_error_is(*err, "user_only") && sw_error_reclassify(err, SW_FAILED, "not_found"));
}

bool sw_offers_named(sw_project *project, const sw_strings *names, sw_arena *arena, sw_offers *out, sw_error **err)
{
    *out = (sw_offers){0};
    sw_inventory *inventory = NULL;
    if (!sw_inventory_open_in(project, arena, &inventory, err))
        return false;
    sw_map taken = {0};
    SW_EACH (name, names) {
        sw_offer offer;
        if (!sw_offer_look_up(inventory, *name, &offer, err))
            return false;
        if (!sw_skill_is_callable(offer.skill)) {
            sw_error_raise(err, SW_FAILED, "not_runnable", "`%s` has no code to call", offer.skill->name);
            return sw_error_hint(err, "give a model its instructions with `swpm context`");
        }
        if (!sw_map_find(&taken, offer.skill->name))
            SW_PUSH(arena, out, offer);
        sw_map_put(arena, &taken, offer.skill->name, offer.skill);
    }
    return true;
}

sw_tools sw_offers_tools(sw_arena *arena, const sw_offers *offers)
{
    sw_tools tools = {0};
    SW_EACH (offer, offers)
        if (sw_skill_is_callable(offer->skill))
            SW_PUSH(arena, &tools, sw_tool_from_skill(arena, offer->skill));
    return tools;
}

json_t *sw_offers_to_json(const sw_offers *offers)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    json_t *list = json_array();
    SW_EACH (offer, offers) {
        const sw_skill *skill = offer->skill;
        const char *tool = sw_skill_is_callable(skill) ? sw_tool_name(arena, skill->name) : NULL;
        json_array_append_new(list, json_pack("{s:s,s:s?,s:o,s:o,s:s?,s:f}", "name", skill->name, "version",
                                              skill->version, "description", sw_json_from_text(skill->description),
                                              "path", sw_json_from_text(offer->path), "tool", tool, "score",
                                              round(offer->score * 1000) / 1000));
    }
    return list;
}
