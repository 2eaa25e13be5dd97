/* The page that says why there is no page. */
#include "registry-server/catalog/layout.h"
#include "registry-server/pages/pages.h"

static const char *title_for(int status)
{
    if (status == 404)
        return "Not found";
    if (status == 503)
        return "One moment";
    return status < 500 ? "That request cannot be answered" : "Something went wrong";
}

static void write_sentence(const catalog_visit *visit, const char *text)
{
    SW_HTML_MARKUP(visit->out, "<p class=\"sentence digest\">");
    layout_sentence(visit, text);
    SW_HTML_MARKUP(visit->out, ".</p>");
}

void page_error(http_exchange *exchange, const sw_error *error)
{
    const catalog_visit visit = visit_without_database(exchange);
    SW_AUTO_FREE char *message = sw_error_text(error);
    layout_begin(&visit, title_for(exchange->status), LAYOUT_OTHER);
    SW_HTML(visit.out, "<div class=\"wrap stack center\"><h1>%s</h1>", title_for(exchange->status));
    write_sentence(&visit, message);
    if (error->hint)
        write_sentence(&visit, error->hint);
    sw_str name = sw_str_from(exchange->path);
    if (exchange->status == 404 && sw_str_take_prefix(&name, "/skills/")) {
        sw_str_cut(name, '@', &name, NULL);
        SW_HTML(visit.out, "<p><a href=\"%p/search?q=%p\">Search for skills like it</a></p>", visit.base,
                sw_arena_str(visit.arena, name));
    }
    SW_HTML(visit.out, "<p><a href=\"%p/search\">Browse all skills</a></p></div>\n", visit.base);
    layout_end(&visit);
}
