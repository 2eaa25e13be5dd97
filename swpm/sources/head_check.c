/* Holds a head against what was seen before: freezing, rollback, forks and hidden revocations. */
#include "swpm/sources/head_check.h"
#include <inttypes.h>

enum { CONFIRM_INTERVAL = 60 };

static const sw_digest *memory_key(const sw_expectation *expected, const sw_digest *presented)
{
    if (expected->config->origin == SW_REGISTRY_EMBEDDED)
        return NULL;
    return expected->config->has_identity ? &expected->config->identity : presented;
}

bool sw_expectation_load(sw_expectation *expected, const sw_digest *presented, sw_error **err)
{
    const sw_digest *key = memory_key(expected, presented);
    if (expected->loaded || (!key && expected->config->origin != SW_REGISTRY_EMBEDDED))
        return true;
    expected->loaded = sw_registry_memory_load(expected->context, key, expected->arena, &expected->memory, err);
    return expected->loaded;
}

void sw_expectation_confirm(sw_expectation *expected, const sw_digest *presented)
{
    const int64_t now = sw_clock_now();
    if (llabs(now - expected->memory.checked_at) > CONFIRM_INTERVAL)
        sw_registry_memory_confirm(expected->context, memory_key(expected, presented));
    expected->memory.checked_at = now;
}

bool sw_head_check_age(const sw_registry_config *config, const sw_registry_state *state, sw_error **err)
{
    const int64_t age = sw_clock_now() - state->signed_at;
    if (age <= config->max_age)
        return true;
    sw_error_refuse(err, "stale_head",
                    "its head was signed %s ago, and `max-age` allows %s, so revocations may be withheld",
                    sw_duration_text(age).text, sw_duration_text(config->max_age).text);
    return sw_error_hint(err,
                         "check this machine's clock and have the registry or mirror refreshed; for a mirror that is "
                         "refreshed rarely, run `swpm registry set %s --max-age %" PRId64 "d`",
                         config->name, 2 * (age / SW_DAY + 1));
}

static bool follows_memory(const sw_expectation *expected, const sw_registry_memory *seen, sw_reader *reader,
                           sw_error **err)
{
    SW_AUTO(sw_error) failure = NULL;
    if (sw_reader_prove(reader, &(sw_log_claims){.earlier = &seen->checkpoint, .earlier_count = 1}, &failure))
        return true;
    if (sw_error_is(failure, "fork"))
        sw_registry_evidence_keep(expected->context, sw_reader_state(reader), seen->head, seen->roots, &failure);
    if (sw_error_is(failure, "behind")) {
        sw_error_wrap(&failure, "it is older than what you have seen before: rolled back, or a mirror that is behind");
        sw_error_hint(&failure, "refresh the mirror; an operator who has restored a backup starts a new epoch");
    }
    return sw_error_move(err, &failure);
}

static bool follows_lock(const sw_expectation *expected, sw_reader *reader, sw_error **err)
{
    SW_AUTO(sw_error) failure = NULL;
    if (sw_reader_prove(reader, &(sw_log_claims){.earlier = &expected->locked, .earlier_count = 1}, &failure))
        return true;
    if (sw_error_is(failure, "fork") || sw_error_is(failure, "behind")) {
        sw_error_wrap(&failure, "its log does not follow from the one that `swpm.lock` was made with");
        sw_error_hint(&failure,
                      "refresh the mirror if it is one; else compare notes with whoever last changed the lock");
    }
    return sw_error_move(err, &failure);
}

bool sw_head_check_size(sw_expectation *expected, sw_reader *reader, sw_error **err)
{
    const uint64_t size = sw_reader_state(reader)->checkpoint.size;
    return (expected->memory.checkpoint.size < size || follows_memory(expected, &expected->memory, reader, err)) &&
           (expected->locked.size < size || follows_lock(expected, reader, err));
}

static bool extends(const sw_expectation *expected, const sw_registry_memory *seen, sw_reader *reader,
                    const sw_revocations *revocations, sw_error **err)
{
    if (!follows_memory(expected, seen, reader, err))
        return false;
    return seen->checkpoint.epoch != sw_reader_state(reader)->checkpoint.epoch ||
           sw_revocations_check_extends(revocations, sw_buf_view(&seen->revocations->text), err) ||
           sw_registry_evidence_keep(expected->context, sw_reader_state(reader), seen->head, seen->roots, err);
}

static bool is_newer(const sw_registry_state *state, const sw_registry_memory *seen)
{
    if (state->checkpoint.epoch != seen->checkpoint.epoch)
        return state->checkpoint.epoch > seen->checkpoint.epoch;
    if (state->roots.length != seen->roots.length)
        return state->roots.length > seen->roots.length && state->checkpoint.size >= seen->checkpoint.size;
    if (state->checkpoint.size != seen->checkpoint.size)
        return state->checkpoint.size > seen->checkpoint.size;
    return state->signed_at > seen->signed_at;
}

static bool remember(sw_expectation *expected, sw_reader *reader, const sw_revocations *revocations, sw_error **err)
{
    const sw_registry_state *state = sw_reader_state(reader);
    const sw_digest *key = memory_key(expected, &state->identity);
    SW_AUTO(sw_error) failure = NULL;
    SW_AUTO_FD int lock = -1;
    sw_registry_memory stored;
    if (sw_registry_memory_lock(expected->context, &lock, &failure)) {
        if (!sw_registry_memory_load(expected->context, key, expected->arena, &stored, err))
            return false;
        if (!is_newer(state, &stored)) /* Another process has come further meanwhile. */
            return true;
        if (!sw_str_equal(stored.head, expected->memory.head) && !extends(expected, &stored, reader, revocations, err))
            return false;
        if (sw_registry_memory_store(expected->context, key, state, sw_buf_view(&revocations->text), &failure))
            return true;
    }
    SW_AUTO_FREE char *cause = sw_error_text(failure);
    sw_context_warn(expected->context, "the head and revocations of `%s` are not remembered: %s",
                    expected->config->name, cause);
    return true;
}

bool sw_head_accept(sw_expectation *expected, sw_reader *reader, sw_error **err)
{
    const sw_registry_state *state = sw_reader_state(reader);
    sw_registry_memory *memory = &expected->memory;
    const sw_revocations *revocations = NULL;
    if (!sw_reader_revocations(reader, &revocations, err) || !extends(expected, memory, reader, revocations, err) ||
        !follows_lock(expected, reader, err))
        return false;
    if (!is_newer(state, memory)) {
        sw_expectation_confirm(expected, &state->identity);
        return true;
    }
    if (memory->known && memory->checkpoint.epoch != state->checkpoint.epoch)
        sw_context_warn(expected->context,
                        "the operator of `%s` has started a new log, as after restoring a backup; "
                        "recent releases and revocations may be missing from it",
                        expected->config->name);
    if (!remember(expected, reader, revocations, err))
        return false;
    *memory = (sw_registry_memory){.known = true,
                                   .checkpoint = state->checkpoint,
                                   .signed_at = state->signed_at,
                                   .checked_at = sw_clock_now(),
                                   .head = state->head,
                                   .roots = state->roots,
                                   .revocations = (sw_revocations *)revocations};
    return true;
}
