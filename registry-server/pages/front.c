/* The front page: search, what is new, and how to start using the registry. */
#include "format/support/text.h"
#include "registry-server/catalog/layout.h"
#include "registry-server/database/labels.h"
#include "registry-server/pages/pages.h"

enum { NEWEST_SKILLS = 8, COMMONEST_LABELS = 20 };

static void write_hero(const catalog_visit *visit, size_t skills, size_t publishers)
{
    const size_t entries = visit->registry.checkpoint.size;
    SW_HTML_MARKUP(visit->out, "<div class=\"hero\"><div class=\"wrap\"><h1>Skills for your agents</h1>"
                               "<p>Every release is signed by its publisher, recorded in a log that cannot be "
                               "rewritten unnoticed, and checked again when you install it.</p>");
    layout_search_form(visit);
    SW_HTML(visit->out,
            "<ul class=\"figures\"><li><strong>%s</strong> skill%s</li><li><strong>%s</strong> publisher%s</li>"
            "<li><strong>%s</strong> log %s</li></ul></div></div>\n",
            layout_count(visit, skills), sw_plural(skills), layout_count(visit, publishers), sw_plural(publishers),
            layout_count(visit, entries), entries == 1 ? "entry" : "entries");
}

static void write_first_steps(const catalog_visit *visit)
{
    SW_HTML(visit->out, "<section class=\"stack tight\" id=\"start\"><h2>Use this %s</h2>",
            visit->is_mirror ? "mirror" : "registry");
    layout_command(visit, sw_arena_format(visit->arena, "swpm registry add team %s --id %s",
                                          sw_text_shell_word(visit->arena, visit_registry_url(visit)),
                                          sw_digest_hex(&visit->registry.identity).text));
    SW_HTML_MARKUP(visit->out, "<p class=\"muted\">swpm checks all that it fetches against this identity. Compare it "
                               "with one that you got from the registry's operator.</p></section>\n");
    if (visit->is_mirror)
        return;
    SW_HTML_MARKUP(visit->out, "<section class=\"stack tight\"><h2>Publish a skill</h2>");
    layout_command(visit, "swpm publish --registry team");
    SW_HTML_MARKUP(visit->out, "</section>\n");
}

static bool write_labels(const catalog_visit *visit, const char *facet, const char *heading, sw_error **err)
{
    database_labels labels;
    if (!database_list_labels(visit->db, facet, COMMONEST_LABELS, visit->arena, &labels, err))
        return false;
    if (labels.count == 0)
        return true;
    SW_HTML(visit->out, "<section class=\"stack tight\"><h2>%s</h2><p class=\"meta\">", heading);
    SW_EACH (label, &labels)
        SW_HTML(visit->out, "<a class=\"badge good\" href=\"%p/search?%s=%p\"><bdi>%s</bdi> · %s</a> ", visit->base,
                facet, label->value, label->value, layout_count(visit, label->count));
    SW_HTML_MARKUP(visit->out, "</p></section>\n");
    return true;
}

bool page_front(http_exchange *exchange, sw_error **err)
{
    catalog_visit visit;
    listing newest;
    size_t publishers = 0;
    const listing_query query = {.order = LISTING_NEWEST_FIRST, .window.limit = NEWEST_SKILLS};
    if (!visit_begin(exchange, &visit, err) || !listing_find(visit.db, &query, visit.arena, &newest, err) ||
        !database_count_labels(visit.db, FACET_PUBLISHER, NULL, &publishers, err))
        return false;
    layout_begin(&visit, "Skills for your agents", LAYOUT_FRONT);
    write_hero(&visit, newest.total, publishers);
    SW_HTML(visit.out,
            "<div class=\"wrap columns\"><section class=\"stack tight\"><div class=\"heading\"><h2>Just published</h2>"
            "<a href=\"%p/search\">All skills</a></div>\n",
            visit.base);
    if (newest.total > 0)
        layout_skill_list(&visit, &newest);
    else
        layout_empty(&visit, "There are no skills here yet.");
    SW_HTML_MARKUP(visit.out, "</section>\n<aside class=\"stack\" aria-label=\"Getting started\">\n");
    write_first_steps(&visit);
    if (!write_labels(&visit, FACET_SCOPE, "Scopes", err) || !write_labels(&visit, FACET_TAG, "Tags", err))
        return false;
    SW_HTML_MARKUP(visit.out, "</aside></div>\n");
    layout_end(&visit);
    return true;
}
