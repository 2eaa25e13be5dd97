/* The tab with a skill's releases and their states. */
#include "format/support/text.h"
#include "registry-server/pages/skill_view.h"

enum { VERSIONS_ON_A_PAGE = 50 };

static void write_state(const skill_view *view, const database_release *release)
{
    sw_buf *out = view->visit.out;
    if (release->state != SW_RELEASE_LIVE)
        SW_HTML(out, "<span class=\"badge %s\">%s</span> <span class=\"muted digest\">%s</span>",
                release->state == SW_RELEASE_REVOKED ? "danger" : "warning", sw_release_state_name(release->state),
                release->cause->reason);
    else if (!release->present)
        SW_HTML(out, "<span class=\"badge\">%s</span>", view->visit.is_mirror ? "not mirrored" : "unavailable");
    else if (release->entry->position == view->latest.entry->position)
        SW_HTML_MARKUP(out, "<span class=\"badge good\">latest</span>");
    else
        SW_HTML_MARKUP(out, "<span class=\"badge\">live</span>");
}

bool tab_versions(const skill_view *view, sw_error **err)
{
    const catalog_visit *visit = &view->visit;
    database_window window;
    database_releases releases;
    if (!layout_parse_page(visit, VERSIONS_ON_A_PAGE, &window, err) ||
        !database_list_releases(visit->db, view->name, NULL, window, visit->arena, &releases, err))
        return false;
    layout_table_begin(visit, "Versions, highest first",
                       (const char *[]){"Version", "State", "Published", "?Signed by", "?Size", NULL});
    SW_EACH (release, &releases) {
        const sw_entry *entry = release->entry;
        SW_HTML(visit->out, "<tr><th scope=\"row\"><a href=\"%p/skills/%p@%p\">%s</a></th><td>", visit->base,
                view->name, entry->version, entry->version);
        write_state(view, release);
        SW_HTML_MARKUP(visit->out, "</td><td>");
        layout_date(visit, entry->logged_at);
        SW_HTML_MARKUP(visit->out, "</td><td class=\"optional\">");
        layout_key_link(visit, &entry->signer);
        SW_HTML(visit->out, "</td><td class=\"optional nowrap\">%s</td></tr>\n",
                sw_size_text(entry->package_size).text);
    }
    layout_table_end(visit);
    layout_pager(visit, window, view->version_count);
    return true;
}
