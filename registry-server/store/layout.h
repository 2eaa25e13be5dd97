/* Where a registry keeps what must never be served. */
#pragma once
#include "format/support/arena.h"

/* Names the private folder, for an operator who keeps it elsewhere. */
#define STORE_PRIVATE_VARIABLE "SWPM_REGISTRY_PRIVATE"

/* The private folder of the public one: `/srv/skills.private` for `/srv/skills`. It need not exist. */
char *store_private_path(sw_arena *arena, const char *directory);
