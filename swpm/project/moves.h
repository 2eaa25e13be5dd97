/* The renames that change a project. Each can be tried again, whether or not it has been made. */
#pragma once
#include "swpm/project/project.h"

/* Paths are absolute. */
typedef struct {
    const char *staged; /* Takes the target's place. NULL only removes the target. */
    const char *target;
    const char *displaced;  /* Where the folder that was there goes. NULL when there was none, and for a file. */
    const char *quarantine; /* Where it goes in place of that when we finish late, and it may have been edited. */
    const char *replaces;   /* For a file: the digest of its old text. Any other text is the user's, and stays. */
    const char *becomes;    /* The digest of its new text, which power loss may have kept from the stage. */
} sw_move;
typedef SW_VEC(sw_move) sw_moves;

/* Power loss may keep only the first of the renames. Where that could part swpm.yaml from the lock, or a copy from its
 * record, the journal has to outlast it. What was only being added, the next install adds again. */
bool sw_moves_must_outlast_power_loss(const sw_moves *moves);
/* `late`: for an interrupted command, since which anything may have been edited. */
SW_MUST_CHECK bool sw_moves_apply(sw_project *project, const sw_moves *moves, bool late, sw_error **err);
