/* A backtracking search that jumps straight back to the choice at fault, and remembers each dead end. */
#include "swpm/resolve/resolver.h"
#include "swpm/resolve/search.h"

enum { MAX_DEAD_ENDS_KEPT = 100000 };

typedef struct {
    const sw_provider *provider;
    sw_arena *arena;
    sw_map unknowns, ranges;
    SW_VEC(sw_unknown *) agenda; /* The names that are required, in the order of their turns. */
    size_t steps, dead_ends_kept;
    sw_error *explanation;
    bool explanation_is_final;
} search;

static bool make_need(search *s, const sw_dependency *dependency, sw_option *by, sw_need *out, sw_error **err)
{
    *out = (sw_need){sw_map_find(&s->unknowns, dependency->name), dependency->range, NULL, by, dependency->optional};
    if (!out->on) {
        out->on = SW_ARENA_NEW(s->arena, sw_unknown);
        out->on->name = dependency->name;
        sw_map_put(s->arena, &s->unknowns, dependency->name, out->on);
    }
    if (!out->text || (out->range = sw_map_find(&s->ranges, out->text)))
        return true;
    if (!sw_range_parse(sw_str_from(out->text), s->arena, &out->range, err))
        return sw_error_wrap(err, "cannot read the range of `%s`", dependency->name);
    sw_map_put(s->arena, &s->ranges, out->text, out->range);
    return true;
}

static bool parse_needs(search *s, sw_option *option, sw_error **err)
{
    if (option->needs_parsed)
        return true;
    SW_EACH (dependency, &option->candidate->dependencies) {
        sw_need need;
        if (!make_need(s, dependency, option, &need, err))
            return false;
        SW_PUSH(s->arena, &option->needs, need);
    }
    option->needs_parsed = true;
    return true;
}

static bool ask(search *s, sw_unknown *unknown, bool everything, sw_error **err)
{
    bool *asked = everything ? &unknown->asked_everything : &unknown->asked_pinned;
    if (*asked)
        return true;
    *asked = true;
    const sw_option *by = unknown->required_by->by;
    const sw_candidate *pinned = unknown->options.count ? unknown->options.items[0]->candidate : NULL;
    sw_candidates offered = {0};
    if (!s->provider->offer(s->provider->user, unknown->name, by ? by->candidate : NULL, everything, &offered, err))
        return false;
    SW_EACH (candidate, &offered) {
        if (pinned && sw_equal(pinned->version, candidate->version))
            continue;
        sw_option *option = SW_ARENA_NEW(s->arena, sw_option);
        *option = (sw_option){.of = unknown, .candidate = candidate};
        if (candidate->version && !sw_version_parse(sw_str_from(candidate->version), &option->version, err))
            return false;
        SW_PUSH(s->arena, &unknown->options, option);
    }
    return true;
}

static void impose(search *s, const sw_need *need)
{
    SW_PUSH(s->arena, &need->on->needs, need);
    if (need->optional || need->on->required_by)
        return;
    need->on->required_by = need;
    need->on->level = s->agenda.count;
    SW_PUSH(s->arena, &s->agenda, need->on);
}

static void retract(search *s, sw_unknown *unknown)
{
    for (size_t i = unknown->chosen->needs.count; i-- > 0;) {
        const sw_need *need = &unknown->chosen->needs.items[i];
        need->on->needs.count--;
        if (need->on->required_by == need) {
            need->on->required_by = NULL;
            s->agenda.count--;
        }
    }
    unknown->chosen = NULL;
}

static void blame(search *s, sw_unknown *unknown, sw_option *culprit)
{
    if (!culprit || culprit->of == unknown)
        return;
    SW_EACH (known, &unknown->culprits)
        if (*known == culprit)
            return;
    SW_PUSH(s->arena, &unknown->culprits, culprit);
}

static const sw_need *first_unmet_need(const sw_option *option)
{
    SW_EACH (need, &option->of->needs)
        if (!sw_need_allows(*need, option))
            return *need;
    return NULL;
}

static bool has_fitting_option(const sw_unknown *unknown, const sw_need *extra)
{
    SW_EACH (option, &unknown->options)
        if (!(*option)->candidate->obstacle && !first_unmet_need(*option) && (!extra || sw_need_allows(extra, *option)))
            return true;
    return false;
}

/* Of all dead ends, the first in which some name has no possible version explains a failure best. */
static void note_dead_end(search *s, const sw_unknown *unknown, const sw_need *extra)
{
    if (s->explanation_is_final)
        return;
    s->explanation_is_final = unknown->asked_everything && !has_fitting_option(unknown, extra);
    if (s->explanation_is_final)
        sw_explain_no_version(unknown, extra, &s->explanation);
    else if (extra && !s->explanation)
        sw_explain_clash(extra, &s->explanation);
}

