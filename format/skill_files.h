/* The files at the top of a tree that describe a skill, decoded. For the skill loader only. */
#pragma once
#include "format/skill.h"

typedef enum {
    SW_ROLE_SKILL_MD,
    SW_ROLE_MANIFEST,
    SW_ROLE_CLASS,
    SW_ROLE_MAIN,
    SW_ROLE_INSTRUCTIONS,
    SW_ROLE_CARD,
    SW_ROLE_REQUIREMENTS,
    SW_ROLE_COUNT,
} sw_file_role;

typedef struct {
    const char *name; /* As spelled in the tree; NULL when it has none. */
    sw_str text;      /* From sw_text_decode. */
    size_t bad_line;  /* Likewise. */
} sw_skill_file;

SW_MUST_CHECK bool sw_skill_files_read(sw_tree *tree, sw_arena *arena, sw_skill_file out[SW_ROLE_COUNT],
                                       sw_error **err);
