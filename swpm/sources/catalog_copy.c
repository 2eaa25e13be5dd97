/* Builds the searchable copy of a catalog in memory, and keeps its bytes behind a digest that says what they are of. */
#include "swpm/sources/catalog_copy.h"
#include "format/search/index.h"
#include "format/support/file.h"
#include "format/support/mapping.h"

typedef struct {
    sw_search_document document;
    const char *version;
} row;

typedef struct {
    sw_arena *arena;
    SW_VEC(row) rows;
} gathering;

static bool add_row(void *user, const char *name, const json_t *about, sw_error **err)
{
    (void)err;
    gathering *gather = user;
    sw_arena *arena = gather->arena;
    const sw_strings tags = sw_json_to_strings(arena, json_object_get(about, "tags"));
    SW_PUSH(arena, &gather->rows,
            (row){{.name = sw_arena_text(arena, name),
                   .description = sw_arena_text(arena, sw_json_text(about, "description")),
                   .examples = sw_strings_join(arena, &tags, " ")},
                  sw_arena_text(arena, sw_json_text(about, "version"))});
    return true;
}

static int compare_rows(const void *a, const void *b)
{
    return strcmp(((const row *)a)->document.name, ((const row *)b)->document.name);
}

static bool build(sw_reader *reader, sw_db *db, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_search_index) index = NULL;
    gathering gather = {.arena = arena};
    if (!sw_reader_each_name(reader, add_row, &gather, err) ||
        !sw_db_script(db, "BEGIN; CREATE TABLE skills (id INTEGER PRIMARY KEY, name, version, description)", err))
        return false;
    SW_SORT(&gather.rows, compare_rows);
    sw_search_document *documents = SW_ARENA_ARRAY(arena, sw_search_document, gather.rows.count);
    for (size_t id = 0; id < gather.rows.count; id++) {
        const row *skill = &gather.rows.items[id];
        documents[id] = skill->document;
        if (!sw_db_run(db, err, "INSERT INTO skills VALUES (?, ?, ?, ?)", "ittt", (int64_t)id, skill->document.name,
                       skill->version, skill->document.description))
            return false;
    }
    return sw_search_index_create(db, err) && sw_search_index_open(db, &index, err) &&
           sw_search_index_fill(index, documents, gather.rows.count, err) && sw_db_script(db, "COMMIT", err);
}

/* One comparison with this notices a log that has grown, another version's tables, and damage. */
static sw_digest seal_of(const sw_reader *reader, sw_str database)
{
    SW_AUTO_FREE char *origin =
        sw_format("%d %s\n", SW_SEARCH_VERSION, sw_checkpoint_text(&sw_reader_state(reader)->checkpoint).text);
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    sw_hasher_add(&hasher, origin, strlen(origin));
    sw_hasher_add(&hasher, database.data, database.length);
    return sw_hasher_finish(&hasher);
}

static bool load(const sw_reader *reader, sw_str file, sw_db *db)
{
    if (file.length <= SW_DIGEST_BYTES)
        return false;
    const sw_str database = sw_str_slice(file, SW_DIGEST_BYTES, file.length);
    const sw_digest seal = seal_of(reader, database);
    return memcmp(seal.bytes, file.data, SW_DIGEST_BYTES) == 0 &&
           sqlite3_deserialize(sw_db_handle(db), "main", (unsigned char *)database.data, (int64_t)database.length,
                               (int64_t)database.length, SQLITE_DESERIALIZE_READONLY) == SQLITE_OK;
}

/* It only saves time, so a failure is of no account. */
static void save(const sw_reader *reader, sw_db *db, const char *path)
{
    sqlite3_int64 size = 0;
    char *bytes = (char *)sqlite3_serialize(sw_db_handle(db), "main", &size, 0);
    if (!bytes)
        return;
    const sw_str database = {bytes, (size_t)size};
    const sw_digest seal = seal_of(reader, database);
    SW_AUTO_STAGED sw_staged_file file = {0};
    (void)(sw_staged_file_open(AT_FDCWD, path, SW_WRITE_PRIVATE, &file, NULL) &&
           sw_fd_write_all(file.fd, (sw_str){(const char *)seal.bytes, SW_DIGEST_BYTES}, NULL) &&
           sw_fd_write_all(file.fd, database, NULL) && sw_staged_file_commit(&file, path, NULL));
    sqlite3_free(bytes);
}

bool sw_catalog_copy_open(sw_context *context, sw_reader *reader, sw_arena *arena, sw_db **out, sw_error **err)
{
    const char *path = sw_arena_format(arena, "%s/catalogs-v1/%s", context->cache_dir,
                                       sw_digest_hex(&sw_reader_state(reader)->identity).text);
    SW_AUTO(sw_db) db = NULL;
    if (!sw_db_open_plain(":memory:", &db, err))
        return false;
    if (!load(reader, sw_file_map(arena, path), db)) {
        if (!build(reader, db, err))
            return false;
        save(reader, db, path);
    }
    *out = SW_STEAL(db);
    return true;
}
