/* Beside a skill's tabs: how to install it, what it asks for, who signed it and where it says that it came from. */
#include "format/support/text.h"
#include "keys/registry/files.h"
#include "registry-server/pages/skill_view.h"

enum { SHOWN_COMMIT_DIGITS = 12, SHOWN_FACT_CHARACTERS = 160 };

static void begin_section(sw_buf *out, const char *heading)
{
    SW_HTML(out, "<section class=\"stack tight\"><h2>%s</h2>", heading);
}

static void write_install(const skill_view *view)
{
    const catalog_visit *visit = &view->visit;
    const bool is_latest = view->release.entry->position == view->latest.entry->position;
    const bool needs_version = !is_latest || strchr(view->version, '-');
    begin_section(visit->out, "Install");
    layout_command(visit, sw_arena_format(visit->arena, "swpm install %s%s%s", view->name, needs_version ? "@" : "",
                                          needs_version ? view->version : ""));
    SW_HTML(visit->out,
            "<p class=\"muted\">New here? <a href=\"%p/#start\">Add this registry</a> first.</p></section>\n",
            visit->base);
}

/* `value` may be NULL. */
static void write_point(sw_buf *out, const char *icon, const char *words, const char *value)
{
    SW_HTML_MARKUP(out, "<li>");
    icon_write(out, icon);
    SW_HTML(out, "<span>%s", words);
    if (value)
        SW_HTML(out, " <code>%s</code>", value);
    SW_HTML_MARKUP(out, "</span></li>");
}

static void write_requests(sw_buf *out, const sw_skill *skill, sw_arena *arena)
{
    begin_section(out, "Asks for");
    SW_HTML_MARKUP(out, "<ul class=\"points\">");
    const size_t without_any = out->length;
    if (skill->permissions.network)
        write_point(out, "network", "The network", NULL);
    SW_EACH (path, &skill->permissions.read)
        write_point(out, "folder", "Reading", *path);
    SW_EACH (path, &skill->permissions.write)
        write_point(out, "pencil", "Writing", *path);
    SW_EACH (program, &skill->permissions.exec)
        write_point(out, "terminal", "Running", *program);
    SW_EACH (variable, &skill->env_vars)
        write_point(out, "key", variable->required ? "Secret" : "Optional secret", variable->name);
    const sw_strings tools = sw_json_to_strings(arena, json_object_get(skill->extra, "allowed-tools"));
    if (tools.count > 0)
        write_point(out, "bolt", "An agent's tools, with no question:", sw_strings_join(arena, &tools, ", "));
    if (out->length == without_any)
        write_point(out, "check", "No permission and no secret", NULL);
    if (skill->destructive)
        write_point(out, "warning", "Confirmation of each call, as its effects are destructive", NULL);
    SW_HTML(out, "</ul><p class=\"muted\">%s</p></section>\n",
            skill->entry_kind == SW_ENTRY_NONE
                ? "An agent that follows its instructions acts with that agent's own permissions."
                : "When swpm runs it, it gets only what you grant.");
}

static void write_fact(const catalog_visit *visit, const char *term, const char *text)
{
    if (text && *text)
        SW_HTML(visit->out, "<dt>%s</dt><dd>%s</dd>", term,
                sw_text_summary(visit->arena, sw_str_from(text), SHOWN_FACT_CHARACTERS));
}

static void write_publisher(const skill_view *view)
{
    const catalog_visit *visit = &view->visit;
    const sw_entry *entry = view->release.entry;
    begin_section(visit->out, "Publisher");
    SW_HTML_MARKUP(visit->out, "<div class=\"signer\">");
    layout_key_tile(visit, &entry->signer);
    SW_HTML_MARKUP(visit->out, "<p>Signed by ");
    layout_key_link(visit, &entry->signer);
    SW_HTML(visit->out, "<br><a href=\"%p/log?before=%zu\">Log entry %zu</a>, ", visit->base,
            (size_t)entry->position + 1, (size_t)entry->position);
    layout_date(visit, entry->logged_at);
    SW_HTML_MARKUP(visit->out, "</p></div>");
    const json_t *issuer = view->contents ? view->contents->skill->issuer : NULL;
    if (json_object_size(issuer) > 0) {
        SW_HTML_MARKUP(visit->out,
                       "<p class=\"muted\">It claims this issuer, which nothing verifies:</p><dl class=\"facts\">");
        write_fact(visit, "Name", sw_json_text(issuer, "name"));
        write_fact(visit, "Group", sw_json_text(issuer, "org"));
        write_fact(visit, "GitHub", sw_json_text(issuer, "github"));
        SW_HTML_MARKUP(visit->out, "</dl>");
    }
    SW_HTML_MARKUP(visit->out, "</section>\n");
}

