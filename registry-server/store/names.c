/* Look-alike names, found through a sorted table of every name and scope that follows the log. */
#include "registry-server/store/names.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/sqlite.h"

#define NAMES_FILE "names-1.db"

/* It is never synced: recovery from power loss deletes it. `founder` spares a look into the index for the usual
 * neighbour, the publisher's own; it is NULL wherever the founder may not be an owner. */
static const char schema[] =
    "PRAGMA synchronous = OFF; PRAGMA journal_mode = PERSIST; BEGIN;"
    "CREATE TABLE IF NOT EXISTS subjects(subject TEXT PRIMARY KEY, outline TEXT, founder BLOB) WITHOUT ROWID;"
    "CREATE INDEX IF NOT EXISTS by_outline ON subjects(outline);"
    "CREATE TABLE IF NOT EXISTS progress(log TEXT PRIMARY KEY, size INTEGER) WITHOUT ROWID; COMMIT";

struct store_names {
    sw_db *db;
    char *path; /* NULL unless `db` is ready for use. */
};

/* How a name looks at a glance. */
static char *outline_of(const char *subject)
{
    static const char *const look_alikes[][2] = {
        {"-", ""}, {"/", ""}, {"0", "o"}, {"1", "l"}, {"i", "l"}, {"5", "s"}, {"m", "rn"}, {"w", "vv"}, {"d", "cl"},
    };
    sw_buf outline = {0};
    for (const char *letter = subject; *letter; letter++) {
        sw_str shape = {letter, 1};
        for (size_t i = 0; i < SW_COUNT(look_alikes); i++) {
            if (*letter == look_alikes[i][0][0])
                shape = sw_str_from(look_alikes[i][1]);
        }
        sw_buf_add(&outline, shape);
    }
    return sw_buf_take(&outline);
}

static sw_str key_bytes(const sw_public_key *key)
{
    return (sw_str){(const char *)key->bytes, sizeof key->bytes};
}

static bool is_in_scope(const char *subject)
{
    return strchr(subject, '/') && !sw_subject_is_scope(subject);
}

static bool founds_subject(const sw_entry *entry)
{
    return entry->sequence == 0 && !sw_subject_is_key(entry->subject);
}

static bool note_entry(void *user, const sw_entry *entry, sw_error **err)
{
    const bool may_unseat = entry->kind == SW_LOG_OWNER_REMOVE || entry->kind == SW_LOG_ASSIGN;
    if (!founds_subject(entry) && !may_unseat)
        return true;
    const bool founder_owns =
        entry->kind == SW_LOG_CLAIM || (entry->kind == SW_LOG_PUBLISH && !is_in_scope(entry->subject));
    SW_AUTO_FREE char *outline = outline_of(entry->subject);
    return sw_db_run(user, err, "REPLACE INTO subjects VALUES(?, ?, nullif(?, x''))", "ttb", entry->subject, outline,
                     founder_owns ? key_bytes(&entry->signer) : SW_STR(""));
}

static bool catch_up(sw_db *db, sw_writer *writer, sw_error **err)
{
    const sw_registry_state *state = sw_reader_state(sw_writer_reader(writer));
    const sw_checkpoint_line log = sw_checkpoint_origin(&state->identity, state->checkpoint.epoch);
    const int64_t size = (int64_t)state->checkpoint.size;
    SW_AUTO_ROWS sw_rows rows =
        sw_db_query(db, "SELECT size FROM progress WHERE log = ? AND size <= ?", "ti", log.text, size);
    const int64_t done = sw_rows_next(&rows) ? sw_rows_int(&rows, 0) : 0;
    return sw_rows_finish(&rows, err) &&
           (done > 0 || sw_db_script(db, "DELETE FROM subjects; DELETE FROM progress", err)) &&
           sw_writer_each_old_entry(writer, (uint64_t)done, note_entry, db, err) &&
           sw_db_run(db, err, "REPLACE INTO progress VALUES(?, ?)", "ti", log.text, size);
}

typedef struct {
    sw_arena *arena;
    sw_db *db;
    sw_reader *reader;
    const sw_entry *entry;
} inquiry;

/* Scopes are compared with scopes, which also stands for comparing the names in them. */
static bool can_pass_for(const char *subject, const char *other)
{
    return sw_subject_is_scope(subject) == sw_subject_is_scope(other) && !(is_in_scope(subject) && is_in_scope(other));
}

static bool check_neighbour(const inquiry *ask, const char *neighbour, sw_error **err)
{
    sw_owners owners;
    if (!sw_reader_owners(ask->reader, neighbour, &owners, err))
        return false;
    SW_EACH (owner, &owners) {
        if (sw_public_key_equal(&owner->key, &ask->entry->signer))
            return true;
    }
    sw_error_refuse(err, "look_alike", "`%s` looks like `%s`, which someone else owns", ask->entry->subject, neighbour);
    return sw_error_hint(err,
                         "choose a name that is easier to tell apart, or ask the registry's operator to assign it");
}

