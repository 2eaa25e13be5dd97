/* Follows the log into the database: first its entries, then a summary of each skill that they touched. */
#include "format/support/clock.h"
#include "format/support/file.h"
#include "keys/registry/reader.h"
#include "registry-server/database/records.h"
#include "registry-server/database/summary.h"
#include <inttypes.h>

#define NANOSECONDS ((int64_t)1000 * 1000 * 1000)
enum { READER_ATTEMPTS = 3 };

typedef struct {
    database *database;
    int64_t deadline_ns; /* 0: none. */
} catch_up;

static bool has_time(const catch_up *self, sw_error **err)
{
    if (self->deadline_ns == 0 || sw_clock_monotonic_ns() < self->deadline_ns)
        return true;
    sw_error_raise(err, SW_FAILED, "catching_up", "the catalog is still reading the registry's log");
    return sw_error_hint(err, "try again in a moment");
}

/* Changes with the head, and when a mirror gains packages under the same head. */
static bool take_stamp(int registry_fd, sw_buf *stamp, sw_error **err)
{
    SW_AUTO_BUF sw_buf head = {0};
    struct stat packages = {0};
    if (!sw_file_read(registry_fd, SW_HEAD_PATH, SW_MIB, &head, err))
        return sw_error_wrap(err, "this folder is not a registry");
    fstatat(registry_fd, SW_PACKAGES_FOLDER, &packages, 0); /* An empty registry has none. */
    const sw_digest digest = sw_sha256(sw_buf_view(&head));
    sw_buf_printf(stamp, "%s %" PRId64 ".%ld", sw_digest_hex(&digest).text, (int64_t)packages.st_ctim.tv_sec,
                  packages.st_ctim.tv_nsec);
    return true;
}

static bool has_stamp(sw_db *db, const sw_buf *stamp)
{
    SW_AUTO_ROWS sw_rows rows = sw_db_query(db, "SELECT 1 FROM progress WHERE stamp = ?", "t", sw_buf_text(stamp));
    return sw_rows_next(&rows);
}

static bool forget_everything(database *self, sw_error **err)
{
    SW_AUTO_ROWS sw_rows skills = sw_db_query(self->db, "SELECT id FROM skills WHERE listed", "");
    while (sw_rows_next(&skills))
        if (!sw_search_index_remove(self->index, sw_rows_int(&skills, 0), err))
            return false;
    return sw_rows_finish(&skills, err) &&
           sw_db_script(self->db, "DELETE FROM labels; DELETE FROM skills; DELETE FROM releases; DELETE FROM entries",
                        err);
}

/* What was read stays only if this head's log grew from the one that it came from. */
static bool follow_head(database *self, sw_reader *reader, sw_error **err)
{
    const sw_registry_state *state = sw_reader_state(reader);
    database_registry known;
    if (!database_read_registry(self, &known, err))
        return false;
    SW_AUTO(sw_error) doubt = NULL;
    const bool continues =
        sw_digest_equal(&known.identity, &state->identity) && known.checkpoint.epoch == state->checkpoint.epoch &&
        sw_reader_prove(reader, &(sw_log_claims){.earlier = &known.checkpoint, .earlier_count = 1}, &doubt);
    if (doubt && !sw_error_is(doubt, "fork") && !sw_error_is(doubt, "behind"))
        return sw_error_move(err, &doubt);
    return (continues || forget_everything(self, err)) &&
           sw_db_run(self->db, err, "UPDATE progress SET identity = ?, checkpoint = ?, stamp = NULL", "bt",
                     DATABASE_BYTES(&state->identity), sw_checkpoint_text(&state->checkpoint).text);
}

static bool has_package(const database *self, const sw_entry *release)
{
    return sw_file_exists(self->registry_fd, sw_package_path(&release->package_digest).text);
}

static bool mark_stale(sw_db *db, const sw_entry *entry, sw_error **err)
{
    switch (entry->kind) {
    case SW_LOG_PUBLISH:
        return sw_db_run(db, err, "INSERT INTO skills (name) VALUES (?) ON CONFLICT DO UPDATE SET stale = 1", "t",
                         entry->subject);
    case SW_LOG_KEY_REVOKE:
        return sw_db_run(db, err,
                         "UPDATE skills SET stale = 1 WHERE name IN (SELECT subject FROM entries WHERE signer = ?)",
                         "b", DATABASE_BYTES(&entry->subject_key));
    default: return sw_db_run(db, err, "UPDATE skills SET stale = 1 WHERE name = ?", "t", entry->subject);
    }
}

