/* Any text as a skill and as a query: neither may fail, and a skill's own text finds it. */
#include "format/search/index.h"
#include "format/search/words.h"
#include "format/support/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_str first, second;
    sw_str_cut((sw_str){(const char *)data, size}, '\n', &first, &second);
    const char *text = sw_arena_str(arena, first);
    sw_strings words = sw_words_split(arena, sw_str_from(text), SW_WORDS_OF_DOCUMENT, SW_SEARCH_MAX_FIELD_WORDS);
    SW_EACH (word, &words)
        if (!sw_text_is_utf8(sw_str_from(*word)) || strpbrk(*word, "\" "))
            abort();

    SW_AUTO(sw_db) db = NULL;
    SW_AUTO(sw_search_index) index = NULL;
    sw_search_result own, other;
    if (!sw_db_open(":memory:", &db, NULL) || !sw_search_index_create(db, NULL) ||
        !sw_search_index_open(db, &index, NULL) ||
        !sw_search_index_put(index, 0, &(sw_search_document){.name = text, .not_for = text}, NULL) ||
        !sw_search_index_query(index, &(sw_search_query){.text = text}, arena, &own, NULL) ||
        !sw_search_index_query(index, &(sw_search_query){.text = sw_arena_str(arena, second)}, arena, &other, NULL) ||
        (sw_search_query_words(arena, text).count > 0 && own.total != 1))
        abort();
    return 0;
}
