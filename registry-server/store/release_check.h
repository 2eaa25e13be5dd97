/* Whether a package is what its log entry says, taking nobody's word for it. */
#pragma once
#include "keys/registry/entry.h"
#include "keys/release.h"

/* Checks digest, signature, files and manifest. Gives the release's row of the catalog, in the arena. */
SW_MUST_CHECK bool store_check_release(const sw_entry *entry, sw_package_source source, sw_package_reader *reader,
                                       sw_arena *arena, sw_str *about, sw_error **err);
