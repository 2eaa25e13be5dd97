/* Advice on what makes a model pick the right skill, and call it rightly. */
#pragma once
#include "format/support/map.h"
#include "swpm/author/review.h"

enum { SW_NEIGHBOURS_MAX = 5000 };

/* The skills that a model may see beside the one under review. Zeroed but for its arena, it is empty. */
typedef struct {
    sw_arena *arena;
    sw_map by_name;
    sw_map parents; /* The folders that have been looked through. */
} sw_neighbours;

void sw_neighbours_add(sw_neighbours *neighbours, const sw_skill *skill);
/* The skills in the folders next to `folder`. One that cannot be read is no neighbour. */
void sw_neighbours_add_beside(sw_neighbours *neighbours, const char *folder);

void sw_review_advise(sw_review *review, const sw_skill *skill, const sw_neighbours *neighbours);
