/* Writes the frame of a page, and its common parts. */
#include "registry-server/catalog/layout.h"
#include "format/support/clock.h"
#include "registry-server/catalog/assets.h"
#include "registry-server/database/labels.h"

enum { LISTED_DESCRIPTION_CHARACTERS = 300 };

void layout_search_form(const catalog_visit *visit)
{
    SW_HTML(visit->out, "<form class=\"search\" role=\"search\" action=\"%p/search\">", visit->base);
    icon_write(visit->out, "search");
    SW_HTML(visit->out,
            "<input type=\"search\" name=\"q\" value=\"%s\" aria-label=\"Search skills\" placeholder=\"Search skills\" "
            "autocapitalize=\"none\"><button>Search</button></form>\n",
            http_query(visit->exchange, "q"));
}

static void write_navigation(const catalog_visit *visit, layout_section current)
{
    static const struct {
        layout_section section;
        const char *path, *label;
    } links[] = {
        {LAYOUT_SKILLS, "/search", "Skills"},
        {LAYOUT_PUBLISHERS, "/publishers", "Publishers"},
        {LAYOUT_LOG, "/log", "Log"},
    };
    SW_HTML_MARKUP(visit->out, "<nav aria-label=\"Catalog\">");
    for (size_t i = 0; i < SW_COUNT(links); i++) {
        SW_HTML(visit->out, "<a href=\"%p%p\"", visit->base, links[i].path);
        if (links[i].section == current)
            SW_HTML_MARKUP(visit->out, " aria-current=\"true\"");
        SW_HTML(visit->out, ">%s</a>", links[i].label);
    }
    SW_HTML_MARKUP(visit->out, "</nav>");
}

void layout_begin(const catalog_visit *visit, const char *title, layout_section section)
{
    const char *base = visit->base;
    const char *version = assets_version(visit->exchange->site);
    const char *role = visit->is_mirror ? "mirror" : "registry";
    visit->exchange->content_type = "text/html; charset=utf-8";
    SW_HTML(visit->out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>%s · swpm %s</title>\n"
            "<link rel=\"stylesheet\" href=\"%p/assets/catalog.css?v=%s\">\n"
            "<link rel=\"icon\" href=\"%p/assets/favicon.svg?v=%s\">\n"
            "<script defer src=\"%p/assets/catalog.js?v=%s\"></script>\n</head>\n<body>\n",
            title, role, base, version, base, version, base, version);
    SW_HTML(visit->out,
            "<header class=\"banner\"><a class=\"skip\" href=\"#content\">Skip to content</a><div class=\"wrap\">"
            "<a class=\"brand\" href=\"%p/\"><img src=\"%p/assets/favicon.svg?v=%s\" alt=\"\" width=\"30\" "
            "height=\"30\">swpm <span>%s</span></a>\n",
            base, base, version, role);
    if (section != LAYOUT_FRONT)
        layout_search_form(visit);
    write_navigation(visit, section);
    SW_HTML_MARKUP(visit->out, "</div></header>\n<main id=\"content\">\n");
}

void layout_end(const catalog_visit *visit)
{
    SW_HTML_MARKUP(visit->out, "</main>\n");
    if (visit->db)
        SW_HTML(visit->out,
                "<footer><div class=\"wrap\"><p class=\"digest\">%s <code>%s</code></p>"
                "<p><a href=\"%p/checkpoint\">Signed checkpoint</a> · <a href=\"%p/api/v1/registry\">JSON API</a></p>"
                "</div></footer>\n",
                visit->is_mirror ? "A read-only mirror of registry" : "Registry",
                sw_digest_hex(&visit->registry.identity).text, visit->base, visit->base);
    SW_HTML_MARKUP(visit->out, "</body>\n</html>\n");
}

void layout_command(const catalog_visit *visit, const char *command)
{
    SW_HTML_MARKUP(visit->out, "<div class=\"command\"><code>");
    sw_str rest = sw_str_from(command);
    for (sw_str word; sw_str_next(&rest, ' ', &word);) /* So that lines break between words, and not at hyphens. */
        SW_HTML(visit->out, "<span>%.*s</span>%s", SW_STR_ARG(word), rest.length > 0 ? " " : "");
    SW_HTML_MARKUP(visit->out, "</code></div>\n");
}

void layout_sentence(const catalog_visit *visit, const char *text)
{
    sw_str rest = sw_str_from(text);
    sw_str plain;
    sw_str code;
    for (sw_str after; sw_str_cut(rest, '`', &plain, &after) && sw_str_cut(after, '`', &code, &after); rest = after)
        SW_HTML(visit->out, "%.*s<code>%.*s</code>", SW_STR_ARG(plain), SW_STR_ARG(code));
    sw_html_put_text(visit->out, rest);
}

void layout_date(const catalog_visit *visit, int64_t time)
{
    const sw_short_text text = sw_time_text(time);
    SW_HTML(visit->out, "<time datetime=\"%s\" title=\"%s\">%.*s</time>", text.text, text.text,
            (int)strcspn(text.text, "T"), text.text);
}

void layout_empty(const catalog_visit *visit, const char *text)
{
    SW_HTML(visit->out, "<p class=\"panel empty\">%s</p>\n", text);
}

