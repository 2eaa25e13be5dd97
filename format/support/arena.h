/* Memory for many small things that die together. One thread at a time may use an arena. */
#pragma once
#include "format/support/str.h"

typedef struct sw_arena sw_arena;

sw_arena *sw_arena_new(void);
void sw_arena_free(sw_arena *arena); /* Accepts NULL. */
SW_DEFINE_AUTO(sw_arena, sw_arena_free)
sw_arena *sw_arena_new_child(sw_arena *parent); /* Freed with its parent, and usable on another thread meanwhile. */

void *sw_arena_alloc(sw_arena *arena, size_t size); /* Zeroed, and aligned for any type. */
#define SW_ARENA_NEW(arena, type) ((type *)sw_arena_alloc(arena, sizeof(type)))
#define SW_ARENA_ARRAY(arena, type, count) ((type *)sw_arena_alloc(arena, sizeof(type) * (count)))

char *sw_arena_str(sw_arena *arena, sw_str str);        /* A copy with a closing NUL. */
char *sw_arena_text(sw_arena *arena, const char *text); /* NULL gives NULL. */
char *sw_arena_format(sw_arena *arena, const char *format, ...) SW_PRINTF(2, 3);

/* Calls release(object) when the arena is freed, latest first. Returns `object`, which may be NULL. */
void *sw_arena_own(sw_arena *arena, void *object, void (*release)(void *));
