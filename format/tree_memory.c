/* A tree whose files are held in memory. */
#include "format/support/map.h"
#include "format/tree.h"

typedef struct {
    sw_tree base;
    sw_arena *arena;
    sw_map files; /* From path to sw_tree_file. */
} memory_tree;

static bool memory_walk(sw_tree *tree, const sw_tree_visitor *visitor, sw_error **err)
{
    const memory_tree *memory = (memory_tree *)tree;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_strings paths = {0};
    SW_EACH (entry, &memory->files.entries)
        SW_PUSH(scratch, &paths, entry->key.data);
    sw_strings_sort(&paths);
    SW_EACH (path, &paths) {
        sw_tree_file file = *(const sw_tree_file *)sw_map_find(&memory->files, *path);
        if (visitor->wants(visitor->user, *path, false) && !visitor->visit(visitor->user, &file, err))
            return false;
    }
    return true;
}

static void memory_free(sw_tree *tree)
{
    sw_arena_free(((memory_tree *)tree)->arena);
}

sw_tree *sw_tree_new_memory(void)
{
    sw_arena *arena = sw_arena_new();
    memory_tree *memory = SW_ARENA_NEW(arena, memory_tree);
    *memory = (memory_tree){.base = {.walk = memory_walk, .free = memory_free}, .arena = arena};
    return &memory->base;
}

void sw_tree_add(sw_tree *tree, const char *path, sw_str bytes, bool executable)
{
    memory_tree *memory = (memory_tree *)tree;
    sw_tree_file *file = SW_ARENA_NEW(memory->arena, sw_tree_file);
    *file = (sw_tree_file){.path = sw_arena_text(memory->arena, path),
                           .size = bytes.length,
                           .executable = executable,
                           .bytes = {sw_arena_str(memory->arena, bytes), bytes.length}};
    sw_map_put(memory->arena, &memory->files, file->path, file);
}