void layout_table_begin(const catalog_visit *visit, const char *caption, const char *const *headings)
{
    SW_HTML(visit->out,
            "<div class=\"panel flush\"><div class=\"scroll\" tabindex=\"0\"><table>"
            "<caption class=\"unseen\">%s</caption>\n<thead><tr>",
            caption);
    for (const char *const *heading = headings; *heading; heading++) {
        const bool is_optional = **heading == '?';
        SW_HTML(visit->out, "<th scope=\"col\" class=\"%s\">%s</th>", is_optional ? "optional" : "",
                *heading + is_optional);
    }
    SW_HTML_MARKUP(visit->out, "</tr></thead>\n<tbody>\n");
}

void layout_table_end(const catalog_visit *visit)
{
    SW_HTML_MARKUP(visit->out, "</tbody></table></div></div>\n");
}

void layout_skill_link(const catalog_visit *visit, const char *name, const char *version)
{
    SW_HTML(visit->out, "<a href=\"%p/skills/%p%s%p\">%s%s%s</a>", visit->base, name, version ? "@" : "", version, name,
            version ? " " : "", version);
}

void layout_key_link(const catalog_visit *visit, const sw_public_key *key)
{
    SW_HTML(visit->out, "<a class=\"nowrap\" href=\"%p/publishers/%s\"><code>%s</code></a>", visit->base,
            label_publisher(key).text, sw_public_key_id(key).text);
}

void layout_key_tile(const catalog_visit *visit, const sw_public_key *key)
{
    icon_write_tile(visit->out, label_publisher(key).text, "key", NULL);
}

void layout_kind_badges(const catalog_visit *visit, const char *kind, unsigned access)
{
    SW_HTML(visit->out, "<span class=\"badge%s\">%s</span>", sw_equal(kind, "tool") ? " good" : "", kind);
    const sw_strings names = access ? label_access_names(visit->arena, access) : (sw_strings){0};
    SW_EACH (name, &names)
        SW_HTML(visit->out, " <span class=\"badge warning\"><span class=\"unseen\">asks for </span>%s</span>", *name);
}

void layout_skill_list(const catalog_visit *visit, const listing *found)
{
    SW_HTML_MARKUP(visit->out, "<ul class=\"skills panel flush\">\n");
    SW_EACH (skill, &found->skills) {
        const sw_entry *release = skill->release;
        SW_HTML_MARKUP(visit->out, "<li>");
        icon_write_tile(visit->out, release->subject, skill->icon, skill->color);
        SW_HTML_MARKUP(visit->out, "<div><h3>");
        layout_skill_link(visit, release->subject, NULL);
        SW_HTML(visit->out, " <span class=\"version\">%s</span></h3><p>", release->version);
        layout_sentence(visit,
                        sw_text_summary(visit->arena, sw_str_from(skill->description), LISTED_DESCRIPTION_CHARACTERS));
        SW_HTML_MARKUP(visit->out, "</p><p class=\"meta\">");
        layout_kind_badges(visit, skill->kind, skill->access);
        SW_HTML_MARKUP(visit->out, " <span>");
        if (skill->title)
            SW_HTML(visit->out, "<bdi>%s</bdi> · ", skill->title);
        layout_date(visit, release->logged_at);
        SW_HTML_MARKUP(visit->out, "</span></p></div></li>\n");
    }
    SW_HTML_MARKUP(visit->out, "</ul>\n");
}

bool layout_parse_page(const catalog_visit *visit, size_t page_size, database_window *out, sw_error **err)
{
    uint64_t page = 1;
    if (!http_query_number(visit->exchange, "page", 1, VISIT_MAX_OFFSET / page_size, &page, err))
        return false;
    *out = (database_window){.offset = (page - 1) * page_size, .limit = page_size};
    return true;
}

void layout_changed_address(const catalog_visit *visit, const char *name, const char *value)
{
    const char *separator = "?";
    SW_HTML(visit->out, "%p%p", visit->base, visit->exchange->path);
    SW_EACH (parameter, &visit->exchange->query.entries) {
        const char *kept = parameter->value;
        if (*kept && !sw_str_is(parameter->key, name) && !sw_str_is(parameter->key, "page")) {
            SW_HTML(visit->out, "%s%p=%p", separator, sw_arena_str(visit->arena, parameter->key), kept);
            separator = "&";
        }
    }
    if (value)
        SW_HTML(visit->out, "%s%p=%p", separator, name, value);
}

static void write_page_link(const catalog_visit *visit, size_t page, const char *relation, const char *label)
{
    SW_HTML(visit->out, "<a rel=\"%s\" href=\"", relation);
    layout_changed_address(visit, "page", sw_arena_format(visit->arena, "%zu", page));
    SW_HTML(visit->out, "\">%s</a>", label);
}

void layout_pager(const catalog_visit *visit, database_window window, size_t total)
{
    const size_t page = window.offset / window.limit + 1;
    const size_t last = total ? (total - 1) / window.limit + 1 : 1;
    if (page == 1 && last == 1)
        return;
    SW_HTML_MARKUP(visit->out, "<nav class=\"pages\" aria-label=\"Pages\">");
    if (page > 1)
        write_page_link(visit, SW_MIN(page - 1, last), "prev", "Previous");
    SW_HTML(visit->out, "<span>Page %s of %s</span>", layout_count(visit, page), layout_count(visit, last));
    if (page < last)
        write_page_link(visit, page + 1, "next", "Next");
    SW_HTML_MARKUP(visit->out, "</nav>\n");
}

const char *layout_count(const catalog_visit *visit, size_t count)
{
    const char *groups = "";
    for (; count >= 1000; count /= 1000)
        groups = sw_arena_format(visit->arena, ",%03zu%s", count % 1000, groups);
    return sw_arena_format(visit->arena, "%zu%s", count, groups);
}
