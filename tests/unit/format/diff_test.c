/* Unified diffs. tests/fuzz/diff_fuzz.c checks that each one turns the old text into the new. */
#include "format/diff.h"
#include "tests/unit/format/table.h"

static void hunks_are_shortest_and_carry_three_lines_of_context(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"a\n", "a\n", ""},
        {"", "a\n", "@@ -0,0 +1,1 @@\n+a\n"},
        {"a\nb", "a\nb\n", "@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n+b\n"},
        {"a\nb\nc\nd\n", "b\nx\nd\ne\n", "@@ -1,4 +1,4 @@\n-a\n b\n-c\n+x\n d\n+e\n"},
        {"x\n1\n2\n3\n4\n5\n6\n7\ny\n", "1\n2\n3\n4\n5\n6\n7\n",
         "@@ -1,4 +1,3 @@\n-x\n 1\n 2\n 3\n@@ -6,4 +5,3 @@\n 5\n 6\n 7\n-y\n"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO_BUF sw_buf hunks = {0};
        sw_diff_text(sw_str_from(cases[i][0]), sw_str_from(cases[i][1]), &hunks);
        assert_string_equal(sw_buf_text(&hunks), cases[i][2]);
    }
}

static void past_its_budget_a_stretch_is_replaced_whole(void **state)
{
    (void)state;
    SW_AUTO_BUF sw_buf before = {0};
    SW_AUTO_BUF sw_buf after = {0};
    SW_AUTO_BUF sw_buf hunks = {0};
    for (int i = 0; i < 5000; i++) {
        sw_buf_printf(&before, "same\nold %d\n", i);
        sw_buf_printf(&after, "same\nnew %d\n", i);
    }
    const sw_diff_counts counts = sw_diff_text(sw_buf_view(&before), sw_buf_view(&after), &hunks);
    assert_int_equal(counts.added, 9999);
    assert_int_equal(counts.removed, 9999);
}

static void trees_differ_file_by_file(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_tree) before = sw_tree_new_memory();
    SW_AUTO(sw_tree) after = sw_tree_new_memory();
    sw_tree_add(before, "a", SW_STR("1\n"), false);
    sw_tree_add(after, "a", SW_STR("2\n"), false);
    sw_tree_add(after, "binary", SW_STR("\0"), false);
    sw_tree_add(after, "__pycache__/a.pyc", SW_STR("x"), false);
    sw_tree_add(before, "mode", SW_STR("x"), false);
    sw_tree_add(after, "mode", SW_STR("x"), true);
    sw_tree_diff diff;
    assert_true(sw_diff_trees(before, after, arena, &diff, NULL));
    assert_int_equal(diff.count, 3);
    assert_string_equal(diff.items[0].hunks, "@@ -1,1 +1,1 @@\n-1\n+2\n");
    assert_null(diff.items[1].hunks);
    assert_int_equal(diff.items[2].change.kind, SW_FILE_MODE_CHANGED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hunks_are_shortest_and_carry_three_lines_of_context),
        cmocka_unit_test(past_its_budget_a_stretch_is_replaced_whole),
        cmocka_unit_test(trees_differ_file_by_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
