/* swpm-registry allow, disallow, assign and revoke: the entries that an operator signs. */
#include "format/name.h"
#include "format/support/json.h"
#include "format/version.h"
#include "registry-server/admin/commands.h"

static bool log_and_report(const admin_invocation *invocation, const sw_entry *drafts, size_t count, const char *done,
                           sw_error **err)
{
    store *registry = NULL;
    SW_AUTO(json_t) logged = json_array();
    if (!admin_open(invocation, &registry, err) || !admin_log(registry, drafts, count, logged, err))
        return false;
    admin_report(invocation, json_pack("{sO}", "entries", logged), "%s%s", done,
                 json_array_size(logged) == 0 ? " (as before)" : "");
    return true;
}

static bool give_verdict(const admin_invocation *invocation, sw_log_kind kind, const char *verb, sw_error **err)
{
    sw_arena *arena = invocation->arena;
    const sw_strings *operands = &invocation->arguments->operands;
    SW_VEC(sw_entry) drafts = {0};
    sw_strings names = {0};
    for (size_t i = 1; i < operands->count; i++) {
        const bool anyone = sw_equal(operands->items[i], "anyone");
        sw_public_key key;
        if (!anyone && !sw_public_key_from_argument(operands->items[i], &key, err))
            return false;
        SW_PUSH(arena, &drafts,
                (sw_entry){.kind = kind, .subject = anyone ? SW_SUBJECT_ANYONE : sw_subject_of_key(arena, &key)});
        SW_PUSH(arena, &names,
                anyone ? "unlisted keys" : sw_arena_format(arena, "key %s", sw_public_key_id(&key).text));
    }
    const char *done = sw_arena_format(arena, "%s %s", verb, sw_strings_join(arena, &names, ", "));
    return log_and_report(invocation, drafts.items, drafts.count, done, err);
}

static bool allow_run(void *invocation, sw_error **err)
{
    return give_verdict(invocation, SW_LOG_ALLOW, "Allowed", err);
}

static bool disallow_run(void *invocation, sw_error **err)
{
    return give_verdict(invocation, SW_LOG_DISALLOW, "Disallowed", err);
}

static bool read_reason(const admin_invocation *invocation, sw_entry *draft, sw_error **err)
{
    draft->reason = sw_arguments_value(invocation->arguments, "reason");
    if (draft->reason && draft->reason[0])
        return true;
    sw_error_usage(err, "this needs a reason, which goes in the log for everyone to read");
    return sw_error_hint(err, "add --reason TEXT");
}

static bool assign_run(void *user, sw_error **err)
{
    const admin_invocation *invocation = user;
    const char *const *operands = invocation->arguments->operands.items;
    sw_entry draft = {.kind = SW_LOG_ASSIGN};
    if (!read_reason(invocation, &draft, err) ||
        !sw_subject_parse(sw_str_from(operands[1]), invocation->arena, &draft.subject, err) ||
        !sw_public_key_from_argument(operands[2], &draft.key, err))
        return false;
    const char *done =
        sw_arena_format(invocation->arena, "Assigned `%s` to key %s", draft.subject, sw_public_key_id(&draft.key).text);
    return log_and_report(invocation, &draft, 1, done, err);
}

static bool revoke_run(void *user, sw_error **err)
{
    const admin_invocation *invocation = user;
    sw_arena *arena = invocation->arena;
    const char *target = invocation->arguments->operands.items[1];
    sw_entry draft = {.kind = SW_LOG_REVOKE};
    if (!read_reason(invocation, &draft, err))
        return false;

    sw_public_key key;
    if (sw_public_key_from_argument(target, &key, NULL)) {
        draft.kind = SW_LOG_KEY_REVOKE;
        draft.subject = sw_subject_of_key(arena, &key);
        const char *done = sw_arena_format(arena, "Revoked key %s and all that it signed", sw_public_key_id(&key).text);
        return log_and_report(invocation, &draft, 1, done, err);
    }
    sw_str name;
    sw_str version;
    if (!sw_str_cut(sw_str_from(target), '@', &name, &version))
        return sw_error_usage(err, "`%s` is neither NAME@VERSION nor a public key", target);
    /* To swpm `@1.2` is a range, so it must not quietly mean 1.2.0 here. */
    sw_version parsed;
    sw_str_take_prefix(&version, "v");
    if (!sw_version_parse(version, &parsed, err))
        return sw_error_reclassify(err, SW_USAGE, "usage");
    draft.version = sw_arena_str(arena, version);
    return sw_name_parse(name, arena, &draft.subject, err) &&
           log_and_report(invocation, &draft, 1,
                          sw_arena_format(arena, "Revoked `%s` %s", draft.subject, draft.version), err);
}

static const sw_flag reason_flags[] = {{.name = "reason", .value = "TEXT", .help = "Why, for the log (required)"}, {0}};

const sw_command admin_allow = {
    .name = "allow",
    .group = ADMIN_GROUP_PUBLISHERS,
    .summary = "Let a key publish",
    .description =
        "KEY is a public key, as `swpm key list` shows it, or a file that holds one. The word `anyone` opens the "
        "registry to every key that is not disallowed.",
    .operands = "DIR KEY...",
    .min_operands = 2,
    .max_operands = SW_ANY_NUMBER,
    .examples = (const sw_example[]){{"swpm-registry allow /srv/skills release.pub", "Admit a publisher"}, {0}},
    .run = allow_run,
};

const sw_command admin_disallow = {
    .name = "disallow",
    .group = ADMIN_GROUP_PUBLISHERS,
    .summary = "Stop a key from publishing",
    .description =
        "Its releases stay, and it can still yank and revoke them. The word `anyone` closes an open registry.",
    .operands = "DIR KEY...",
    .min_operands = 2,
    .max_operands = SW_ANY_NUMBER,
    .examples = (const sw_example[]){{"swpm-registry disallow /srv/skills anyone", "Take only allowed keys"}, {0}},
    .run = disallow_run,
};

const sw_command admin_assign = {
    .name = "assign",
    .alias = "recover",
    .group = ADMIN_GROUP_PUBLISHERS,
    .summary = "Give a name or scope to a key, when its owner's is lost",
    .description =
        "KEY becomes the only owner. A scope is written with its slash, as `acme/`. Projects that locked the "
        "earlier publisher take the new one only with --accept-publisher.",
    .operands = "DIR NAME KEY",
    .min_operands = 3,
    .max_operands = 3,
    .flags = reason_flags,
    .examples =
        (const sw_example[]){{"swpm-registry assign /srv/skills pdf new.pub --reason 'key lost'", "Recover a name"},
                             {0}},
    .run = assign_run,
};

const sw_command admin_revoke = {
    .name = "revoke",
    .group = ADMIN_GROUP_PUBLISHERS,
    .summary = "Revoke anyone's release, or all that a key signed",
    .description = "Nothing installs or runs a revoked release, and a revocation cannot be undone.",
    .operands = "DIR NAME@VERSION|KEY",
    .min_operands = 2,
    .max_operands = 2,
    .flags = reason_flags,
    .examples =
        (const sw_example[]){
            {"swpm-registry revoke /srv/skills pdf@1.2.0 --reason 'leaks tokens'", "Take down a release"}, {0}},
    .run = revoke_run,
};
