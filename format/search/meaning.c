/* Compares a query with skills by word vectors.
 *
 * A skill is a weighted bag of words. A query is compared once with each word that any skill uses, and each skill then
 * adds up its own words' results, so the cost grows with the vocabulary and not with the pairs of words. */
#include "format/search/meaning.h"
#include "format/search/words.h"
#include <math.h>

enum { NAME_REPEATS = 2, USE_SCALE = UINT16_MAX };

/* The built form is a header, then its words, its skills and their uses of words. */
typedef struct {
    uint32_t word_count, skill_count, use_count;
} header;

typedef struct {
    uint32_t row;    /* In the table; they ascend. */
    uint32_t skills; /* How many use it. */
} known_word;

typedef struct {
    uint32_t use_count;
    float length; /* Of the weighted sum of its words' vectors. */
} skill_bag;

typedef struct {
    uint16_t word;   /* While building, its row. */
    uint16_t weight; /* Of USE_SCALE; the squares of a skill's weights add up to one. */
} word_use;

typedef SW_VEC(uint16_t) row_list;

static int compare_rows(const void *a, const void *b)
{
    return *(const uint16_t *)a - *(const uint16_t *)b;
}

static void add_rows(const sw_vectors *table, const char *text, sw_arena *arena, row_list *rows)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_strings words = sw_words_split(scratch, sw_str_from(text), SW_WORDS_OF_QUERY, SW_SEARCH_MAX_FIELD_WORDS);
    size_t row = 0;
    SW_EACH (word, &words)
        if (!sw_word_is_filler(*word) && sw_vectors_find(table, *word, &row))
            SW_PUSH(arena, rows, (uint16_t)row);
}

/* The row of each word of the skill that the table knows, sorted, with repeats. */
static row_list rows_of_skill(const sw_vectors *table, const sw_search_document *document, sw_arena *arena)
{
    row_list rows = {0};
    for (int i = 0; i < NAME_REPEATS; i++) {
        add_rows(table, document->name, arena, &rows);
        add_rows(table, document->name_parts, arena, &rows);
    }
    add_rows(table, document->description, arena, &rows);
    add_rows(table, document->use_when, arena, &rows);
    add_rows(table, document->examples, arena, &rows);
    SW_SORT(&rows, compare_rows);
    return rows;
}

static void add_scaled(float *sum, const int8_t *vector, float factor)
{
    for (size_t i = 0; i < SW_VECTOR_DIMENSIONS; i++)
        sum[i] += factor * (float)vector[i];
}

static float length_of(const float *values, size_t count)
{
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sqrtf(sum);
}

typedef struct {
    const sw_vectors *table;
    sw_arena *arena;
    size_t skill_count;
    uint32_t *skills_of_row;
    SW_VEC(word_use) uses;
} builder;

static skill_bag add_bag(builder *build, const row_list *rows)
{
    SW_AUTO_FREE float *weights = sw_alloc((rows->count + 1) * sizeof(float));
    size_t first = build->uses.count, count = 0;
    for (size_t at = 0, repeats = 1; at < rows->count; at += repeats) {
        uint16_t row = rows->items[at];
        for (repeats = 1; at + repeats < rows->count && rows->items[at + repeats] == row;)
            repeats++;
        double rarity = sw_search_rarity((double)build->skill_count, build->skills_of_row[row]);
        weights[count++] = (float)((1 + log((double)repeats)) * rarity) * sw_vectors_weight(build->table, row);
        SW_PUSH(build->arena, &build->uses, (word_use){.word = row});
    }
    float total = length_of(weights, count), sum[SW_VECTOR_DIMENSIONS] = {0};
    for (size_t i = 0; i < count && total > 0; i++) {
        word_use *use = &build->uses.items[first + i];
        use->weight = (uint16_t)(fminf(weights[i] / total, 1) * USE_SCALE);
        add_scaled(sum, sw_vectors_at(build->table, use->word), weights[i] / total);
    }
    return (skill_bag){(uint32_t)count, length_of(sum, SW_VECTOR_DIMENSIONS) / SW_VECTOR_SCALE};
}

void sw_meaning_build(const sw_vectors *table, const sw_search_document *documents, size_t count, sw_buf *out)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    builder build = {table, arena, count, SW_ARENA_ARRAY(arena, uint32_t, table->count), {0}};
    row_list *rows = SW_ARENA_ARRAY(arena, row_list, count);
    for (size_t skill = 0; skill < count; skill++) {
        rows[skill] = rows_of_skill(table, &documents[skill], arena);
        for (size_t i = 0; i < rows[skill].count; i++)
            build.skills_of_row[rows[skill].items[i]] += i == 0 || rows[skill].items[i] != rows[skill].items[i - 1];
    }
    skill_bag *bags = SW_ARENA_ARRAY(arena, skill_bag, count);
    for (size_t skill = 0; skill < count; skill++)
        bags[skill] = add_bag(&build, &rows[skill]);

    SW_VEC(known_word) words = {0};
    uint16_t *word_of_row = SW_ARENA_ARRAY(arena, uint16_t, table->count);
    for (uint32_t row = 0; row < table->count; row++) {
        word_of_row[row] = (uint16_t)words.count;
        if (build.skills_of_row[row] > 0)
            SW_PUSH(arena, &words, (known_word){row, build.skills_of_row[row]});
    }
    SW_EACH (use, &build.uses)
        use->word = word_of_row[use->word];
    const header sizes = {(uint32_t)words.count, (uint32_t)count, (uint32_t)build.uses.count};
    sw_buf_add_bytes(out, &sizes, sizeof(sizes));
    sw_buf_add_bytes(out, words.items, words.count * sizeof(known_word));
    sw_buf_add_bytes(out, bags, count * sizeof(skill_bag));
    sw_buf_add_bytes(out, build.uses.items, build.uses.count * sizeof(word_use));
}

