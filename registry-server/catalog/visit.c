/* Gives a request its database, and reads what it asks for. */
#include "registry-server/catalog/visit.h"
#include "format/name.h"
#include "format/support/codec.h"
#include "format/version.h"
#include "registry-server/api/routes.h"
#include "registry-server/database/labels.h"
#include "registry-server/store/store.h"

typedef struct {
    database *db;
} kept_database;

static void release_database(void *object)
{
    database_close(((kept_database *)object)->db);
}

/* One for each registry that this process has served. */
static bool find_database(http_exchange *exchange, database **out, sw_error **err)
{
    http_site *site = exchange->site;
    const char *key = sw_arena_format(exchange->arena, "database of %s", exchange->directory);
    kept_database *kept = http_site_find(site, key);
    if (!kept) {
        kept = SW_ARENA_NEW(site->arena, kept_database);
        http_site_keep(site, sw_arena_text(site->arena, key), kept, release_database);
    }
    if (kept->db && database_is_superseded(kept->db, exchange->directory))
        database_close(SW_STEAL(kept->db));
    if (!kept->db && !database_open(exchange->directory, &kept->db, err))
        return false;
    *out = kept->db;
    return true;
}

static void end_transaction(void *db)
{
    (void)!sw_db_run(db, NULL, "ROLLBACK", "");
}

catalog_visit visit_without_database(http_exchange *exchange)
{
    return (catalog_visit){
        .exchange = exchange, .arena = exchange->arena, .out = &exchange->body, .base = exchange->base};
}

bool visit_begin(http_exchange *exchange, catalog_visit *out, sw_error **err)
{
    *out = visit_without_database(exchange);
    store *files = NULL;
    if (!api_keep_fresh(exchange, err) || !store_open(exchange->directory, exchange->arena, &files, err) ||
        !find_database(exchange, &out->db, err) || !database_catch_up(out->db, VISIT_CATCH_UP_SECONDS, err) ||
        !sw_db_run(out->db->db, err, "BEGIN", "")) {
        exchange->status = sw_error_is(*err, "catching_up") ? 503 : 500;
        if (exchange->status == 503)
            http_add_header(exchange, "Retry-After", "1");
        return false;
    }
    sw_arena_own(exchange->arena, out->db->db, end_transaction);
    out->is_mirror = files->is_mirror;
    return database_read_registry(out->db, &out->registry, err);
}

const char *visit_registry_url(const catalog_visit *visit)
{
    const char *host = http_variable(visit->exchange, "HTTP_HOST");
    const bool is_secure = sw_equal(http_variable(visit->exchange, "REQUEST_SCHEME"), "https") ||
                           sw_equal(http_variable(visit->exchange, "HTTP_X_FORWARDED_PROTO"), "https");
    return sw_arena_format(visit->arena, "%s://%s%s", is_secure ? "https" : "http", host ? host : "localhost",
                           visit->base);
}

bool visit_parse_key(const char *text, sw_public_key *out, sw_error **err)
{
    if (sw_hex_decode(sw_str_from(text), out->bytes, sizeof(out->bytes)) ||
        sw_public_key_parse(sw_str_from(text), out, NULL))
        return true;
    return sw_error_usage(err, "`%s` is not a publisher's key", text);
}

static bool parse_filters(const catalog_visit *visit, listing_query *out, sw_error **err)
{
    static const char *const facets[] = {FACET_KIND, FACET_ACCESS,    FACET_SCOPE,
                                         FACET_TAG,  FACET_PUBLISHER, FACET_DEPENDS};
    for (size_t i = 0; i < SW_COUNT(facets); i++) {
        const char *value = http_query(visit->exchange, facets[i]);
        if (!value)
            continue;
        const char *folded = NULL;
        sw_public_key key;
        if (sw_equal(facets[i], FACET_PUBLISHER)) {
            if (!visit_parse_key(value, &key, err))
                return false;
            value = sw_arena_text(visit->arena, label_publisher(&key).text);
        } else if (sw_name_parse(sw_str_from(value), visit->arena, &folded, NULL)) {
            value = folded;
        }
        SW_PUSH(visit->arena, &out->filters, (listing_filter){facets[i], value});
    }
    return true;
}

bool visit_parse_listing(const catalog_visit *visit, listing_query *out, sw_error **err)
{
    *out = (listing_query){0};
    const sw_str words = sw_str_trim(sw_str_from(http_query(visit->exchange, "q")));
    if (words.length > VISIT_MAX_WORDS_BYTES)
        return sw_error_usage(err, "a search may be at most %d bytes long", VISIT_MAX_WORDS_BYTES);
    out->words = words.length ? sw_arena_str(visit->arena, words) : NULL;

    const char *order = http_query(visit->exchange, "sort");
    if (sw_equal(order, "name"))
        out->order = LISTING_BY_NAME;
    else if (sw_equal(order, "newest"))
        out->order = LISTING_NEWEST_FIRST;
    else if (order && !sw_equal(order, "relevance"))
        return sw_error_usage(err, "`sort` must be `relevance`, `name` or `newest`");
    return parse_filters(visit, out, err);
}

bool visit_find_release(const catalog_visit *visit, sw_str text, database_release *out, sw_error **err)
{
    sw_str name_text;
    sw_str version_text;
    const char *name = NULL;
    const char *version = NULL;
    sw_str_take_suffix(&text, "/");
    const bool has_version = sw_str_cut(text, '@', &name_text, &version_text);
    if (!sw_name_parse(name_text, visit->arena, &name, err) ||
        (has_version && !sw_version_normalize(version_text, visit->arena, &version, err)))
        return sw_error_reclassify(err, SW_FAILED, "not_found");
    return database_find_release(visit->db, name, version, visit->arena, out, err);
}

bool visit_parse_log_query(const catalog_visit *visit, database_log_query *out, sw_error **err)
{
    *out = (database_log_query){.before = UINT64_MAX};
    const char *subject = http_query(visit->exchange, "subject");
    const char *publisher = http_query(visit->exchange, FACET_PUBLISHER);
    if (subject && publisher)
        return sw_error_usage(err, "give `subject` or `" FACET_PUBLISHER "`, not both");
    if (subject && !sw_subject_parse(sw_str_from(subject), visit->arena, &out->subject, err))
        return sw_error_reclassify(err, SW_USAGE, "usage");
    if (publisher) {
        sw_public_key *key = SW_ARENA_NEW(visit->arena, sw_public_key);
        if (!visit_parse_key(publisher, key, err))
            return false;
        out->signer = key;
    }
    return http_query_number(visit->exchange, "before", 0, INT64_MAX, &out->before, err);
}
