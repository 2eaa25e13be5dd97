/* The tab with who may publish a skill, and all that the log says of it. */
#include "keys/registry/reader.h"
#include "registry-server/catalog/log_table.h"
#include "registry-server/pages/skill_view.h"

enum { NEWEST_ENTRIES = 50 };

/* Ownership follows from signatures, scopes and rotations: the reader works it out, as it does for clients. */
static bool write_owners(const catalog_visit *visit, const char *name, sw_error **err)
{
    const sw_reader_options options = {.fetch = sw_registry_fetch_folder, .user = &visit->db->registry_fd};
    SW_AUTO(sw_reader) reader = NULL;
    sw_owners owners = {0};
    if (!sw_reader_open(&options, &reader, err) || !sw_reader_owners(reader, name, &owners, err))
        return http_blame_server(visit->exchange);
    SW_HTML_MARKUP(visit->out, "<h2>Owners</h2>\n");
    layout_table_begin(visit, "Keys that may publish this skill", (const char *[]){"Key", "Owns", NULL});
    SW_EACH (owner, &owners) {
        SW_HTML_MARKUP(visit->out, "<tr><th scope=\"row\">");
        layout_key_link(visit, &owner->key);
        SW_HTML(visit->out, "</th><td>%s</td></tr>\n", owner->through_scope ? "Its whole scope" : "This name");
    }
    layout_table_end(visit);
    return true;
}

bool tab_history(const skill_view *view, sw_error **err)
{
    const database_log_query query = {.subject = view->name, .before = UINT64_MAX, .limit = NEWEST_ENTRIES};
    if (!write_owners(&view->visit, view->name, err))
        return false;
    SW_HTML_MARKUP(view->visit.out, "<h2>Log</h2>\n");
    return log_table_write(&view->visit, &query, err);
}
