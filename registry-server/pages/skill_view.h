/* One release as its pages show it: a heading with tabs, one tab's content, and a sidebar. */
#pragma once
#include "registry-server/catalog/layout.h"
#include "registry-server/database/contents.h"

typedef struct {
    catalog_visit visit;
    database_release release, latest;
    const char *name, *version;
    size_t version_count;
    const release_contents *contents; /* NULL on a mirror that lacks the package. */
} skill_view;

/* `text` is `NAME` or `NAME@VERSION`. */
SW_MUST_CHECK bool skill_view_open(http_exchange *exchange, sw_str text, skill_view *out, sw_error **err);
/* Both for any release, with a failure counted as the server's. */
SW_MUST_CHECK bool skill_view_open_contents(const skill_view *view, const sw_entry *entry, const release_contents **out,
                                            sw_error **err);
SW_MUST_CHECK bool skill_view_open_tree(const skill_view *view, const release_contents *contents, sw_tree **out,
                                        sw_error **err);

typedef bool skill_tab_function(const skill_view *view, sw_error **err);
skill_tab_function tab_instructions, tab_interface, tab_versions, tab_dependencies, tab_files, tab_changes, tab_history;

/* The whole page. `tab` is as in the address, or NULL for the first; `content`, unless NULL, stands in for its own. */
SW_MUST_CHECK bool skill_view_write(const skill_view *view, const char *tab, skill_tab_function *content,
                                    sw_error **err);
/* The halves of the sidebar. On a phone, and to a screen reader, the tab's content comes between them. */
void skill_sidebar_write_use(const skill_view *view);
void skill_sidebar_write_origin(const skill_view *view);

/* A Markdown file of the release, with its relative links leading to the others. False when it is too large. */
SW_MUST_CHECK bool skill_markdown_write(const skill_view *view, const char *path, sw_str text);
