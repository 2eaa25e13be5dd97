/* Reading YAML within limits, and writing its strings. */
#include "format/yaml.h"
#include "tests/unit/format/table.h"

static void documents_become_json(void **state)
{
    (void)state;
    static const struct {
        const char *label, *yaml, *json;
    } cases[] = {
        {"empty", "# nothing\n", "null"},
        {"core types", "[~, True, no, 010, -3, 0x1F, 0o17, 1.5, .5, 1e3, 1.2.3, .inf]",
         "[null, true, 'no', 10, -3, 31, 15, 1.5, 0.5, 1000.0, '1.2.3', '.inf']"},
        {"too large for a number", "99999999999999999999", "'99999999999999999999'"},
        {"quoted and tagged", "['1', !!str 2]", "['1', '2']"},
        {"text keys", "{version: 1.10, other: 1.10, skills: {a: [2]}}",
         "{'version': '1.10', 'other': 1.1, 'skills': {'a': ['2']}}"},
        {"BOM and CRLF",
         "\xEF\xBB\xBF"
         "a: |\r\n  x\r\n  y\r\n",
         "{'a': 'x\\ny\\n'}"},
        {"merge", "a: &a {x: 1, y: 1}\nb: {y: 2, <<: [*a]}", "{'a': {'x': 1, 'y': 1}, 'b': {'x': 1, 'y': 2}}"},
        {"closing fence", "---\na: 1\n---\n", "{'a': 1}"},
    };
    const sw_yaml_options options = {.text_keys = (const char *[]){"version", "skills", NULL}};
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_error) err = NULL;
        SW_AUTO(json_t) value = NULL;
        SW_AUTO(json_t) expected = json_from_quoted(cases[i].json);
        expect_success(cases[i].label, sw_yaml_parse(sw_str_from(cases[i].yaml), &options, &value, &err), &err);
        expect_json(cases[i].label, value, expected);
    }
}

static void utf16_reads_like_utf8(void **state)
{
    (void)state;
    const sw_str files[] = {SW_STR("\xFF\xFE"
                                   "a\0:\0 \0\x3D\xD8\x00\xDE\r\0\n\0"),
                            SW_STR("\xFE\xFF\0a\0:\0 \xD8\x3D\xDE\x00")};
    for (size_t i = 0; i < SW_COUNT(files); i++) {
        SW_AUTO(json_t) value = NULL;
        assert_true(sw_yaml_parse_map(files[i], NULL, &value, NULL));
        assert_string_equal(sw_json_text(value, "a"), "\xF0\x9F\x98\x80");
    }
}

#define EIGHT(text) text text text text text text text text

static void errors_name_line_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a: 1\nb: 2\na: 3", "line 13: the key `a` appears twice"},
        {"a: 1\r\n<<<<<<< HEAD\r\n", "line 12: found a merge conflict marker"},
        {"a: 1\nb: caf\xE9", "line 12: it is not UTF-8"},
        {"a: 1\nb: \x1B", "line 12: control characters"},
        {"a: \"x\nb: 1\n", "from line 11"},
        {"a: \"\\0\"", "NUL"},
        {"a: *b", "no anchor"},
        {"a: &a [*a]", "no anchor"},
        {"a: {{name}}", "needs quotes"},
        {"<<: 1", "needs a map"},
        {"a: 1\n---\nb: 2", "line 12: a second document"},
        {"a:\n\xC2\xA0\xC2\xA0x: 1", "line 12: it is indented with no-break spaces"},
        {"- a", "found a list"},
        {EIGHT(EIGHT("[[")), "nested more than 64"},
        {"a: &a [" EIGHT("x,x,") "]\nb: &b [" EIGHT("*a,*a,") "]\nc: &c [" EIGHT("*b,*b,") "]\nd: &d [" EIGHT(
             "*c,*c,") "]\ne: [" EIGHT("*d,*d,") "]",
         "too large"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_error) err = NULL;
        SW_AUTO(json_t) value = NULL;
        assert_false(sw_yaml_parse_map(sw_str_from(cases[i][0]), &(sw_yaml_options){.lines_before = 10}, &value, &err));
        expect_error(cases[i][0], err, cases[i][1]);
    }
}

static void an_invisible_cause_is_named_in_the_hint(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"a:\n\tb: 1", "with a tab"},
                                           {"a:\xC2\xA0x\nb: 1", "line 1 has a no-break space"}};
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO(sw_error) err = NULL;
        SW_AUTO(json_t) value = NULL;
        assert_false(sw_yaml_parse(sw_str_from(cases[i][0]), NULL, &value, &err));
        assert_non_null(strstr(err->hint, cases[i][1]));
    }
}

static void strings_are_quoted_only_when_they_must_be(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"pdf", "pdf"},
        {"^1.2", "^1.2"},
        {"1.2.3", "1.2.3"},
        {"github:o/r#v1", "github:o/r#v1"},
        {"1.10", "\"1.10\""},
        {"No", "\"No\""},
        {"*", "\"*\""},
        {"a: b", "\"a: b\""},
        {"", "\"\""},
        {"a #b", "\"a #b\""},
        {"x\n\"\x1B", "\"x\\n\\\"\\u001B\""},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO_BUF sw_buf text = {0};
        SW_AUTO(json_t) value = NULL;
        sw_yaml_write_string(sw_str_from(cases[i][0]), &text);
        assert_string_equal(sw_buf_text(&text), cases[i][1]);
        assert_true(sw_yaml_parse(sw_buf_view(&text), NULL, &value, NULL));
        assert_string_equal(json_string_value(value), cases[i][0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(documents_become_json),
        cmocka_unit_test(utf16_reads_like_utf8),
        cmocka_unit_test(errors_name_line_and_cause),
        cmocka_unit_test(an_invisible_cause_is_named_in_the_hint),
        cmocka_unit_test(strings_are_quoted_only_when_they_must_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