static void write_provenance(const catalog_visit *visit, const sw_provenance *provenance)
{
    begin_section(visit->out, "Provenance");
    if (!provenance->repository && !provenance->commit) {
        SW_HTML_MARKUP(visit->out, "<p class=\"muted\">It was not built from a git commit.</p></section>\n");
        return;
    }
    SW_HTML_MARKUP(visit->out, "<dl class=\"facts\">");
    if (sw_html_is_safe_link(sw_str_from(provenance->repository)))
        SW_HTML(visit->out, "<dt>Source</dt><dd><a rel=\"nofollow ugc noopener\" href=\"%s\">%s</a></dd>",
                provenance->repository, provenance->repository);
    else
        write_fact(visit, "Source", provenance->repository);
    if (provenance->commit)
        SW_HTML(visit->out, "<dt>Commit</dt><dd><code title=\"%s\">%.*s</code>", provenance->commit,
                SW_STR_ARG(sw_str_slice(sw_str_from(provenance->commit), 0, SHOWN_COMMIT_DIGITS)));
    if (provenance->commit && provenance->dirty)
        SW_HTML_MARKUP(visit->out, " <span class=\"badge warning\">with changes</span>");
    if (provenance->commit)
        SW_HTML_MARKUP(visit->out, "</dd>");
    write_fact(visit, "Folder", provenance->folder);
    SW_HTML_MARKUP(visit->out, "</dl><p class=\"muted\">On the publisher's word. <code>swpm audit --rebuild</code> "
                               "puts it to the test.</p></section>\n");
}

static void write_package(const skill_view *view)
{
    const catalog_visit *visit = &view->visit;
    const sw_entry *entry = view->release.entry;
    begin_section(visit->out, "Package");
    SW_HTML_MARKUP(visit->out, "<dl class=\"facts\">");
    if (view->contents) {
        write_fact(visit, "Licence", view->contents->skill->license);
        write_fact(visit, "Unpacked", sw_size_text(view->contents->release.unpacked_size).text);
    }
    if (view->contents && view->release.state != SW_RELEASE_REVOKED)
        SW_HTML(visit->out, "<dt>Download</dt><dd><a href=\"%p/%p\" download=\"%s\">Signed package, %s</a></dd>",
                visit->base, sw_package_path(&entry->package_digest).text,
                sw_package_file_name(visit->arena, view->name, view->version), sw_size_text(entry->package_size).text);
    SW_HTML(visit->out, "<dt>Content</dt><dd class=\"digest\"><code>%s</code></dd></dl></section>\n",
            sw_content_digest_text(&entry->content_digest).text);
}

void skill_sidebar_write_use(const skill_view *view)
{
    if (!view->contents)
        return;
    SW_HTML_MARKUP(view->visit.out, "<aside class=\"stack\" aria-label=\"Using this release\">\n");
    if (view->release.state == SW_RELEASE_LIVE)
        write_install(view);
    write_requests(view->visit.out, view->contents->skill, view->visit.arena);
    SW_HTML_MARKUP(view->visit.out, "</aside>\n");
}

void skill_sidebar_write_origin(const skill_view *view)
{
    SW_HTML_MARKUP(view->visit.out, "<aside class=\"stack\" aria-label=\"Origin of this release\">\n");
    write_publisher(view);
    if (view->contents)
        write_provenance(&view->visit, &view->contents->release.provenance);
    write_package(view);
    SW_HTML_MARKUP(view->visit.out, "</aside>\n");
}
