/* The page of the log: all of it, or what concerns one name or key. */
#include "registry-server/catalog/layout.h"
#include "registry-server/catalog/log_table.h"
#include "registry-server/pages/pages.h"

enum { ENTRIES_ON_A_PAGE = 50 };

bool page_log(http_exchange *exchange, sw_error **err)
{
    catalog_visit visit;
    database_log_query query;
    if (!visit_begin(exchange, &visit, err) || !visit_parse_log_query(&visit, &query, err))
        return false;
    query.limit = ENTRIES_ON_A_PAGE;
    const char *about = query.signer ? sw_arena_text(visit.arena, sw_public_key_id(query.signer).text) : query.subject;
    const char *title = about ? sw_arena_format(visit.arena, "Log of %s", about) : "Log";
    const sw_checkpoint *checkpoint = &visit.registry.checkpoint;
    layout_begin(&visit, title, LAYOUT_LOG);
    SW_HTML(visit.out,
            "<div class=\"wrap stack\"><h1>%s</h1><p class=\"muted\">Every change to this registry, signed by whoever "
            "made it. Clients refuse a log that drops or alters an entry, and <code>swpm audit --log</code> checks "
            "all of it.</p>\n<dl class=\"panel facts\"><dt>Entries</dt><dd>%s</dd><dt>Epoch</dt><dd>%zu</dd>"
            "<dt>Root hash</dt><dd class=\"digest\"><code>%s</code></dd></dl>\n",
            title, layout_count(&visit, checkpoint->size), (size_t)checkpoint->epoch,
            sw_digest_hex(&checkpoint->root).text);
    if (!log_table_write(&visit, &query, err))
        return false;
    SW_HTML_MARKUP(visit.out, "</div>\n");
    layout_end(&visit);
    return true;
}
