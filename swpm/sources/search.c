/* Asks a registry's search API, or ranks its catalog here with the same code. */
#include "swpm/sources/search.h"
#include "format/name.h"
#include "format/search/index.h"
#include "format/support/codec.h"
#include "format/support/sqlite.h"
#include "format/version.h"

/* The name and version end up in commands that people and agents run. */
static bool read_skill(const char *name, const json_t *about, sw_arena *arena, sw_found_skill *out)
{
    const char *version = sw_json_text(about, "version");
    const char *description = sw_json_text(about, "description");
    sw_version parsed;
    if (!sw_name_is_valid(sw_str_from(name)) || !sw_version_parse(sw_str_from(version), &parsed, NULL))
        return false;
    *out = (sw_found_skill){sw_arena_text(arena, name), sw_arena_text(arena, version),
                            sw_arena_text(arena, description ? description : "")};
    return true;
}

/* False for anything but a search's answer: plain web servers and buckets refuse the path in many ways. */
static bool read_answer(const sw_http_response *response, size_t limit, sw_arena *arena, sw_found_skills *out)
{
    SW_AUTO(json_t) answer = NULL;
    if (response->status != 200 || !sw_json_parse(sw_buf_view(&response->body.bytes), &answer, NULL))
        return false;
    const json_t *results = json_object_get(answer, "results");
    const json_int_t total = json_integer_value(json_object_get(answer, "total"));
    if (!json_is_array(results) || total < 0)
        return false;
    *out =
        (sw_found_skills){.total = (size_t)total, .corrected = sw_arena_text(arena, sw_json_text(answer, "corrected"))};
    for (size_t i = 0; i < SW_MIN(json_array_size(results), limit); i++) {
        const json_t *result = json_array_get(results, i);
        sw_found_skill skill;
        if (!read_skill(sw_json_text(result, "name"), result, arena, &skill))
            return false;
        SW_PUSH(arena, &out->skills, skill);
    }
    return true;
}

typedef struct {
    sw_found_skill skill;
    const char *tags;
} catalog_row;

typedef struct {
    sw_arena *arena;
    SW_VEC(catalog_row) rows;
} static_catalog;

static bool add_row(void *user, const char *name, const json_t *about, sw_error **err)
{
    (void)err;
    static_catalog *catalog = user;
    const sw_strings tags = sw_json_to_strings(catalog->arena, json_object_get(about, "tags"));
    catalog_row row = {.tags = sw_strings_join(catalog->arena, &tags, " ")};
    if (read_skill(name, about, catalog->arena, &row.skill))
        SW_PUSH(catalog->arena, &catalog->rows, row);
    return true;
}

/* The catalog names the highest release, whatever became of it. Where that is withdrawn, the highest live one stands.
 */
static bool replace_withdrawn(sw_reader *reader, const sw_revocations *revocations, sw_arena *arena,
                              sw_found_skill *skill, sw_error **err)
{
    sw_entries releases = {0};
    if (!sw_reader_releases(reader, skill->name, &releases, err))
        return false;
    skill->version = NULL;
    for (size_t i = 0; i < releases.count && !skill->version; i++) {
        const sw_entry *release = releases.items[i];
        if (sw_revocations_status(revocations, skill->name, release->version, &release->signer).state ==
            SW_RELEASE_LIVE)
            skill->version = sw_arena_text(arena, release->version);
    }
    return true;
}

static bool read_catalog(void *user, sw_reader *reader, sw_error **err)
{
    static_catalog *catalog = user;
    const sw_revocations *revocations = NULL;
    catalog->rows.count = 0;
    if (!sw_reader_each_name(reader, add_row, catalog, err) || !sw_reader_revocations(reader, &revocations, err))
        return false;
    size_t kept = 0;
    SW_EACH (row, &catalog->rows) {
        sw_found_skill *skill = &row->skill;
        if (sw_revocations_status(revocations, skill->name, skill->version, NULL).state != SW_RELEASE_LIVE &&
            !replace_withdrawn(reader, revocations, catalog->arena, skill, err))
            return false;
        if (skill->version)
            catalog->rows.items[kept++] = *row;
    }
    catalog->rows.count = kept;
    return true;
}

static int compare_rows(const void *a, const void *b)
{
    return strcmp(((const catalog_row *)a)->skill.name, ((const catalog_row *)b)->skill.name);
}

static bool rank(const static_catalog *catalog, const char *words, size_t limit, sw_found_skills *out, sw_error **err)
{
    SW_AUTO(sw_db) db = NULL;
    SW_AUTO(sw_search_index) index = NULL;
    if (!sw_db_open(":memory:", &db, err) || !sw_db_script(db, "BEGIN", err) || !sw_search_index_create(db, err) ||
        !sw_search_index_open(db, &index, err))
        return false;
    SW_EACH (row, &catalog->rows) {
        const sw_search_document document = {
            .name = row->skill.name, .description = row->skill.description, .examples = row->tags};
        if (!sw_search_index_put(index, row - catalog->rows.items, &document, err))
            return false;
    }
    sw_search_result found = {0};
    if (!sw_search_index_query(index, &(sw_search_query){.text = words, .limit = limit}, catalog->arena, &found, err))
        return false;
    *out = (sw_found_skills){.total = found.total, .corrected = found.corrected};
    SW_EACH (hit, &found.hits)
        SW_PUSH(catalog->arena, &out->skills, catalog->rows.items[hit->id].skill);
    return true;
}

bool sw_registry_search(sw_client *client, const char *words, size_t limit, sw_arena *arena, sw_found_skills *out,
                        sw_error **err)
{
    const sw_str wanted = sw_str_trim(sw_str_from(words));
    SW_AUTO_BUF sw_buf path = {0};
    sw_buf_printf(&path, "api/v1/search?limit=%zu&q=", limit);
    sw_percent_encode(wanted, "", &path);
    SW_AUTO_RESPONSE sw_http_response response = {0};
    if (!sw_client_get(client, sw_buf_text(&path), &response, err))
        return false;
    if (read_answer(&response, limit, arena, out))
        return true;

    static_catalog catalog = {.arena = arena};
    if (!sw_client_read(client, read_catalog, &catalog, err))
        return false;
    SW_SORT(&catalog.rows, compare_rows);
    if (wanted.length > 0)
        return rank(&catalog, words, limit, out, err);
    *out = (sw_found_skills){.total = catalog.rows.count};
    for (size_t i = 0; i < SW_MIN(catalog.rows.count, limit); i++)
        SW_PUSH(arena, &out->skills, catalog.rows.items[i].skill);
    return true;
}