static bool repeats_dead_end(search *s, sw_option *option)
{
    SW_EACH (dead_end, &option->dead_ends) {
        size_t chosen = 0;
        while (chosen < dead_end->count && dead_end->items[chosen]->of->chosen == dead_end->items[chosen])
            chosen++;
        s->steps++;
        if (chosen < dead_end->count)
            continue;
        SW_EACH (culprit, dead_end)
            blame(s, option->of, *culprit);
        return true;
    }
    return false;
}

/* Sets *fits, or else blames the earlier choices that are in the way. */
static bool try_option(search *s, sw_option *option, bool *fits, sw_error **err)
{
    *fits = false;
    const sw_need *unmet = first_unmet_need(option);
    if (unmet && !option->candidate->obstacle)
        blame(s, option->of, unmet->by);
    if (unmet || option->candidate->obstacle || repeats_dead_end(s, option))
        return true;
    if (!parse_needs(s, option, err))
        return false;
    SW_EACH (need, &option->needs) {
        sw_option *chosen = need->on == option->of ? option : need->on->chosen;
        if (chosen && !sw_need_allows(need, chosen)) {
            blame(s, option->of, chosen);
            note_dead_end(s, need->on, need);
            return true;
        }
    }
    *fits = true;
    return true;
}

/* Leaves `chosen` NULL when the options have run out. */
static bool choose(search *s, sw_unknown *unknown, sw_error **err)
{
    if (!ask(s, unknown, false, err))
        return false;
    while (!unknown->chosen) {
        if (unknown->next_option == unknown->options.count && !ask(s, unknown, true, err))
            return false;
        if (unknown->next_option == unknown->options.count)
            return true;
        sw_option *option = unknown->options.items[unknown->next_option++];
        bool fits;
        s->steps++;
        if (!try_option(s, option, &fits, err))
            return false;
        unknown->chosen = fits ? option : NULL;
    }
    SW_EACH (need, &unknown->chosen->needs)
        impose(s, need);
    return true;
}

/* Undoes every choice back to the latest one at fault, and returns its name. NULL when only the project is at fault. */
static sw_unknown *jump_back(search *s, sw_unknown *stuck)
{
    note_dead_end(s, stuck, NULL);
    blame(s, stuck, stuck->required_by->by);
    sw_option *latest = NULL;
    SW_EACH (culprit, &stuck->culprits)
        if (!latest || (*culprit)->of->level > latest->of->level)
            latest = *culprit;
    if (!latest)
        return NULL;
    sw_options others = {0};
    const bool keeps = s->dead_ends_kept++ < MAX_DEAD_ENDS_KEPT;
    SW_EACH (culprit, &stuck->culprits) {
        blame(s, latest->of, *culprit);
        if (keeps && *culprit != latest)
            SW_PUSH(s->arena, &others, *culprit);
    }
    if (keeps)
        SW_PUSH(s->arena, &latest->dead_ends, others);
    for (size_t level = stuck->level; level > latest->of->level; level--) {
        s->agenda.items[level]->next_option = s->agenda.items[level]->culprits.count = 0;
        retract(s, s->agenda.items[level - 1]);
    }
    return latest->of;
}

static bool run(search *s, sw_error **err)
{
    for (size_t level = 0; level < s->agenda.count;) {
        sw_unknown *unknown = s->agenda.items[level];
        if (!choose(s, unknown, err))
            return false;
        if (unknown->chosen) {
            level++;
            continue;
        }
        unknown = jump_back(s, unknown);
        if (!unknown || s->steps > SW_RESOLVE_MAX_STEPS) {
            sw_error_move(err, &s->explanation);
            return sw_error_wrap(err, unknown ? "gave up looking for versions that fit together"
                                              : "cannot choose the versions to install");
        }
        level = unknown->level;
    }
    return true;
}

bool sw_resolve(const sw_dependencies *wanted, const sw_provider *provider, sw_arena *arena, sw_solution *out,
                sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    search s = {.provider = provider, .arena = scratch};
    sw_need *needs = SW_ARENA_ARRAY(scratch, sw_need, wanted->count);
    for (size_t i = 0; i < wanted->count; i++) {
        if (!make_need(&s, &wanted->items[i], NULL, &needs[i], err))
            return false;
        impose(&s, &needs[i]);
    }
    const bool solved = run(&s, err);
    sw_error_free(s.explanation);
    *out = (sw_solution){0};
    for (size_t i = 0; solved && i < s.agenda.count; i++)
        SW_PUSH(arena, out, s.agenda.items[i]->chosen->candidate);
    return solved;
}
