/* Every skill that a project can see, in every tier, and which one wins each name.
 *
 * Opening it parses no manifest that has not changed, hashes only skills that share a name, and opens no socket. It
 * does not fail for a skill that is edited, missing, unreadable or revoked. One thread at a time may use it. */
#pragma once
#include "swpm/project/installed.h"

/* Works on a copy of `project`, so threads may share that. */
SW_MUST_CHECK bool sw_inventory_open(sw_project *project, sw_inventory **out, sw_error **err);
SW_MUST_CHECK bool sw_inventory_open_in(sw_project *project, sw_arena *arena, sw_inventory **out,
                                        sw_error **err); /* The arena owns it. */
/* As the project would be with `planned` in its prefix. Shipped skills that nothing hides may be left out. */
SW_MUST_CHECK bool sw_inventory_preview(const sw_prefix *planned, sw_inventory **out, sw_error **err);
void sw_inventory_free(sw_inventory *inventory);
SW_DEFINE_AUTO(sw_inventory, sw_inventory_free)

/* The winner of a name as a person typed it. A name without its scope will do where only one skill has it.
 * Fails with "not_found" and a near match. */
SW_MUST_CHECK bool sw_inventory_find(sw_inventory *inventory, const char *name, sw_installed **out, sw_error **err);

/* For processes that stay. Each costs a few stats, and is false when the inventory should be opened again: the first
 * after an install, a revocation, a consent or a new folder in a tier; the second also when a verified skill has been
 * touched. Both may be false needlessly just after a change. */
bool sw_inventory_is_current(const sw_inventory *inventory);
bool sw_installed_is_current(const sw_inventory *inventory, const sw_installed *skill);
/* Changes whenever the offered skills or their manifests may have: a key for caches. */
sw_digest sw_inventory_stamp(const sw_inventory *inventory);

/* The revocations that this user has seen from the record's registry, or from all of them for a package file. */
SW_MUST_CHECK bool sw_record_status(sw_context *context, const sw_record *record, sw_arena *arena, sw_map *seen,
                                    sw_release_status *out, sw_error **err);
