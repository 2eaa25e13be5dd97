/* Taking a submission. Its requests are judged before a byte of a package is read, and its packages are read before the
 * lock is taken, so that neither a stranger nor a slow upload holds anyone up. */
#include "registry-server/api/submit.h"
#include "format/support/json.h"
#include "format/version.h"
#include "keys/registry/submission.h"
#include "registry-server/api/upload.h"
#include "registry-server/store/commit.h"
#include "registry-server/store/names.h"

#define NAMES_KEY "names"
#define MAX_BODY_BYTES (SW_SUBMISSION_PREFIX_BYTES + SW_SUBMISSION_MAX_TEXT_BYTES + SW_SUBMISSION_MAX_BYTES)
_Static_assert(MAX_BODY_BYTES <= HTTP_MAX_DISCARDED_BYTES, "Apache would drop the refusal of a large upload");

/* An entry's time is when it was judged. After an upload longer than this it is judged again, or an upload that was
 * held open would make a release look older than it is. */
enum { JUDGEMENT_LASTS_SECONDS = 10 };

typedef struct {
    store *registry;
    sw_strings requests;
    store_change change;
    int64_t judged_at;
    sw_entries entries;
    bool is_repeat; /* The log has every one of them already. */
} intake;

static bool read_requests(http_exchange *exchange, sw_strings *out, sw_error **err)
{
    char prefix[SW_SUBMISSION_PREFIX_BYTES];
    size_t length = 0;
    if (!http_body_limit(exchange, MAX_BODY_BYTES, err) || !api_read_exactly(exchange, prefix, sizeof prefix, err) ||
        !sw_submission_parse_prefix((sw_str){prefix, sizeof prefix}, &length, err))
        return false;
    SW_AUTO_BUF sw_buf text = {0};
    if (!api_read_exactly(exchange, sw_buf_reserve(&text, length), length, err))
        return false;
    sw_buf_set_length(&text, length);
    return sw_submission_parse_requests(sw_buf_view(&text), exchange->arena, out, err);
}

/* Sets *out to the entry that logged this very request, or to NULL. */
static bool find_logged(const intake *taking, sw_str text, const sw_entry **out, sw_error **err)
{
    sw_entry *asked = NULL;
    sw_history *history = NULL;
    if (!sw_entry_parse(text, 0, taking->registry->arena, &asked, err) ||
        !sw_ledger_history(sw_writer_ledger(taking->change.writer), asked->subject, &history, err))
        return false;
    const sw_entry *logged = asked->sequence < history->entries.count ? history->entries.items[asked->sequence] : NULL;
    *out = logged && sw_str_equal(logged->request, asked->request) ? logged : NULL;
    return true;
}

static bool apply_request(const intake *taking, sw_str text, const sw_entry **out, sw_error **err)
{
    if (!sw_writer_apply(taking->change.writer, text, out, err))
        return false;
    /* The rules must honour every online key there ever was, for the entries of its day. A stolen one stops here. */
    if (sw_root_chain_names_operator(sw_writer_ledger(taking->change.writer)->authority.roots, &(*out)->signer))
        return sw_error_refuse(err, "not_allowed", "the registry's own keys sign nothing over the network");
    /* Anyone could fill the log with these, as no rule applies to them. */
    return (*out)->kind != SW_LOG_SKIPPABLE ||
           sw_error_refuse(err, "newer_format", "this registry is too old for one of these requests");
}

static bool judge(intake *taking, sw_error **err)
{
    sw_arena *arena = taking->registry->arena;
    if (!store_change_begin(taking->registry, &taking->change, err))
        return false;
    taking->judged_at = sw_clock_now();
    taking->entries = (sw_entries){0};
    taking->is_repeat = true;
    SW_EACH (request, &taking->requests) {
        const sw_str text = sw_entry_text(arena, taking->judged_at, sw_str_from(*request));
        const sw_entry *entry = NULL;
        if (taking->is_repeat && !find_logged(taking, text, &entry, err))
            return false;
        if (!entry && taking->is_repeat && taking->entries.count > 0)
            return sw_error_raise(err, SW_FAILED, "conflict", "part of this submission is in the log already");
        taking->is_repeat = entry != NULL;
        if (!entry && !apply_request(taking, text, &entry, err))
            return false;
        SW_PUSH(arena, &taking->entries, entry);
    }
    return true;
}

