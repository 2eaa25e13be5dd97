/* Looks up releases, log entries and labels. */
#include "registry-server/database/records.h"
#include "registry-server/database/labels.h"

#define SKILL_NAMED "(SELECT id FROM skills WHERE name = ?1) "

void database_copy_bytes(const sw_rows *rows, int column, void *out, size_t size)
{
    const sw_str bytes = sw_rows_view(rows, column);
    if (bytes.length == size)
        memcpy(out, bytes.data, size);
}

bool database_parse_entry(const sw_rows *rows, int column, sw_arena *arena, const sw_entry **out, sw_error **err)
{
    sw_entry *entry = NULL;
    const sw_str text = sw_str_from(sw_rows_text(rows, column + 1, arena));
    if (!sw_entry_parse(text, (uint64_t)sw_rows_int(rows, column), arena, &entry, err))
        return false;
    *out = entry;
    return true;
}

bool database_parse_release(const sw_rows *rows, sw_arena *arena, database_release *out, sw_error **err)
{
    *out = (database_release){.present = sw_rows_int(rows, 4), .state = (sw_release_state)sw_rows_int(rows, 5)};
    return database_parse_entry(rows, 0, arena, &out->entry, err) &&
           (out->state == SW_RELEASE_LIVE || database_parse_entry(rows, 2, arena, &out->cause, err));
}

bool database_read_registry(database *self, database_registry *out, sw_error **err)
{
    *out = (database_registry){0};
    SW_AUTO_ROWS sw_rows rows =
        sw_db_query(self->db, "SELECT identity, checkpoint FROM progress WHERE checkpoint NOTNULL", "");
    if (!sw_rows_next(&rows))
        return sw_rows_finish(&rows, err);
    database_copy_bytes(&rows, 0, &out->identity, sizeof(out->identity));
    return sw_checkpoint_parse(sw_rows_view(&rows, 1), &out->checkpoint, err);
}

bool database_find_release(database *self, const char *name, const char *version, sw_arena *arena,
                           database_release *out, sw_error **err)
{
    SW_AUTO_ROWS sw_rows rows =
        version ? sw_db_query(self->db, DATABASE_SELECT_RELEASES "WHERE skill = " SKILL_NAMED "AND version = ?2", "tt",
                              name, version)
                : sw_db_query(self->db,
                              DATABASE_SELECT_RELEASES
                              "WHERE releases.position = (SELECT latest FROM skills WHERE name = ?)",
                              "t", name);
    if (sw_rows_next(&rows))
        return database_parse_release(&rows, arena, out, err);
    if (!sw_rows_finish(&rows, err))
        return false;
    if (version)
        return sw_error_raise(err, SW_FAILED, "not_found", "this registry has no version %s of `%s`", version, name);
    return sw_error_raise(err, SW_FAILED, "not_found", "this registry has no skill named `%s`", name);
}

bool database_list_releases(database *self, const char *name, const char *below, database_window window,
                            sw_arena *arena, database_releases *out, sw_error **err)
{
    *out = (database_releases){0};
    SW_AUTO_ROWS sw_rows rows =
        sw_db_query(self->db,
                    DATABASE_SELECT_RELEASES "WHERE skill = " SKILL_NAMED
                                             "AND (?2 ISNULL OR version < ?2) ORDER BY version DESC LIMIT ?3 OFFSET ?4",
                    "ttii", name, below, (int64_t)window.limit, (int64_t)window.offset);
    while (sw_rows_next(&rows)) {
        database_release release;
        if (!database_parse_release(&rows, arena, &release, err))
            return false;
        SW_PUSH(arena, out, release);
    }
    return sw_rows_finish(&rows, err);
}

static bool read_count(sw_rows rows, size_t *out, sw_error **err)
{
    *out = sw_rows_next(&rows) ? (size_t)sw_rows_int(&rows, 0) : 0;
    return sw_rows_finish(&rows, err);
}

bool database_count_releases(database *self, const char *name, size_t *out, sw_error **err)
{
    return read_count(sw_db_query(self->db, "SELECT count(*) FROM releases WHERE skill = " SKILL_NAMED, "t", name), out,
                      err);
}

static sw_rows select_entries(sw_db *db, const database_log_query *query, sw_arena *arena)
{
#define SELECT_ENTRIES "SELECT position, text FROM entries WHERE position < ?1 "
#define NEWEST "ORDER BY position DESC LIMIT ?2"
    const int64_t before = (int64_t)SW_MIN(query->before, (uint64_t)INT64_MAX);
    const int64_t limit = (int64_t)query->limit;
    if (query->signer)
        return sw_db_query(db, SELECT_ENTRIES "AND signer = ?3 UNION " SELECT_ENTRIES "AND subject = ?4 " NEWEST,
                           "iibt", before, limit, DATABASE_BYTES(query->signer),
                           sw_subject_of_key(arena, query->signer));
    if (query->subject)
        return sw_db_query(db, SELECT_ENTRIES "AND subject = ?3 " NEWEST, "iit", before, limit, query->subject);
    return sw_db_query(db, SELECT_ENTRIES NEWEST, "ii", before, limit);
}

bool database_list_entries(database *self, const database_log_query *query, sw_arena *arena, sw_entries *out,
                           sw_error **err)
{
    *out = (sw_entries){0};
    SW_AUTO_ROWS sw_rows rows = select_entries(self->db, query, arena);
    while (sw_rows_next(&rows)) {
        const sw_entry *entry = NULL;
        if (!database_parse_entry(&rows, 0, arena, &entry, err))
            return false;
        SW_PUSH(arena, out, entry);
    }
    return sw_rows_finish(&rows, err);
}

bool database_list_labels(database *self, const char *facet, size_t limit, sw_arena *arena, database_labels *out,
                          sw_error **err)
{
    *out = (database_labels){0};
    SW_AUTO_ROWS sw_rows rows = sw_db_query(
        self->db, "SELECT value, count FROM label_counts WHERE facet = ? ORDER BY count DESC, value LIMIT ?", "ti",
        facet, (int64_t)limit);
    while (sw_rows_next(&rows))
        SW_PUSH(arena, out, (database_label){sw_rows_text(&rows, 0, arena), (size_t)sw_rows_int(&rows, 1)});
    return sw_rows_finish(&rows, err);
}

bool database_count_labels(database *self, const char *facet, const char *value, size_t *out, sw_error **err)
{
    return read_count(value ? sw_db_query(self->db, "SELECT count FROM label_counts WHERE facet = ? AND value = ?",
                                          "tt", facet, value)
                            : sw_db_query(self->db, "SELECT count(*) FROM label_counts WHERE facet = ?", "t", facet),
                      out, err);
}

bool database_count_skills(database *self, size_t *out, sw_error **err)
{
    /* Each has one kind. */
    return read_count(sw_db_query(self->db, "SELECT sum(count) FROM label_counts WHERE facet = ?", "t", FACET_KIND),
                      out, err);
}
