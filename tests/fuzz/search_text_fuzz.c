/* Any text as a skill and as a query: neither may fail, and a skill's own text finds it. */
#include "format/search/index.h"
#include "format/search/words.h"
#include "format/support/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MAX_QUERY_BYTES = 32, MAX_OWN_WORDS = 8, MAX_TEXT_BYTES = 512 };

static sw_db *db;
static sw_search_index *tables;

/* Making the tables takes far longer than an input, so each input works in a transaction that is rolled back. */
static void tables_make(void)
{
    if (!sw_db_open(":memory:", &db, NULL) || !sw_search_index_create(db, NULL) ||
        !sw_search_index_open(db, &tables, NULL))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_str first, second;
    sw_str_cut((sw_str){(const char *)data, size}, '\n', &first, &second);
    const char *text = sw_arena_str(arena, sw_str_slice(first, 0, MAX_TEXT_BYTES));
    sw_strings words = sw_words_split(arena, sw_str_from(text), SW_WORDS_OF_DOCUMENT, SW_SEARCH_MAX_FIELD_WORDS);
    SW_EACH (word, &words)
        if (!sw_text_is_utf8(sw_str_from(*word)) || strpbrk(*word, "\" "))
            abort();

    if (!db)
        tables_make();
    /* A query costs statements for each word, and many words reach no more than a few do. */
    const char *typed = sw_arena_str(arena, sw_str_slice(second, 0, MAX_QUERY_BYTES));
    const sw_strings telling = sw_search_query_words(arena, text);
    const bool few = telling.count > 0 && telling.count <= MAX_OWN_WORDS;
    sw_search_result own, other;
    if (!sw_db_run(db, NULL, "BEGIN", "") ||
        !sw_search_index_put(tables, 0, &(sw_search_document){.name = text, .not_for = text}, NULL) ||
        !sw_search_index_query(tables, &(sw_search_query){.text = few ? text : ""}, arena, &own, NULL) ||
        !sw_search_index_query(tables, &(sw_search_query){.text = typed}, arena, &other, NULL) ||
        (few && own.total != 1) || !sw_db_run(db, NULL, "ROLLBACK", ""))
        abort();
    return 0;
}
