/* Makes and fills the search tables. */
#include "format/name.h"
#include "format/search/spelling.h"
#include "format/search/tables.h"
#include "format/search/words.h"
#include "format/support/map.h"

/* FTS5 is handed our words with spaces between, so all that its tokeniser adds is English stemming. */
bool sw_search_index_create(sw_db *db, sw_error **err)
{
    return sw_db_script(db,
                        "CREATE VIRTUAL TABLE IF NOT EXISTS search_text USING fts5(name, description, use_when,"
                        " examples, not_for, whole_name, tokenize = 'porter ascii', columnsize = 0);"
                        "CREATE TABLE IF NOT EXISTS search_words (word TEXT PRIMARY KEY) WITHOUT ROWID;"
                        "CREATE TABLE IF NOT EXISTS search_totals (id INTEGER PRIMARY KEY, skills, words, largest_id);"
                        "INSERT OR IGNORE INTO search_totals VALUES (0, 0, 0, 0)",
                        err);
}

char *sw_search_name_token(sw_arena *arena, sw_str text)
{
    char *token = sw_arena_alloc(arena, text.length + 2);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte >= 'A' && byte <= 'Z')
            byte += 'a' - 'A';
        if ((byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte >= 0x80)
            token[length++] = (char)byte;
    }
    token[length] = '0'; /* Which no stemmer takes for an ending. */
    return token;
}

typedef struct {
    int64_t skills, words, largest_id;
} totals;

/* Without its WHERE, SQLite would open a savepoint, at which FTS5 writes out a segment for each skill. */
static bool change_totals(sw_db *db, totals change, sw_error **err)
{
    return sw_db_run(db, err,
                     "UPDATE search_totals SET skills = skills + ?, words = words + ?, largest_id = max(largest_id, ?)"
                     " WHERE id = 0",
                     "iii", change.skills, change.words, change.largest_id);
}

bool sw_search_index_remove(sw_search_index *index, int64_t id, sw_error **err)
{
    int64_t first = id << SEARCH_LENGTH_BITS;
    SW_AUTO_ROWS sw_rows rows = sw_db_query(index->db, "SELECT id FROM search_text_content WHERE id BETWEEN ? AND ?",
                                            "ii", first, first + SEARCH_MAX_LENGTH);
    int64_t row = sw_rows_next(&rows) ? sw_rows_int(&rows, 0) : -1;
    if (!sw_rows_finish(&rows, err))
        return false;
    return row < 0 || (sw_db_run(index->db, err, "DELETE FROM search_text WHERE rowid = ?", "i", row) &&
                       change_totals(index->db, (totals){-1, -(row & SEARCH_MAX_LENGTH), id}, err));
}

/* Skills on their way into the tables. Most of their words repeat, so each is judged and learnt only once. */
typedef struct {
    sw_db *db;
    sw_arena *arena;
    sw_map words; /* To a known_word. */
    totals added;
} batch;

typedef struct {
    bool is_filler, is_learnt;
} known_word;

static known_word *meet_word(batch *into, const char *word)
{
    known_word *known = sw_map_find(&into->words, word);
    if (!known) {
        known = SW_ARENA_NEW(into->arena, known_word);
        known->is_filler = sw_word_is_filler(word);
        sw_map_put(into->arena, &into->words, sw_arena_text(into->arena, word), known);
    }
    return known;
}

/* Replaces *text by its words, and adds their number to *length. */
static bool prepare_field(batch *into, sw_arena *arena, int column, const char **text, int64_t *length, sw_error **err)
{
    sw_strings words = sw_words_split(arena, sw_str_from(*text), SW_WORDS_OF_DOCUMENT, SW_SEARCH_MAX_FIELD_WORDS);
    sw_strings kept = {0};
    SW_EACH (word, &words) {
        known_word *known = meet_word(into, *word);
        if (column != SEARCH_NAME && known->is_filler)
            continue;
        if (!known->is_learnt && !sw_spelling_learn(into->db, *word, err))
            return false;
        known->is_learnt = true;
        SW_PUSH(arena, &kept, *word);
    }
    *text = sw_strings_join(arena, &kept, " ");
    *length += column == SEARCH_NOT_FOR ? 0 : (int64_t)kept.count;
    return true;
}

static bool insert(batch *into, int64_t id, const sw_search_document *document, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const char *name =
        sw_arena_format(arena, "%s %s", document->name, document->name_parts ? document->name_parts : "");
    const char *fields[] = {name, document->description, document->use_when, document->examples, document->not_for};
    int64_t length = 0;
    for (int column = 0; column < (int)SW_COUNT(fields); column++)
        if (!prepare_field(into, arena, column, &fields[column], &length, err))
            return false;
    const char *whole_name = sw_arena_format(arena, "%s %s", sw_search_name_token(arena, sw_str_from(document->name)),
                                             sw_search_name_token(arena, sw_str_from(sw_name_base(document->name))));
    length = SW_MIN(length, SEARCH_MAX_LENGTH);
    into->added = (totals){into->added.skills + 1, into->added.words + length, id};
    return sw_db_run(into->db, err,
                     "INSERT INTO search_text (rowid, name, description, use_when, examples, not_for, whole_name)"
                     " VALUES (?, ?, ?, ?, ?, ?, ?)",
                     "itttttt", id << SEARCH_LENGTH_BITS | length, fields[0], fields[1], fields[2], fields[3],
                     fields[4], whole_name);
}

static bool insert_from(sw_db *db, int64_t first_id, const sw_search_document *documents, size_t count, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    batch into = {.db = db, .arena = arena};
    for (size_t i = 0; i < count; i++)
        if (!insert(&into, first_id + (int64_t)i, &documents[i], err))
            return false;
    return change_totals(db, into.added, err);
}

bool sw_search_index_put(sw_search_index *index, int64_t id, const sw_search_document *document, sw_error **err)
{
    return sw_search_index_remove(index, id, err) && insert_from(index->db, id, document, 1, err);
}

bool sw_search_index_fill(sw_search_index *index, const sw_search_document *documents, size_t count, sw_error **err)
{
    return insert_from(index->db, 0, documents, count, err);
}
