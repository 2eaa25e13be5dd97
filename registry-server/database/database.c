/* Opens the database, and makes its tables. */
#include "registry-server/database/database.h"
#include "format/support/embed.h"
#include "format/support/file.h"
#include "format/version.h"
#include "registry-server/store/layout.h"
#include <unistd.h>

SW_EMBEDDED(database_sql);

#define NOTES_SUFFIX "-notes"
enum { DATABASE_VERSION = 1 };

/* The versions are in the name, so that a program never opens the tables of another. */
static char *database_path(sw_arena *arena, const char *directory)
{
    return sw_arena_format(arena, "%s/catalog-%d.%d.sqlite", store_private_path(arena, directory), DATABASE_VERSION,
                           SW_SEARCH_VERSION);
}

static int compare_versions(void *unused, int a_length, const void *a_text, int b_length, const void *b_text)
{
    (void)unused;
    sw_version a = {0};
    sw_version b = {0};
    const bool a_is_valid = sw_version_parse((sw_str){a_text, (size_t)a_length}, &a, NULL);
    const bool b_is_valid = sw_version_parse((sw_str){b_text, (size_t)b_length}, &b, NULL);
    const int order = a_is_valid && b_is_valid ? sw_version_compare(&a, &b) : a_is_valid - b_is_valid;
    return order ? order : sw_str_compare((sw_str){a_text, (size_t)a_length}, (sw_str){b_text, (size_t)b_length});
}

static bool has_tables(sw_db *db)
{
    return sqlite3_table_column_metadata(sw_db_handle(db), NULL, "progress", NULL, NULL, NULL, NULL, NULL, NULL) ==
           SQLITE_OK;
}

static bool make_tables(sw_db *db, sw_error **err)
{
    if (has_tables(db))
        return true;
    /* The read shows this connection what another made while it waited for the lock. */
    if (!sw_db_script(db, "BEGIN IMMEDIATE; SELECT count(*) FROM sqlite_schema", err))
        return false;
    if (!has_tables(db) && !(sw_db_script(db, sw_data_database_sql.data, err) && sw_search_index_create(db, err)))
        return false;
    return sw_db_script(db, "COMMIT", err);
}

bool database_open(const char *directory, database **out, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(database) self = SW_NEW(database);
    self->registry_fd = -1;
    if (!sw_dir_open(AT_FDCWD, directory, &self->registry_fd, err))
        return false;
    const char *path = database_path(arena, directory);
    if (!sw_dir_make_parent(AT_FDCWD, path, 0700, err) || !sw_db_open(path, &self->db, err)) {
        sw_error_wrap(err, "cannot keep the catalog's database");
        return sw_error_hint(err, "set " SW_PRIVATE_VARIABLE " to a folder that this user can write");
    }
    self->notes_path = sw_format("%s" NOTES_SUFFIX, path);
    sqlite3_create_collation(sw_db_handle(self->db), "semver", SQLITE_UTF8, NULL, compare_versions);
    /* The write-ahead log would otherwise stay as large as the longest catching up made it. */
    if (!sw_db_script(self->db, "PRAGMA journal_size_limit = 1000000", err) || !make_tables(self->db, err) ||
        !sw_search_index_open(self->db, &self->index, err))
        return false;
    *out = SW_STEAL(self);
    return true;
}

void database_close(database *self)
{
    if (!self)
        return;
    if (self->index)
        sw_search_index_free(self->index);
    sw_db_close(self->db);
    sw_auto_close(&self->registry_fd);
    free(self->notes_path);
    free(self);
}

bool database_is_superseded(const database *self, const char *directory)
{
    int has_moved = 0;
    struct stat opened;
    struct stat named;
    sqlite3_file_control(sw_db_handle(self->db), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return has_moved || fstat(self->registry_fd, &opened) != 0 || stat(directory, &named) != 0 ||
           opened.st_ino != named.st_ino || opened.st_dev != named.st_dev;
}

bool database_rebuild(const char *directory, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    static const char *const suffixes[] = {NOTES_SUFFIX, "-wal", "-shm", ""};
    const char *path = database_path(arena, directory);
    for (size_t i = 0; i < SW_COUNT(suffixes); i++)
        if (!sw_path_remove(AT_FDCWD, sw_arena_format(arena, "%s%s", path, suffixes[i]), err))
            return false;
    SW_AUTO(database) self = NULL;
    return database_open(directory, &self, err) && database_catch_up(self, 0, err);
}
