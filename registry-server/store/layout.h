/* Where a registry keeps what must never be served. */
#pragma once
#include "keys/registry/private_folder.h"

/* The private folder of the public one: `/srv/skills.private` for `/srv/skills`. It need not exist. */
char *store_private_path(sw_arena *arena, const char *directory);
