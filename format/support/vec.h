/* Growing arrays that live in an arena. A zeroed one is empty. Pushing may move the items. */
#pragma once
#include "format/support/arena.h"

#define SW_VEC(type)                                                                                                   \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

/* SW_PUSH(arena, &names, "a");  SW_PUSH(arena, &rows, (row){.id = 1, .size = 2}); */
#define SW_PUSH(arena, vec, ...)                                                                                       \
    do {                                                                                                               \
        __typeof__(vec) vec_ = (vec);                                                                                  \
        __typeof__(*vec_->items) pushed_ = __VA_ARGS__;                                                                \
        vec_->items = sw_vec_grow(arena, vec_->items, vec_->count, &vec_->capacity, sizeof(pushed_));                  \
        vec_->items[vec_->count++] = pushed_;                                                                          \
    } while (0)

/* SW_EACH(name, &names) puts(*name);  The variable points at each item in turn. */
#define SW_EACH(item, vec)                                                                                             \
    for (__typeof__((vec)->items + 0) item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

#define SW_SORT(vec, compare)                                                                                          \
    ((vec)->count > 1 ? qsort((vec)->items, (vec)->count, sizeof(*(vec)->items), compare) : (void)0)

typedef SW_VEC(const char *) sw_strings;

bool sw_strings_contain(const sw_strings *strings, const char *text);
void sw_strings_add_once(sw_arena *arena, sw_strings *strings, const char *text); /* Borrows `text`. Linear. */
void sw_strings_sort(sw_strings *strings);                                        /* By bytes. */
char *sw_strings_join(sw_arena *arena, const sw_strings *strings, const char *separator);

void *sw_vec_grow(sw_arena *arena, void *items, size_t count, size_t *capacity, size_t item_size);
