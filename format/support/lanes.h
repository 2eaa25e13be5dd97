/* Vectors of bytes, and the two steps that C's operators lack for them. */
#pragma once
#include "format/support/processor.h"
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#define SW_LANES 32
#define SW_USES_LANES __attribute__((target("avx2"))) /* Call such a function only if SW_HAS_LANES. */
#define SW_HAS_LANES SW_PROCESSOR_HAS(AVX2)
#else
#define SW_LANES 16
#define SW_USES_LANES
#define SW_HAS_LANES true
#endif

typedef uint8_t sw_lanes __attribute__((vector_size(SW_LANES)));

SW_USES_LANES static inline sw_lanes sw_lanes_at(const char *bytes)
{
    sw_lanes lanes;
    memcpy(&lanes, bytes, sizeof lanes);
    return lanes;
}

/* The table's entry for the low half of each byte. */
SW_USES_LANES static inline sw_lanes sw_lanes_look_up(const uint8_t table[16], sw_lanes bytes)
{
#ifdef __x86_64__
    return (sw_lanes)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table)),
                                         (__m256i)(bytes & 0xF));
#elif defined __clang__
    return __builtin_shufflevector(sw_lanes_at((const char *)table), bytes);
#else
    return __builtin_shuffle(sw_lanes_at((const char *)table), bytes);
#endif
}

/* A bit for each lane that is not zero. Quickest when there is none. */
SW_USES_LANES static inline uint32_t sw_lanes_set(sw_lanes lanes)
{
#ifdef __x86_64__
    return ~(uint32_t)_mm256_movemask_epi8((__m256i)(lanes == 0));
#else
    uint64_t halves[2];
    memcpy(halves, &lanes, sizeof halves);
    uint32_t bits = 0;
    for (int lane = 0; (halves[0] | halves[1]) && lane < SW_LANES; lane++)
        bits |= (uint32_t)(lanes[lane] != 0) << lane;
    return bits;
#endif
}
