/* Makes and fills the search tables. */
#include "format/name.h"
#include "format/search/spelling.h"
#include "format/search/tables.h"
#include "format/search/words.h"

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

/* Without its WHERE, SQLite would open a savepoint, at which FTS5 writes out a segment for each skill. */
static bool change_totals(sw_db *db, int64_t row, int64_t sign, sw_error **err)
{
    return sw_db_run(db, err,
                     "UPDATE search_totals SET skills = skills + ?, words = words + ?, largest_id = max(largest_id, ?)"
                     " WHERE id = 0",
                     "iii", sign, sign * (row & SEARCH_MAX_LENGTH), row >> SEARCH_LENGTH_BITS);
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
                       change_totals(index->db, row, -1, err));
}

/* Replaces *text by its words, and adds their number to *length. */
static bool prepare_field(sw_db *db, sw_arena *arena, int column, const char **text, int64_t *length, sw_error **err)
{
    sw_strings words = sw_words_split(arena, sw_str_from(*text), SW_WORDS_OF_DOCUMENT, SW_SEARCH_MAX_FIELD_WORDS);
    sw_strings kept = {0};
    SW_EACH (word, &words) {
        if (column != SEARCH_NAME && sw_word_is_filler(*word))
            continue;
        if (!sw_spelling_learn(db, *word, err))
            return false;
        SW_PUSH(arena, &kept, *word);
    }
    *text = sw_strings_join(arena, &kept, " ");
    *length += column == SEARCH_NOT_FOR ? 0 : (int64_t)kept.count;
    return true;
}

bool sw_search_index_put(sw_search_index *index, int64_t id, const sw_search_document *document, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const char *name =
        sw_arena_format(arena, "%s %s", document->name, document->name_parts ? document->name_parts : "");
    const char *fields[] = {name, document->description, document->use_when, document->examples, document->not_for};
    int64_t length = 0;
    for (int column = 0; column < (int)SW_COUNT(fields); column++)
        if (!prepare_field(index->db, arena, column, &fields[column], &length, err))
            return false;
    const char *whole_name = sw_arena_format(arena, "%s %s", sw_search_name_token(arena, sw_str_from(document->name)),
                                             sw_search_name_token(arena, sw_str_from(sw_name_base(document->name))));
    int64_t row = id << SEARCH_LENGTH_BITS | SW_MIN(length, SEARCH_MAX_LENGTH);
    return sw_search_index_remove(index, id, err) &&
           sw_db_run(index->db, err,
                     "INSERT INTO search_text (rowid, name, description, use_when, examples, not_for, whole_name)"
                     " VALUES (?, ?, ?, ?, ?, ?, ?)",
                     "itttttt", row, fields[0], fields[1], fields[2], fields[3], fields[4], whole_name) &&
           change_totals(index->db, row, 1, err);
}
