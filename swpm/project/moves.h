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

/* Before they are made: syncs what of them, and of the journal that lists them, must outlast power loss. */
SW_MUST_CHECK bool sw_moves_sync(sw_project *project, const sw_moves *moves, const char *journal, sw_error **err);
/* `late`: for an interrupted command, since which anything may have been edited. */
SW_MUST_CHECK bool sw_moves_apply(sw_project *project, const sw_moves *moves, bool late, sw_error **err);
