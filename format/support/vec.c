/* Growing arrays, and lists of strings. */
#include "format/support/vec.h"
#include "format/support/buf.h"

void *sw_vec_grow(sw_arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    *capacity = SW_MAX(count * 2, 4);
    void *grown = sw_arena_alloc(arena, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

bool sw_strings_contain(const sw_strings *strings, const char *text)
{
    SW_EACH (item, strings)
        if (sw_equal(*item, text))
            return true;
    return false;
}

void sw_strings_add_once(sw_arena *arena, sw_strings *strings, const char *text)
{
    if (!sw_strings_contain(strings, text))
        SW_PUSH(arena, strings, text);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void sw_strings_sort(sw_strings *strings)
{
    SW_SORT(strings, compare_texts);
}

char *sw_strings_join(sw_arena *arena, const sw_strings *strings, const char *separator)
{
    SW_AUTO_BUF sw_buf joined = {0};
    SW_EACH (item, strings)
        sw_buf_printf(&joined, "%s%s", item == strings->items ? "" : separator, *item);
    return sw_arena_str(arena, sw_buf_view(&joined));
}
