/* What a grant to write a folder leaves out: whatever git, a shell or an agent would later obey outside the sandbox.
 * Each of these can still be granted by its own name. */
#pragma once
#include "swpm/run/subject.h"

typedef struct {
    sw_arena *arena;
    const sw_strings *named; /* The write grants. */
    sw_strings paths;        /* Guarded wherever they lie, such as agents' folders. */
} sw_guard;

sw_guard sw_guard_new(const sw_subject *subject, const sw_strings *write_grants, sw_arena *arena);
bool sw_guard_is_obeyed(const char *name); /* At the top of a project or a home. */
/* True when the folder must be granted entry by entry. When that is only for the repositories and projects in it, the
 * empty `marks` gets the paths whose grants would make it whole. */
bool sw_guard_divides(const sw_guard *guard, const char *folder, sw_strings *marks);
/* Takes out of `names`, the entries of such a folder, those that are left out. */
void sw_guard_sift(sw_guard *guard, const char *folder, sw_strings *names);
