/* What a skill keeps between calls. It lives with the user, so it outlasts updates and is in no repository. */
#pragma once
#include "swpm/run/subject.h"

typedef enum {
    SW_STATE_LASTING,
    SW_STATE_COPIED, /* For a dry run. */
    SW_STATE_EMPTY,  /* For a test. */
} sw_state_mode;

typedef struct {
    const char *home;
    /* A Skillware class may write beside its code, so it runs in this private copy of its folder. Otherwise NULL. */
    const char *overlay;
} sw_skill_state;

/* `store` may be NULL. Unless the state is lasting, it is made inside `scratch`. */
SW_MUST_CHECK bool sw_skill_state_prepare(const sw_subject *subject, const char *store, sw_state_mode mode,
                                          const char *scratch, sw_arena *arena, sw_skill_state *out, sw_error **err);
