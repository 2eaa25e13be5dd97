/* Memory for many small things that die together. */
#include "format/support/arena.h"
#include "format/support/buf.h"
#include <stdalign.h>

enum { FIRST_BLOCK = 2048, LARGEST_BLOCK = 64 * 1024 };

typedef struct block {
    struct block *previous;
    max_align_t bytes[];
} block;

typedef struct owned {
    struct owned *previous;
    void *object;
    void (*release)(void *);
} owned;

struct sw_arena {
    block *blocks;
    owned *owned;
    char *next;
    size_t room, block_size;
};

sw_arena *sw_arena_new(void)
{
    return SW_NEW(sw_arena);
}

void sw_arena_free(sw_arena *arena)
{
    if (!arena)
        return;
    for (const owned *item = arena->owned; item; item = item->previous)
        item->release(item->object);
    while (arena->blocks) {
        block *previous = arena->blocks->previous;
        free(arena->blocks);
        arena->blocks = previous;
    }
    free(arena);
}

static void *add_block(sw_arena *arena, size_t size)
{
    block *added = sw_alloc(sizeof(block) + size);
    added->previous = arena->blocks;
    arena->blocks = added;
    return added->bytes;
}

void *sw_arena_alloc(sw_arena *arena, size_t size)
{
    if (size >= SIZE_MAX / 4)
        abort();
#ifdef SW_SANITIZED
    return add_block(arena, size); /* Separate blocks let the sanitizer see an overrun. */
#endif
    size = (SW_MAX(size, 1) + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (size > arena->room) {
        arena->block_size = SW_MIN(SW_MAX(arena->block_size * 2, FIRST_BLOCK), LARGEST_BLOCK);
        if (size > arena->block_size / 2)
            return add_block(arena, size);
        arena->next = add_block(arena, arena->block_size);
        arena->room = arena->block_size;
    }
    void *memory = arena->next;
    arena->next += size;
    arena->room -= size;
    return memory;
}

char *sw_arena_str(sw_arena *arena, sw_str str)
{
    char *copy = sw_arena_alloc(arena, str.length + 1);
    return str.length ? memcpy(copy, str.data, str.length) : copy;
}

char *sw_arena_text(sw_arena *arena, const char *text)
{
    return text ? sw_arena_str(arena, sw_str_from(text)) : NULL;
}

char *sw_arena_format(sw_arena *arena, const char *format, ...)
{
    SW_AUTO_BUF sw_buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    sw_buf_vprintf(&text, format, arguments);
    va_end(arguments);
    return sw_arena_str(arena, sw_buf_view(&text));
}

void *sw_arena_own(sw_arena *arena, void *object, void (*release)(void *))
{
    if (object) {
        owned *item = SW_ARENA_NEW(arena, owned);
        *item = (owned){arena->owned, object, release};
        arena->owned = item;
    }
    return object;
}

static void release_child(void *child)
{
    sw_arena_free(child);
}

sw_arena *sw_arena_new_child(sw_arena *parent)
{
    return sw_arena_own(parent, sw_arena_new(), release_child);
}