static bool add_entry(void *user, const sw_entry *entry, sw_error **err)
{
    const catch_up *self = user;
    sw_db *db = self->database->db;
    if (!has_time(self, err) || !mark_stale(db, entry, err) ||
        !sw_db_run(db, err, "INSERT INTO entries VALUES (?, ?, ?, ?)", "itbs", (int64_t)entry->position, entry->subject,
                   DATABASE_BYTES(&entry->signer), entry->text))
        return false;
    return entry->kind != SW_LOG_PUBLISH || sw_db_run(db, err,
                                                      "INSERT INTO releases (position, skill, version, present) "
                                                      "VALUES (?, (SELECT id FROM skills WHERE name = ?), ?, ?)",
                                                      "itti", (int64_t)entry->position, entry->subject, entry->version,
                                                      (int64_t)has_package(self->database, entry));
}

static bool read_new_entries(catch_up *self, sw_reader *reader, sw_error **err)
{
    SW_AUTO_ROWS sw_rows next = sw_db_query(self->database->db, "SELECT max(position) + 1 FROM entries", "");
    const uint64_t from = sw_rows_next(&next) ? (uint64_t)sw_rows_int(&next, 0) : 0;
    return sw_rows_finish(&next, err) && sw_reader_each_entry(reader, from, add_entry, self, err);
}

static bool notice_arrived_packages(database *self, sw_error **err)
{
    SW_AUTO_ROWS sw_rows absent = sw_db_query(
        self->db, "SELECT position, text FROM releases JOIN entries USING (position) WHERE NOT present", "");
    while (sw_rows_next(&absent)) {
        SW_AUTO(sw_arena) arena = sw_arena_new();
        const sw_entry *entry = NULL;
        if (!database_parse_entry(&absent, 0, arena, &entry, err))
            return false;
        if (has_package(self, entry) && !(mark_stale(self->db, entry, err) &&
                                          sw_db_run(self->db, err, "UPDATE releases SET present = 1 WHERE position = ?",
                                                    "i", (int64_t)entry->position)))
            return false;
    }
    return sw_rows_finish(&absent, err);
}

static bool summarise_stale_skills(const catch_up *self, sw_reader *reader, sw_error **err)
{
    SW_AUTO(sw_package_reader) packages = sw_package_reader_new();
    summary_sources sources = {.database = self->database, .packages = packages};
    if (!sw_reader_revocations(reader, &sources.revocations, err))
        return false;
    for (;;) {
        SW_AUTO_ROWS sw_rows stale = sw_db_query(self->database->db, "SELECT id FROM skills WHERE stale LIMIT 1", "");
        if (!sw_rows_next(&stale))
            return sw_rows_finish(&stale, err);
        const int64_t id = sw_rows_int(&stale, 0);
        if (!sw_rows_finish(&stale, err) || !has_time(self, err) || !summary_refresh(&sources, id, err))
            return false;
    }
}

static bool read_registry(catch_up *self, sw_error **err)
{
    database *db = self->database;
    SW_AUTO_BUF sw_buf stamp = {0};
    if (!take_stamp(db->registry_fd, &stamp, err))
        return false;
    if (has_stamp(db->db, &stamp))
        return true; /* Another process did it while this one waited for the lock. */
    SW_AUTO(sw_reader) reader = NULL;
    const sw_reader_options options = {.fetch = sw_registry_fetch_folder, .user = &db->registry_fd};
    return sw_reader_open(&options, &reader, err) && follow_head(db, reader, err) && notice_arrived_packages(db, err) &&
           read_new_entries(self, reader, err) && summarise_stale_skills(self, reader, err) &&
           sw_db_run(db->db, err, "UPDATE progress SET stamp = ?", "t", sw_buf_text(&stamp));
}

static bool read_in_transaction(catch_up *self, sw_error **err)
{
    sw_db *db = self->database->db;
    if (!sw_db_script(db, "BEGIN IMMEDIATE", err))
        return false;
    const bool finished = read_registry(self, err);
    if ((finished || sw_error_is(*err, "catching_up")) && sw_db_script(db, "COMMIT", err))
        return finished;
    sqlite3_exec(sw_db_handle(db), "ROLLBACK", NULL, NULL, NULL); /* Some failures have rolled back already. */
    return false;
}

bool database_catch_up(database *self, int seconds, sw_error **err)
{
    SW_AUTO_BUF sw_buf stamp = {0};
    if (!take_stamp(self->registry_fd, &stamp, err))
        return false;
    if (has_stamp(self->db, &stamp))
        return true;
    catch_up work = {.database = self, .deadline_ns = seconds ? sw_clock_monotonic_ns() + seconds * NANOSECONDS : 0};
    SW_AUTO(sw_error) failure = NULL;
    for (int attempt = 1; !read_in_transaction(&work, &failure); attempt++)
        if (!sw_error_is(failure, "superseded") || attempt == READER_ATTEMPTS)
            return sw_error_move(err, &failure);
    return true;
}
