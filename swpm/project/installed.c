/* One skill of the inventory: its manifest, who it is, and whether it may be used. */
#include "swpm/project/installed.h"
#include "format/support/file.h"
#include "swpm/project/fingerprint.h"
#include "swpm/project/journal.h"
#include "swpm/project/loose.h"
#include "swpm/sources/registry_memory.h"

const char *sw_tier_name(sw_tier tier)
{
    static const char *const names[] = {"project", "external", "builtin"};
    return names[tier];
}

const char *sw_shadow_text(sw_arena *arena, const sw_installed *winner, const sw_installed *hidden)
{
    return sw_arena_format(arena, "`%s` in `%s` (%s) shadows the %s%s one in `%s`", winner->name, winner->path,
                           sw_tier_name(winner->tier), hidden->record && hidden->record->signer ? "signed " : "",
                           sw_tier_name(hidden->tier), hidden->path);
}

bool sw_installed_is_offered(const sw_installed *skill, sw_error **err)
{
    if (skill->problem)
        return sw_error_set(err, "%s", skill->problem);
    if (skill->status.state == SW_RELEASE_REVOKED)
        return sw_refuse_revoked(skill->name, skill->version, &skill->status, err);
    if (skill->drift) {
        sw_error_refuse(err, "not_as_locked", "`%s` is out of date: `" SW_LOCK_FILE "` %s", skill->name, skill->drift);
        return sw_error_hint(err, "run `swpm install`");
    }
    if (!skill->takes_over || skill->takeover_allowed)
        return true;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_error_refuse(err, "takeover", "%s, with other content and not from its publisher: a takeover",
                    sw_shadow_text(arena, skill, skill->takes_over));
    return sw_error_hint(err, "run `swpm allow %s` if that is what you want, or remove one of the two", skill->name);
}

bool sw_installed_skill(sw_inventory *inventory, sw_installed *skill, const sw_skill **out, sw_error **err)
{
    if (skill->problem)
        return sw_error_set(err, "%s", skill->problem);
    sw_details details = {.manifest = sw_str_from(skill->manifest)};
    if (!skill->skill &&
        ((skill->record && !sw_details_load(skill->prefix->project, skill->record, inventory->arena, &details, err)) ||
         !sw_details_skill(&details, inventory->arena, &skill->skill, err)))
        return false;
    *out = skill->skill;
    return true;
}

bool sw_installed_content(sw_inventory *inventory, sw_installed *skill, const char **out, sw_error **err)
{
    if (!skill->content) {
        sw_loose_content content;
        if (!sw_loose_content_find(inventory->project->context, skill->path, inventory->arena, &content, err))
            return sw_error_wrap(err, "cannot read `%s`", skill->path);
        skill->content = content.digest;
        skill->watched_paths = content.paths;
        skill->watched_fingerprint = content.fingerprint;
    }
    *out = skill->content;
    return true;
}

const char *sw_installed_who(sw_inventory *inventory, const sw_installed *skill)
{
    if (skill->record)
        return sw_record_who(inventory->arena, skill->record);
    return skill->tier == SW_TIER_BUILTIN ? "shipped" : sw_arena_format(inventory->arena, "in %s", skill->path);
}

bool sw_installed_policy_subject(sw_inventory *inventory, sw_installed *skill, sw_policy_subject *out, sw_error **err)
{
    sw_record loose = {.pin = {.kind = SW_PIN_FOLDER, .name = skill->name}, .shipped = skill->tier == SW_TIER_BUILTIN};
    if (!skill->record) {
        const sw_skill *manifest;
        if (!sw_installed_skill(inventory, skill, &manifest, err) ||
            !sw_installed_content(inventory, skill, &loose.pin.content, err))
            return false;
        loose.permissions = sw_permission_kinds(inventory->arena, manifest);
    }
    *out = sw_record_policy_subject(inventory->arena, skill->record ? skill->record : &loose);
    return true;
}

static bool check_policy(sw_inventory *inventory, sw_installed *skill, sw_error **err)
{
    const json_t *settings;
    const sw_policy *policy;
    sw_policy_subject subject;
    return sw_project_settings(inventory->project, &settings, err) &&
           sw_policy_load(inventory->project->context, settings, inventory->arena, &policy, err) &&
           (sw_policy_is_empty(policy) ||
            (sw_installed_policy_subject(inventory, skill, &subject, err) && sw_policy_check(policy, &subject, err)));
}

static bool check_files(sw_inventory *inventory, sw_installed *skill, sw_error **err)
{
    const sw_record *record = skill->record;
    const int64_t started_at = sw_fingerprint_now();
    sw_copy_report report = {.condition = SW_COPY_ABSENT};
    if (record->copies.count &&
        !sw_copy_inspect(skill->prefix, record, record->copies.items, false, inventory->arena, &report, err))
        return false;
    if (report.condition == SW_COPY_INTACT) {
        skill->watched_paths = record->paths;
        skill->watched_fingerprint = report.hashed ? sw_fingerprint(AT_FDCWD, skill->path, record->paths, started_at)
                                                   : record->copies.items->fingerprint;
        if (report.hashed && skill->watched_fingerprint && !skill->prefix->restarted)
            sw_journal_remember(skill->prefix->project, record, skill->watched_fingerprint);
        return true;
    }
    sw_error_refuse(err, "altered", "`%s` is not as it was installed: %s", skill->name,
                    report.changes.count ? sw_copy_changes_text(inventory->arena, &report.changes)
                                         : "its files are missing or damaged");
    const char *scope = skill->prefix->project->global ? " --global" : "";
    if (report.condition != SW_COPY_EDITED)
        return sw_error_hint(err, "run `swpm install%s` to restore it", scope);
    return sw_error_hint(err, "`swpm diff %s` shows the edits, and `swpm install --force%s` restores it", skill->name,
                         scope);
}

bool sw_installed_verify(sw_inventory *inventory, sw_installed *skill, sw_error **err)
{
    const char *content;
    return sw_installed_is_offered(skill, err) && check_policy(inventory, skill, err) &&
           (skill->record ? check_files(inventory, skill, err) : sw_installed_content(inventory, skill, &content, err));
}
