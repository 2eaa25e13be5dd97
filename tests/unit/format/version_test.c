/* Versions and ranges. tests/e2e/test_ranges.py compares many more with npm's own implementation. */
#include "format/version.h"
#include "tests/unit/format/table.h"

static void only_canonical_text_parses_and_loose_text_normalizes(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"1.4.0", "1.4.0"},   {"1.0.0-rc.1+b.007", "1.0.0-rc.1+b.007"},
        {"1.0", "1.0.0"},     {"1.10", "1.10.0"},
        {" v2 ", "2.0.0"},    {"1.2-beta", "1.2.0-beta"},
        {"1.04.0", NULL},     {"", NULL},
        {"1.2.3.4", NULL},    {"1.x", NULL},
        {"2026-01-02", NULL}, {"1.0.0-01", NULL},
        {"1.0.0-", NULL},     {"1.0.0+a..b", NULL},
        {"1.0.0-a/b", NULL},  {"9007199254740992.0.0", NULL},
    };
    SW_AUTO(sw_arena) arena = sw_arena_new();
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        const sw_str text = sw_str_from(cases[i][0]);
        const char *normal = NULL;
        sw_version version;
        if (sw_version_normalize(text, arena, &normal, NULL) != (cases[i][1] != NULL) || !sw_equal(normal, cases[i][1]))
            fail_msg("`%s` was normalized wrongly", cases[i][0]);
        if (sw_version_parse(text, &version, NULL) != sw_equal(cases[i][0], cases[i][1]))
            fail_msg("`%s` was parsed wrongly", cases[i][0]);
    }
}

static void versions_order_by_precedence(void **state)
{
    (void)state;
    static const char *const ascending[] = {"nonsense", "0.9.9",     "1.0.0-2",   "1.0.0-11", "1.0.0-A",
                                            "1.0.0-a",  "1.0.0-a.1", "1.0.0-a.b", "1.0.0",    "1.0.1",
                                            "1.2.0",    "1.10.0",    "2.0.0"};
    for (size_t i = 0; i < SW_COUNT(ascending); i++)
        for (size_t j = 0; j < SW_COUNT(ascending); j++) {
            const int order = sw_version_compare_text(ascending[i], ascending[j]);
            if ((order < 0) != (i < j) || (order > 0) != (i > j))
                fail_msg("%s and %s are out of order", ascending[i], ascending[j]);
        }
    assert_int_equal(sw_version_compare_text("1.0.0+a", "1.0.0+b"), 0);
}

static void ranges_take_and_leave_the_right_versions(void **state)
{
    (void)state;
    static const struct {
        const char *range, *taken, *left;
    } cases[] = {
        {"1.2", "1.2.9", "1.3.0"},       {"1.2.3", "1.2.3", "1.2.4"},   {"^1.2", "1.9.0", "2.0.0"},
        {"^0.2.3", "0.2.9", "0.3.0"},    {"^0.0.3", "0.0.3", "0.0.4"},  {"~1.2.3", "1.2.9", "1.3.0"},
        {">= 1, < 2", "1.5.0", "2.0.0"}, {"1 - 2.3", "2.3.9", "2.4.0"}, {"1 || 3", "3.1.0", "2.0.0"},
        {"latest", "9.0.0", "9.0.1-rc"}, {"", "0.0.0", "nonsense"},     {"^1.0.0-rc.1", "1.0.0-rc.2", "1.0.1-rc.2"},
        {"<=1.2", "1.2.9", "1.3.0"},     {">1.2", "1.3.0", "1.2.9"},    {"==v1.0.0", "1.0.0+x", "1.0.1"},
    };
    SW_AUTO(sw_arena) arena = sw_arena_new();
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_error) err = NULL;
        const sw_range *range;
        expect_success(cases[i].range, sw_range_parse(sw_str_from(cases[i].range), arena, &range, &err), &err);
        if (!sw_range_matches_text(range, cases[i].taken) || sw_range_matches_text(range, cases[i].left) ||
            sw_range_is_impossible(range))
            fail_msg("`%s` is misread", cases[i].range);
    }
}

static void broken_and_impossible_ranges_are_told_apart(void **state)
{
    (void)state;
    static const char *const broken[] = {"^", ">=", "1 | 2", "abc", "1.2.3 -", "!=1.0.0", "1.02"};
    static const char *const impossible[] = {">2 <1", ">1.0.0 <1.0.1", "<0.0.0", ">*", "1 2", ">1.0.0-a <1.0.0-a.0"};
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const sw_range *range;
    for (size_t i = 0; i < SW_COUNT(broken); i++)
        if (sw_range_parse(sw_str_from(broken[i]), arena, &range, NULL))
            fail_msg("`%s` was accepted", broken[i]);
    for (size_t i = 0; i < SW_COUNT(impossible); i++)
        if (!sw_range_parse(sw_str_from(impossible[i]), arena, &range, NULL) || !sw_range_is_impossible(range))
            fail_msg("`%s` should be impossible", impossible[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_canonical_text_parses_and_loose_text_normalizes),
        cmocka_unit_test(versions_order_by_precedence),
        cmocka_unit_test(ranges_take_and_leave_the_right_versions),
        cmocka_unit_test(broken_and_impossible_ranges_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
