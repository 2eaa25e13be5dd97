/* How recent and how sound this user's knowledge is of the registries that a project's skills came from. */
#include "format/support/clock.h"
#include "keys/registry/root.h"
#include "swpm/audit/examine.h"
#include "swpm/sources/registry_client.h"
#include "swpm/sources/registry_memory.h"

bool sw_local_identity(sw_context *context, sw_digest *out)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_registry_memory memory;
    sw_root_chain roots = {0};
    if (!sw_registry_memory_load(context, NULL, arena, &memory, NULL) || !memory.known ||
        !sw_root_chain_extend(&roots, memory.roots, arena, NULL))
        return false;
    *out = sw_root_chain_identity(&roots);
    return true;
}

static bool look_for_head(const sw_audit_scope *scope, const sw_registry_config *config, sw_finding_kind too_old,
                          sw_arena *arena, sw_audited_registry *out, sw_error **err)
{
    const sw_locked_registry *locked = sw_lock_find_registry(&scope->lock, out->name);
    sw_client_options options = {0};
    if (locked && locked->checkpoint && !sw_checkpoint_parse(sw_str_from(locked->checkpoint), &options.locked, err))
        return false;
    SW_AUTO(sw_client) client = sw_client_new(scope->prefix->project->context, config, &options);
    SW_AUTO(sw_error) why = NULL;
    if (sw_client_look(client, true, &why))
        return true;
    if (why->kind != SW_REFUSED)
        return sw_error_move(err, &why);
    sw_findings_add_error(arena, &out->findings, sw_error_is(why, "stale_head") ? too_old : SW_FOUND_REGISTRY, NULL,
                          why);
    return true;
}

static bool recall(sw_context *context, const sw_digest *identity, int64_t max_age, sw_finding_kind too_old,
                   sw_arena *arena, sw_audited_registry *out, sw_error **err)
{
    sw_registry_memory memory;
    sw_strings evidence = {0};
    if (!sw_registry_memory_load(context, identity, arena, &memory, err) ||
        !sw_registry_evidence_list(context, identity, arena, &evidence, err))
        return false;
    out->signed_at = memory.signed_at;
    out->checked_at = memory.checked_at;
    out->log_size = memory.checkpoint.size;
    if (out->findings.count == 0 && (!memory.known || (max_age > 0 && sw_clock_now() - memory.signed_at > max_age)))
        SW_FINDING(arena, &out->findings, too_old, NULL,
                   "no head from the last %s has been seen, so a revocation may have been missed",
                   sw_duration_text(max_age).text);
    SW_EACH (file, &evidence)
        SW_FINDING(arena, &out->findings, SW_FOUND_REGISTRY, *file,
                   "it has signed two heads that contradict each other; `%s` holds both", *file);
    return true;
}

static bool is_listed(const sw_audit *audit, const char *identity)
{
    SW_EACH (registry, &audit->registries)
        if (sw_equal(registry->identity, identity))
            return true;
    return false;
}

bool sw_examine_registries(const sw_audit_scope *scope, bool look, sw_arena *arena, sw_audit *audit, sw_error **err)
{
    sw_project *project = scope->prefix->project;
    sw_registries registries = {0};
    SW_EACH (record, &scope->prefix->records) {
        sw_digest identity;
        /* Only this user writes to `local`, so there is nothing more to learn of it. */
        if (is_listed(audit, record->identity) || !sw_digest_parse(sw_str_from(record->identity), &identity))
            continue;
        const json_t *settings;
        if (!registries.all.count &&
            (!sw_project_settings(project, &settings, err) ||
             !sw_registries_load(project->context, settings, project->root, arena, &registries, err)))
            return false;
        const sw_registry_config *config = sw_registries_find_identity(&registries, &identity);
        sw_audited_registry out = {.name = record->pin.source,
                                   .identity = record->identity,
                                   .location = config ? config->location : "unknown"};
        if (!config)
            SW_FINDING(arena, &out.findings, SW_FOUND_STALE, NULL,
                       "no configuration names it any more, so it cannot be asked for revocations");
        /* Whoever can block the network must not thereby get a revoked skill past an audit for ever. */
        const bool asked = config && look && !project->context->options.offline;
        const sw_finding_kind too_old = asked ? SW_FOUND_FROZEN : SW_FOUND_STALE;
        if ((config && look && !look_for_head(scope, config, too_old, arena, &out, err)) ||
            !recall(project->context, &identity, config ? config->max_age : 0, too_old, arena, &out, err))
            return false;
        SW_PUSH(arena, &audit->registries, out);
    }
    return true;
}
