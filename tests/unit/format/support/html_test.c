/* Values stay text wherever a page puts them. */
#include "format/support/html.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void text_is_escaped_for_content_and_attributes(void **state)
{
    (void)state;
    static const struct {
        const char *label, *text, *html;
    } cases[] = {
        {"markup", "<b a=\"1\" c='2'>&amp;", "&lt;b a=&quot;1&quot; c=&#39;2&#39;&gt;&amp;amp;"},
        {"a placeholder", "100%s %p", "100%s %p"},
        {"other scripts", "日本語 <é>\n", "日本語 &lt;é&gt;\n"},
        {"CRLF", "a\r\nb\r\n", "a\nb\n"},
        {"nothing", NULL, ""},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO_BUF sw_buf out = {0};
        SW_HTML(&out, "%s", cases[i].text);
        if (!sw_equal(sw_buf_text(&out), cases[i].html))
            fail_msg("%s: got `%s`", cases[i].label, sw_buf_text(&out));
    }
}

static void marks_that_hide_or_reorder_text_do_not_get_through(void **state)
{
    (void)state;
    static const char marks[][5] = {{'\xe2', '\x80', '\xae'}, {'\xf3', '\xa0', '\x81', '\x81'}, "\x1b", "\xff"};
    for (size_t i = 0; i < SW_COUNT(marks); i++) {
        SW_AUTO_BUF sw_buf out = {0};
        SW_HTML(&out, "%s", marks[i]);
        assert_true(out.length > 0);
        assert_null(strstr(out.data, marks[i]));
    }
}

static void each_placeholder_takes_its_own_argument(void **state)
{
    (void)state;
    SW_AUTO_BUF sw_buf out = {0};
    SW_HTML(&out, "<a href=\"%p\">%.*s %zu%% %lld</a>", "/a b/c@1+2?d=\"&#", 2, "<<<", (size_t)7, -1LL);
    assert_string_equal(out.data, "<a href=\"/a%20b/c@1%2B2%3Fd%3D%22%26%23\">&lt;&lt; 7% -1</a>");
}

static void only_web_and_mail_addresses_are_safe_links(void **state)
{
    (void)state;
    static const struct {
        const char *address;
        bool safe;
    } cases[] = {
        {"https://example.org", true},   {"HTTP://example.org", true}, {"mailto:a@example.org", true},
        {"javascript:alert(1)", false},  {"data:text/html,x", false},  {"//example.org", false},
        {" https://example.org", false}, {"https:example", false},     {"", false},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++)
        if (sw_html_is_safe_link(sw_str_from(cases[i].address)) != cases[i].safe)
            fail_msg("`%s`", cases[i].address);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_escaped_for_content_and_attributes),
        cmocka_unit_test(marks_that_hide_or_reorder_text_do_not_get_through),
        cmocka_unit_test(each_placeholder_takes_its_own_argument),
        cmocka_unit_test(only_web_and_mail_addresses_are_safe_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
