/* Merges measures on different scales by how far each puts a skill above the others. */
#include "format/search/merge.h"
#include <math.h>

/* Among very few skills the slightest difference would be a whole standard deviation, so they are compared as if
 * unrelated skills, which score 0, filled up this number. */
enum { MIN_POPULATION = 32 };

/* Twice the spread of the cosine of two random directions in the word vectors' space. */
static const float MIN_TOPIC = 0.2F;

static void add_standard_scores(double *sums, const float *values, size_t count, double weight)
{
    double population = (double)SW_MAX(count, MIN_POPULATION), total = 0, squares = 0;
    for (size_t i = 0; values && i < count; i++) {
        total += values[i];
        squares += (double)values[i] * values[i];
    }
    double mean = total / population, variance = squares / population - mean * mean;
    double factor = variance > 0 ? weight / sqrt(variance) : 0;
    for (size_t i = 0; values && factor > 0 && i < count; i++)
        sums[i] += factor * (values[i] - mean);
}

static void spread(const sw_search_hits *hits, size_t count, float *scores, bool *named)
{
    SW_EACH (hit, hits) {
        if ((size_t)hit->id < count) {
            scores[hit->id] = (float)hit->score;
            named[hit->id] = hit->named;
        }
    }
}

sw_search_hits sw_search_merge(const sw_search_result *keywords, const sw_meaning *meaning, size_t count, size_t limit,
                               sw_arena *arena)
{
    float *words = SW_ARENA_ARRAY(arena, float, count);
    bool *named = SW_ARENA_ARRAY(arena, bool, count);
    spread(&keywords->hits, count, words, named);
    spread(&keywords->opposed, count, words, named);

    double *sums = SW_ARENA_ARRAY(arena, double, count);
    add_standard_scores(sums, words, count, 1);
    add_standard_scores(sums, meaning->topic, count, meaning->weight);
    add_standard_scores(sums, meaning->likeness, count, meaning->weight);

    sw_search_podium podium = {.arena = arena, .limit = limit};
    for (size_t id = 0; id < count; id++)
        if (words[id] > 0 || (meaning->topic && meaning->topic[id] >= MIN_TOPIC && sums[id] > 0))
            sw_search_podium_offer(&podium, (sw_search_hit){(int64_t)id, sums[id], named[id]});
    return sw_search_podium_finish(&podium);
}
