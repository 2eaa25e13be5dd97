/* One request to the catalog or its API, and the parts of an address that both understand. */
#pragma once
#include "registry-server/database/listing.h"
#include "registry-server/http/router.h"

enum {
    VISIT_CATCH_UP_SECONDS = 10, /* Then the answer is 503, and the next request goes on. */
    VISIT_MAX_WORDS_BYTES = 512,
    VISIT_MAX_OFFSET = 1000 * 1000,
};

typedef struct {
    http_exchange *exchange;
    sw_arena *arena;
    sw_buf *out;      /* The response's body. */
    const char *base; /* What every link starts with. */
    database *db;     /* Up to date, and unchanging until the request ends. */
    database_registry registry;
    bool is_mirror;
} catalog_visit;

SW_MUST_CHECK bool visit_begin(http_exchange *exchange, catalog_visit *out, sw_error **err);
catalog_visit visit_without_database(http_exchange *exchange); /* For a page that reports a failure. */

/* The address of the registry as the visitor sees it, for commands to copy. */
const char *visit_registry_url(const catalog_visit *visit);

/* `q`, `sort` and the facets. The window is the caller's to set. */
SW_MUST_CHECK bool visit_parse_listing(const catalog_visit *visit, listing_query *out, sw_error **err);
/* `NAME` or `NAME@VERSION`, as a person would type either. */
SW_MUST_CHECK bool visit_find_release(const catalog_visit *visit, sw_str text, database_release *out, sw_error **err);
/* The hex of our links, or `RW...`. */
SW_MUST_CHECK bool visit_parse_key(const char *text, sw_public_key *out, sw_error **err);
/* `subject`, `publisher` and `before`. The limit is the caller's to set. */
SW_MUST_CHECK bool visit_parse_log_query(const catalog_visit *visit, database_log_query *out, sw_error **err);
