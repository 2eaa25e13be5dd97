/* The tab that compares a release with an earlier one: first what matters for trust, then the files. */
#include "format/diff.h"
#include "format/support/text.h"
#include "registry-server/pages/skill_view.h"

enum { OFFERED_VERSIONS = 200, SHOWN_FILES = 500, SHOWN_HUNK_BYTES = 1024 * 1024 };

static void write_chooser(const skill_view *view, const database_releases *earlier, const char *chosen)
{
    sw_buf *out = view->visit.out;
    SW_HTML(out,
            "<div class=\"heading\"><h2>From %s to %s</h2><form class=\"compare\" action=\"%p/skills/%p@%p\">"
            "<input type=\"hidden\" name=\"tab\" value=\"changes\"><label for=\"from\">Compare with</label>"
            "<select id=\"from\" name=\"from\">",
            chosen, view->version, view->visit.base, view->name, view->version);
    SW_EACH (release, earlier) {
        const char *version = release->entry->version;
        SW_HTML(out, "<option%s>%s</option>", sw_equal(version, chosen) ? " selected" : "", version);
    }
    SW_HTML_MARKUP(out, "</select><button class=\"button\">Compare</button></form></div>\n");
}

/* All that a release asks for or brings along, in words that can be compared. */
static sw_strings list_demands(sw_arena *arena, const sw_skill *skill)
{
    sw_strings demands = sw_permissions_list(arena, &skill->permissions);
    SW_EACH (variable, &skill->env_vars)
        SW_PUSH(arena, &demands, sw_arena_format(arena, "secret:%s", variable->name));
    SW_EACH (dependency, &skill->dependencies)
        SW_PUSH(arena, &demands, sw_arena_format(arena, "skill:%s@%s", dependency->name, dependency->range));
    SW_EACH (requirement, &skill->requirements)
        SW_PUSH(arena, &demands, sw_arena_format(arena, "python:%s", *requirement));
    return demands;
}

static void write_only_in(const catalog_visit *visit, const sw_skill *skill, const sw_skill *other, const char *tone,
                          const char *words)
{
    const sw_strings demands = list_demands(visit->arena, skill);
    const sw_strings others = list_demands(visit->arena, other);
    sw_map shared = {0};
    SW_EACH (demand, &others)
        sw_map_put(visit->arena, &shared, *demand, *demand);
    size_t count = 0;
    SW_EACH (demand, &demands) {
        if (sw_map_find(&shared, *demand))
            continue;
        if (count++ == 0)
            SW_HTML(visit->out, "<p class=\"notice digest %s\"><strong>%s</strong>", tone, words);
        SW_HTML(visit->out, "%s <code>%s</code>", count > 1 ? "," : "", *demand);
    }
    if (count > 0)
        SW_HTML_MARKUP(visit->out, "</p>\n");
}

static void write_trust_changes(const catalog_visit *visit, const release_contents *before,
                                const release_contents *after)
{
    if (!sw_public_key_equal(&before->release.publisher, &after->release.publisher)) {
        SW_HTML_MARKUP(visit->out, "<p class=\"notice warning\"><strong>The signer changed</strong> from ");
        layout_key_link(visit, &before->release.publisher);
        SW_HTML_MARKUP(visit->out, " to ");
        layout_key_link(visit, &after->release.publisher);
        SW_HTML_MARKUP(visit->out, "</p>\n");
    }
    write_only_in(visit, after->skill, before->skill, "warning", "Now asks for");
    write_only_in(visit, before->skill, after->skill, "", "No longer asks for");
}

static void write_hunks(sw_buf *out, sw_str hunks)
{
    SW_HTML_MARKUP(out, "<pre class=\"source\" tabindex=\"0\"><code>");
    for (sw_str line; sw_str_next_line(&hunks, &line);) {
        if (sw_str_starts_with(line, "+"))
            SW_HTML(out, "<ins>%.*s\n</ins>", SW_STR_ARG(line));
        else if (sw_str_starts_with(line, "-"))
            SW_HTML(out, "<del>%.*s\n</del>", SW_STR_ARG(line));
        else if (sw_str_starts_with(line, "@"))
            SW_HTML(out, "<span class=\"hunk\">%.*s\n</span>", SW_STR_ARG(line));
        else
            SW_HTML(out, "<span>%.*s\n</span>", SW_STR_ARG(line));
    }
    SW_HTML_MARKUP(out, "</code></pre>");
}

static void write_file_diff(sw_buf *out, const sw_file_diff *file, size_t *budget)
{
    const sw_file_change *change = &file->change;
    SW_HTML(out, "<section class=\"panel flush\"><div class=\"bar\"><h3>%s <span class=\"muted\">%s</span></h3><p>",
            change->path, sw_file_change_name(change->kind));
    if (change->after && change->after->executable != (change->before && change->before->executable))
        SW_HTML(out, "<span class=\"badge warning\">%s executable</span> ",
                change->after->executable ? "now" : "no longer");
    SW_HTML(out, "<span class=\"added\">+%zu</span> <span class=\"removed\">−%zu</span></p></div>", file->lines.added,
            file->lines.removed);
    const sw_str hunks = sw_str_from(file->hunks);
    if (!file->hunks || hunks.length > *budget) {
        SW_HTML_MARKUP(out, "<p class=\"empty\">It is not text, or too much changed to show here.</p>");
    } else if (hunks.length > 0) {
        *budget -= hunks.length;
        write_hunks(out, hunks);
    }
    SW_HTML_MARKUP(out, "</section>\n");
}

static bool write_file_changes(const skill_view *view, const release_contents *before, sw_error **err)
{
    const catalog_visit *visit = &view->visit;
    SW_AUTO(sw_tree) before_tree = NULL;
    SW_AUTO(sw_tree) after_tree = NULL;
    sw_tree_diff files = {0};
    if (!skill_view_open_tree(view, before, &before_tree, err) ||
        !skill_view_open_tree(view, view->contents, &after_tree, err) ||
        !sw_diff_trees(before_tree, after_tree, visit->arena, &files, err))
        return false;
    size_t budget = SHOWN_HUNK_BYTES;
    for (size_t i = 0; i < SW_MIN(files.count, (size_t)SHOWN_FILES); i++)
        write_file_diff(visit->out, &files.items[i], &budget);
    if (files.count == 0)
        layout_empty(visit, "Their files are the same.");
    if (files.count > SHOWN_FILES)
        layout_empty(visit, sw_arena_format(visit->arena, "%zu more files changed. swpm diff shows them all.",
                                            files.count - SHOWN_FILES));
    return true;
}

bool tab_changes(const skill_view *view, sw_error **err)
{
    const catalog_visit *visit = &view->visit;
    const char *chosen = http_query(visit->exchange, "from");
    database_releases earlier;
    if (!database_list_releases(visit->db, view->name, view->version, (database_window){.limit = OFFERED_VERSIONS},
                                visit->arena, &earlier, err))
        return false;
    if (!chosen && earlier.count == 0) {
        layout_empty(visit, "This is the first version, so there is nothing to compare it with.");
        return true;
    }
    database_release from;
    if (!database_find_release(visit->db, view->name, chosen ? chosen : earlier.items[0].entry->version, visit->arena,
                               &from, err))
        return false;
    write_chooser(view, &earlier, from.entry->version);
    if (!from.present) {
        layout_empty(visit, "The package of that version is not here.");
        return true;
    }
    const release_contents *before = NULL;
    if (!skill_view_open_contents(view, from.entry, &before, err))
        return false;
    write_trust_changes(visit, before, view->contents);
    return write_file_changes(view, before, err);
}