static bool check_dependency(sw_ledger *ledger, const sw_entry *release, const sw_dependency *needed, sw_error **err)
{
    sw_history *history = NULL;
    const sw_range *range = NULL;
    if (!sw_ledger_history(ledger, needed->name, &history, err) ||
        !sw_range_parse(sw_str_from(needed->range), ledger->authority.arena, &range, err))
        return false;
    for (size_t i = history->entries.count; i-- > 0;) {
        const sw_entry *entry = history->entries.items[i];
        if (entry->kind == SW_LOG_PUBLISH && sw_range_matches_text(range, entry->version) &&
            sw_revocations_status(ledger->authority.revocations, entry->subject, entry->version, &entry->signer)
                    .state != SW_RELEASE_REVOKED)
            return true;
    }
    sw_error_raise(err, SW_FAILED, "missing_dependency", "`%s` %s needs `%s@%s`, which this registry does not have",
                   release->subject, release->version, needed->name, needed->range);
    return sw_error_hint(err, "publish `%s` first, or both in one command", needed->name);
}

/* After all are applied, so that the releases of one submission may need each other in any order. */
static bool check_dependencies(const intake *taking, sw_error **err)
{
    SW_EACH (entry, &taking->entries) {
        SW_EACH (needed, &(*entry)->dependencies) {
            if (!needed->optional && !check_dependency(sw_writer_ledger(taking->change.writer), *entry, needed, err))
                return false;
        }
    }
    return true;
}

static store_names *kept_names(http_site *site)
{
    if (!http_site_find(site, NAMES_KEY))
        http_site_keep(site, NAMES_KEY, store_names_new(), store_names_free);
    return http_site_find(site, NAMES_KEY);
}

static bool commit(intake *taking, store_names *names, const api_upload *uploads, sw_error **err)
{
    if (!store_lock(taking->registry, err))
        return false;
    const bool outdated =
        !store_change_is_current(&taking->change) || sw_clock_now() - taking->judged_at > JUDGEMENT_LASTS_SECONDS;
    if (outdated && !judge(taking, err))
        return false;
    if (taking->is_repeat)
        return true;
    if (!check_dependencies(taking, err) ||
        !store_names_check(names, taking->registry, taking->change.writer, &taking->entries, err))
        return false;
    for (size_t i = 0; i < taking->entries.count; i++) {
        if (!store_change_record(&taking->change, taking->entries.items[i], uploads[i].about, uploads[i].bytes, err))
            return false;
    }
    return api_uploads_place(taking->registry, &taking->entries, uploads, err) &&
           store_change_commit(&taking->change, err);
}

bool api_submit(http_exchange *exchange, sw_error **err)
{
    /* An arena of its own, so that the lock is released before the answer is on its way. */
    SW_AUTO(sw_arena) arena = sw_arena_new();
    intake taking = {0};
    api_upload *uploads = NULL;
    if (!read_requests(exchange, &taking.requests, err) ||
        !store_open(exchange->directory, arena, &taking.registry, err) || !judge(&taking, err))
        return false;
    store_unlock(taking.registry);
    if (!taking.is_repeat && (!api_uploads_receive(exchange, taking.registry, &taking.entries, &uploads, err) ||
                              !commit(&taking, kept_names(exchange->site), uploads, err)))
        return false;

    json_t *entries = json_array();
    SW_EACH (entry, &taking.entries)
        json_array_append_new(entries, sw_entry_to_json(*entry));
    SW_AUTO(json_t) answer = json_pack("{so}", "entries", entries);
    http_reply_json(exchange, 200, answer);
    return true;
}
