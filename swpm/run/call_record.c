/* Words the receipts of calls. Arguments and results appear only as keyed digests, which cannot be guessed against. */
#include "swpm/run/call_record.h"
#include "format/name.h"
#include "format/support/clock.h"
#include <inttypes.h>

enum { MAX_LABEL_CHARACTERS = 200 };

static sw_digest keyed_digest(const sw_call_log *log, const json_t *value)
{
    SW_AUTO_BUF sw_buf text = {0};
    if (value)
        sw_json_write(value, JSON_SORT_KEYS, &text);
    return sw_seal(&log->digest_key, value ? sw_buf_view(&text) : SW_STR("{}"));
}

bool sw_call_record_begin(sw_call_log *log, const sw_call *call, sw_call_record *out, sw_error **err)
{
    *out = (sw_call_record){.log = log, .call = call, .dry_run = call->dry_run, .began_ns = sw_clock_monotonic_ns()};
    sw_context *context = log->project->context;
    pthread_mutex_lock(&log->mutex);
    const bool open = log->writer || (sw_seal_key_load(context, "receipt-digests", &log->digest_key, err) &&
                                      sw_receipt_writer_open(context, &log->writer, err));
    pthread_mutex_unlock(&log->mutex);
    if (open)
        out->arguments = keyed_digest(log, call->arguments);
    return open;
}

static const char *label(sw_arena *arena, const char *text)
{
    return text && strlen(text) > MAX_LABEL_CHARACTERS ? sw_text_summary(arena, sw_str_from(text), MAX_LABEL_CHARACTERS)
                                                       : text;
}

static void add_circumstances(const sw_call_record *record, sw_arena *arena, sw_buf *members)
{
    const sw_call *call = record->call;
    sw_receipt_add_text(members, "via", call->via);
    sw_receipt_add_text(members, "task", label(arena, call->task));
    sw_receipt_add_text(members, "arguments", sw_digest_hex(&record->arguments).text);
    if (record->grants) {
        sw_strings list = sw_grants_list(record->grants, arena);
        const char *name;
        json_t *value;
        json_object_foreach ((json_t *)call->secrets, name, value)
            sw_strings_add_once(arena, &list, sw_arena_format(arena, "secret:%s", name));
        sw_receipt_add_json(members, "grants", sw_json_own(arena, sw_json_from_strings(&list)));
    }
    sw_receipt_add_text(members, "confirmed_by", label(arena, record->confirmed_by));
    if (record->dry_run)
        sw_receipt_add_json(members, "dry_run", json_true());
    if (call->unconfined)
        sw_receipt_add_json(members, "unconfined", json_true());
}

static bool append(sw_call_record *record, const char *kind, sw_buf *members, uint64_t *number, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    add_circumstances(record, arena, members);
    sw_receipt receipt = {.kind = kind, .project = record->log->project->root, .members = sw_buf_view(members)};
    if (record->subject) {
        receipt.skill = record->subject->skill->name;
        receipt.version = record->subject->skill->version;
        receipt.digest = record->subject->digest;
    } else if (record->refused) {
        receipt.skill = record->refused;
    } else if (!sw_name_parse(sw_str_from(record->call->skill), arena, &receipt.skill, NULL)) {
        receipt.skill = label(arena, record->call->skill);
    }
    return sw_receipt_writer_append(record->log->writer, &receipt, 1, number, err);
}

bool sw_call_record_start(sw_call_record *record, sw_error **err)
{
    SW_AUTO_BUF sw_buf members = {0};
    return append(record, "start", &members, &record->start, err);
}

bool sw_call_record_finish(sw_call_record *record, const json_t *result, const sw_error *failure, sw_error **err)
{
    SW_AUTO_BUF sw_buf members = {0};
    sw_receipt_add_text(&members, "outcome", failure ? failure->code : "ok");
    if (record->start)
        sw_buf_printf(&members, ",\"start\":%" PRIu64, record->start);
    sw_buf_printf(&members, ",\"microseconds\":%" PRId64, (sw_clock_monotonic_ns() - record->began_ns) / 1000);
    if (failure)
        result = json_object_get(failure->details, "result");
    if (result) {
        const sw_digest digest = keyed_digest(record->log, result);
        sw_receipt_add_text(&members, "result", sw_digest_hex(&digest).text);
    }
    record->start = 0;
    return append(record, "call", &members, NULL, err);
}
