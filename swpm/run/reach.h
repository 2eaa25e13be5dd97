/* The files that one worker may use, as options for the sandbox. */
#pragma once
#include "swpm/run/grants.h"
#include "swpm/run/sandbox/protocol.h"

enum { SW_REACH_MAX_PATHS = 10000 };

typedef struct {
    sandbox_option access;
    const char *path;
} sw_reach_rule;

/* A granted folder that takes no new file until these paths in it are granted too. */
typedef struct {
    const char *folder;
    sw_strings marks;
} sw_reach_division;

typedef struct {
    sw_arena *arena;
    SW_VEC(sw_reach_rule) rules;
    SW_VEC(sw_reach_division) divisions;
    sw_strings hidden;      /* What no grant reaches: swpm's own state. */
    sw_strings read_only;   /* What no grant may write: skills, and what says which are installed. */
    sw_strings search_path; /* For PATH. */
} sw_reach;

/* The system's runtime, the skill's own folder and its dependencies'. */
sw_reach sw_reach_new(const sw_subject *subject, sw_arena *arena);
void sw_reach_add(sw_reach *reach, sandbox_option access, const char *path);
void sw_reach_add_system_programs(sw_reach *reach);
void sw_reach_add_python(sw_reach *reach, const char *python);
/* Makes a path that may be written and does not exist: a file when its name has an extension, else a folder.
 * Refuses a grant to write what is protected. */
SW_MUST_CHECK bool sw_reach_add_granted(sw_reach *reach, const sw_subject *subject, const sw_permissions *granted,
                                        sw_error **err);

/* `path` is resolved, and `access` is SANDBOX_READ, SANDBOX_WRITE or SANDBOX_EXECUTE. */
bool sw_reach_allows(const sw_reach *reach, sandbox_option access, const char *path);
bool sw_reach_could_be_granted(const sw_reach *reach, sandbox_option access, const char *path);
/* The division that keeps this new file from being made, or NULL. */
const sw_reach_division *sw_reach_division_of(const sw_reach *reach, const char *path, sw_arena *arena);
/* The system's folders are searched first, then the user's PATH. NULL when it is in neither. */
const char *sw_program_find(const char *name, sw_arena *arena);
