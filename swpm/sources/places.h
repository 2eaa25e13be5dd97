/* Where a registry is read from, and with which credentials. */
#pragma once
#include "swpm/sources/registries.h"
#include "swpm/sources/store.h"

/* Its mirrors, in order; without any, or with `skip_mirrors`, its own location. */
sw_strings sw_registry_places(const sw_registry_config *config, bool skip_mirrors, sw_arena *arena);
/* Opens one of them for reading. `timeout_seconds` is as in sw_store_options. */
SW_MUST_CHECK bool sw_place_open(sw_context *context, const sw_registry_config *config, const char *location,
                                 int timeout_seconds, sw_arena *arena, sw_store **out, sw_error **err);
/* Gives an "unauthorized" error the next step. */
void sw_place_explain_denial(const sw_registry_config *config, const char *location, sw_error **err);
