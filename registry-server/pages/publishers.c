/* The page that lists publishers. */
#include "registry-server/catalog/layout.h"
#include "registry-server/database/labels.h"
#include "registry-server/pages/pages.h"

enum { PUBLISHERS_ON_A_PAGE = 50 };

static bool write_table(const catalog_visit *visit, const database_labels *publishers, size_t first, sw_error **err)
{
    layout_table_begin(visit, "Publishers", (const char *[]){"Publisher", "?Public key", "Skills", NULL});
    for (size_t i = first; i < publishers->count; i++) {
        sw_public_key key;
        if (!visit_parse_key(publishers->items[i].value, &key, err))
            return false;
        SW_HTML_MARKUP(visit->out, "<tr class=\"middle\"><th scope=\"row\"><span class=\"signer\">");
        layout_key_tile(visit, &key);
        layout_key_link(visit, &key);
        SW_HTML(visit->out, "</span></th><td class=\"optional muted digest\"><code>%s</code></td><td>%s</td></tr>\n",
                sw_public_key_text(&key).text, layout_count(visit, publishers->items[i].count));
    }
    layout_table_end(visit);
    return true;
}

bool page_publishers(http_exchange *exchange, sw_error **err)
{
    catalog_visit visit;
    database_window window;
    database_labels publishers;
    size_t total = 0;
    if (!visit_begin(exchange, &visit, err) || !layout_parse_page(&visit, PUBLISHERS_ON_A_PAGE, &window, err) ||
        !database_count_labels(visit.db, FACET_PUBLISHER, NULL, &total, err) ||
        !database_list_labels(visit.db, FACET_PUBLISHER, window.offset + window.limit, visit.arena, &publishers, err))
        return false;
    layout_begin(&visit, "Publishers", LAYOUT_PUBLISHERS);
    SW_HTML_MARKUP(visit.out, "<div class=\"wrap stack\"><h1>Publishers</h1><p class=\"muted\">There are no accounts: "
                              "a publisher is the key that signs its releases.</p>\n");
    if (publishers.count <= window.offset)
        layout_empty(&visit, "There is nobody to list here.");
    else if (!write_table(&visit, &publishers, window.offset, err))
        return false;
    layout_pager(&visit, window, total);
    SW_HTML_MARKUP(visit.out, "</div>\n");
    layout_end(&visit);
    return true;
}
