/* Answers searches, and questions about skills and the log, in JSON. */
#include "registry-server/catalog/json_api.h"
#include "format/support/clock.h"
#include "keys/registry/files.h"
#include "registry-server/catalog/visit.h"
#include "registry-server/database/contents.h"
#include "registry-server/database/labels.h"

static bool reply(const catalog_visit *visit, json_t *document)
{
    http_reply_json(visit->exchange, 200, sw_json_own(visit->arena, document));
    return true;
}

static bool parse_window(const catalog_visit *visit, database_window *out, sw_error **err)
{
    uint64_t limit = JSON_API_DEFAULT_LIMIT;
    uint64_t offset = 0;
    if (!http_query_number(visit->exchange, "limit", 1, JSON_API_MAX_LIMIT, &limit, err) ||
        !http_query_number(visit->exchange, "offset", 0, VISIT_MAX_OFFSET, &offset, err))
        return false;
    *out = (database_window){.offset = offset, .limit = limit};
    return true;
}

static bool get_registry(http_exchange *exchange, sw_error **err)
{
    catalog_visit visit;
    size_t skills = 0;
    size_t publishers = 0;
    if (!visit_begin(exchange, &visit, err) || !database_count_skills(visit.db, &skills, err) ||
        !database_count_labels(visit.db, FACET_PUBLISHER, NULL, &publishers, err))
        return false;
    return reply(&visit, json_pack("{ss sb sI sI sI sI}", "identity", sw_digest_hex(&visit.registry.identity).text,
                                   "mirror", visit.is_mirror, "epoch", (json_int_t)visit.registry.checkpoint.epoch,
                                   "log_size", (json_int_t)visit.registry.checkpoint.size, "skills", (json_int_t)skills,
                                   "publishers", (json_int_t)publishers));
}

static json_t *release_to_json(const sw_entry *entry)
{
    return json_pack("{ss ss ss ss}", "name", entry->subject, "version", entry->version, "publisher",
                     sw_public_key_text(&entry->signer).text, "published", sw_time_text(entry->logged_at).text);
}

static json_t *listed_to_json(const listed_skill *skill, sw_arena *arena)
{
    json_t *result = release_to_json(skill->release);
    const sw_strings access = skill->access ? label_access_names(arena, skill->access) : (sw_strings){0};
    sw_json_set_text(result, "description", skill->description);
    sw_json_set_text(result, "title", skill->title);
    sw_json_set_text(result, "kind", skill->kind);
    json_object_set_new(result, "access", sw_json_from_strings(&access));
    return result;
}

static bool get_search(http_exchange *exchange, sw_error **err)
{
    catalog_visit visit;
    listing_query query;
    listing found;
    if (!visit_begin(exchange, &visit, err) || !visit_parse_listing(&visit, &query, err) ||
        !parse_window(&visit, &query.window, err) || !listing_find(visit.db, &query, visit.arena, &found, err))
        return false;
    json_t *results = json_array();
    SW_EACH (skill, &found.skills)
        json_array_append_new(results, listed_to_json(skill, visit.arena));
    return reply(&visit, json_pack("{sI so so}", "total", (json_int_t)found.total, "corrected",
                                   sw_json_from_text(found.corrected), "results", results));
}

static json_t *version_to_json(const database_release *release)
{
    const sw_entry *entry = release->entry;
    json_t *result = release_to_json(entry);
    json_object_update_new(result, json_pack("{ss sb ss ss sI sI}", "state", sw_release_state_name(release->state),
                                             "available", release->present, "content_digest",
                                             sw_content_digest_text(&entry->content_digest).text, "package",
                                             sw_package_path(&entry->package_digest).text, "size",
                                             (json_int_t)entry->package_size, "position", (json_int_t)entry->position));
    sw_json_set_text(result, "reason", release->cause ? release->cause->reason : NULL);
    return result;
}

static bool add_contents(const catalog_visit *visit, const sw_entry *entry, json_t *document, sw_error **err)
{
    release_contents contents;
    if (!contents_open(visit->db, entry, NULL, visit->arena, &contents, err))
        return http_blame_server(visit->exchange);
    json_t *files = json_array();
    SW_EACH (file, &contents.files)
        json_array_append_new(files,
                              json_pack("{ss sI sb ss}", "path", file->path, "size", (json_int_t)file->size,
                                        "executable", file->executable, "sha256", sw_digest_hex(&file->digest).text));
    json_object_set_new(document, "skill", sw_skill_to_json(contents.skill));
    json_object_set_new(document, "instructions", sw_json_from_text(contents.skill->instructions));
    json_object_set_new(document, "provenance", sw_provenance_to_json(&contents.release.provenance));
    json_object_set_new(document, "files", files);
    return true;
}

static bool get_skill(http_exchange *exchange, sw_error **err)
{
    catalog_visit visit;
    database_release release;
    if (!visit_begin(exchange, &visit, err) || !visit_find_release(&visit, sw_str_from(exchange->rest), &release, err))
        return false;
    SW_AUTO(json_t) document = version_to_json(&release);
    return (!release.present || add_contents(&visit, release.entry, document, err)) &&
           reply(&visit, SW_STEAL(document));
}

static bool get_versions(http_exchange *exchange, sw_error **err)
{
    catalog_visit visit;
    database_release latest;
    database_window window;
    database_releases releases;
    size_t total = 0;
    if (!visit_begin(exchange, &visit, err) || !visit_find_release(&visit, sw_str_from(exchange->rest), &latest, err) ||
        !parse_window(&visit, &window, err) || !database_count_releases(visit.db, latest.entry->subject, &total, err) ||
        !database_list_releases(visit.db, latest.entry->subject, NULL, window, visit.arena, &releases, err))
        return false;
    json_t *versions = json_array();
    SW_EACH (release, &releases)
        json_array_append_new(versions, version_to_json(release));
    return reply(&visit, json_pack("{sI so}", "total", (json_int_t)total, "versions", versions));
}

static bool get_log(http_exchange *exchange, sw_error **err)
{
    catalog_visit visit;
    database_log_query query;
    database_window window;
    if (!visit_begin(exchange, &visit, err) || !visit_parse_log_query(&visit, &query, err) ||
        !parse_window(&visit, &window, err))
        return false;
    query.limit = window.limit;
    sw_entries entries;
    if (!database_list_entries(visit.db, &query, visit.arena, &entries, err))
        return false;
    json_t *results = json_array();
    SW_EACH (entry, &entries)
        json_array_append_new(results, sw_entry_to_json(*entry));
    return reply(&visit, json_pack("{so}", "entries", results));
}

const http_route json_api_routes[] = {
    {"GET", "/api/v1/search", get_search},       {"GET", "/api/v1/skills/*", get_skill},
    {"GET", "/api/v1/versions/*", get_versions}, {"GET", "/api/v1/log", get_log},
    {"GET", "/api/v1/registry", get_registry},   {0},
};
