/* Answers questions about the receipts, reading from the newest back and no further than it must. */
#include "format/name.h"
#include "format/support/map.h"
#include "swpm/state/receipt_line.h"
#include "swpm/state/receipt_log.h"

enum { MAX_OUT_OF_ORDER = 1000 }; /* Receipts in a row that a wrong clock may have dated too early. */

bool sw_receipt_since_parse(const char *text, sw_receipt_since *out, sw_error **err)
{
    const sw_str given = sw_str_from(text);
    int64_t seconds;
    *out = (sw_receipt_since){0};
    if (!text || sw_str_to_u64(given, &out->number) || sw_time_parse(given, &out->time))
        return true;
    if (!sw_duration_parse(given, &seconds)) {
        sw_error_usage(err, "`%s` is not a time or a receipt's number", text);
        return sw_error_hint(err, "write it like `2027-01-31`, `2027-01-31T09:00:00Z`, `7d` or `1200`");
    }
    out->time = SW_MAX(sw_clock_now() - seconds, 0);
    return true;
}

/* Returns false when it has seen enough. */
typedef bool visit_function(void *user, const sw_receipt_line *line);

static bool visit_backward(sw_context *context, const sw_receipt_filter *filter, visit_function *visit, void *user,
                           sw_error **err)
{
    SW_AUTO_FD int fd = -1;
    uint64_t size;
    if (!sw_receipts_open(context, &fd, &size, err))
        return false;

    SW_AUTO_BUF sw_buf quoted = {0};
    SW_AUTO(json_t) root = sw_json_from_text(filter->project);
    sw_json_write(root, 0, &quoted);
    const sw_str project = sw_str_slice(sw_buf_view(&quoted), 1, quoted.length - 1);
    const sw_short_text since = sw_time_text(filter->since.time);

    SW_AUTO_LINES sw_line_reader reader = {.fd = fd, .end = size, .backward = true};
    size_t damaged = 0, older = 0;
    for (sw_str text; size > 0; size -= text.length) {
        SW_AUTO(sw_error) problem = NULL;
        sw_receipt_line line;
        if (!sw_line_reader_next(&reader, &text, err))
            return false;
        if (!sw_receipt_line_parse(text, &line, &problem)) {
            if (sw_error_is(problem, "newer_format"))
                return sw_error_move(err, &problem);
            damaged++;
            continue;
        }
        older = sw_str_compare(line.time, sw_str_from(since.text)) < 0 ? older + 1 : 0;
        if (line.number < filter->since.number || older > MAX_OUT_OF_ORDER)
            break;
        if (!older && (!filter->project || sw_str_equal(line.project, project)) &&
            (!filter->skill || sw_str_is(line.skill, filter->skill)) && !visit(user, &line))
            break;
    }
    if (damaged)
        sw_context_warn(context, "passed over %zu damaged line%s; run `swpm receipts verify`", damaged,
                        sw_plural(damaged));
    return true;
}

typedef struct {
    size_t wanted;
    json_t *newest_first;
    json_t *finished; /* The numbers, as keys, of `start` receipts that are yet to be met. */
} latest_search;

static bool collect_latest(void *user, const sw_receipt_line *line)
{
    latest_search *search = user;
    SW_AUTO_FREE char *number = sw_format("%llu", (unsigned long long)line->number);
    json_t *receipt = NULL;
    if (json_object_del(search->finished, number) == 0 || !sw_json_parse(line->text, &receipt, NULL))
        return true;
    const sw_str start = sw_receipt_line_member(line, "start");
    if (start.length)
        json_object_setn_new(search->finished, start.data, start.length, json_true());
    json_array_append_new(search->newest_first, receipt);
    return json_array_size(search->newest_first) < search->wanted;
}

bool sw_receipts_latest(sw_context *context, const sw_receipt_filter *filter, size_t count, json_t **out,
                        sw_error **err)
{
    SW_AUTO(json_t) found = json_array();
    SW_AUTO(json_t) finished = json_object();
    if (!visit_backward(context, filter, collect_latest, &(latest_search){count, found, finished}, err))
        return false;
    *out = json_array();
    for (size_t i = json_array_size(found); i > 0; i--)
        json_array_append(*out, json_array_get(found, i - 1));
    return true;
}

typedef struct {
    sw_arena *arena;
    sw_map by_name;
} usage_count;

static sw_skill_use *use_of(usage_count *count, sw_str name)
{
    sw_skill_use *use = sw_map_get(&count->by_name, name);
    if (!use) {
        use = SW_ARENA_NEW(count->arena, sw_skill_use);
        use->skill = sw_arena_str(count->arena, name);
        sw_map_put(count->arena, &count->by_name, use->skill, use);
    }
    return use;
}

static bool count_use(void *user, const sw_receipt_line *line)
{
    if (sw_str_is(line->kind, "start")) {
        sw_skill_use *use = use_of(user, line->skill);
        if (use->calls++ == 0)
            memcpy(use->last_used.text, line->time.data, SW_MIN(line->time.length, sizeof use->last_used.text - 1));
    } else if (sw_str_is(line->kind, "call")) {
        const sw_str outcome = sw_receipt_line_member(line, "outcome");
        if (sw_str_is(outcome, "ok") || sw_str_is(outcome, "not_found") || !sw_name_is_valid(line->skill))
            return true;
        if (!sw_receipt_line_member(line, "start").length)
            use_of(user, line->skill)->refused++;
        else if (!sw_str_is(outcome, "needs_confirmation"))
            use_of(user, line->skill)->failed++;
    }
    return true;
}

static int compare_uses(const void *a, const void *b)
{
    const sw_skill_use *left = a;
    const sw_skill_use *right = b;
    if (left->calls != right->calls)
        return left->calls > right->calls ? -1 : 1;
    return strcmp(left->skill, right->skill);
}

bool sw_receipts_usage(sw_context *context, const sw_receipt_filter *filter, const sw_strings *also, sw_arena *arena,
                       sw_skill_uses *out, sw_error **err)
{
    usage_count count = {.arena = arena};
    SW_EACH (name, also)
        use_of(&count, sw_str_from(*name));
    if (!visit_backward(context, filter, count_use, &count, err))
        return false;
    *out = (sw_skill_uses){0};
    SW_EACH (entry, &count.by_name.entries)
        SW_PUSH(arena, out, *(sw_skill_use *)entry->value);
    SW_SORT(out, compare_uses);
    return true;
}
