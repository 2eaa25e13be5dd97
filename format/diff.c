/* Line differences by Myers's algorithm, within a budget past which a stretch counts as replaced whole. */
#include "format/diff.h"

enum { MAX_EDITS = 1000, MAX_STEPS = 20 * 1000 * 1000 };

typedef struct {
    sw_str text; /* With its line end. */
    bool changed;
} line;
typedef SW_VEC(line) lines;

typedef struct {
    line *old, *new;
    int old_count, new_count;
} comparison;

static lines split_lines(sw_arena *arena, sw_str text)
{
    lines all = {0};
    while (text.length) {
        sw_str rest;
        sw_str_cut(text, '\n', NULL, &rest);
        SW_PUSH(arena, &all, (line){.text = {text.data, text.length - rest.length}});
        text = rest;
    }
    return all;
}

/* reach[edits][k] is the furthest old line that so many edits get to on the diagonal k = old - new. */
static bool comes_by_insertion(const int *previous, int edits, int k)
{
    return k == -edits || (k != edits && previous[k - 1] < previous[k + 1]);
}

static void mark_path(comparison sides, int *const *reach, int edits)
{
    for (int k = sides.old_count - sides.new_count; edits > 0; edits--) {
        const int *previous = reach[edits - 1];
        if (comes_by_insertion(previous, edits, k)) {
            k++;
            sides.new[previous[k] - k].changed = true;
        } else {
            k--;
            sides.old[previous[k]].changed = true;
        }
    }
}

static bool mark_shortest_edit(sw_arena *arena, comparison sides)
{
    int **reach = SW_ARENA_ARRAY(arena, int *, MAX_EDITS + 1);
    long steps = 0;
    for (int edits = 0; edits <= MAX_EDITS && steps < MAX_STEPS; edits++) {
        reach[edits] = SW_ARENA_ARRAY(arena, int, 2 * (size_t)edits + 1) + edits;
        for (int k = -edits; k <= edits && steps < MAX_STEPS; k += 2) {
            int x = 0;
            if (edits > 0)
                x = comes_by_insertion(reach[edits - 1], edits, k) ? reach[edits - 1][k + 1]
                                                                   : reach[edits - 1][k - 1] + 1;
            for (; x < sides.old_count && x - k < sides.new_count &&
                   sw_str_equal(sides.old[x].text, sides.new[x - k].text);
                 x++)
                steps++;
            reach[edits][k] = x;
            if (x >= sides.old_count && k == sides.old_count - sides.new_count) {
                mark_path(sides, reach, edits);
                return true;
            }
        }
    }
    return false;
}

static void mark_changes(sw_arena *arena, comparison sides)
{
    while (sides.old_count && sides.new_count && sw_str_equal(sides.old->text, sides.new->text))
        sides = (comparison){sides.old + 1, sides.new + 1, sides.old_count - 1, sides.new_count - 1};
    while (sides.old_count && sides.new_count &&
           sw_str_equal(sides.old[sides.old_count - 1].text, sides.new[sides.new_count - 1].text))
        sides = (comparison){sides.old, sides.new, sides.old_count - 1, sides.new_count - 1};
    if (sides.old_count && sides.new_count && mark_shortest_edit(arena, sides))
        return;
    for (int i = 0; i < sides.old_count; i++)
        sides.old[i].changed = true;
    for (int i = 0; i < sides.new_count; i++)
        sides.new[i].changed = true;
}

typedef struct {
    char sign;
    sw_str text;
    size_t old_before, new_before; /* How many lines of each side precede it. */
} row;
typedef SW_VEC(row) rows;

/* Ends with one more row, which holds only the totals. */
static rows interleave(sw_arena *arena, const lines *old, const lines *new)
{
    rows all = {0};
    size_t i = 0, j = 0;
    while (i < old->count || j < new->count) {
        row next = {.sign = ' ', .old_before = i, .new_before = j};
        if (i < old->count && old->items[i].changed)
            next.sign = '-';
        else if (j < new->count &&new->items[j].changed)
            next.sign = '+';
        next.text = next.sign == '+' ? new->items[j].text : old->items[i].text;
        i += next.sign != '+';
        j += next.sign != '-';
        SW_PUSH(arena, &all, next);
    }
    SW_PUSH(arena, &all, (row){.old_before = i, .new_before = j});
    return all;
}

static void write_hunk(const row *first, const row *end, sw_diff_counts *counts, sw_buf *out)
{
    const size_t old_count = end->old_before - first->old_before, new_count = end->new_before - first->new_before;
    sw_buf_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", first->old_before + (old_count > 0), old_count,
                  first->new_before + (new_count > 0), new_count);
    for (const row *item = first; item < end; item++) {
        sw_buf_add_char(out, item->sign);
        sw_buf_add(out, item->text);
        if (!sw_str_ends_with(item->text, "\n"))
            sw_buf_add_text(out, "\n\\ No newline at end of file\n");
        counts->added += item->sign == '+';
        counts->removed += item->sign == '-';
    }
}

sw_diff_counts sw_diff_text(sw_str before, sw_str after, sw_buf *out)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const lines old = split_lines(arena, before), new = split_lines(arena, after);
    mark_changes(arena, (comparison){old.items, new.items, (int)old.count, (int)new.count});
    const rows all = interleave(arena, &old, &new);
    const size_t count = all.count - 1, context = SW_DIFF_CONTEXT_LINES;

    sw_diff_counts counts = {0};
    for (size_t first = 0; first < count; first++) {
        if (all.items[first].sign == ' ')
            continue;
        size_t last = first;
        for (size_t i = first; i < count && i <= last + 2 * context + 1; i++)
            if (all.items[i].sign != ' ')
                last = i;
        write_hunk(&all.items[first - SW_MIN(first, context)], &all.items[SW_MIN(count, last + context + 1)], &counts,
                   out);
        first = last;
    }
    return counts;
}
