/* Word vectors and ranking by meaning, on a table that is written here as its documentation describes. */
#include "format/search/merge.h"
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Two topics, on the first and the second axis. */
static const struct {
    const char *word;
    int8_t weather, money;
} words[] = {{"bank", 0, 127}, {"loan", 10, 126}, {"rain", 127, 0}, {"report", 90, 90}, {"storm", 126, 10}};

static void add_number(sw_buf *out, size_t number)
{
    sw_buf_add_bytes(out, (const unsigned char[]){(unsigned char)number, 0, 0, 0}, 4);
}

static sw_str write_table(sw_arena *arena)
{
    SW_AUTO_BUF sw_buf out = {0};
    sw_buf_add(&out, SW_STR("swpm-vectors 1\n\0"));
    add_number(&out, SW_COUNT(words));
    add_number(&out, SW_VECTOR_DIMENSIONS);
    for (size_t i = 0, offset = 0; i < SW_COUNT(words); offset += strlen(words[i++].word) + 1)
        add_number(&out, offset);
    for (size_t i = 0; i < SW_COUNT(words); i++) {
        const int8_t w = words[i].weather, m = words[i].money, vector[SW_VECTOR_DIMENSIONS] = {w, w, w, w, m, m, m, m};
        sw_buf_add_bytes(&out, vector, sizeof(vector));
    }
    for (size_t i = 0; i < SW_COUNT(words); i++)
        sw_buf_add_char(&out, 64);
    for (size_t i = 0; i < SW_COUNT(words); i++)
        sw_buf_add_bytes(&out, words[i].word, strlen(words[i].word) + 1);
    return (sw_str){sw_arena_str(arena, sw_buf_view(&out)), out.length};
}

static void words_are_found_and_unjoined(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_vectors table = {0};
    size_t row = 0;
    assert_true(sw_vectors_parse(write_table(arena), &table, NULL));
    assert_true(sw_vectors_find(&table, "storm", &row) && row == 4 && sw_vectors_weight(&table, row) == 1);
    assert_false(sw_vectors_find(&table, "stor", &row));
    assert_string_equal(sw_vectors_unjoin(&table, "bank/rainstormreport-loanx", arena), "rain storm report");
}

static void a_damaged_or_newer_table_is_refused(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    sw_str bytes = write_table(arena);
    sw_vectors table;
    for (size_t length = 0; length < bytes.length - sizeof("bank loan rain report storm") + 2; length++)
        assert_false(sw_vectors_parse(sw_str_slice(bytes, 0, length), &table, NULL));
    ((char *)bytes.data)[13] = '2';
    assert_false(sw_vectors_parse(bytes, &table, &err));
    assert_true(sw_error_is(err, "newer_format"));
}

static void related_words_find_a_skill_and_unrelated_ones_do_not(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_vectors table = {0};
    assert_true(sw_vectors_parse(write_table(arena), &table, NULL));
    const sw_search_document skills[] = {{.name = "bank"}, {.name = "unknown"}, {.name = "x", .description = "Rain"}};
    SW_AUTO_BUF sw_buf built = {0};
    sw_meaning_build(&table, skills, 3, &built);

    sw_meaning meaning;
    assert_true(sw_meaning_score(&table, sw_buf_view(&built), 3, "a storm zzz", arena, &meaning));
    assert_float_equal(meaning.topic[2], 1, 0.03);
    assert_float_equal(meaning.weight, 0.5, 0.001);
    sw_search_hits hits = sw_search_merge(&(sw_search_result){0}, &meaning, 3, 5, arena);
    assert_true(hits.count == 1 && hits.items[0].id == 2);

    assert_true(sw_meaning_score(&table, sw_buf_view(&built), 3, "zzz", arena, &meaning) && !meaning.topic);
    assert_false(sw_meaning_score(&table, sw_buf_view(&built), 2, "storm", arena, &meaning));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_found_and_unjoined),
        cmocka_unit_test(a_damaged_or_newer_table_is_refused),
        cmocka_unit_test(related_words_find_a_skill_and_unrelated_ones_do_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
