/* What is wrong with a skill before it is published, and what would make it better. */
#pragma once
#include "swpm/author/draft.h"

typedef enum {
    SW_REMARK_UNSAFE,  /* Publishing it would leak a secret. */
    SW_REMARK_INVALID, /* It would be of no use to anyone. */
    SW_REMARK_ERROR,   /* It cannot be run, though it can be published and read. */
    SW_REMARK_WARNING, /* It works, but perhaps not everywhere, or not as meant. */
    SW_REMARK_ADVICE,  /* A model would pick or call it better. */
} sw_remark_level;

typedef struct {
    sw_remark_level level;
    const char *code, *message;
    const char *hint; /* May be NULL. */
} sw_remark;

typedef struct {
    sw_arena *arena;
    SW_VEC(sw_remark) remarks;
    sw_file_list files;
} sw_review;

#define SW_REMARK(review, level, code, hint, ...)                                                                      \
    SW_PUSH((review)->arena, &(review)->remarks,                                                                       \
            (sw_remark){level, code, sw_arena_format((review)->arena, __VA_ARGS__), hint})

/* Reads every file. Fails only when they cannot be read or packed; all else is a remark. Gives no advice. */
SW_MUST_CHECK bool sw_review_draft(const sw_draft *draft, sw_arena *arena, sw_review *out, sw_error **err);
