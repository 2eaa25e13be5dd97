/* Builds, caches and asks the index behind `find`. */
#include "swpm/agent/find_index.h"
#include "format/search/merge.h"
#include "format/support/file.h"
#include "format/support/json.h"
#include "format/support/mapping.h"
#include "format/support/text.h"

enum { MAX_EMBEDDED_CHARACTERS = 1000 };

/* The file is the database, the word vectors' part, and this. */
typedef struct {
    sw_digest stamp;
    uint64_t skill_count, database_bytes;
} trailer;

struct sw_find_index {
    sw_arena *arena;
    const sw_vectors *vectors;
    sw_db *db;
    sw_search_index *keywords;
    sw_str meaning;
    trailer about;
};

static void release(void *object)
{
    sw_find_index *index = object;
    sw_search_index_free(index->keywords);
    sw_db_close(index->db);
}

static bool start(const sw_vectors *vectors, sw_arena *arena, sw_find_index **out, sw_error **err)
{
    sw_find_index *index = *out = sw_arena_own(arena, SW_ARENA_NEW(arena, sw_find_index), release);
    index->arena = arena;
    index->vectors = vectors;
    return sw_db_open(":memory:", &index->db, err) && sw_search_index_open(index->db, &index->keywords, err);
}

static bool add_skill(sw_find_index *index, int64_t id, const sw_search_document *document, sw_error **err)
{
    SW_AUTO_FREE char *text = sw_format("%s: %s %s", document->name, document->description, document->use_when);
    return sw_db_run(index->db, err, "INSERT INTO skills VALUES (?, ?, ?)", "itt", id, document->name,
                     sw_text_summary(index->arena, sw_str_from(text), MAX_EMBEDDED_CHARACTERS));
}

bool sw_find_index_build(const sw_skill_list *skills, const sw_vectors *vectors, const sw_digest *stamp,
                         sw_arena *arena, sw_find_index **out, sw_error **err)
{
    sw_find_index *index = NULL;
    if (!start(vectors, arena, &index, err) || !sw_search_index_create(index->db, err) ||
        !sw_db_script(index->db, "BEGIN; CREATE TABLE skills (id INTEGER PRIMARY KEY, name, text)", err))
        return false;
    sw_search_document *documents = SW_ARENA_ARRAY(arena, sw_search_document, skills->count);
    for (size_t id = 0; id < skills->count; id++) {
        documents[id] = sw_search_document_of(arena, skills->items[id]);
        documents[id].name_parts = sw_vectors_unjoin(vectors, documents[id].name, arena);
        if (!add_skill(index, (int64_t)id, &documents[id], err))
            return false;
    }
    sw_buf meaning = {0};
    sw_meaning_build(vectors, documents, skills->count, &meaning);
    index->meaning = (sw_str){sw_arena_own(arena, meaning.data, free), meaning.length};
    index->about = (trailer){.stamp = *stamp, .skill_count = skills->count};
    *out = index;
    return sw_search_index_fill(index->keywords, documents, skills->count, err) &&
           sw_db_script(index->db, "COMMIT", err);
}

bool sw_find_index_save(sw_find_index *index, const char *path, sw_error **err)
{
    sqlite3_int64 length = 0;
    void *database = sqlite3_serialize(sw_db_handle(index->db), "main", &length, 0);
    if (!database)
        return sw_error_set(err, "cannot copy the index out of SQLite");
    index->about.database_bytes = (uint64_t)length;
    SW_AUTO_BUF sw_buf file = {0};
    sw_buf_add_bytes(&file, database, (size_t)length);
    sqlite3_free(database);
    sw_buf_add(&file, index->meaning);
    sw_buf_add_bytes(&file, &index->about, sizeof(trailer));
    return sw_file_write(AT_FDCWD, path, sw_buf_view(&file), SW_WRITE_PRIVATE, err);
}

sw_find_index *sw_find_index_load(const char *path, const sw_vectors *vectors, const sw_digest *stamp, sw_arena *arena)
{
    sw_str file = sw_file_map(arena, path);
    trailer about;
    if (file.length < sizeof(about))
        return NULL;
    file.length -= sizeof(about);
    memcpy(&about, file.data + file.length, sizeof(about));
    sw_find_index *index = NULL;
    if (!sw_digest_equal(&about.stamp, stamp) || about.database_bytes > file.length ||
        about.database_bytes % sizeof(uint64_t) != 0 || about.skill_count > file.length ||
        !start(vectors, arena, &index, NULL))
        return NULL;
    index->about = about;
    index->meaning = sw_str_slice(file, about.database_bytes, file.length);
    const sqlite3_int64 length = (sqlite3_int64)about.database_bytes;
    int status = sqlite3_deserialize(sw_db_handle(index->db), "main", (unsigned char *)file.data, length, length,
                                     SQLITE_DESERIALIZE_READONLY);
    return status == SQLITE_OK ? index : NULL;
}

static bool damaged(sw_error **err)
{
    return sw_error_raise(err, SW_FAILED, "database", "the search index is damaged");
}

bool sw_find_index_texts(sw_find_index *index, sw_strings *out, sw_error **err)
{
    SW_AUTO_ROWS sw_rows rows = sw_db_query(index->db, "SELECT text FROM skills ORDER BY id", "");
    while (sw_rows_next(&rows))
        SW_PUSH(index->arena, out, sw_arena_str(index->arena, sw_rows_view(&rows, 0)));
    return sw_rows_finish(&rows, err) && (out->count == index->about.skill_count || damaged(err));
}

static double weigh(void *vectors, const char *word)
{
    size_t row = 0;
    return sw_vectors_find(vectors, word, &row) ? sw_vectors_weight(vectors, row) : 0;
}

bool sw_find_index_rank(sw_find_index *index, const char *task, const sw_meaning *meaning, size_t limit,
                        sw_strings *names, sw_search_hits *hits, sw_error **err)
{
    const size_t count = index->about.skill_count;
    const sw_search_query query = {.text = task, .weigh = weigh, .user = (void *)index->vectors, .unsorted = true};
    sw_search_result keywords;
    if (!sw_search_index_query(index->keywords, &query, index->arena, &keywords, err))
        return false;
    sw_meaning by_words;
    const char *understood = keywords.corrected ? keywords.corrected : task;
    if (!meaning && !sw_meaning_score(index->vectors, index->meaning, count, understood, index->arena, &by_words))
        return damaged(err);
    *hits = sw_search_merge(&keywords, meaning ? meaning : &by_words, count, limit, index->arena);
    *names = (sw_strings){0};
    SW_EACH (hit, hits) {
        SW_AUTO_ROWS sw_rows rows = sw_db_query(index->db, "SELECT name FROM skills WHERE id = ?", "i", hit->id);
        if (!sw_rows_next(&rows))
            return damaged(err);
        SW_PUSH(index->arena, names, sw_arena_str(index->arena, sw_rows_view(&rows, 0)));
    }
    return true;
}
