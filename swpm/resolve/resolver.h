/* Chooses one version of each name so that every range holds, or explains why none can be. */
#pragma once
#include "swpm/resolve/candidate.h"

typedef struct {
    /* Gives a name's candidates, best first. It is asked first for the pinned one alone, of which there may be none,
     * and for `everything` only when that will not do. `needed_by` is NULL for the project. */
    bool (*offer)(void *user, const char *name, const sw_candidate *needed_by, bool everything, sw_candidates *out,
                  sw_error **err);
    void *user;
} sw_provider;

typedef SW_VEC(const sw_candidate *) sw_solution;

enum { SW_RESOLVE_MAX_STEPS = 20000000 };

/* A NULL range in `wanted` takes pre-releases too. Fails with the code "conflict". *out belongs to the arena. */
SW_MUST_CHECK bool sw_resolve(const sw_dependencies *wanted, const sw_provider *provider, sw_arena *arena,
                              sw_solution *out, sw_error **err);
