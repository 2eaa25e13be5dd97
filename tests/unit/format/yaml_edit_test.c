/* Edits of YAML that people keep. */
#include "format/yaml_edit.h"
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void update_changes_only_what_was_asked(void **state)
{
    (void)state;
    static const struct {
        const char *label, *before, *changes, *after;
    } cases[] = {
        {"empty file", "", "{\"a\":\"^1\"}", "skills:\n  a: ^1\n"},
        {"comments alone", "# mine\n", "{\"a\":\"^1\"}", "# mine\nskills:\n  a: ^1\n"},
        {"no last newline", "x: 1", "{\"a\":\"^1\"}", "x: 1\nskills:\n  a: ^1\n"},
        {"null map", "skills: # none yet\nx: 1\n", "{\"a\":\"^1\"}", "skills: # none yet\n  a: ^1\nx: 1\n"},
        {"empty braces", "skills: {}\n", "{\"a\":\"^1\"}", "skills:\n  a: ^1\n"},
        {"append before the next key's comment", "skills:\n    a: ^1 # why\n\n# next\nx: 1\n", "{\"b\":\"^2\"}",
         "skills:\n    a: ^1 # why\n    b: ^2\n\n# next\nx: 1\n"},
        {"replace", "skills:\n  # above\n  a: ^1 # why\n", "{\"a\":\"^2\"}", "skills:\n  # above\n  a: ^2 # why\n"},
        {"same value keeps its quotes", "skills:\n  a: '^1'\n", "{\"a\":\"^1\"}", "skills:\n  a: '^1'\n"},
        {"a number stays text", "skills:\n  a: ^1\n", "{\"a\":\"1.10\"}", "skills:\n  a: \"1.10\"\n"},
        {"scalar to map", "skills:\n  a: ^1 # why\n", "{\"a\":{\"version\":\"^1\"}}",
         "skills:\n  a: # why\n    version: ^1\n"},
        {"inner comments move up", "skills:\n  a:\n    # pinned\n    version: ^1\n  b: ^1\n", "{\"a\":\"^2\"}",
         "skills:\n  # pinned\n  a: ^2\n  b: ^1\n"},
        {"remove", "skills:\n  a: ^1\n  b:\n    version: ^2\n  c: ^3\n", "{\"b\":null}", "skills:\n  a: ^1\n  c: ^3\n"},
        {"remove the last", "skills: # all\n  a: ^1\nx: 1\n", "{\"a\":null}", "skills: {} # all\nx: 1\n"},
        {"remove and add", "skills:\n  a: ^1\n", "{\"a\":null,\"b\":\"^1\"}", "skills:\n  b: ^1\n"},
        {"remove what is absent", "x: 1\n", "{\"a\":null}", "x: 1\n"},
        {"CRLF and a BOM", "\xEF\xBB\xBFskills:\r\n  a: ^1\r\n", "{\"b\":\"^2\"}",
         "\xEF\xBB\xBFskills:\r\n  a: ^1\r\n  b: ^2\r\n"},
        {"other scripts", "# 技能 é\nskills:\n  a: ^1 # 日本語\n  b: ^1\n", "{\"b\":\"^2\"}",
         "# 技能 é\nskills:\n  a: ^1 # 日本語\n  b: ^2\n"},
        {"after a block scalar", "skills:\n  a: |\n    # text\n\nx: 1\n", "{\"b\":\"^1\"}",
         "skills:\n  a: |\n    # text\n  b: ^1\n\nx: 1\n"},
        {"braces", "skills: {a: ^1, b: ^2} # all\n", "{\"a\":null,\"c\":\"x,y\"}",
         "skills: {b: ^2, c: \"x,y\"} # all\n"},
        {"JSON", "{\"x\": 1}\n", "{\"a\":\"^1\"}", "{\"x\": 1, skills: {a: ^1}}\n"},
        {"a list", "skills:\n  a:\n  - x\n  - y\n", "{\"a\":[\"p\",\"q\"]}", "skills:\n  a: [p, q]\n"},
        {"text that looks like YAML", "", "{\"a\":\"x\\ny: #z\"}", "skills:\n  a: \"x\\ny: #z\"\n"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO_BUF sw_buf text = {0};
        SW_AUTO(sw_error) err = NULL;
        SW_AUTO(json_t) changes = json_loads(cases[i].changes, 0, NULL);
        sw_buf_add_text(&text, cases[i].before);
        if (!sw_yaml_update(&text, SW_YAML_PATH("skills"), changes, &err))
            fail_msg("%s: %s", cases[i].label, err->messages[0]);
        if (!sw_equal(sw_buf_text(&text), cases[i].after))
            fail_msg("%s: got\n%s", cases[i].label, sw_buf_text(&text));
    }
}

static void an_edit_with_side_effects_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"skills:\n  a: &range ^1\n  b: *range\n", "skills: [\n", "- a\n"};
    for (size_t i = 0; i < SW_COUNT(texts); i++) {
        SW_AUTO_BUF sw_buf text = {0};
        SW_AUTO(sw_error) err = NULL;
        sw_buf_add_text(&text, texts[i]);
        assert_false(sw_yaml_remove(&text, SW_YAML_PATH("skills", "a"), &err));
        assert_string_equal(sw_buf_text(&text), texts[i]);
    }
}

static void utf16_is_edited_as_utf8(void **state)
{
    (void)state;
    SW_AUTO_BUF sw_buf text = {0};
    SW_AUTO(json_t) value = json_string("b");
    sw_buf_add(&text, SW_STR("\xFF\xFEx\0:\0 \0y\0\n\0"));
    assert_true(sw_yaml_set(&text, SW_YAML_PATH("a"), value, NULL));
    assert_string_equal(sw_buf_text(&text), "x: y\na: b\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(update_changes_only_what_was_asked),
        cmocka_unit_test(an_edit_with_side_effects_is_refused),
        cmocka_unit_test(utf16_is_edited_as_utf8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
