/* How text is cut into words. */
#include "format/search/words.h"
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void text_is_cut_and_folded(void **state)
{
    (void)state;
    static const struct {
        const char *label, *text, *words;
        sw_words_mode mode;
    } cases[] = {
        {"punctuation", "foo-bar, baz_qux/\"x\"", "foo bar baz qux x"},
        {"case and accents", "RÉSUMÉ Straße", "resume strasse"},
        {"combining accents", "re\xcc\x81sume\xcc\x81", "resume"},
        {"camel case", "PDFReader gitHub", "pdf reader pdfreader git hub github"},
        {"plural of capitals", "URLs", "urls"},
        {"digits", "k8s ai2sql", "k8s ai sql ai2sql"},
        {"full width", "ＰＤＦ", "pdf"},
        {"soft hyphen", "docu\xc2\xadment", "document"},
        {"Cyrillic", "Привет мир", "привет мир"},
        {"Chinese query", "制裁名单", "制裁 裁名 名单", SW_WORDS_OF_QUERY},
        {"one character", "税", "税", SW_WORDS_OF_QUERY},
        {"Chinese document", "名单", "名 名单 单"},
        {"half-width kana", "ﾃﾞｰﾀ", "デー ータ", SW_WORDS_OF_QUERY},
        {"mixed scripts", "PDF変換tool", "pdf 変換 tool", SW_WORDS_OF_QUERY},
        {"broken UTF-8", "ab\xff\xe3yz", "ab yz"},
        {"nothing", " ...", ""},
    };
    SW_AUTO(sw_arena) arena = sw_arena_new();
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        sw_strings words = sw_words_split(arena, sw_str_from(cases[i].text), cases[i].mode, 100);
        if (!sw_equal(sw_strings_join(arena, &words, " "), cases[i].words))
            fail_msg("%s: got `%s`", cases[i].label, sw_strings_join(arena, &words, " "));
    }
}

static void words_are_bounded_in_number_and_length(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_strings words =
        sw_words_split(arena, sw_str_from(sw_arena_format(arena, "%0100d b c", 0)), SW_WORDS_OF_QUERY, 2);
    assert_int_equal(words.count, 2);
    assert_in_range(strlen(words.items[0]), SW_WORD_MAX_BYTES - 4, SW_WORD_MAX_BYTES);
}

static void fillers_are_told_from_subjects(void **state)
{
    (void)state;
    assert_true(sw_word_is_filler("a") && sw_word_is_filler("please") && sw_word_is_filler("yourselves"));
    assert_false(sw_word_is_filler("pdf") || sw_word_is_filler("c") || sw_word_is_filler(""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_cut_and_folded),
        cmocka_unit_test(words_are_bounded_in_number_and_length),
        cmocka_unit_test(fillers_are_told_from_subjects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
