/* Which packages a partial mirror needs. */
#pragma once
#include "format/version.h"
#include "keys/registry/reader.h"

typedef struct {
    const char *name;
    const char *range; /* NULL: every version. */
    bool alone;        /* Without its dependencies, which a lock lists for itself. */
} sw_mirror_wish;
typedef SW_VEC(sw_mirror_wish) sw_mirror_wishes;

/* Adds to `chosen`, keyed by the bytes of its package digest, each release that is wished for or that one of those
 * could depend on. A wish that nothing matches has the code "not_found". */
SW_MUST_CHECK bool sw_mirror_choose(sw_reader *reader, const sw_mirror_wishes *wishes, sw_arena *arena, sw_map *chosen,
                                    sw_error **err);

sw_str sw_mirror_key(const sw_digest *package_digest); /* Borrows it. */