typedef struct {
    header sizes;
    const known_word *words;
    const skill_bag *bags;
    const word_use *uses;
} built_view;

static bool view_built(const sw_vectors *table, sw_str built, size_t count, built_view *out)
{
    if (built.length < sizeof(header))
        return false;
    const header *sizes = (const void *)built.data;
    uint64_t length = sizeof(header) + (uint64_t)sizes->word_count * sizeof(known_word) +
                      (uint64_t)sizes->skill_count * sizeof(skill_bag) + (uint64_t)sizes->use_count * sizeof(word_use);
    if (length != built.length || sizes->skill_count != count)
        return false;
    out->sizes = *sizes;
    out->words = (const void *)(sizes + 1);
    out->bags = (const void *)(out->words + sizes->word_count);
    out->uses = (const void *)(out->bags + count);
    for (size_t i = 0; i < sizes->word_count; i++)
        if (out->words[i].row >= table->count)
            return false;
    return true;
}

typedef struct {
    int16_t vector[SW_VECTOR_DIMENSIONS]; /* Widened once, as the processor multiplies these in pairs. */
    float weight;
} query_word;
typedef SW_VEC(query_word) query_words;

static int compare_with_known_word(const void *row, const void *word)
{
    return (int)*(const size_t *)row - (int)((const known_word *)word)->row;
}

/* The weights are scaled so that the weighted sum of the vectors has length one. */
static query_words weigh_query(const sw_vectors *table, const built_view *view, const char *query, sw_arena *arena,
                               float *coverage)
{
    query_words known = {0};
    float sum[SW_VECTOR_DIMENSIONS] = {0}, known_weight = 0, unknown_weight = 0;
    sw_strings words = sw_search_query_words(arena, query);
    SW_EACH (word, &words) {
        size_t row = 0;
        if (sw_word_is_filler(*word) || !sw_vectors_find(table, *word, &row)) {
            unknown_weight += 1;
            continue;
        }
        const known_word *used =
            bsearch(&row, view->words, view->sizes.word_count, sizeof(known_word), compare_with_known_word);
        query_word weighed = {.weight = sw_vectors_weight(table, row)};
        known_weight += weighed.weight;
        weighed.weight *= (float)sw_search_rarity(view->sizes.skill_count, used ? used->skills : 0);
        for (size_t i = 0; i < SW_VECTOR_DIMENSIONS; i++)
            weighed.vector[i] = (int16_t)sw_vectors_at(table, row)[i];
        add_scaled(sum, sw_vectors_at(table, row), weighed.weight);
        SW_PUSH(arena, &known, weighed);
    }
    float length = length_of(sum, SW_VECTOR_DIMENSIONS) / SW_VECTOR_SCALE;
    if (length == 0)
        return (query_words){0};
    SW_EACH (word, &known)
        word->weight /= length;
    *coverage = known_weight / (known_weight + unknown_weight);
    return known;
}

typedef struct {
    float topic, likeness;
} affinity;

static affinity compare_with_query(const int8_t *vector, const query_words *query)
{
    int16_t wide[SW_VECTOR_DIMENSIONS];
    for (size_t i = 0; i < SW_VECTOR_DIMENSIONS; i++)
        wide[i] = (int16_t)vector[i];
    affinity sum = {0};
    SW_EACH (word, query) {
        int32_t product = 0;
        for (size_t i = 0; i < SW_VECTOR_DIMENSIONS; i++)
            product += wide[i] * word->vector[i];
        float cosine = (float)product / (SW_VECTOR_SCALE * SW_VECTOR_SCALE), closeness = (cosine + fabsf(cosine)) / 2;
        sum.topic += word->weight * cosine;
        sum.likeness += word->weight * closeness * closeness * closeness;
    }
    return sum;
}

bool sw_meaning_score(const sw_vectors *table, sw_str built, size_t count, const char *query, sw_arena *arena,
                      sw_meaning *out)
{
    *out = (sw_meaning){0};
    built_view view;
    if (!view_built(table, built, count, &view))
        return false;
    query_words words = weigh_query(table, &view, query, arena, &out->weight);
    if (words.count == 0)
        return true;
    affinity *affinities = SW_ARENA_ARRAY(arena, affinity, view.sizes.word_count);
    for (size_t i = 0; i < view.sizes.word_count; i++)
        affinities[i] = compare_with_query(sw_vectors_at(table, view.words[i].row), &words);

    out->topic = SW_ARENA_ARRAY(arena, float, count);
    out->likeness = SW_ARENA_ARRAY(arena, float, count);
    for (size_t skill = 0, at = 0; skill < count; skill++) {
        affinity sum = {0};
        for (size_t end = at + view.bags[skill].use_count; at < end; at++) {
            if (at >= view.sizes.use_count || view.uses[at].word >= view.sizes.word_count)
                return false;
            sum.topic += (float)view.uses[at].weight * affinities[view.uses[at].word].topic;
            sum.likeness += (float)view.uses[at].weight * affinities[view.uses[at].word].likeness;
        }
        out->topic[skill] = view.bags[skill].length > 0 ? sum.topic / USE_SCALE / view.bags[skill].length : 0;
        out->likeness[skill] = sum.likeness / USE_SCALE;
    }
    return true;
}
