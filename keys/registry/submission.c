/* Building a submission, and reading its text. */
#include "keys/registry/submission.h"
#include "keys/log/fields.h"
#include "keys/registry/apply.h"
#include "keys/registry/snapshot.h"

#define FORMAT_LINE "swpm submission 1\n"
enum { LENGTH_DIGITS = 8 };
_Static_assert(sizeof FORMAT_LINE + LENGTH_DIGITS == SW_SUBMISSION_PREFIX_BYTES, "the prefix is two lines");

struct sw_submission {
    sw_reader *reader;
    const sw_secret_key *key;
    sw_ledger *ledger; /* The registry as it will be. NULL until the first request. */
    sw_strings requests;
    size_t text_length;
};

sw_submission *sw_submission_new(sw_reader *reader, const sw_secret_key *key)
{
    sw_submission *submission = SW_NEW(sw_submission);
    *submission = (sw_submission){.reader = reader, .key = key};
    return submission;
}

void sw_submission_free(sw_submission *submission)
{
    free(submission);
}

static bool check_limits(size_t count, size_t length, sw_error **err)
{
    if (count <= SW_SUBMISSION_MAX_REQUESTS && length <= SW_SUBMISSION_MAX_TEXT_BYTES)
        return true;
    sw_error_raise(err, SW_FAILED, "too_large", "a submission holds at most %d requests, in %s",
                   SW_SUBMISSION_MAX_REQUESTS, sw_size_text(SW_SUBMISSION_MAX_TEXT_BYTES).text);
    return sw_error_hint(err, "publish fewer skills at a time");
}

static bool add_request(sw_submission *submission, const sw_entry *draft, sw_error **err)
{
    const sw_entry *entry = NULL;
    if (!sw_ledger_apply_draft(submission->ledger, draft, submission->key, sw_clock_now(), &entry, err))
        return false;
    sw_arena *arena = submission->reader->arena;
    SW_PUSH(arena, &submission->requests, sw_arena_str(arena, entry->request));
    submission->text_length += entry->request.length + 1;
    return check_limits(submission->requests.count, submission->text_length, err);
}

/* A name that the operator assigned has an owner, and needs no scope behind it. */
static bool claim_scope_if_free(sw_submission *submission, const char *name, sw_error **err)
{
    sw_history *history = NULL;
    if (!sw_ledger_history(submission->ledger, name, &history, err))
        return false;
    const sw_history *scope = history->scope;
    if (!scope || history->entries.count > 0 || sw_history_owners(scope, scope->entries.count).count > 0)
        return true;
    return add_request(submission, &(sw_entry){.kind = SW_LOG_CLAIM, .subject = scope->subject}, err);
}

bool sw_submission_add(sw_submission *submission, const sw_entry *draft, bool *added, sw_error **err)
{
    sw_reader *reader = submission->reader;
    *added = false;
    if ((!submission->ledger &&
         !sw_ledger_open(&reader->head, &reader->roots, &reader->fetcher, &submission->ledger, err)) ||
        (draft->kind == SW_LOG_PUBLISH && !claim_scope_if_free(submission, draft->subject, err)))
        return false;
    SW_AUTO(sw_error) refusal = NULL;
    *added = add_request(submission, draft, &refusal);
    return *added || sw_error_is(refusal, "no_change") || sw_error_move(err, &refusal);
}

bool sw_entry_draft_release(const sw_release *release, sw_entry *out, sw_error **err)
{
    *out = (sw_entry){
        .kind = SW_LOG_PUBLISH,
        .subject = release->name,
        .version = release->version,
        .content_digest = release->content_digest,
        .package_size = release->package.size,
        .dependencies = release->dependencies,
    };
    return sw_package_hash(&release->package, 0, &out->package_digest, err);
}

static bool same_dependencies(const sw_dependencies *a, const sw_dependencies *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++) {
        const sw_dependency *left = &a->items[i];
        const sw_dependency *right = &b->items[i];
        if (!sw_equal(left->name, right->name) || !sw_equal(left->range, right->range) ||
            left->optional != right->optional)
            return false;
    }
    return a->count == b->count;
}

bool sw_entry_check_release(const sw_entry *entry, const sw_release *release, sw_error **err)
{
    const char *difference = NULL;
    if (!sw_equal(entry->subject, release->name) || !sw_equal(entry->version, release->version))
        difference = "is another release";
    else if (!sw_public_key_equal(&entry->signer, &release->publisher))
        difference = "is signed by another key";
    else if (!sw_digest_equal(&entry->content_digest, &release->content_digest))
        difference = "holds other files";
    else if (!same_dependencies(&entry->dependencies, &release->dependencies))
        difference = "has other dependencies";
    return !difference || sw_error_refuse(err, "release_mismatch", "the package for `%s` %s %s than its log entry says",
                                          entry->subject, entry->version, difference);
}

const sw_strings *sw_submission_requests(const sw_submission *submission)
{
    return &submission->requests;
}

void sw_submission_write(const sw_submission *submission, sw_buf *out)
{
    sw_buf_printf(out, FORMAT_LINE "%0*zu\n", LENGTH_DIGITS, submission->text_length);
    SW_EACH (request, &submission->requests)
        sw_buf_printf(out, "%s\n", *request);
}

bool sw_submission_parse_prefix(sw_str prefix, size_t *length, sw_error **err)
{
    uint64_t number = 0;
    if (!sw_field_format_line(&prefix, "submission", err))
        return false;
    if (!sw_str_take_suffix(&prefix, "\n") || prefix.length != LENGTH_DIGITS || !sw_str_to_u64(prefix, &number))
        return sw_error_refuse(err, "malformed", "the submission does not give the length of its requests");
    *length = number;
    return check_limits(0, number, err);
}

bool sw_submission_parse_requests(sw_str text, sw_arena *arena, sw_strings *out, sw_error **err)
{
    if (!sw_str_ends_with(text, "\n") || memchr(text.data, '\0', text.length))
        return sw_error_refuse(err, "malformed", "the submission holds no signed requests, one a line");
    *out = (sw_strings){0};
    for (sw_str line; sw_str_next(&text, '\n', &line);) {
        SW_PUSH(arena, out, sw_arena_str(arena, line));
        if (!check_limits(out->count, 0, err))
            return false;
    }
    return true;
}
