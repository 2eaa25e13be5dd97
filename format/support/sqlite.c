/* Prepares, binds and steps SQLite statements. */
#include "format/support/sqlite.h"
#include "format/support/map.h"
#include <errno.h>

enum { BUSY_TIMEOUT_MS = 60 * 1000, BUSY_RETRY_MS = 5 };

struct sw_db {
    sw_arena *arena;
    sqlite3 *handle;
    sw_map statements; /* By their SQL. */
};

static bool report(const sw_db *db, sw_error **err)
{
    sw_error_raise(err, SW_FAILED, "database", "database: %s", sqlite3_errmsg(db->handle));
    if (err)
        (*err)->errnum = EIO;
    return false;
}

/* Changing the journal mode does not wait for the busy handler when two processes make the file at once. */
static bool use_write_ahead_log(sw_db *db, sw_error **err)
{
    int status = SQLITE_BUSY;
    for (int waited = 0; status == SQLITE_BUSY && waited < BUSY_TIMEOUT_MS;) {
        status = sqlite3_exec(db->handle, "PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL", NULL, NULL, NULL);
        if (status == SQLITE_BUSY)
            waited += sqlite3_sleep(BUSY_RETRY_MS);
    }
    return status == SQLITE_OK || report(db, err);
}

bool sw_db_open_plain(const char *path, sw_db **out, sw_error **err)
{
    SW_AUTO(sw_db) db = SW_NEW(sw_db);
    db->arena = sw_arena_new();
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    const bool opened = sqlite3_open_v2(path, &db->handle, flags, NULL) == SQLITE_OK &&
                        sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS) == SQLITE_OK;
    if (!opened) {
        report(db, err);
        return sw_error_wrap(err, "cannot open `%s`", path);
    }
    *out = SW_STEAL(db);
    return true;
}

bool sw_db_open(const char *path, sw_db **out, sw_error **err)
{
    SW_AUTO(sw_db) db = NULL;
    if (!sw_db_open_plain(path, &db, err))
        return false;
    if (!use_write_ahead_log(db, err))
        return sw_error_wrap(err, "cannot open `%s`", path);
    *out = SW_STEAL(db);
    return true;
}

void sw_db_close(sw_db *db)
{
    if (!db)
        return;
    SW_EACH (kept, &db->statements.entries)
        sqlite3_finalize(kept->value);
    sqlite3_close(db->handle);
    sw_arena_free(db->arena);
    free(db);
}

sqlite3 *sw_db_handle(sw_db *db)
{
    return db->handle;
}

bool sw_db_script(sw_db *db, const char *sql, sw_error **err)
{
    return sqlite3_exec(db->handle, sql, NULL, NULL, NULL) == SQLITE_OK || report(db, err);
}

static int bind_value(sqlite3_stmt *statement, int position, char type, va_list *values)
{
    /* NOLINTBEGIN(performance-no-int-to-ptr): SQLITE_TRANSIENT is such a cast. */
    if (type == 'i')
        return sqlite3_bind_int64(statement, position, va_arg(*values, int64_t));
    if (type == 't')
        return sqlite3_bind_text(statement, position, va_arg(*values, const char *), -1, SQLITE_TRANSIENT);
    const sw_str value = va_arg(*values, sw_str);
    const char *bytes = value.data ? value.data : "";
    if (type == 'b')
        return sqlite3_bind_blob64(statement, position, bytes, value.length, SQLITE_TRANSIENT);
    return sqlite3_bind_text64(statement, position, bytes, value.length, SQLITE_TRANSIENT, SQLITE_UTF8);
    /* NOLINTEND(performance-no-int-to-ptr) */
}

static sw_rows start(sw_db *db, const char *sql, const char *types, va_list *values)
{
    sw_rows rows = {.db = db, .statement = sw_map_find(&db->statements, sql), .status = SQLITE_OK};
    if (!rows.statement) {
        rows.status = sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &rows.statement, NULL);
        if (rows.status == SQLITE_OK)
            sw_map_put(db->arena, &db->statements, sw_arena_text(db->arena, sql), rows.statement);
    }
    for (int i = 0; types[i] && rows.status == SQLITE_OK; i++)
        rows.status = bind_value(rows.statement, i + 1, types[i], values);
    return rows;
}

bool sw_db_run(sw_db *db, sw_error **err, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    sw_rows rows = start(db, sql, types, &values);
    va_end(values);
    while (sw_rows_next(&rows)) {
    }
    return sw_rows_finish(&rows, err);
}

sw_rows sw_db_query(sw_db *db, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    const sw_rows rows = start(db, sql, types, &values);
    va_end(values);
    return rows;
}

bool sw_rows_next(sw_rows *rows)
{
    if (rows->status == SQLITE_OK || rows->status == SQLITE_ROW)
        rows->status = sqlite3_step(rows->statement);
    return rows->status == SQLITE_ROW;
}

bool sw_rows_finish(sw_rows *rows, sw_error **err)
{
    const bool sound = rows->status == SQLITE_OK || rows->status == SQLITE_ROW || rows->status == SQLITE_DONE;
    if (!sound)
        report(rows->db, err);
    sw_rows_release(rows);
    return sound;
}

void sw_rows_release(sw_rows *rows)
{
    sqlite3_reset(rows->statement);
    rows->statement = NULL;
}

int64_t sw_rows_int(const sw_rows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

sw_str sw_rows_view(const sw_rows *rows, int column)
{
    const char *bytes = sqlite3_column_blob(rows->statement, column);
    return (sw_str){bytes ? bytes : "", (size_t)sqlite3_column_bytes(rows->statement, column)};
}

char *sw_rows_text(const sw_rows *rows, int column, sw_arena *arena)
{
    if (sqlite3_column_type(rows->statement, column) == SQLITE_NULL)
        return NULL;
    return sw_arena_str(arena, sw_rows_view(rows, column));
}
