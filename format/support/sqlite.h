/* SQLite with kept statements, bound values and our errors. One thread at a time may use a database. */
#pragma once
#include "format/support/arena.h"
#include "format/support/error.h"
#include <sqlite3.h>

typedef struct sw_db sw_db;

/* Makes the file if it is missing (":memory:" makes none), in WAL mode, and waits for other writers. Commits are not
 * synced: power loss can drop the latest, and leaves the rest whole. Failures have the code "database" and EIO. */
SW_MUST_CHECK bool sw_db_open(const char *path, sw_db **out, sw_error **err);
/* The same, leaving it to the caller to choose a journal and when to sync. */
SW_MUST_CHECK bool sw_db_open_plain(const char *path, sw_db **out, sw_error **err);
void sw_db_close(sw_db *db); /* Accepts NULL. Rolls back an open transaction. */
SW_DEFINE_AUTO(sw_db, sw_db_close)
sqlite3 *sw_db_handle(sw_db *db);

/* Several statements that take no values. */
SW_MUST_CHECK bool sw_db_script(sw_db *db, const char *sql, sw_error **err);

/* `types` has a letter for each value that follows: t a C string or NULL, s a sw_str of text, b a sw_str of bytes,
 * i an int64_t (cast it). Values are copied. The statement is prepared once and kept. */
SW_MUST_CHECK bool sw_db_run(sw_db *db, sw_error **err, const char *sql, const char *types, ...);

/* A query's rows. A failure ends them, and sw_rows_finish reports it:
 *
 *     SW_AUTO_ROWS sw_rows rows = sw_db_query(db, "SELECT name FROM skills WHERE id > ?", "i", after);
 *     while (sw_rows_next(&rows)) ...
 *     return sw_rows_finish(&rows, err);
 *
 * One SQL text can have only one set of rows open. */
typedef struct {
    sw_db *db;
    sqlite3_stmt *statement;
    int status;
} sw_rows;
#define SW_AUTO_ROWS __attribute__((cleanup(sw_rows_release)))

sw_rows sw_db_query(sw_db *db, const char *sql, const char *types, ...);
bool sw_rows_next(sw_rows *rows);
SW_MUST_CHECK bool sw_rows_finish(sw_rows *rows, sw_error **err);
void sw_rows_release(sw_rows *rows);

int64_t sw_rows_int(const sw_rows *rows, int column);
sw_str sw_rows_view(const sw_rows *rows, int column);                 /* Text or bytes, until the next row. */
char *sw_rows_text(const sw_rows *rows, int column, sw_arena *arena); /* NULL for NULL. */
