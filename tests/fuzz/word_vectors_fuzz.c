/* Any bytes as a table of word vectors, and as what was built from one. */
#include "format/search/merge.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_vectors table;
    if (!sw_vectors_parse((sw_str){(const char *)data, size}, &table, NULL))
        return 0;
    const sw_search_document skills[] = {{.name = "aa-bb", .name_parts = sw_vectors_unjoin(&table, "catdog", arena)},
                                         {.name = "cat", .description = "dog dog aa"}};
    SW_AUTO_BUF sw_buf built = {0};
    sw_meaning_build(&table, skills, SW_COUNT(skills), &built);
    sw_meaning meaning;
    if (!sw_meaning_score(&table, sw_buf_view(&built), SW_COUNT(skills), "dog bb", arena, &meaning))
        abort();
    built.data[data[size - 2] % built.length] = (char)data[size - 3];
    if (sw_meaning_score(&table, sw_buf_view(&built), SW_COUNT(skills), "cat", arena, &meaning))
        sw_search_merge(&(sw_search_result){0}, &meaning, SW_COUNT(skills), 1, arena);
    return 0;
}
