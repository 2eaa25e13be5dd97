/* Keeps the best few of many hits. */
#include "format/search/index.h"

enum { SPARE_PLACES = 64 };

static int compare_hits(const void *left, const void *right)
{
    const sw_search_hit *a = left, *b = right;
    if (a->named != b->named)
        return a->named ? -1 : 1;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

sw_search_hits sw_search_podium_finish(sw_search_podium *podium)
{
    SW_SORT(&podium->hits, compare_hits);
    if (podium->limit && podium->hits.count > podium->limit) {
        podium->hits.count = podium->limit;
        podium->cut = true;
    }
    return podium->hits;
}

void sw_search_podium_offer(sw_search_podium *podium, sw_search_hit hit)
{
    if (podium->cut && compare_hits(&hit, &podium->hits.items[podium->limit - 1]) > 0)
        return;
    SW_PUSH(podium->arena, &podium->hits, hit);
    if (podium->limit && podium->hits.count / 2 > podium->limit && podium->hits.count > SPARE_PLACES)
        sw_search_podium_finish(podium);
}
