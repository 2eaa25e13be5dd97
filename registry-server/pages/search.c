/* The page of search results, which without words lists every skill. */
#include "format/support/text.h"
#include "registry-server/catalog/layout.h"
#include "registry-server/database/labels.h"
#include "registry-server/pages/pages.h"

enum { SKILLS_ON_A_PAGE = 20, CHOICES_OF_A_FILTER = 100 };

typedef struct {
    const char *value, *label;
} choice;

static const char *filter_value(const listing_query *query, const char *facet)
{
    SW_EACH (filter, &query->filters)
        if (sw_equal(filter->facet, facet))
            return filter->value;
    return NULL;
}

/* A `chosen` value that is not among `choices` joins them, so that the form says what the list shows. */
static void write_select(const catalog_visit *visit, const char *name, const char *label, const char *chosen,
                         const choice *choices)
{
    SW_HTML(visit->out, "<label>%s<select name=\"%s\">", label, name);
    bool is_offered = !chosen;
    for (const choice *option = choices; option->value; option++) {
        const bool is_chosen = sw_equal(option->value, chosen);
        is_offered = is_offered || is_chosen;
        SW_HTML(visit->out, "<option value=\"%s\"%s>%s</option>", option->value, is_chosen ? " selected" : "",
                option->label);
    }
    if (!is_offered)
        SW_HTML(visit->out, "<option value=\"%s\" selected>%s</option>", chosen, chosen);
    SW_HTML_MARKUP(visit->out, "</select></label>\n");
}

static int compare_labels(const void *a, const void *b)
{
    return strcmp(((const database_label *)a)->value, ((const database_label *)b)->value);
}

static bool write_label_select(const catalog_visit *visit, const listing_query *query, const char *facet,
                               const char *label, sw_error **err)
{
    database_labels labels;
    if (!database_list_labels(visit->db, facet, CHOICES_OF_A_FILTER, visit->arena, &labels, err))
        return false;
    SW_SORT(&labels, compare_labels);
    choice *choices = SW_ARENA_ARRAY(visit->arena, choice, labels.count + 2);
    choices[0] = (choice){"", "Any"};
    for (size_t i = 0; i < labels.count; i++)
        choices[i + 1] = (choice){labels.items[i].value, labels.items[i].value};
    if (labels.count > 0 || filter_value(query, facet))
        write_select(visit, facet, label, filter_value(query, facet), choices);
    return true;
}

static bool write_filters(const catalog_visit *visit, const listing_query *query, sw_error **err)
{
    static const choice kinds[] = {
        {"", "Any"}, {"instructions", "Instructions"}, {"tool", "Tool"}, {"data", "Data"}, {0}};
    static const choice access[] = {{"", "Anything"},
                                    {"none", "Nothing"},
                                    {"network", "Network"},
                                    {"files", "Files"},
                                    {"programs", "Programs"},
                                    {"secrets", "Secrets"},
                                    {0}};
    static const choice orders[] = {{"relevance", "Relevance"}, {"name", "Name"}, {"newest", "Newest"}, {0}};
    SW_HTML(visit->out, "<form class=\"panel filters\" action=\"%p/search\" aria-label=\"Filters\">\n", visit->base);
    const char *const kept[][2] = {{"q", query->words},
                                   {FACET_PUBLISHER, filter_value(query, FACET_PUBLISHER)},
                                   {FACET_DEPENDS, filter_value(query, FACET_DEPENDS)}};
    for (size_t i = 0; i < SW_COUNT(kept); i++)
        if (kept[i][1])
            SW_HTML(visit->out, "<input type=\"hidden\" name=\"%s\" value=\"%s\">", kept[i][0], kept[i][1]);
    write_select(visit, FACET_KIND, "Kind", filter_value(query, FACET_KIND), kinds);
    write_select(visit, FACET_ACCESS, "Asks for", filter_value(query, FACET_ACCESS), access);
    if (!write_label_select(visit, query, FACET_SCOPE, "Scope", err) ||
        !write_label_select(visit, query, FACET_TAG, "Tag", err))
        return false;
    write_select(visit, "sort", "Sort by", query->order == LISTING_BY_RELEVANCE ? NULL : orders[query->order].value,
                 query->words ? orders : orders + 1);
    SW_HTML_MARKUP(visit->out, "<button class=\"button\">Apply</button></form>\n");
    return true;
}

static void write_applied_filters(const catalog_visit *visit, const listing_query *query)
{
    if (query->filters.count == 0)
        return;
    SW_HTML_MARKUP(visit->out, "<p class=\"meta\">");
    SW_EACH (filter, &query->filters) {
        sw_public_key key;
        const bool is_key = sw_equal(filter->facet, FACET_PUBLISHER) && visit_parse_key(filter->value, &key, NULL);
        SW_HTML_MARKUP(visit->out, "<a class=\"badge good\" href=\"");
        layout_changed_address(visit, filter->facet, NULL);
        SW_HTML(visit->out,
                "\"><span class=\"unseen\">Remove the filter </span>%s: <bdi>%s</bdi> "
                "<span aria-hidden=\"true\">×</span></a> ",
                filter->facet, is_key ? sw_public_key_id(&key).text : filter->value);
    }
    SW_HTML_MARKUP(visit->out, "</p>\n");
}

static void write_results(const catalog_visit *visit, const listing_query *query, const listing *found)
{
    SW_HTML(visit->out, "<section class=\"stack tight\"><div class=\"heading\"><h2>%s skill%s</h2>",
            layout_count(visit, found->total), sw_plural(found->total));
    if (found->corrected)
        SW_HTML(visit->out, "<p class=\"muted\">Understood as <strong>%s</strong></p>", found->corrected);
    SW_HTML_MARKUP(visit->out, "</div>\n");
    write_applied_filters(visit, query);
    if (found->skills.count > 0)
        layout_skill_list(visit, found);
    else if (found->total > 0)
        layout_empty(visit, "The list ends before this page.");
    else
        layout_empty(visit, query->filters.count ? "No skill matches. Try it with fewer filters."
                                                 : "No skill matches. Try other words for what it should do.");
    layout_pager(visit, query->window, found->total);
    SW_HTML_MARKUP(visit->out, "</section>\n");
}

bool page_search(http_exchange *exchange, sw_error **err)
{
    catalog_visit visit;
    listing_query query;
    listing found;
    if (!visit_begin(exchange, &visit, err) || !visit_parse_listing(&visit, &query, err) ||
        !layout_parse_page(&visit, SKILLS_ON_A_PAGE, &query.window, err) ||
        !listing_find(visit.db, &query, visit.arena, &found, err))
        return false;
    const char *title = query.words ? sw_arena_format(visit.arena, "Results for “%s”", query.words) : "Skills";
    layout_begin(&visit, title, LAYOUT_SKILLS);
    SW_HTML(visit.out, "<div class=\"wrap stack\"><h1>%s</h1><div class=\"columns filtered\">\n", title);
    if (!write_filters(&visit, &query, err))
        return false;
    write_results(&visit, &query, &found);
    SW_HTML_MARKUP(visit.out, "</div></div>\n");
    layout_end(&visit);
    return true;
}
