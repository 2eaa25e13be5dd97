/* The page of a skill: what is above and around its tabs. */
#include "format/name.h"
#include "format/support/text.h"
#include "registry-server/database/labels.h"
#include "registry-server/database/summary.h"
#include "registry-server/pages/pages.h"
#include "registry-server/pages/skill_view.h"

typedef struct {
    const char *name, *label;
    skill_tab_function *write;
    bool needs_package, is_wide;
} skill_tab;

static const skill_tab TABS[] = {
    {"instructions", "Instructions", tab_instructions, .needs_package = true},
    {"interface", "Interface", tab_interface, .needs_package = true},
    {"versions", "Versions", tab_versions, .needs_package = false},
    {"dependencies", "Dependencies", tab_dependencies, .needs_package = false},
    {"files", "Files", tab_files, .needs_package = true, .is_wide = true},
    {"changes", "Changes", tab_changes, .needs_package = true, .is_wide = true},
    {"history", "History", tab_history, .is_wide = true},
};

bool skill_view_open_contents(const skill_view *view, const sw_entry *entry, const release_contents **out,
                              sw_error **err)
{
    release_contents *contents = SW_ARENA_NEW(view->visit.arena, release_contents);
    *out = contents;
    return contents_open(view->visit.db, entry, NULL, view->visit.arena, contents, err) ||
           http_blame_server(view->visit.exchange);
}

bool skill_view_open_tree(const skill_view *view, const release_contents *contents, sw_tree **out, sw_error **err)
{
    return contents_open_tree(contents, view->visit.arena, out, err) || http_blame_server(view->visit.exchange);
}

bool skill_view_open(http_exchange *exchange, sw_str text, skill_view *out, sw_error **err)
{
    *out = (skill_view){0};
    const catalog_visit *visit = &out->visit;
    if (!visit_begin(exchange, &out->visit, err) || !visit_find_release(visit, text, &out->release, err))
        return false;
    out->name = out->release.entry->subject;
    out->version = out->release.entry->version;
    return database_find_release(visit->db, out->name, NULL, visit->arena, &out->latest, err) &&
           database_count_releases(visit->db, out->name, &out->version_count, err) &&
           (!out->release.present || skill_view_open_contents(out, out->release.entry, &out->contents, err));
}

static void write_about(const skill_view *view, const sw_skill *skill)
{
    const catalog_visit *visit = &view->visit;
    SW_HTML_MARKUP(visit->out, "<p>");
    layout_sentence(visit, sw_text_summary(visit->arena, sw_str_from(skill->description), SUMMARY_MAX_DESCRIPTION));
    SW_HTML_MARKUP(visit->out, "</p><p class=\"meta\">");
    layout_kind_badges(visit, label_kind(skill), label_access(skill));
    const sw_strings tags = label_tags(visit->arena, skill);
    SW_EACH (tag, &tags)
        SW_HTML(visit->out, " <a class=\"badge\" href=\"%p/search?tag=%p\">#%s</a>", visit->base, *tag, *tag);
    SW_HTML_MARKUP(visit->out, "</p>");
}

/* The name comes first and the card's title second: the title is anyone's to choose. */
static void write_identity(const skill_view *view)
{
    const catalog_visit *visit = &view->visit;
    const sw_skill *skill = view->contents ? view->contents->skill : NULL;
    const json_t *card = skill ? skill->card : NULL;
    const sw_str scope = sw_name_scope(view->name);
    SW_HTML_MARKUP(visit->out, "<div class=\"identity\">");
    icon_write_tile(visit->out, view->name, sw_json_text(card, "icon"), sw_json_text(card, "color"));
    SW_HTML_MARKUP(visit->out, "<div class=\"stack tight\"><div><h1>");
    if (scope.length > 0)
        SW_HTML(visit->out, "<a class=\"scope\" href=\"%p/search?scope=%.*s\">%.*s/</a>", visit->base,
                SW_STR_ARG(scope), SW_STR_ARG(scope));
    SW_HTML(visit->out, "%s <span class=\"version\">%s</span></h1>", sw_name_base(view->name), view->version);
    if (sw_json_text(card, "title"))
        SW_HTML(visit->out, "<p class=\"muted\">%s</p>",
                sw_text_summary(visit->arena, sw_str_from(sw_json_text(card, "title")), SUMMARY_MAX_LABEL));
    SW_HTML_MARKUP(visit->out, "</div>");
    if (skill)
        write_about(view, skill);
    SW_HTML_MARKUP(visit->out, "</div></div>\n");
}

static bool is_offered(const skill_view *view, const skill_tab *tab)
{
    return view->contents || !tab->needs_package;
}

