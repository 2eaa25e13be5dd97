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
    *out = (sw_found_skills){.has_more = (size_t)total > limit,
                             .corrected = sw_arena_text(arena, sw_json_text(answer, "corrected"))};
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
    sw_str words;
    size_t limit;
    sw_arena *arena;
    SW_VEC(catalog_row) rows; /* The whole catalog, and then the matches, best first. */
    sw_found_skills found;
} static_search;

static bool add_row(void *user, const char *name, const json_t *about, sw_error **err)
{
    (void)err;
    static_search *search = user;
    const sw_strings tags = sw_json_to_strings(search->arena, json_object_get(about, "tags"));
    catalog_row row = {.tags = sw_strings_join(search->arena, &tags, " ")};
    if (read_skill(name, about, search->arena, &row.skill))
        SW_PUSH(search->arena, &search->rows, row);
    return true;
}

static int compare_rows(const void *a, const void *b)
{
    return strcmp(((const catalog_row *)a)->skill.name, ((const catalog_row *)b)->skill.name);
}

static bool keep_matches(static_search *search, sw_error **err)
{
    SW_AUTO(sw_db) db = NULL;
    SW_AUTO(sw_search_index) index = NULL;
    if (!sw_db_open(":memory:", &db, err) || !sw_db_script(db, "BEGIN", err) || !sw_search_index_create(db, err) ||
        !sw_search_index_open(db, &index, err))
        return false;
    const catalog_row *all = search->rows.items;
    sw_search_document *documents = SW_ARENA_ARRAY(search->arena, sw_search_document, search->rows.count);
    SW_EACH (row, &search->rows)
        documents[row - all] =
            (sw_search_document){.name = row->skill.name, .description = row->skill.description, .examples = row->tags};
    sw_search_result result = {0};
    const sw_search_query query = {.text = sw_arena_str(search->arena, search->words)};
    if (!sw_search_index_fill(index, documents, search->rows.count, err) ||
        !sw_search_index_query(index, &query, search->arena, &result, err))
        return false;
    search->found.corrected = result.corrected;
    memset(&search->rows, 0, sizeof(search->rows));
    SW_EACH (hit, &result.hits)
        SW_PUSH(search->arena, &search->rows, all[hit->id]);
    return true;
}

/* The catalog names a skill's highest release, whatever became of it, and does not say who signed it. */
static bool may_be_withdrawn(const sw_revocations *revocations, const sw_found_skill *skill)
{
    if (sw_revocations_status(revocations, skill->name, skill->version, NULL).state != SW_RELEASE_LIVE)
        return true;
    SW_EACH (entry, &revocations->entries)
        if ((*entry)->kind == SW_LOG_KEY_REVOKE)
            return true;
    return false;
}

/* The highest live release, and a pre-release only when there is no other. NULL for none. */
static const char *live_version(const sw_revocations *revocations, const sw_entries *releases)
{
    const char *prerelease = NULL;
    SW_EACH (item, releases) {
        const sw_entry *release = *item;
        if (sw_revocations_status(revocations, release->subject, release->version, &release->signer).state !=
            SW_RELEASE_LIVE)
            continue;
        if (release->version[strcspn(release->version, "-+")] != '-')
            return release->version;
        prerelease = prerelease ? prerelease : release->version;
    }
    return prerelease;
}

/* Adds the live ones of `count` rows, fetching the index for those in doubt at once. */
static bool take_live(static_search *search, sw_reader *reader, const catalog_row *rows, size_t count, sw_error **err)
{
    const sw_revocations *revocations = NULL;
    if (!sw_reader_revocations(reader, &revocations, err))
        return false;
    sw_strings in_doubt = {0};
    for (size_t i = 0; i < count; i++)
        if (may_be_withdrawn(revocations, &rows[i].skill))
            SW_PUSH(search->arena, &in_doubt, rows[i].skill.name);
    if (in_doubt.count > 0 && !sw_reader_load(reader, in_doubt.items, in_doubt.count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        sw_found_skill skill = rows[i].skill;
        if (sw_strings_contain(&in_doubt, skill.name)) {
            sw_entries releases = {0};
            if (!sw_reader_releases(reader, skill.name, &releases, err))
                return false;
            skill.version = sw_arena_text(search->arena, live_version(revocations, &releases));
        }
        if (skill.version)
            SW_PUSH(search->arena, &search->found.skills, skill);
    }
    return true;
}

static bool search_catalog(void *user, sw_reader *reader, sw_error **err)
{
    static_search *search = user;
    *search = (static_search){.words = search->words, .limit = search->limit, .arena = search->arena};
    if (!sw_reader_each_name(reader, add_row, search, err))
        return false;
    SW_SORT(&search->rows, compare_rows);
    if (search->words.length > 0 && !keep_matches(search, err))
        return false;
    size_t next = 0;
    while (next < search->rows.count && search->found.skills.count < search->limit) {
        const size_t count = SW_MIN(search->rows.count - next, search->limit - search->found.skills.count);
        if (!take_live(search, reader, search->rows.items + next, count, err))
            return false;
        next += count;
    }
    search->found.has_more = next < search->rows.count;
    return true;
}

bool sw_registry_search(sw_client *client, const char *words, size_t limit, sw_arena *arena, sw_found_skills *out,
                        sw_error **err)
{
    static_search search = {.words = sw_str_trim(sw_str_from(words)), .limit = limit, .arena = arena};
    SW_AUTO_BUF sw_buf path = {0};
    sw_buf_printf(&path, "api/v1/search?limit=%zu&q=", limit);
    sw_percent_encode(search.words, "", &path);
    SW_AUTO_RESPONSE sw_http_response response = {0};
    if (!sw_client_get(client, sw_buf_text(&path), &response, err))
        return false;
    if (read_answer(&response, limit, arena, out))
        return true;
    if (!sw_client_read(client, search_catalog, &search, err))
        return false;
    *out = search.found;
    return true;
}
