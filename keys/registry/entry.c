/* Log entries as text, and their signatures. */
#include "keys/registry/entry.h"
#include "format/name.h"
#include "format/package.h"
#include "format/support/clock.h"
#include "format/support/json.h"
#include "format/version.h"
#include "keys/envelope.h"
#include "keys/log/fields.h"
#include <inttypes.h>

#define REQUEST_TYPE "application/vnd.swpm.request.v1"
#define KEY_SUBJECT_PREFIX "key:"
#define SKIPPABLE_PREFIX "x-"

enum { ON_NAME = 1, ON_SCOPE = 2, ON_KEY = 4, ON_ANYONE = 8 };
enum { HAS_VERSION = 1, HAS_RELEASE = 2, HAS_KEY = 4, MAY_HAVE_REASON = 8, NEEDS_REASON = 16 | MAY_HAVE_REASON };

static const struct {
    const char *name;
    unsigned subjects, members;
} kinds[] = {
    [SW_LOG_PUBLISH] = {"publish", ON_NAME, HAS_VERSION | HAS_RELEASE},
    [SW_LOG_YANK] = {"yank", ON_NAME, HAS_VERSION | MAY_HAVE_REASON},
    [SW_LOG_UNYANK] = {"unyank", ON_NAME, HAS_VERSION},
    [SW_LOG_REVOKE] = {"revoke", ON_NAME, HAS_VERSION | NEEDS_REASON},
    [SW_LOG_CLAIM] = {"claim", ON_SCOPE, 0},
    [SW_LOG_OWNER_ADD] = {"owner-add", ON_NAME | ON_SCOPE, HAS_KEY},
    [SW_LOG_OWNER_REMOVE] = {"owner-remove", ON_NAME | ON_SCOPE, HAS_KEY},
    [SW_LOG_ASSIGN] = {"assign", ON_NAME | ON_SCOPE, HAS_KEY | NEEDS_REASON},
    [SW_LOG_KEY_ROTATE] = {"key-rotate", ON_KEY, HAS_KEY},
    [SW_LOG_KEY_REVOKE] = {"key-revoke", ON_KEY, NEEDS_REASON},
    [SW_LOG_ALLOW] = {"allow", ON_KEY | ON_ANYONE, 0},
    [SW_LOG_DISALLOW] = {"disallow", ON_KEY | ON_ANYONE, 0},
    [SW_LOG_SKIPPABLE] = {SKIPPABLE_PREFIX "other", ON_NAME | ON_SCOPE | ON_KEY | ON_ANYONE, 0},
};

const char *sw_log_kind_name(sw_log_kind kind)
{
    return kinds[kind].name;
}

bool sw_subject_is_scope(const char *subject)
{
    return sw_str_ends_with(sw_str_from(subject), "/");
}

bool sw_subject_is_key(const char *subject)
{
    return sw_str_starts_with(sw_str_from(subject), KEY_SUBJECT_PREFIX);
}

char *sw_subject_of_key(sw_arena *arena, const sw_public_key *key)
{
    return sw_arena_format(arena, KEY_SUBJECT_PREFIX "%s", sw_public_key_text(key).text);
}

char *sw_subject_scope(sw_arena *arena, const char *subject)
{
    const char *slash = strchr(subject, '/');
    if (!slash || slash[1] == '\0' || sw_subject_is_key(subject))
        return NULL;
    return sw_arena_str(arena, (sw_str){subject, (size_t)(slash + 1 - subject)});
}

bool sw_subject_parse(sw_str text, sw_arena *arena, const char **out, sw_error **err)
{
    const bool is_scope = sw_str_take_suffix(&text, "/");
    if (!sw_name_parse(text, arena, out, err))
        return false;
    if (is_scope && strchr(*out, '/'))
        return sw_error_raise(err, SW_USAGE, "bad_name", "`%s/` is neither a name nor a scope", *out);
    if (is_scope)
        *out = sw_arena_format(arena, "%s/", *out);
    return true;
}

/* Gives one of the ON_ flags, or 0 for what is no subject. */
static unsigned classify_subject(sw_str subject, sw_public_key *key)
{
    if (sw_str_is(subject, SW_SUBJECT_ANYONE))
        return ON_ANYONE;
    if (sw_str_take_prefix(&subject, KEY_SUBJECT_PREFIX))
        return sw_field_key(&subject, key) ? ON_KEY : 0;
    if (sw_str_take_suffix(&subject, "/"))
        return sw_name_is_valid(subject) && !sw_str_contains(subject, "/") ? ON_SCOPE : 0;
    return sw_name_is_valid(subject) ? ON_NAME : 0;
}

static bool refuse_entry(sw_error **err, const char *problem)
{
    return sw_error_refuse(err, "bad_entry", "the log entry %s", problem);
}

