/* Which of a remote's refs a source means. */
#include "swpm/sources/git_refs.h"
#include <setjmp.h>

#include <cmocka.h>

#define ID(digit) "000000000000000000000000000000000000000" #digit
#define REF(digit, name) ID(digit) "\t" name "\n"

static const char listing[] = REF(1, "HEAD") REF(2, "refs/heads/fix/one") REF(1, "refs/heads/main")
    REF(3, "refs/heads/v2") REF(4, "refs/tags/fix") REF(5, "refs/tags/v1.10.0") REF(6, "refs/tags/v1.10.0^{}")
        REF(7, "refs/tags/v1.9.0") REF(8, "refs/tags/v2.0.0") REF(9, "refs/tags/v2.1.0-rc.1");

static void a_ref_is_a_name_then_a_range_then_a_commit(void **state)
{
    (void)state;
    static const struct {
        const char *label, *ref;
        bool unsettled;
        const char *commit, *settled_ref, *path;
    } cases[] = {
        {"the default branch", NULL, false, ID(1), NULL, ""},
        {"an annotated tag gives its commit", "v1.10.0", false, ID(6), "v1.10.0", ""},
        {"versions compare as numbers", "^1.2", false, ID(6), "^1.2", ""},
        {"a partial version", "v1.9", false, ID(7), "v1.9", ""},
        {"a name beats a range", "v2", false, ID(3), "v2", ""},
        {"no pre-release unasked", ">=2", false, ID(8), ">=2", ""},
        {"an abbreviated commit", "abc1234", false, "abc1234", "abc1234", ""},
        {"the longest ref splits a tree URL", "fix/one/skills/a", true, ID(2), "fix/one", "skills/a"},
        {"else a shorter one", "fix/two/a", true, ID(4), "fix", "two/a"},
        {"a tree URL with no folder", "fix/one", true, ID(2), "fix/one", ""},
        {"a tree URL of HEAD", "HEAD/a", true, ID(1), NULL, "a"},
        {"a tree URL of a commit", ID(0) "/a", true, ID(0), ID(0), "a"},
        {"an unknown name", "mian", false, NULL},
        {"a range that nothing meets", "^3", false, NULL},
        {"a tree URL of no ref", "gone/a", true, NULL},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        const sw_git_source source = {
            .repository = "r", .ref = cases[i].ref, .path = "", .unsettled = cases[i].unsettled};
        sw_git_target target;
        const char *name;
        if (sw_git_refs_choose(arena, sw_str_from(listing), &source, &target, &name, NULL) != (cases[i].commit != NULL))
            fail_msg("%s: it was %s", cases[i].label, cases[i].commit ? "not found" : "found");
        if (cases[i].commit &&
            (!sw_equal(target.commit, cases[i].commit) || !sw_equal(target.source.ref, cases[i].settled_ref) ||
             !sw_equal(target.source.path, cases[i].path) || target.source.unsettled))
            fail_msg("%s: got commit %s and folder `%s`", cases[i].label, target.commit, target.source.path);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_ref_is_a_name_then_a_range_then_a_commit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
