/* A sieve looks at many offsets at once, and the cues are compared only at the few that it lets through. It probes
 * half a byte at a time: the low half of each of the first bytes, and lastly the high half of the very first. */
#include "format/cues.h"
#include "format/support/lanes.h"

enum { LAST_PROBE = SW_CUE_PROBES - 1 };

/* Of one byte, or of each in a vector. */
#define FOLDED(byte) ((byte) | 0x20)
#define IS_LETTER(byte) ((__typeof__(byte))(FOLDED(byte) - 'a') <= 'z' - 'a')

static uint16_t probed_values(const sw_cue *cue, size_t probe)
{
    const uint8_t *bytes = (const uint8_t *)cue->text;
    if (probe == LAST_PROBE)
        return 1U << (FOLDED(bytes[0]) >> 4);
    return probe < cue->length ? 1U << (bytes[probe] & 0xF) : UINT16_MAX;
}

/* The one that would let through the fewest more texts. */
static size_t best_group(const sw_cues *cues, const sw_cue *cue)
{
    size_t best = 0;
    int least = INT32_MAX;
    for (size_t group = 0; group < SW_CUE_GROUPS; group++) {
        int before = 1, after = 1;
        for (size_t probe = 0; probe < SW_CUE_PROBES; probe++) {
            before *= __builtin_popcount(cues->groups[group][probe]);
            after *= __builtin_popcount(cues->groups[group][probe] | probed_values(cue, probe));
        }
        if (after - before < least) {
            least = after - before;
            best = group;
        }
    }
    return best;
}

void sw_cues_add(sw_cues *cues, const char *text, size_t tag)
{
    if (++cues->count > SW_MAX_CUES)
        abort();
    uint8_t *chain = &cues->by_first_byte[FOLDED((uint8_t)text[0])];
    sw_cue *cue = &cues->items[cues->count];
    *cue = (sw_cue){text, strlen(text), tag, *chain};
    *chain = (uint8_t)cues->count;
    const size_t group = best_group(cues, cue);
    for (size_t probe = 0; probe < SW_CUE_PROBES; probe++) {
        const uint16_t values = cues->groups[group][probe] |= probed_values(cue, probe);
        for (size_t value = 0; value < 16; value++)
            cues->sieves[group / 8][probe][value] |= (values >> value & 1) << group % 8;
    }
}

typedef struct {
    const sw_cues *cues;
    sw_str text;
    sw_cue_found *found;
    void *user;
} search;

static void compare_at(const search *s, size_t at)
{
    const uint8_t *bytes = (const uint8_t *)s->text.data;
    if (at && IS_LETTER(bytes[at]) && IS_LETTER(bytes[at - 1]))
        return;
    const sw_cue *items = s->cues->items;
    for (const sw_cue *cue = items + s->cues->by_first_byte[FOLDED(bytes[at])]; cue != items; cue = items + cue->next)
        if (cue->length <= s->text.length - at &&
            FOLDED(bytes[at + cue->length - 1]) == FOLDED((uint8_t)cue->text[cue->length - 1]) &&
            sw_str_is_ignoring_case((sw_str){s->text.data + at, cue->length}, cue->text))
            s->found(s->user, cue->tag, at);
}

SW_USES_LANES static inline sw_lanes groups_at(const uint8_t (*sieve)[16], const char *text)
{
    sw_lanes groups = sw_lanes_look_up(sieve[LAST_PROBE], FOLDED(sw_lanes_at(text)) >> 4);
#pragma GCC unroll 8
    for (size_t probe = 0; probe < LAST_PROBE; probe++)
        groups &= sw_lanes_look_up(sieve[probe], sw_lanes_at(text + probe));
    return groups;
}

/* From the second byte, as far as whole vectors reach. Returns where it stopped. */
SW_USES_LANES static size_t sift(const search *s)
{
    const sw_str text = s->text;
    const sw_cues *cues = s->cues;
    size_t at = 1;
    for (; at + SW_LANES + LAST_PROBE <= text.length; at += SW_LANES) {
        const char *here = text.data + at;
        const sw_lanes in_word = (sw_lanes)(IS_LETTER(sw_lanes_at(here)) & IS_LETTER(sw_lanes_at(here - 1)));
        const sw_lanes groups = groups_at(cues->sieves[0], here) | groups_at(cues->sieves[1], here);
        for (uint32_t passed = sw_lanes_set(groups & ~in_word); passed; passed &= passed - 1)
            compare_at(s, at + (size_t)__builtin_ctz(passed));
    }
    return at;
}

void sw_cues_find(const sw_cues *cues, sw_str text, sw_cue_found *found, void *user)
{
    const search s = {cues, text, found, user};
    if (text.length)
        compare_at(&s, 0);
    for (size_t at = SW_HAS_LANES ? sift(&s) : 1; at < text.length; at++)
        compare_at(&s, at);
}
