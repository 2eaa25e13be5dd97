/* Asks a registry's search API, or ranks its catalog here with the same code. */
#include "swpm/sources/search.h"
#include "format/name.h"
#include "format/search/index.h"
#include "format/support/codec.h"
#include "format/version.h"
#include "swpm/sources/catalog_copy.h"

/* The name and version end up in commands that people and agents run. */
static bool is_sound(const sw_offer *skill)
{
    sw_version parsed;
    return sw_name_is_valid(sw_str_from(skill->name)) && sw_version_parse(sw_str_from(skill->version), &parsed, NULL);
}

/* False for anything but a search's answer: plain web servers and buckets refuse the path in many ways. */
static bool read_answer(const sw_http_response *response, size_t limit, sw_arena *arena, sw_offers *out)
{
    SW_AUTO(json_t) answer = NULL;
    if (response->status != 200 || !sw_json_parse(sw_buf_view(&response->body.bytes), &answer, NULL))
        return false;
    const json_t *results = json_object_get(answer, "results");
    const json_int_t total = json_integer_value(json_object_get(answer, "total"));
    if (!json_is_array(results) || total < 0)
        return false;
    *out = (sw_offers){.has_more = (size_t)total > limit,
                       .corrected = sw_arena_text(arena, sw_json_text(answer, "corrected"))};
    for (size_t i = 0; i < SW_MIN(json_array_size(results), limit); i++) {
        const json_t *result = json_array_get(results, i);
        const sw_offer skill = {sw_arena_text(arena, sw_json_text(result, "name")),
                                sw_arena_text(arena, sw_json_text(result, "version")),
                                sw_arena_str(arena, sw_json_view(json_object_get(result, "description")))};
        if (!is_sound(&skill))
            return false;
        SW_PUSH(arena, &out->skills, skill);
    }
    return true;
}

typedef struct {
    sw_context *context;
    sw_str words;
    size_t limit;
    sw_arena *arena;
    sw_offers *found;
} static_search;

/* Best first, or without words, every skill by name. */
static bool rank(const static_search *search, sw_db *db, sw_search_result *out, sw_error **err)
{
    if (search->words.length > 0) {
        SW_AUTO(sw_search_index) index = NULL;
        const sw_search_query query = {.text = sw_arena_str(search->arena, search->words)};
        return sw_search_index_open(db, &index, err) && sw_search_index_query(index, &query, search->arena, out, err);
    }
    SW_AUTO_ROWS sw_rows rows = sw_db_query(db, "SELECT id FROM skills ORDER BY id", "");
    while (sw_rows_next(&rows))
        SW_PUSH(search->arena, &out->hits, (sw_search_hit){.id = sw_rows_int(&rows, 0)});
    return sw_rows_finish(&rows, err);
}

static bool add_hit(sw_db *db, int64_t id, sw_arena *arena, sw_offer_list *out, sw_error **err)
{
    SW_AUTO_ROWS sw_rows rows =
        sw_db_query(db, "SELECT name, version, coalesce(description, '') FROM skills WHERE id = ?", "i", id);
    while (sw_rows_next(&rows)) {
        const sw_offer skill = {sw_rows_text(&rows, 0, arena), sw_rows_text(&rows, 1, arena),
                                sw_rows_text(&rows, 2, arena)};
        if (is_sound(&skill))
            SW_PUSH(arena, out, skill);
    }
    return sw_rows_finish(&rows, err);
}

/* The catalog names a skill's highest release, whatever became of it, and does not say who signed it. */
static bool may_be_withdrawn(const sw_revocations *revocations, const sw_offer *skill)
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

/* Adds the live ones of `skills`, fetching the index for those in doubt at once. */
static bool take_live(const static_search *search, sw_reader *reader, const sw_offer_list *skills, sw_error **err)
{
    const sw_revocations *revocations = NULL;
    if (!sw_reader_revocations(reader, &revocations, err))
        return false;
    sw_strings in_doubt = {0};
    SW_EACH (skill, skills)
        if (may_be_withdrawn(revocations, skill))
            SW_PUSH(search->arena, &in_doubt, skill->name);
    if (in_doubt.count > 0 && !sw_reader_load(reader, in_doubt.items, in_doubt.count, err))
        return false;

    SW_EACH (skill, skills) {
        if (sw_strings_contain(&in_doubt, skill->name)) {
            sw_entries releases = {0};
            if (!sw_reader_releases(reader, skill->name, &releases, err))
                return false;
            skill->version = sw_arena_text(search->arena, live_version(revocations, &releases));
        }
        if (skill->version)
            SW_PUSH(search->arena, &search->found->skills, *skill);
    }
    return true;
}

static bool search_catalog(void *user, sw_reader *reader, sw_error **err)
{
    const static_search *search = user;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_db) db = NULL;
    sw_search_result ranked = {0};
    if (!sw_catalog_copy_open(search->context, reader, scratch, &db, err) || !rank(search, db, &ranked, err))
        return false;
    sw_offers *found = search->found;
    *found = (sw_offers){.corrected = ranked.corrected};
    size_t next = 0;
    while (next < ranked.hits.count && found->skills.count < search->limit) {
        sw_offer_list batch = {0};
        while (next < ranked.hits.count && found->skills.count + batch.count < search->limit)
            if (!add_hit(db, ranked.hits.items[next++].id, search->arena, &batch, err))
                return false;
        if (!take_live(search, reader, &batch, err))
            return false;
    }
    found->has_more = next < ranked.hits.count;
    return true;
}

bool sw_registry_search(sw_context *context, sw_client *client, const char *words, size_t limit, sw_arena *arena,
                        sw_offers *out, sw_error **err)
{
    static_search search = {context, sw_str_trim(sw_str_from(words)), limit, arena, out};
    SW_AUTO_BUF sw_buf path = {0};
    sw_buf_printf(&path, "api/v1/search?limit=%zu&q=", limit);
    sw_percent_encode(search.words, "", &path);
    SW_AUTO_RESPONSE sw_http_response response = {0};
    if (!sw_client_get(client, sw_buf_text(&path), &response, err))
        return false;
    return read_answer(&response, limit, arena, out) || sw_client_read(client, search_catalog, &search, err);
}
