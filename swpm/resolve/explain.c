/* Tells a conflict as chains of who needs what. */
#include "swpm/resolve/search.h"

enum { MAX_VERSIONS_SHOWN = 8, MAX_CHAINS_SHOWN = 6 };

static void add_chain(sw_buf *out, const sw_need *need)
{
    if (need->by) {
        add_chain(out, need->by->of->required_by);
        const char *version = need->by->candidate->version;
        sw_buf_printf(out, ", and `%s`%s%s ", need->by->of->name, version ? " " : "", version ? version : "");
    } else
        sw_buf_add_text(out, "the project ");
    const bool any = !need->text || sw_equal(need->text, "*");
    sw_buf_printf(out, "%s `%s%s%s`", need->optional ? "works only with" : "needs", need->on->name, any ? "" : "@",
                  any ? "" : need->text);
}

static void add_chains(sw_buf *out, const sw_unknown *unknown, const sw_need *extra)
{
    for (size_t i = 0; i <= unknown->needs.count; i++) {
        const sw_need *need = i < unknown->needs.count ? unknown->needs.items[i] : extra;
        if (need && (i < MAX_CHAINS_SHOWN || i + 1 >= unknown->needs.count)) {
            sw_buf_add_char(out, '\n');
            add_chain(out, need);
        }
    }
}

static const sw_candidate *find_blocked(const sw_unknown *unknown, const sw_need *extra)
{
    SW_EACH (option, &unknown->options) {
        bool fits = !extra || sw_need_allows(extra, *option);
        SW_EACH (need, &unknown->needs)
            fits = fits && sw_need_allows(*need, *option);
        if (fits)
            return (*option)->candidate;
    }
    return NULL;
}

void sw_explain_no_version(const sw_unknown *unknown, const sw_need *extra, sw_error **err)
{
    SW_AUTO_BUF sw_buf chains = {0}, versions = {0};
    add_chains(&chains, unknown, extra);
    size_t usable = 0;
    SW_EACH (option, &unknown->options)
        if (!(*option)->candidate->obstacle && usable++ < MAX_VERSIONS_SHOWN)
            sw_buf_printf(&versions, "%s%s", usable > 1 ? ", " : "", (*option)->candidate->version);
    const sw_candidate *blocked = find_blocked(unknown, extra);
    if (blocked)
        sw_error_record(err, blocked->refused ? SW_REFUSED : SW_FAILED,
                        blocked->refused ? "refused_release" : "conflict", 0,
                        "`%s` %s %s, and no other version fits:%s", unknown->name, blocked->version, blocked->obstacle,
                        chains.data);
    else
        sw_error_raise(err, SW_FAILED, "conflict", "no version of `%s` fits:%s", unknown->name, chains.data);
    if (usable)
        sw_error_hint(err, "`%s` has %s%s; ask for another range of it, or of what needs it", unknown->name,
                      versions.data, usable > MAX_VERSIONS_SHOWN ? " and older" : "");
    else
        sw_error_hint(err, "do without `%s`, or ask its publisher for a release", unknown->name);
}

void sw_explain_clash(const sw_need *need, sw_error **err)
{
    SW_AUTO_BUF sw_buf chains = {0};
    add_chains(&chains, need->on, need);
    sw_error_raise(err, SW_FAILED, "conflict", "these needs for `%s` cannot be met along with the rest:%s",
                   need->on->name, chains.data);
    sw_error_hint(err, "ask for another range of one of these skills");
}
