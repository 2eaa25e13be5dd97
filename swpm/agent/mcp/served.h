/* A skill's files as MCP serves them: its own, with a SKILL.md that every host accepts. */
#pragma once
#include "swpm/project/inventory.h"

/* What the skills extension obliges a host to take. */
enum { SW_SERVED_MAX_FILES = 512, SW_SERVED_MAX_BYTES = 16 << 20 };

typedef struct {
    sw_arena *arena; /* The inventory's, to which all of this belongs. */
    const sw_skill *skill;
    const char *path;
    sw_str skill_md;
    json_t *front_matter;
} sw_served;

/* Verifies it, too. */
SW_MUST_CHECK bool sw_served_open(sw_inventory *inventory, sw_installed *installed, sw_served *out, sw_error **err);
/* SKILL.md comes first. Without `hashed`, files have only their paths and sizes, and no limit applies. */
SW_MUST_CHECK bool sw_served_list(const sw_served *served, bool hashed, sw_file_list *out, sw_error **err);
/* Fails with "not_found" for any path that is not in that list. */
SW_MUST_CHECK bool sw_served_read(const sw_served *served, const char *path, sw_buf *out, sw_error **err);
