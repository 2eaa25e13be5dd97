/* Compares two trees by their hashes, then reads only the files that differ. */
#include "format/diff.h"
#include "format/support/encoding.h"
#include "format/support/map.h"
#include "format/support/text.h"

enum { BEFORE, AFTER };

typedef struct {
    sw_str text[2];
} file_pair;

typedef struct {
    sw_arena *arena;
    sw_map pairs; /* By path. */
    size_t side;
} gathering;

static bool wants_pair(void *user, const char *path, bool is_folder)
{
    return is_folder || sw_map_find(&((const gathering *)user)->pairs, path);
}

static bool gather_side(void *user, sw_tree_file *file, sw_error **err)
{
    const gathering *gather = user;
    SW_AUTO_BUF sw_buf bytes = {0};
    if (!sw_tree_file_read(file, SW_DIFF_MAX_FILE_BYTES, &bytes, err))
        return false;
    file_pair *pair = sw_map_find(&gather->pairs, file->path);
    pair->text[gather->side] = (sw_str){sw_arena_str(gather->arena, sw_buf_view(&bytes)), bytes.length};
    return true;
}

/* Takes the entry's size out of *budget, if it can be shown. */
static bool can_show(const sw_file_entry *entry, uint64_t *budget)
{
    if (!entry)
        return true;
    if (entry->irregular || entry->size > SW_MIN(*budget, (uint64_t)SW_DIFF_MAX_FILE_BYTES))
        return false;
    *budget -= entry->size;
    return true;
}

static void add_hunks(sw_arena *arena, const file_pair *pair, sw_file_diff *diff)
{
    if (!pair || sw_text_is_binary(pair->text[BEFORE]) || sw_text_is_binary(pair->text[AFTER]))
        return;
    SW_AUTO_BUF sw_buf hunks = {0};
    SW_AUTO_BUF sw_buf repaired = {0};
    diff->lines = sw_diff_text(pair->text[BEFORE], pair->text[AFTER], &hunks);
    /* A NUL further on would end the text, and hide the changes behind it. */
    if (strlen(sw_buf_text(&hunks)) != hunks.length) {
        diff->lines = (sw_diff_counts){0};
        return;
    }
    sw_text_add_repaired(&repaired, sw_buf_view(&hunks));
    diff->hunks = sw_arena_str(arena, sw_buf_view(&repaired));
}

bool sw_diff_trees(sw_tree *before, sw_tree *after, sw_arena *arena, sw_tree_diff *out, sw_error **err)
{
    sw_tree *const trees[] = {before, after};
    sw_file_list files[2] = {0};
    for (size_t side = BEFORE; side <= AFTER; side++)
        if (trees[side] && !sw_tree_list(trees[side], NULL, arena, &files[side], err))
            return false;

    SW_AUTO(sw_arena) scratch = sw_arena_new();
    gathering gather = {.arena = scratch};
    uint64_t budget = SW_DIFF_MAX_TOTAL_BYTES;
    const sw_file_changes changes = sw_file_list_compare(arena, &files[BEFORE], &files[AFTER]);
    *out = (sw_tree_diff){0};
    SW_EACH (change, &changes) {
        if (change->kind == SW_FILE_ADDED && sw_file_is_bytecode(change->path))
            continue;
        SW_PUSH(arena, out,
                (sw_file_diff){.change = *change, .hunks = change->kind == SW_FILE_MODE_CHANGED ? "" : NULL});
        if (change->kind != SW_FILE_MODE_CHANGED && can_show(change->before, &budget) &&
            can_show(change->after, &budget))
            sw_map_put(scratch, &gather.pairs, change->path, SW_ARENA_NEW(scratch, file_pair));
    }
    const sw_tree_visitor visitor = {.wants = wants_pair, .visit = gather_side, .user = &gather};
    for (; gather.pairs.entries.count && gather.side <= AFTER; gather.side++)
        if (trees[gather.side] && !sw_tree_walk(trees[gather.side], &visitor, err))
            return false;
    SW_EACH (diff, out)
        add_hunks(arena, sw_map_find(&gather.pairs, diff->change.path), diff);
    return true;
}
