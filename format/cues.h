/* Finds many short texts in one pass. They match in either letter case, and never start inside a word. */
#pragma once
#include "format/support/str.h"

enum { SW_MAX_CUES = 127, SW_CUE_PROBES = 5, SW_CUE_GROUPS = 16 };

typedef struct {
    const char *text;
    size_t length, tag;
    uint8_t next; /* With the same first byte. Cues count from 1. */
} sw_cue;

/* Starts as zeros. */
typedef struct {
    sw_cue items[SW_MAX_CUES + 1];
    size_t count;
    uint8_t by_first_byte[256];
    uint16_t groups[SW_CUE_GROUPS][SW_CUE_PROBES];        /* A bit for each value that its cues have at the probe. */
    uint8_t sieves[SW_CUE_GROUPS / 8][SW_CUE_PROBES][16]; /* The same by value, with a bit for each group. */
} sw_cues;

void sw_cues_add(sw_cues *cues, const char *text, size_t tag); /* The text is not copied. */

/* Reports every cue in the text, from the top down. */
typedef void sw_cue_found(void *user, size_t tag, size_t offset);
void sw_cues_find(const sw_cues *cues, sw_str text, sw_cue_found *found, void *user);
