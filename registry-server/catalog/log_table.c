/* Words each kind of log entry. */
#include "registry-server/catalog/log_table.h"
#include "registry-server/catalog/layout.h"
#include "registry-server/database/labels.h"

static const struct {
    const char *label, *tone;
    const char *before_key; /* For the kinds that name a second key. */
} EVENTS[] = {
    [SW_LOG_PUBLISH] = {"published", "good", NULL},
    [SW_LOG_YANK] = {"yanked", "warning", NULL},
    [SW_LOG_UNYANK] = {"restored", "", NULL},
    [SW_LOG_REVOKE] = {"revoked", "danger", NULL},
    [SW_LOG_CLAIM] = {"scope claimed", "", NULL},
    [SW_LOG_OWNER_ADD] = {"owner added", "", "gains"},
    [SW_LOG_OWNER_REMOVE] = {"owner removed", "", "loses"},
    [SW_LOG_ASSIGN] = {"reassigned", "warning", "goes to"},
    [SW_LOG_KEY_ROTATE] = {"key rotated", "", "gives way to"},
    [SW_LOG_KEY_REVOKE] = {"key revoked", "danger", NULL},
    [SW_LOG_ALLOW] = {"allowed", "", NULL},
    [SW_LOG_DISALLOW] = {"disallowed", "warning", NULL},
    [SW_LOG_SKIPPABLE] = {"of a later swpm", "", NULL},
};

static void write_subject(const catalog_visit *visit, const sw_entry *entry)
{
    if (entry->kind == SW_LOG_SKIPPABLE)
        SW_HTML(visit->out, "%s", entry->subject);
    else if (sw_equal(entry->subject, SW_SUBJECT_ANYONE))
        SW_HTML_MARKUP(visit->out, "any key");
    else if (sw_subject_is_key(entry->subject))
        layout_key_link(visit, &entry->subject_key);
    else if (sw_subject_is_scope(entry->subject))
        SW_HTML(visit->out, "<a href=\"%p/search?scope=%.*s\">%s</a>", visit->base, (int)strlen(entry->subject) - 1,
                entry->subject, entry->subject);
    else
        layout_skill_link(visit, entry->subject, entry->version);
}

static void write_row(const catalog_visit *visit, const sw_entry *entry)
{
    SW_HTML(visit->out, "<tr><td class=\"optional muted\">%zu</td><td><span class=\"badge %s\">%s</span></td><td>",
            (size_t)entry->position, EVENTS[entry->kind].tone, EVENTS[entry->kind].label);
    write_subject(visit, entry);
    if (EVENTS[entry->kind].before_key) {
        SW_HTML(visit->out, " %s ", EVENTS[entry->kind].before_key);
        layout_key_link(visit, &entry->key);
    }
    if (entry->reason)
        SW_HTML(visit->out, "<p class=\"muted digest\">%s</p>", entry->reason);
    SW_HTML_MARKUP(visit->out, "</td><td class=\"optional\">");
    if (entry->kind == SW_LOG_ALLOW || entry->kind == SW_LOG_DISALLOW || entry->kind == SW_LOG_ASSIGN)
        SW_HTML_MARKUP(visit->out, "the operator");
    else
        layout_key_link(visit, &entry->signer);
    SW_HTML_MARKUP(visit->out, "</td><td>");
    layout_date(visit, entry->logged_at);
    SW_HTML_MARKUP(visit->out, "</td></tr>\n");
}

static void write_older_link(const catalog_visit *visit, const database_log_query *query, uint64_t before)
{
    SW_HTML(visit->out, "<nav class=\"pages\" aria-label=\"Log pages\"><a rel=\"next\" href=\"%p/log?before=%zu",
            visit->base, (size_t)before);
    if (query->subject)
        SW_HTML(visit->out, "&amp;subject=%p", query->subject);
    if (query->signer)
        SW_HTML(visit->out, "&amp;publisher=%s", label_publisher(query->signer).text);
    SW_HTML_MARKUP(visit->out, "\">Older entries</a></nav>\n");
}

bool log_table_write(const catalog_visit *visit, const database_log_query *query, sw_error **err)
{
    database_log_query one_more = *query;
    one_more.limit++;
    sw_entries entries = {0};
    if (!database_list_entries(visit->db, &one_more, visit->arena, &entries, err))
        return false;
    if (entries.count == 0) {
        layout_empty(visit, "Nothing is logged here.");
        return true;
    }
    layout_table_begin(visit, "Log entries, newest first",
                       (const char *[]){"?Entry", "Event", "Subject", "?Signed by", "Date", NULL});
    for (size_t i = 0; i < SW_MIN(entries.count, query->limit); i++)
        write_row(visit, entries.items[i]);
    layout_table_end(visit);
    if (entries.count > query->limit)
        write_older_link(visit, query, entries.items[query->limit - 1]->position);
    return true;
}
