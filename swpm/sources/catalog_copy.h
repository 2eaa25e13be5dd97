/* A registry's static catalog with its words indexed, kept in the cache until the registry's log grows. */
#pragma once
#include "format/support/sqlite.h"
#include "keys/registry/reader.h"
#include "swpm/state/context.h"

/* A database with the tables of format/search/index.h and `skills(id, name, version, description)`, whose ids are in
 * the order of the names. It is only to be read, and the caller closes it before the arena is freed. */
SW_MUST_CHECK bool sw_catalog_copy_open(sw_context *context, sw_reader *reader, sw_arena *arena, sw_db **out,
                                        sw_error **err);
