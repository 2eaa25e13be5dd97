/* The database behind search and the catalog. It is derived from the log and the packages, and catches up when it is
 * read: publishing never waits for it, and a mirror gets one in the same way. */
#pragma once
#include "format/search/index.h"
#include "format/support/sqlite.h"

typedef struct {
    sw_db *db;
    sw_search_index *index;
    int registry_fd;  /* The public folder. */
    char *notes_path; /* A folder beside the file: see contents.h. */
} database;

/* Makes it, in the private folder of `directory`, if it is missing. */
SW_MUST_CHECK bool database_open(const char *directory, database **out, sw_error **err);
void database_close(database *self); /* Accepts NULL. */
SW_DEFINE_AUTO(database, database_close)

/* True when its file or the registry's folder has been replaced since it was opened. */
bool database_is_superseded(const database *self, const char *directory);

/* Reads what the registry has gained. After `seconds` (0: never) it keeps what it has read and fails with the code
 * "catching_up". A registry that was restored or replaced is read from its start. */
SW_MUST_CHECK bool database_catch_up(database *self, int seconds, sw_error **err);

/* Deletes it, however damaged it is, and makes it again. */
SW_MUST_CHECK bool database_rebuild(const char *directory, sw_error **err);