static void write_tabs(const skill_view *view, const skill_tab *current)
{
    const catalog_visit *visit = &view->visit;
    SW_HTML_MARKUP(visit->out, "<nav class=\"tabs\" aria-label=\"This skill\">");
    for (const skill_tab *tab = TABS; tab < TABS + SW_COUNT(TABS); tab++) {
        if (!is_offered(view, tab))
            continue;
        SW_HTML(visit->out, "<a href=\"%p/skills/%p@%p?tab=%s\"", visit->base, view->name, view->version, tab->name);
        if (tab == current)
            SW_HTML_MARKUP(visit->out, " aria-current=\"page\"");
        SW_HTML(visit->out, ">%s", tab->label);
        if (tab->write == tab_versions || tab->write == tab_files)
            SW_HTML(visit->out, " <span class=\"badge\">%s</span>",
                    layout_count(visit, tab->write == tab_files ? view->contents->files.count : view->version_count));
        SW_HTML_MARKUP(visit->out, "</a>");
    }
    SW_HTML_MARKUP(visit->out, "</nav>\n");
}

static void write_withdrawal(const catalog_visit *visit, const database_release *release)
{
    const bool is_revoked = release->state == SW_RELEASE_REVOKED;
    SW_HTML(visit->out, "<p class=\"notice %s\"><strong>This release was %s on ", is_revoked ? "danger" : "warning",
            sw_release_state_name(release->state));
    layout_date(visit, release->cause->logged_at);
    SW_HTML(visit->out, "%s.</strong> %s",
            release->cause->kind == SW_LOG_KEY_REVOKE ? ", with the key that signed it" : "",
            is_revoked ? "swpm neither installs nor runs it." : "Only projects that have locked it still install it.");
    if (release->cause->reason)
        SW_HTML(visit->out, " Reason: <bdi>%s</bdi>", release->cause->reason);
    SW_HTML_MARKUP(visit->out, "</p>\n");
}

static void write_notices(const skill_view *view)
{
    const catalog_visit *visit = &view->visit;
    if (view->release.state != SW_RELEASE_LIVE)
        write_withdrawal(visit, &view->release);
    if (!view->release.present)
        SW_HTML(visit->out, "<p class=\"notice warning\">%s</p>\n",
                visit->is_mirror ? "This release is not mirrored here: the log has it, but its package was not copied."
                                 : "The package of this release is missing or damaged.");
    if (view->latest.entry->position != view->release.entry->position && view->latest.state == SW_RELEASE_LIVE) {
        SW_HTML_MARKUP(visit->out, "<p class=\"notice\">The latest release is ");
        layout_skill_link(visit, view->name, view->latest.entry->version);
        SW_HTML_MARKUP(visit->out, ".</p>\n");
    }
}

static const skill_tab *find_tab(const skill_view *view, const char *name)
{
    for (const skill_tab *tab = TABS; tab < TABS + SW_COUNT(TABS); tab++)
        if (is_offered(view, tab) && (!name || sw_equal(name, tab->name)))
            return tab;
    return NULL;
}

bool skill_view_write(const skill_view *view, const char *tab, skill_tab_function *content, sw_error **err)
{
    const catalog_visit *visit = &view->visit;
    const skill_tab *current = find_tab(view, tab);
    if (!current)
        return sw_error_raise(err, SW_FAILED, "not_found", "`%s` %s has no `%s` here", view->name, view->version, tab);
    layout_begin(visit, sw_arena_format(visit->arena, "%s %s · %s", view->name, view->version, current->label),
                 LAYOUT_OTHER);
    SW_HTML_MARKUP(visit->out, "<div class=\"masthead\"><div class=\"wrap\">");
    write_identity(view);
    write_tabs(view, current);
    SW_HTML_MARKUP(visit->out, "</div></div>\n<div class=\"wrap stack\">\n");
    write_notices(view);
    if (!current->is_wide) {
        SW_HTML_MARKUP(visit->out, "<div class=\"columns release\">");
        skill_sidebar_write_use(view);
    }
    SW_HTML_MARKUP(visit->out, "<div class=\"stack\">\n");
    if (!(content ? content : current->write)(view, err))
        return false;
    SW_HTML_MARKUP(visit->out, "</div>");
    if (!current->is_wide) {
        skill_sidebar_write_origin(view);
        SW_HTML_MARKUP(visit->out, "</div>");
    }
    SW_HTML_MARKUP(visit->out, "</div>\n");
    layout_end(visit);
    return true;
}

bool page_skill(http_exchange *exchange, sw_error **err)
{
    skill_view view;
    return skill_view_open(exchange, sw_str_from(exchange->rest), &view, err) &&
           skill_view_write(&view, http_query(exchange, "tab"), NULL, err);
}
