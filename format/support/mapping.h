/* Whole files, mapped read-only: for large ones of which little is read, and that are replaced but never changed. */
#pragma once
#include "format/support/arena.h"

/* The bytes last as long as the arena. Empty when the file is missing, unreadable or empty. */
sw_str sw_file_map(sw_arena *arena, const char *path);
