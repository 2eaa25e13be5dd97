/* The page of one key: what became of it, the skills whose latest release it signed, and what it has done. */
#include "format/support/text.h"
#include "registry-server/catalog/layout.h"
#include "registry-server/catalog/log_table.h"
#include "registry-server/database/labels.h"
#include "registry-server/pages/pages.h"

enum { NEWEST_SKILLS = 10, NEWEST_ENTRIES = 20, ENTRIES_ABOUT_A_KEY = 100 };

static bool write_fate(const catalog_visit *visit, const sw_public_key *key, sw_error **err)
{
    const database_log_query query = {
        .subject = sw_subject_of_key(visit->arena, key), .before = UINT64_MAX, .limit = ENTRIES_ABOUT_A_KEY};
    sw_entries entries;
    if (!database_list_entries(visit->db, &query, visit->arena, &entries, err))
        return false;
    SW_EACH (item, &entries) {
        const sw_entry *entry = *item;
        if (entry->kind == SW_LOG_KEY_REVOKE) {
            SW_HTML(visit->out,
                    "<p class=\"notice danger\"><strong>This key is revoked</strong>, and so is every release that it "
                    "signed. Reason: <bdi>%s</bdi></p>\n",
                    entry->reason);
        } else if (entry->kind == SW_LOG_KEY_ROTATE) {
            SW_HTML_MARKUP(visit->out, "<p class=\"notice\">This key has handed all that it owned to ");
            layout_key_link(visit, &entry->key);
            SW_HTML_MARKUP(visit->out, ".</p>\n");
        }
    }
    return true;
}

static bool write_skills(const catalog_visit *visit, const sw_public_key *key, sw_error **err)
{
    const sw_digest_text hex = label_publisher(key);
    listing_query query = {.order = LISTING_NEWEST_FIRST, .window.limit = NEWEST_SKILLS};
    SW_PUSH(visit->arena, &query.filters, (listing_filter){FACET_PUBLISHER, hex.text});
    listing found;
    if (!listing_find(visit->db, &query, visit->arena, &found, err))
        return false;
    if (found.total == 0)
        return true;
    SW_HTML(
        visit->out,
        "<div class=\"heading\"><h2>%s skill%s</h2><a href=\"%p/search?publisher=%s\">All by this publisher</a></div>",
        layout_count(visit, found.total), sw_plural(found.total), visit->base, hex.text);
    layout_skill_list(visit, &found);
    return true;
}

bool page_publisher(http_exchange *exchange, sw_error **err)
{
    catalog_visit visit;
    sw_public_key key;
    if (!visit_begin(exchange, &visit, err) || !visit_parse_key(exchange->rest, &key, err))
        return false;
    const char *title = sw_arena_format(visit.arena, "Publisher %s", sw_public_key_id(&key).text);
    layout_begin(&visit, title, LAYOUT_PUBLISHERS);
    SW_HTML_MARKUP(visit.out, "<div class=\"wrap stack\"><div class=\"identity\">");
    layout_key_tile(&visit, &key);
    SW_HTML(visit.out,
            "<div class=\"stack tight\"><h1>%s</h1><p class=\"muted digest\"><code>%s</code></p></div></div>\n", title,
            sw_public_key_text(&key).text);
    if (!write_fate(&visit, &key, err) || !write_skills(&visit, &key, err))
        return false;
    SW_HTML_MARKUP(visit.out, "<h2>Activity</h2>\n");
    if (!log_table_write(&visit, &(database_log_query){.signer = &key, .before = UINT64_MAX, .limit = NEWEST_ENTRIES},
                         err))
        return false;
    SW_HTML_MARKUP(visit.out, "</div>\n");
    layout_end(&visit);
    return true;
}
