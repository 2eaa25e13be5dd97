/* Keyword search: what is found, and in which order. */
#include "format/search/index.h"
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const sw_search_document skills[] = {
    {.name = "pdf-forms", .description = "Fills in PDF forms, PDF after PDF", .not_for = "signing a PDF"},
    {.name = "pdf", .description = "Reads, merges and splits documents of many pages in many ways"},
    {.name = "acme/pdf", .description = "A company's own"},
    {.name = "notary", .description = "Puts a signature on a PDF", .use_when = "signing contracts"},
    {.name = "sanctions-screen", .description = "Screening of companies. 检查制裁名单。"},
    {.name = "cluster", .description = "Kubernetes deployments. クラスタの設定を確認する", .examples = "helm"},
    {.name = "helm", .description = "Charts"},
    {.name = "post", .description = "Sends letters"},
    {.name = "tuner", .description = "Tunes postgres"},
};

typedef struct {
    sw_arena *arena;
    sw_db *db;
    sw_search_index *index;
} fixture;

static int fill(void **state)
{
    fixture *f = *state = SW_NEW(fixture);
    f->arena = sw_arena_new();
    assert_true(sw_db_open(":memory:", &f->db, NULL) && sw_search_index_create(f->db, NULL) &&
                sw_search_index_open(f->db, &f->index, NULL));
    const size_t half = SW_COUNT(skills) / 2; /* Both ways in must give one index. */
    assert_true(sw_search_index_fill(f->index, skills, half, NULL));
    for (size_t id = half; id < SW_COUNT(skills); id++)
        assert_true(sw_search_index_put(f->index, (int64_t)id, &skills[id], NULL));
    return 0;
}

static int clear(void **state)
{
    fixture *f = *state;
    sw_search_index_free(f->index);
    sw_db_close(f->db);
    sw_arena_free(f->arena);
    free(f);
    return 0;
}

static sw_search_result ask(const fixture *f, sw_search_query query)
{
    sw_search_result result = {0};
    assert_true(sw_search_index_query(f->index, &query, f->arena, &result, NULL));
    return result;
}

static const char *names_for(const fixture *f, const char *text)
{
    sw_search_result result = ask(f, (sw_search_query){.text = text});
    sw_strings names = {0};
    SW_EACH (hit, &result.hits)
        SW_PUSH(f->arena, &names, skills[hit->id].name);
    return sw_strings_join(f->arena, &names, " ");
}

static void queries_find_and_order_skills(void **state)
{
    static const struct {
        const char *label, *query, *names;
    } cases[] = {
        {"the full name, then the name in a scope", "PDF", "pdf acme/pdf pdf-forms notary"},
        {"a name in another spelling", "Sanctions_Screen", "sanctions-screen"},
        {"inflection", "screened company", "sanctions-screen acme/pdf"},
        {"prefix", "kuber", "cluster"},
        {"prefix that stemming would spoil", "deploy", "cluster"},
        {"a word before a longer one", "post", "post tuner"},
        {"a name before an example", "helm chart", "helm cluster"},
        {"wrong letter", "sanktions", "sanctions-screen"},
        {"swapped letters", "lettres", "post"},
        {"two slips", "kuberneetis", "cluster"},
        {"wrong first letter", "cubernetes", "cluster"},
        {"missing first letter", "ubernetes", "cluster"},
        {"Chinese", "制裁", "sanctions-screen"},
        {"one Chinese character", "单", "sanctions-screen"},
        {"Japanese", "設定の確認", "cluster"},
        {"not_for counts against", "signing", "notary"},
        {"FTS5's operators are words", "helm\" NOT (charts*) ^ name:", "helm cluster"},
        {"fillers are passed over", "a letter of the", "post"},
        {"no match", "zzzzzz", ""},
        {"no words", "?!", ""},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++)
        if (!sw_equal(names_for(*state, cases[i].query), cases[i].names))
            fail_msg("%s: got `%s`", cases[i].label, names_for(*state, cases[i].query));
}

static double know_every_word(void *user, const char *word)
{
    (void)user, (void)word;
    return 1;
}

static void only_unknown_words_are_corrected(void **state)
{
    assert_string_equal(ask(*state, (sw_search_query){.text = "sanktions screen"}).corrected, "sanctions screen");
    assert_null(ask(*state, (sw_search_query){.text = "sanctions"}).corrected);
    assert_int_equal(ask(*state, (sw_search_query){.text = "litters"}).total, 1);
    assert_int_equal(ask(*state, (sw_search_query){.text = "litters", .weigh = know_every_word}).total, 0);
}

static bool is_odd(void *user, int64_t id)
{
    (void)user;
    return id % 2 == 1;
}

static void filters_and_limits_leave_the_total_right(void **state)
{
    sw_search_result result = ask(*state, (sw_search_query){.text = "pdf", .limit = 1, .accept = is_odd});
    assert_int_equal(result.total, 2);
    assert_int_equal(result.hits.count, 1);
    assert_int_equal(result.hits.items[0].id, 1);
}

static void skills_are_replaced_and_removed(void **state)
{
    const fixture *f = *state;
    assert_true(
        sw_search_index_put(f->index, 7, &(sw_search_document){.name = "post", .description = "Parcels"}, NULL));
    assert_string_equal(names_for(f, "letters"), "");
    assert_string_equal(names_for(f, "parcel"), "post");
    assert_true(sw_search_index_remove(f->index, 7, NULL) && sw_search_index_remove(f->index, 7, NULL));
    assert_string_equal(names_for(f, "parcel"), "");
}

static void the_podium_agrees_with_a_full_sort(void **state)
{
    const fixture *f = *state;
    sw_search_podium few = {.arena = f->arena, .limit = 7}, all = {.arena = f->arena};
    for (int64_t id = 0; id < 1000; id++) {
        const sw_search_hit hit = {id, (double)(id * 7919 % 257)};
        sw_search_podium_offer(&few, hit);
        sw_search_podium_offer(&all, hit);
    }
    sw_search_hits best = sw_search_podium_finish(&few), sorted = sw_search_podium_finish(&all);
    assert_int_equal(best.count, 7);
    for (size_t i = 0; i < best.count; i++)
        assert_int_equal(best.items[i].id, sorted.items[i].id);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(queries_find_and_order_skills, fill, clear),
        cmocka_unit_test_setup_teardown(only_unknown_words_are_corrected, fill, clear),
        cmocka_unit_test_setup_teardown(filters_and_limits_leave_the_total_right, fill, clear),
        cmocka_unit_test_setup_teardown(skills_are_replaced_and_removed, fill, clear),
        cmocka_unit_test_setup_teardown(the_podium_agrees_with_a_full_sort, fill, clear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
