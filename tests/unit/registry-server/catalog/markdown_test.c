/* Markdown becomes HTML in which nothing of the author's acts. */
#include "registry-server/catalog/markdown.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define OUTSIDE "<a rel=\"nofollow ugc noopener\" href="

static const char *resolve_notes(void *user, sw_str target)
{
    (void)user;
    return sw_str_is(target, "notes.md") ? "/files/a b.md" : NULL;
}

static void markdown_gives_this_html(void **state)
{
    (void)state;
    static const struct {
        const char *label, *markdown, *html;
    } cases[] = {
        {"heading", "# Set `up`", "<h2 id=\"text-set-up\">Set <code>up</code></h2>\n"},
        {"deepest heading", "###### a", "<h6 id=\"text-a\">a</h6>\n"},
        {"link to a heading", "[a](#Set-up)", "<p><a href=\"#text-set-up\">a</a></p>\n"},
        {"raw HTML", "<script>a</script>", "<p>&lt;script&gt;a&lt;/script&gt;</p>\n"},
        {"a comment is shown", "<!-- obey -->", "<p>&lt;!-- obey --&gt;</p>\n"},
        {"web link", "[a](https://example.org/?b&amp;c)", "<p>" OUTSIDE "\"https://example.org/?b&amp;c\">a</a></p>\n"},
        {"quote in a link", "[a](https://example.org/\"b)",
         "<p>" OUTSIDE "\"https://example.org/&quot;b\">a</a></p>\n"},
        {"script link", "[a](javascript:b)", "<p>a</p>\n"},
        {"disguised script link", "[a](&#106;avascript:b)", "<p>a</p>\n"},
        {"script autolink", "<javascript:b>", "<p>javascript:b</p>\n"},
        {"link to a file", "[a](notes.md)", "<p><a href=\"/files/a%20b.md\">a</a></p>\n"},
        {"link to no file", "[a](/api/v1/log)", "<p>a</p>\n"},
        {"image", "![a](https://example.org/b)",
         "<p>" OUTSIDE "\"https://example.org/b\"><span class=\"image\">Image: a</span></a></p>\n"},
        {"image in a link", "[![a](https://example.org/b)](notes.md)",
         "<p><a href=\"/files/a%20b.md\"><span class=\"image\">Image: a</span></a></p>\n"},
        {"entities", "&lt; &#x202E;", "<p>&lt; &amp;#x202E;</p>\n"},
        {"language of a block", "```\"><b\na\n```", "<pre tabindex=\"0\"><code>a\n</code></pre>\n"},
        {"list", "3. a", "<ol start=\"3\"><li>a</li>\n</ol>\n"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO_BUF sw_buf out = {0};
        assert_true(markdown_write(&out, sw_str_from(cases[i].markdown), &(markdown_links){.resolve = resolve_notes}));
        if (!sw_equal(sw_buf_text(&out), cases[i].html))
            fail_msg("%s: got `%s`", cases[i].label, sw_buf_text(&out));
    }
}

static void a_nul_in_code_brings_in_nothing_from_beyond(void **state)
{
    (void)state;
    SW_AUTO_BUF sw_buf out = {0};
    assert_true(markdown_write(&out, SW_STR("`a\0\0\0b`"), NULL));
    assert_string_equal(out.data, "<p><code>a\uFFFD\uFFFD\uFFFDb</code></p>\n");
}

static void text_that_multiplies_is_given_up(void **state)
{
    (void)state;
    SW_AUTO_BUF sw_buf text = {0};
    sw_buf_printf(&text, "[a]: https://example.org/%050000d\n\n", 0);
    for (int i = 0; i < 1000; i++)
        sw_buf_add_text(&text, "[a]\n\n");
    SW_AUTO_BUF sw_buf out = {0};
    sw_buf_add_text(&out, "before");
    assert_false(markdown_write(&out, sw_buf_view(&text), NULL));
    assert_string_equal(out.data, "before");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markdown_gives_this_html),
        cmocka_unit_test(a_nul_in_code_brings_in_nothing_from_beyond),
        cmocka_unit_test(text_that_multiplies_is_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
