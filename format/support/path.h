/* Path names. Results belong to the arena. */
#pragma once
#include "format/support/arena.h"

const char *sw_path_base(const char *path);              /* What follows the last slash; points into `path`. */
char *sw_path_parent(sw_arena *arena, const char *path); /* "." when there is no slash. */
char *sw_path_join(sw_arena *arena, const char *base, const char *path); /* An absolute `path` stands alone. */
/* Absolute, with the links, "." and ".." of its existing part resolved; the rest need not exist. */
char *sw_path_resolve(sw_arena *arena, const char *path);
/* Both resolved. True when they are the same, too. */
bool sw_path_is_within(const char *path, const char *folder);
/* The way from `folder` to `path`, both resolved: "a/b", "../c" or ".". */
char *sw_path_relative(sw_arena *arena, const char *folder, const char *path);
