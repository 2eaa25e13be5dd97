/* The tab with what a skill needs, and the skills that need it. */
#include "registry-server/database/labels.h"
#include "registry-server/pages/skill_view.h"

enum { SHOWN_DEPENDENTS = 20 };

static bool write_dependencies(const catalog_visit *visit, const sw_dependencies *dependencies, sw_error **err)
{
    SW_HTML_MARKUP(visit->out, "<h2>Depends on</h2>\n");
    if (dependencies->count == 0) {
        layout_empty(visit, "It needs no other skill.");
        return true;
    }
    layout_table_begin(visit, "Dependencies", (const char *[]){"Skill", "Versions", "Need", NULL});
    SW_EACH (dependency, dependencies) {
        size_t releases = 0; /* An optional one need not exist. */
        if (!database_count_releases(visit->db, dependency->name, &releases, err))
            return false;
        SW_HTML_MARKUP(visit->out, "<tr><th scope=\"row\">");
        if (releases > 0)
            layout_skill_link(visit, dependency->name, NULL);
        else
            SW_HTML(visit->out, "%s", dependency->name);
        SW_HTML(visit->out, "</th><td><code>%s</code></td><td class=\"muted\">%s</td></tr>\n", dependency->range,
                dependency->optional ? "optional" : "required");
    }
    layout_table_end(visit);
    return true;
}

static void write_requirements(sw_buf *out, const sw_strings *requirements)
{
    if (requirements->count == 0)
        return;
    SW_HTML_MARKUP(out, "<h2>Python packages</h2><ul class=\"panel points\">");
    SW_EACH (requirement, requirements)
        SW_HTML(out, "<li><code>%s</code></li>", *requirement);
    SW_HTML_MARKUP(out, "</ul>\n");
}

static bool write_dependents(const catalog_visit *visit, const char *name, sw_error **err)
{
    listing_query query = {.order = LISTING_BY_NAME, .window.limit = SHOWN_DEPENDENTS};
    SW_PUSH(visit->arena, &query.filters, (listing_filter){FACET_DEPENDS, name});
    listing found;
    if (!listing_find(visit->db, &query, visit->arena, &found, err))
        return false;
    SW_HTML_MARKUP(visit->out, "<div class=\"heading\"><h2>Used by</h2>");
    if (found.total > found.skills.count)
        SW_HTML(visit->out, "<a href=\"%p/search?depends=%p\">All %s dependents</a>", visit->base, name,
                layout_count(visit, found.total));
    SW_HTML_MARKUP(visit->out, "</div>\n");
    if (found.total > 0)
        layout_skill_list(visit, &found);
    else
        layout_empty(visit, "No skill's latest release depends on it.");
    return true;
}

bool tab_dependencies(const skill_view *view, sw_error **err)
{
    if (!write_dependencies(&view->visit, &view->release.entry->dependencies, err))
        return false;
    if (view->contents)
        write_requirements(view->visit.out, &view->contents->skill->requirements);
    return write_dependents(&view->visit, view->name, err);
}
