/* The frame around every page, and the small parts that several pages share. */
#pragma once
#include "format/support/html.h"
#include "registry-server/catalog/icon.h"
#include "registry-server/catalog/visit.h"

typedef enum { LAYOUT_OTHER, LAYOUT_FRONT, LAYOUT_SKILLS, LAYOUT_PUBLISHERS, LAYOUT_LOG } layout_section;

/* What is written between these two is the page's `main`. */
void layout_begin(const catalog_visit *visit, const char *title, layout_section section);
void layout_end(const catalog_visit *visit);

void layout_search_form(const catalog_visit *visit);
void layout_command(const catalog_visit *visit, const char *command); /* To copy. */
void layout_sentence(const catalog_visit *visit, const char *text);   /* Plain text, but for `code` in backticks. */
void layout_date(const catalog_visit *visit, int64_t time);
void layout_empty(const catalog_visit *visit, const char *text);
/* A table in a panel, up to its first row. Each heading that starts with "?" is left out on a phone. */
void layout_table_begin(const catalog_visit *visit, const char *caption, const char *const *headings);
void layout_table_end(const catalog_visit *visit);

/* `version` may be NULL, for the latest. */
void layout_skill_link(const catalog_visit *visit, const char *name, const char *version);
void layout_key_link(const catalog_visit *visit, const sw_public_key *key);
void layout_key_tile(const catalog_visit *visit, const sw_public_key *key);
void layout_kind_badges(const catalog_visit *visit, const char *kind, unsigned access);
void layout_skill_list(const catalog_visit *visit, const listing *found);

/* The window of the request's `page`, and links to its neighbours. */
SW_MUST_CHECK bool layout_parse_page(const catalog_visit *visit, size_t page_size, database_window *out,
                                     sw_error **err);
void layout_pager(const catalog_visit *visit, database_window window, size_t total);
/* The address of this request with one parameter changed, or with a NULL `value` left out, and no `page`. */
void layout_changed_address(const catalog_visit *visit, const char *name, const char *value);

const char *layout_count(const catalog_visit *visit, size_t count); /* "12,345" */
