/* Skill names. */
#include "format/name.h"
#include "tests/unit/format/table.h"

#define TEN "abcdefghij"
#define SIXTY TEN TEN TEN TEN TEN TEN

static void parse_folds_what_people_type_and_refuses_the_rest(void **state)
{
    (void)state;
    static const struct {
        const char *text, *name, *why;
    } cases[] = {
        {"pdf", "pdf", NULL},
        {"Finance/wallet_screening", "finance/wallet-screening", NULL},
        {"  My  Skill _2 ", "my-skill-2", NULL},
        {SIXTY "abcd", SIXTY "abcd", NULL},
        {SIXTY "abcde", NULL, "at most 64"},
        {"", NULL, "not a skill name"},
        {"-rf", NULL, "first or last"},
        {"a/b/c", NULL, "more than one"},
        {"../x", NULL, "a-z"},
        {"a/", NULL, "scope/name"},
        {"caf\xC3\xA9", NULL, "a-z"},
    };
    SW_AUTO(sw_arena) arena = sw_arena_new();
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_error) err = NULL;
        const char *name = NULL;
        if (!sw_name_parse(sw_str_from(cases[i].text), arena, &name, &err))
            expect_error(cases[i].text, err, cases[i].why ? cases[i].why : "(none)");
        assert_true(sw_equal(name, cases[i].name));
        assert_int_equal(sw_name_is_valid(sw_str_from(cases[i].text)), sw_equal(name, cases[i].text));
    }
}

static void any_title_gives_a_valid_name_or_none(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"Caf\xC3\xA9 M\xC3\xBCller (v2)!", "cafe-muller-v2"},
        {"-21risk-automation", "21risk-automation"},
        {"../../etc", "etc"},
        {SIXTY "abc def", SIXTY "abc"},
        {"\xE7\xBF\xBB\xE8\xAF\x91", NULL},
        {"\xFF", NULL},
    };
    SW_AUTO(sw_arena) arena = sw_arena_new();
    for (size_t i = 0; i < SW_COUNT(cases); i++)
        if (!sw_equal(sw_name_from_title(arena, sw_str_from(cases[i][0])), cases[i][1]))
            fail_msg("`%s` got the wrong name", cases[i][0]);
}

static void a_name_splits_at_its_scope(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    assert_string_equal(sw_name_base("acme/pdf"), "pdf");
    assert_true(sw_str_is(sw_name_scope("acme/pdf"), "acme"));
    assert_int_equal(sw_name_scope("pdf").length, 0);
    assert_string_equal(sw_name_flatten(arena, "acme/pdf"), "acme-pdf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parse_folds_what_people_type_and_refuses_the_rest),
        cmocka_unit_test(any_title_gives_a_valid_name_or_none),
        cmocka_unit_test(a_name_splits_at_its_scope),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
