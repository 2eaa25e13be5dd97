/* The resolver against brute force, on seeded random registries. */
#include "format/version.h"
#include "swpm/resolve/resolver.h"
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { NAMES = 6, VERSIONS = 3, ROUNDS = 4000, ABSENT = -1 };

static const char *const names[NAMES] = {"a", "b", "c", "d", "e", "f"};
static const char *const versions[VERSIONS] = {"3.0.0", "2.0.0", "1.0.0"};
static const char *const ranges[] = {"*", "^1", "^2", "^3", ">=2", "<3", "1 || 3"};

typedef struct {
    sw_arena *arena;
    sw_candidate releases[NAMES][VERSIONS];
    int pinned[NAMES];
    sw_dependencies wanted;
    bool allows[SW_COUNT(ranges)][VERSIONS];
    uint64_t random;
} world;

static size_t roll(world *w, size_t sides)
{
    w->random = w->random * 6364136223846793005U + 1442695040888963407U;
    return (w->random >> 33) % sides;
}

static sw_dependencies random_needs(world *w, size_t one_in, bool may_be_optional)
{
    sw_dependencies needs = {0};
    for (size_t name = 0; name < NAMES; name++)
        if (roll(w, one_in) == 0)
            SW_PUSH(
                w->arena, &needs,
                (sw_dependency){names[name], ranges[roll(w, SW_COUNT(ranges))], may_be_optional && roll(w, 5) == 0});
    return needs;
}

static void populate(world *w)
{
    for (size_t name = 0; name < NAMES; name++) {
        for (size_t v = 0; v < VERSIONS; v++)
            w->releases[name][v] = (sw_candidate){names[name], versions[v], random_needs(w, 4, true),
                                                  .obstacle = roll(w, 10) == 0 ? "is yanked" : NULL};
        w->pinned[name] = roll(w, 3) == 0 ? (int)roll(w, VERSIONS) : ABSENT;
    }
    w->wanted = random_needs(w, 2, false);
    for (size_t r = 0; r < SW_COUNT(ranges); r++) {
        const sw_range *range;
        assert_true(sw_range_parse(sw_str_from(ranges[r]), w->arena, &range, NULL));
        for (size_t v = 0; v < VERSIONS; v++)
            w->allows[r][v] = sw_range_matches_text(range, versions[v]);
    }
}

static bool offer(void *user, const char *name, const sw_candidate *needed_by, bool everything, sw_candidates *out,
                  sw_error **err)
{
    (void)needed_by, (void)err;
    world *w = user;
    for (int v = 0; v < VERSIONS; v++)
        if (everything || v == w->pinned[*name - 'a'])
            SW_PUSH(w->arena, out, w->releases[*name - 'a'][v]);
    return true;
}

static bool are_met(const world *w, const sw_dependencies *needs, const int chosen[NAMES])
{
    SW_EACH (need, needs) {
        size_t r = 0;
        while (ranges[r] != need->range)
            r++;
        const int v = chosen[*need->name - 'a'];
        if (v == ABSENT ? !need->optional : !w->allows[r][v])
            return false;
    }
    return true;
}

static bool is_solution(const world *w, const int chosen[NAMES])
{
    for (size_t name = 0; name < NAMES; name++) {
        const sw_candidate *release = chosen[name] == ABSENT ? NULL : &w->releases[name][chosen[name]];
        if (release && (release->obstacle || !are_met(w, &release->dependencies, chosen)))
            return false;
    }
    return are_met(w, &w->wanted, chosen);
}

static bool has_solution(const world *w, int chosen[NAMES], size_t next)
{
    if (next == NAMES)
        return is_solution(w, chosen);
    for (chosen[next] = ABSENT; chosen[next] < VERSIONS; chosen[next]++)
        if (has_solution(w, chosen, next + 1))
            return true;
    return false;
}

static void resolver_agrees_with_brute_force(void **state)
{
    (void)state;
    size_t solved_count = 0;
    for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        SW_AUTO(sw_error) err = NULL;
        world w = {.arena = arena, .random = seed * 0x9E3779B97F4A7C15U};
        populate(&w);
        sw_solution solution;
        int chosen[NAMES];
        const bool solved = sw_resolve(&w.wanted, &(sw_provider){offer, &w}, arena, &solution, &err);
        if (solved != has_solution(&w, chosen, 0))
            fail_msg("seed %d: the resolver says %s", (int)seed, solved ? "solved" : "impossible");
        if (!solved) {
            assert_non_null(strstr(err->messages[1], "the project needs"));
            continue;
        }
        solved_count++;
        for (size_t name = 0; name < NAMES; name++)
            chosen[name] = ABSENT;
        SW_EACH (release, &solution)
            chosen[*(*release)->name - 'a'] = '3' - *(*release)->version;
        if (!is_solution(&w, chosen))
            fail_msg("seed %d: the answer breaks a range", (int)seed);
    }
    assert_in_range(solved_count, ROUNDS / 5, ROUNDS * 4 / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(resolver_agrees_with_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