/* `sql` selects subjects by the first value that the key in the second did not found. */
static bool check_matches(const inquiry *ask, const char *sql, const char *value, sw_error **err)
{
    SW_AUTO_ROWS sw_rows rows = sw_db_query(ask->db, sql, "tb", value, key_bytes(&ask->entry->signer));
    while (sw_rows_next(&rows)) {
        const char *neighbour = sw_rows_text(&rows, 0, ask->arena);
        if (can_pass_for(ask->entry->subject, neighbour) && !check_neighbour(ask, neighbour, err))
            return false;
    }
    return sw_rows_finish(&rows, err);
}

static bool check_spelling(const inquiry *ask, sw_str start, sw_str middle, const char *end, sw_error **err)
{
    const char *spelling = sw_arena_format(ask->arena, "%.*s%.*s%s", SW_STR_ARG(start), SW_STR_ARG(middle), end);
    return check_matches(ask, "SELECT subject FROM subjects WHERE subject = ? AND founder IS NOT ?", spelling, err);
}

/* The least letter after `letter` with which some subject goes on from `start`, or NUL. */
static bool next_letter(const inquiry *ask, sw_str start, char *letter, sw_error **err)
{
    const char *from = sw_arena_format(ask->arena, "%.*s%c", SW_STR_ARG(start), *letter + 1);
    SW_AUTO_ROWS sw_rows rows = sw_db_query(ask->db, "SELECT min(subject) FROM subjects WHERE subject >= ?", "t", from);
    const sw_str found = sw_rows_next(&rows) ? sw_rows_view(&rows, 0) : SW_STR("");
    *letter = '\0';
    if (found.length > start.length && sw_str_equal(sw_str_slice(found, 0, start.length), start))
        *letter = found.data[start.length];
    return sw_rows_finish(&rows, err);
}

/* The edits at one place. Only letters that some subject has there are tried, so the work does not grow with the table.
 */
static bool check_edits_at(const inquiry *ask, size_t place, sw_error **err)
{
    const sw_str start = {ask->entry->subject, place};
    const char *rest = ask->entry->subject + place;
    if (rest[0] && !check_spelling(ask, start, SW_STR(""), rest + 1, err))
        return false;
    if (rest[0] && rest[1] && !check_spelling(ask, start, (sw_str){(char[]){rest[1], rest[0]}, 2}, rest + 2, err))
        return false;
    for (char letter = '\0';;) {
        if (!next_letter(ask, start, &letter, err))
            return false;
        if (!letter)
            return true;
        if (!check_spelling(ask, start, (sw_str){&letter, 1}, rest, err) ||
            (rest[0] && letter != rest[0] && !check_spelling(ask, start, (sw_str){&letter, 1}, rest + 1, err)))
            return false;
    }
}

static bool check_new_subject(sw_db *db, sw_reader *reader, const sw_entry *entry, sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    const inquiry ask = {scratch, db, reader, entry};
    const size_t length = strlen(entry->subject);
    for (size_t place = 0; place <= length; place++) {
        if (!check_edits_at(&ask, place, err))
            return false;
    }
    SW_AUTO_FREE char *outline = outline_of(entry->subject);
    return check_matches(&ask, "SELECT subject FROM subjects WHERE outline = ? AND founder IS NOT ?", outline, err);
}

store_names *store_names_new(void)
{
    return SW_NEW(store_names);
}

static void close_table(store_names *table)
{
    sw_db_close(SW_STEAL(table->db));
    free(SW_STEAL(table->path));
}

void store_names_free(void *table)
{
    close_table(table);
    free(table);
}

/* SQLite notices what other processes write to a file, but has to be asked whether they have deleted it. */
static bool is_open_at(const store_names *table, const char *path)
{
    int moved = 1;
    return sw_equal(table->path, path) &&
           sqlite3_file_control(sw_db_handle(table->db), "main", SQLITE_FCNTL_HAS_MOVED, &moved) == SQLITE_OK && !moved;
}

static bool open_table(store_names *table, store *registry, sw_error **err)
{
    const char *path = sw_path_join(registry->arena, registry->private_path, NAMES_FILE);
    if (is_open_at(table, path))
        return true;
    close_table(table);
    if (!sw_db_open_plain(path, &table->db, err) || !sw_db_script(table->db, schema, err))
        return false;
    table->path = sw_str_dup(sw_str_from(path));
    return true;
}

static bool check_entries(sw_db *db, sw_reader *reader, const sw_entries *entries, sw_error **err)
{
    SW_EACH (entry, entries) {
        if (founds_subject(*entry) && !check_new_subject(db, reader, *entry, err))
            return false;
    }
    return true;
}

bool store_names_check(store_names *table, store *registry, sw_writer *writer, const sw_entries *entries,
                       sw_error **err)
{
    bool founds = false;
    SW_EACH (entry, entries)
        founds |= founds_subject(*entry);
    if (!founds)
        return true;
    if (open_table(table, registry, err) && sw_db_run(table->db, err, "BEGIN", "") &&
        catch_up(table->db, writer, err)) {
        /* The catching up is kept even when a name is refused. */
        const bool distinct = check_entries(table->db, sw_writer_reader(writer), entries, err);
        if (sw_db_run(table->db, distinct ? err : NULL, "COMMIT", ""))
            return distinct;
    }
    close_table(table);
    return false;
}

bool store_names_forget(store *registry, sw_error **err)
{
    return sw_path_remove(registry->private_fd, NAMES_FILE, err) &&
           sw_path_remove(registry->private_fd, NAMES_FILE "-journal", err);
}