static bool parse_kind(sw_str word, sw_log_kind *out, sw_error **err)
{
    for (*out = SW_LOG_PUBLISH; *out < SW_LOG_SKIPPABLE; (*out)++) {
        if (sw_str_is(word, kinds[*out].name))
            return true;
    }
    if (sw_str_starts_with(word, SKIPPABLE_PREFIX))
        return true;
    sw_error_refuse(err, "newer_format", "a log entry is of the kind `%.*s`, which this swpm does not know",
                    SW_STR_ARG(sw_str_slice(word, 0, SW_NAME_PART_MAX)));
    return sw_error_hint(err, "upgrade swpm");
}

static bool digest_member(const json_t *details, const char *name, sw_digest *out)
{
    sw_str text = sw_json_view(json_object_get(details, name));
    return sw_field_digest(&text, out) && text.length == 0;
}

static bool parse_release(const json_t *details, sw_arena *arena, sw_entry *entry)
{
    const json_int_t size = json_integer_value(json_object_get(details, "size"));
    entry->package_size = (uint64_t)size;
    return size > 0 && entry->package_size <= SW_PACKAGE_MAX_BYTES &&
           digest_member(details, "content", &entry->content_digest) &&
           digest_member(details, "package", &entry->package_digest) &&
           sw_dependencies_from_json(json_object_get(details, "needs"), false, arena, &entry->dependencies, NULL) &&
           sw_dependencies_from_json(json_object_get(details, "uses"), true, arena, &entry->dependencies, NULL);
}

static bool parse_details(sw_str text, sw_arena *arena, sw_entry *entry, sw_error **err)
{
    const unsigned members = kinds[entry->kind].members;
    SW_AUTO(json_t) details = NULL;
    if (!sw_str_starts_with(text, "{") || !sw_json_parse(text, &details, NULL))
        return refuse_entry(err, "does not end in a JSON object");

    if (members & HAS_VERSION) {
        sw_version version;
        entry->version = sw_arena_text(arena, sw_json_text(details, "version"));
        if (!sw_version_parse(sw_str_from(entry->version), &version, NULL))
            return refuse_entry(err, "names no valid version");
    }
    if (members & MAY_HAVE_REASON) {
        entry->reason = sw_arena_text(arena, sw_json_text(details, "reason"));
        const size_t length = sw_str_from(entry->reason).length;
        if (length > SW_REASON_MAX_BYTES || (length == 0 && (members & NEEDS_REASON) == NEEDS_REASON))
            return sw_error_refuse(err, "bad_entry", "a reason takes from 1 to %d bytes", SW_REASON_MAX_BYTES);
    }
    sw_str key = sw_json_view(json_object_get(details, "key"));
    if ((members & HAS_KEY) && (!sw_field_key(&key, &entry->key) || key.length > 0))
        return refuse_entry(err, "names no valid key");
    if ((members & HAS_RELEASE) && !parse_release(details, arena, entry))
        return refuse_entry(err, "does not describe a release within the limits");
    return true;
}

bool sw_entry_parse(sw_str text, uint64_t position, sw_arena *arena, sw_entry **out, sw_error **err)
{
    sw_entry *entry = SW_ARENA_NEW(arena, sw_entry);
    entry->text = text;
    entry->position = position;
    if (text.length > SW_ENTRY_MAX_BYTES)
        return sw_error_refuse(err, "bad_entry", "a log entry takes at most %d bytes", SW_ENTRY_MAX_BYTES);

    uint64_t format = 0;
    if (!sw_field_number(&text, &format) || format == 0)
        return refuse_entry(err, "is damaged");
    if (format > 1)
        return sw_field_refuse_version("log entry", format, err);
    if (memchr(text.data, '\n', text.length) || memchr(text.data, '\0', text.length) ||
        !sw_field_time(&text, &entry->logged_at))
        return refuse_entry(err, "is damaged");
    entry->request = text;

    sw_str kind;
    sw_str subject;
    if (!sw_field_key(&text, &entry->signer) || !sw_field_signature(&text, &entry->signature))
        return refuse_entry(err, "is not signed");
    if (!sw_field_word(&text, &kind) || !sw_field_word(&text, &subject) || !sw_field_number(&text, &entry->sequence) ||
        !sw_field_number(&text, &entry->scope_sequence) || !sw_field_time(&text, &entry->signed_at) || !text.length)
        return refuse_entry(err, "is damaged");
    if (!parse_kind(kind, &entry->kind, err))
        return false;
    if (!(classify_subject(subject, &entry->subject_key) & kinds[entry->kind].subjects))
        return sw_error_refuse(err, "bad_entry", "`%s` does not apply to `%.*s`", kinds[entry->kind].name,
                               SW_STR_ARG(sw_str_slice(subject, 0, SW_NAME_MAX)));
    entry->subject = sw_arena_str(arena, subject);
    *out = entry;
    return parse_details(text, arena, entry, err);
}

sw_str sw_entry_text(sw_arena *arena, int64_t logged_at, sw_str request)
{
    return sw_str_from(sw_arena_format(arena, "1 %" PRId64 " %.*s", logged_at, SW_STR_ARG(request)));
}

static void add_dependencies(json_t *details, const char *member, const sw_entry *entry, bool optional)
{
    SW_AUTO(json_t) ranges = sw_dependencies_to_json(&entry->dependencies, optional);
    if (json_object_size(ranges) > 0)
        json_object_set(details, member, ranges);
}

static void add_details(const sw_entry *entry, json_t *details)
{
    const unsigned members = kinds[entry->kind].members;
    if (members & HAS_VERSION)
        sw_json_set_text(details, "version", entry->version);
    if (members & HAS_KEY)
        sw_json_set_text(details, "key", sw_public_key_text(&entry->key).text);
    if (members & MAY_HAVE_REASON)
        sw_json_set_text(details, "reason", entry->reason);
    if (members & HAS_RELEASE) {
        sw_json_set_text(details, "content", sw_digest_hex(&entry->content_digest).text);
        sw_json_set_text(details, "package", sw_digest_hex(&entry->package_digest).text);
        json_object_set_new(details, "size", json_integer((json_int_t)entry->package_size));
        add_dependencies(details, "needs", entry, false);
        add_dependencies(details, "uses", entry, true);
    }
}

json_t *sw_entry_to_json(const sw_entry *entry)
{
    json_t *json = json_pack("{sIssssssss}", "position", (json_int_t)entry->position, "time",
                             sw_time_text(entry->logged_at).text, "kind", kinds[entry->kind].name, "subject",
                             entry->subject, "signer", sw_public_key_text(&entry->signer).text);
    add_details(entry, json);
    return json;
}

/* `statement` is the request from its kind on. */
static void write_signed_bytes(const sw_entry_binding *binding, sw_str statement, sw_buf *out)
{
    SW_AUTO_BUF sw_buf body = {0};
    sw_buf_printf(&body, "%s %s %s ", sw_digest_hex(&binding->identity).text, sw_digest_hex(&binding->history).text,
                  sw_digest_hex(&binding->scope_history).text);
    sw_buf_add(&body, statement);
    sw_envelope_signed_bytes(REQUEST_TYPE, sw_buf_view(&body), out);
}

sw_str sw_entry_sign(sw_arena *arena, const sw_entry *draft, const sw_entry_binding *binding, const sw_secret_key *key)
{
    SW_AUTO(json_t) details = json_object();
    add_details(draft, details);
    SW_AUTO_BUF sw_buf statement = {0};
    sw_buf_printf(&statement, "%s %s %" PRIu64 " %" PRIu64 " %" PRId64 " ", kinds[draft->kind].name, draft->subject,
                  draft->sequence, draft->scope_sequence, draft->signed_at);
    sw_json_write(details, 0, &statement);

    SW_AUTO_BUF sw_buf bytes = {0};
    write_signed_bytes(binding, sw_buf_view(&statement), &bytes);
    const sw_signature signature = sw_sign(key, sw_buf_view(&bytes));
    SW_AUTO_BUF sw_buf signature_text = {0};
    sw_field_write_signature(&signature, &signature_text);
    return sw_str_from(sw_arena_format(arena, "%s %s %s", sw_public_key_text(sw_secret_key_public(key)).text,
                                       signature_text.data, statement.data));
}

bool sw_entry_check_signature(const sw_entry *entry, const sw_entry_binding *binding, sw_error **err)
{
    sw_str statement;
    sw_str_cut(entry->request, ' ', NULL, &statement);
    sw_str_cut(statement, ' ', NULL, &statement);
    SW_AUTO_BUF sw_buf bytes = {0};
    write_signed_bytes(binding, statement, &bytes);
    if (sw_signature_is_valid(&entry->signer, sw_buf_view(&bytes), &entry->signature))
        return true;
    return sw_error_refuse(err, "bad_signature", "key %s did not sign this `%s` of `%s` for this registry",
                           sw_public_key_id(&entry->signer).text, kinds[entry->kind].name, entry->subject);
}

sw_str sw_entry_row(sw_arena *arena, const sw_entry *entry)
{
    return sw_str_from(sw_arena_format(arena, "%" PRIu64 " %.*s", entry->position, SW_STR_ARG(entry->text)));
}

bool sw_entry_parse_row(sw_str text, sw_arena *arena, sw_entry **out, sw_error **err)
{
    uint64_t position = 0;
    if (!sw_field_number(&text, &position))
        return refuse_entry(err, "has no position");
    return sw_entry_parse(text, position, arena, out, err);
}
