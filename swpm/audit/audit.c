/* Decides what an audit covers, and examines it on all cores. */
#include "swpm/audit/audit.h"
#include "format/name.h"
#include "format/support/clock.h"
#include "format/support/file.h"
#include "format/support/parallel.h"
#include "format/support/path.h"
#include "swpm/audit/agent_view.h"
#include "swpm/audit/examine.h"

typedef struct {
    sw_audited_skill result;
    size_t order;
    const sw_audit_scope *scope; /* With no record: it is locked, and not installed. Neither: it lies in a folder. */
    const sw_record *record;
} subject;

typedef struct {
    sw_arena *arena;
    sw_inventory *inventory;
    sw_audit_options options;
    sw_audit_scope scopes[2]; /* The project's, and the user's global one. */
    size_t scope_count;
    SW_VEC(subject) subjects;
    sw_map paths; /* Those that some subject has. */
    sw_map revocations;
    sw_examiner examiners[SW_MAX_WORKERS];
} auditor;

#define NO_TIER "none"

static void add_reason(sw_arena *arena, sw_audit_scope *scope, const char *name, const char *reason)
{
    sw_strings *reasons = sw_map_find(&scope->reasons, name);
    if (!reasons) {
        reasons = SW_ARENA_NEW(arena, sw_strings);
        sw_map_put(arena, &scope->reasons, name, reasons);
    }
    SW_PUSH(arena, reasons, reason);
}

static bool add_scope(auditor *a, const sw_prefix *prefix, sw_error **err)
{
    sw_audit_scope *scope = &a->scopes[a->scope_count++];
    const json_t *settings;
    scope->prefix = prefix;
    if (!sw_project_settings(prefix->project, &settings, err) ||
        !sw_lock_load(AT_FDCWD, sw_path_join(a->arena, prefix->project->root, SW_LOCK_FILE), a->arena, &scope->lock,
                      err))
        return false;
    const char *written, *name;
    json_t *wish;
    json_object_foreach (json_object_get(settings, "skills"), written, wish) {
        if (!sw_name_parse(sw_str_from(written), a->arena, &name, NULL))
            continue;
        sw_map_put(a->arena, &scope->wanted, name, wish);
        add_reason(a->arena, scope, name,
                   prefix->project->global ? "installed with --global" : SW_PROJECT_FILE " asks for it");
    }
    SW_EACH (pin, &scope->lock.pins)
        SW_EACH (dependency, &pin->dependencies)
            add_reason(a->arena, scope, dependency->name,
                       sw_arena_format(a->arena, "%s by %s", dependency->optional ? "used" : "needed", pin->name));
    return true;
}

/* NULL when the options leave it out. The result lasts until the next one is added. */
static subject *add_subject(auditor *a, const char *name, const char *tier, const char *path)
{
    const char *wanted = a->options.name;
    sw_map_put(a->arena, &a->paths, path, path);
    if (wanted && !sw_equal(name, wanted) && !sw_equal(sw_name_base(name), wanted))
        return NULL;
    SW_PUSH(
        a->arena, &a->subjects,
        (subject){.result = {.name = name, .tier = tier, .path = path, .active = true}, .order = a->subjects.count});
    return &a->subjects.items[a->subjects.count - 1];
}

static void describe_pin(auditor *a, const sw_audit_scope *scope, const sw_pin *pin, subject *item)
{
    const sw_strings *reasons = sw_map_find(&scope->reasons, pin->name);
    item->scope = scope;
    item->result.owner = scope->prefix->project;
    item->result.version = pin->version;
    item->result.origin = sw_arena_format(a->arena, "%s %s", sw_pin_kind_name(pin->kind), pin->source);
    item->result.direct = sw_map_find(&scope->wanted, pin->name) != NULL;
    item->result.reasons = reasons ? *reasons : (sw_strings){0};
}

/* The inventory's own status is from before we looked for new revocations. */
static bool check_status(auditor *a, const sw_record *record, sw_findings *findings, sw_error **err)
{
    sw_release_status status;
    if (!sw_record_status(a->inventory->project->context, record, a->arena, &a->revocations, &status, err))
        return false;
    if (status.state != SW_RELEASE_LIVE)
        SW_FINDING(a->arena, findings, status.state == SW_RELEASE_REVOKED ? SW_FOUND_REVOKED : SW_FOUND_YANKED, NULL,
                   "%s was %s at %s%s%s",
                   status.cause->kind == SW_LOG_KEY_REVOKE ? "the key that signed it" : "this release",
                   sw_release_state_name(status.state), sw_time_text(status.cause->logged_at).text,
                   status.cause->reason ? ": " : "", status.cause->reason ? status.cause->reason : "");
    else if (record->copies.count == 0)
        SW_FINDING(a->arena, findings, SW_FOUND_MISSING, NULL, "it is locked, but not installed");
    return true;
}

static bool add_from_tier(auditor *a, const sw_installed *skill, sw_error **err)
{
    subject *item = a->options.project_only && skill->tier != SW_TIER_PROJECT
                        ? NULL
                        : add_subject(a, skill->name, sw_tier_name(skill->tier), skill->path);
    if (!item)
        return true;
    item->result.active = !skill->hidden_by;
    for (const sw_installed *hidden = skill->hides; hidden; hidden = hidden->hides)
        SW_PUSH(a->arena, &item->result.shadows, hidden->path);
    if (skill->takes_over && !skill->takeover_allowed)
        SW_FINDING(a->arena, &item->result.findings, SW_FOUND_TAKEOVER, skill->path,
                   "it hides the %s skill in `%s`, with other content and not from its publisher",
                   skill->takes_over->record ? "signed" : "shipped", skill->takes_over->path);
    if (!skill->record)
        return true;
    item->record = skill->record;
    describe_pin(a, &a->scopes[skill->prefix != a->scopes[0].prefix], &skill->record->pin, item);
    return check_status(a, skill->record, &item->result.findings, err);
}

/* What the lock lists and the prefix lacks, and what lies in the prefix with no record. */
static bool add_from_prefix(auditor *a, const sw_audit_scope *scope, sw_error **err)
{
    const sw_project *project = scope->prefix->project;
    const char *folder = sw_path_join(a->arena, project->prefix, SW_SKILLS_DIR);
    SW_EACH (pin, &scope->lock.pins) {
        if (sw_prefix_find(scope->prefix, pin->name))
            continue;
        const char *path = sw_path_join(a->arena, folder, sw_prefix_folder_name(a->arena, pin->name));
        subject *item =
            add_subject(a, pin->name, sw_tier_name(project->global ? SW_TIER_EXTERNAL : SW_TIER_PROJECT), path);
        if (!item)
            continue;
        describe_pin(a, scope, pin, item);
        item->result.content_digest = pin->content;
        SW_FINDING(a->arena, &item->result.findings, SW_FOUND_MISSING, NULL, "it is locked, but %s",
                   sw_file_exists(AT_FDCWD, path) ? "the copy here was not installed by this user's swpm"
                                                  : "not installed");
    }
    sw_strings names = {0};
    if (!sw_dir_list(AT_FDCWD, folder, a->arena, &names, err))
        return false;
    SW_EACH (name, &names) {
        const char *path = sw_path_join(a->arena, folder, *name);
        if (!sw_map_find(&a->paths, path) && sw_dir_exists(AT_FDCWD, path))
            add_subject(a, *name, NO_TIER, path);
    }
    return true;
}

static bool add_from_agents(auditor *a, sw_error **err)
{
    sw_agent_view view;
    if (!sw_agent_view_load(a->inventory, a->arena, &view, err))
        return false;
    SW_EACH (each, &view) {
        const sw_agent_folder_view *folder = *each;
        SW_EACH (entry, &folder->entries) {
            if (entry->record || (folder->personal && a->options.project_only) || sw_map_find(&a->paths, entry->path))
                continue;
            subject *item = add_subject(a, entry->name, NO_TIER, entry->path);
            const sw_agent_entry *hidden = sw_agent_view_hidden_by(&view, folder, entry);
            if (item)
                item->result.origin = sw_arena_format(a->arena, "the folder of %s%s", folder->agents.items[0],
                                                      folder->agents.count > 1 ? " and other agents" : "");
            if (item && hidden)
                SW_PUSH(a->arena, &item->result.shadows, hidden->path);
        }
    }
    return true;
}

static int compare_subjects(const void *first, const void *second)
{
    const subject *a = first, *b = second;
    const int order = strcmp(a->result.name, b->result.name);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static bool gather(auditor *a, sw_audit *audit, sw_error **err)
{
    sw_inventory *inventory = a->inventory;
    if (!add_scope(a, &inventory->prefix, err) ||
        (!inventory->project->global && !a->options.project_only && !add_scope(a, &inventory->global_prefix, err)))
        return false;
    for (size_t i = 0; i < a->scope_count; i++)
        if (!sw_examine_registries(&a->scopes[i], !a->options.quick, a->arena, audit, err))
            return false;
    SW_EACH (skill, &inventory->all)
        if (!add_from_tier(a, *skill, err))
            return false;
    for (size_t i = 0; i < a->scope_count; i++)
        if (!add_from_prefix(a, &a->scopes[i], err))
            return false;
    if (!add_from_agents(a, err))
        return false;
    SW_SORT(&a->subjects, compare_subjects);
    sw_installed *unused;
    return a->subjects.count || !a->options.name || sw_inventory_find(inventory, a->options.name, &unused, err);
}

static bool examine(void *user, size_t index, size_t worker, sw_error **err)
{
    auditor *a = user;
    subject *item = &a->subjects.items[index];
    if (item->record)
        sw_examine_installed(&a->examiners[worker], item->scope, item->record, &item->result);
    else if (!item->scope)
        sw_examine_loose(&a->examiners[worker], &item->result);
    return sw_context_proceed(a->inventory->project->context, err);
}

bool sw_audit_project(sw_project *project, const sw_audit_options *options, sw_arena *arena, sw_audit *out,
                      sw_error **err)
{
    auditor a = {.arena = arena, .options = *options};
    sw_audit_rules rules = {.root = project->root, .scan = !options->quick};
    const json_t *settings;
    *out = (sw_audit){.root = project->root};
    if ((options->name && !sw_name_parse(sw_str_from(options->name), arena, &a.options.name, err)) ||
        !sw_project_settings(project, &settings, err) ||
        !sw_policy_load(project->context, settings, arena, &rules.policy, err) ||
        !sw_inventory_open_in(project, arena, &a.inventory, err))
        return false;

    rules.knows_local = sw_local_identity(project->context, &rules.local_identity);
    for (size_t i = 0; i < SW_MAX_WORKERS; i++)
        a.examiners[i] = (sw_examiner){.rules = &rules, .arena = sw_arena_new_child(arena)};
    if (!gather(&a, out, err) || !sw_parallel_for(a.subjects.count, examine, &a, err))
        return false;
    SW_EACH (item, &a.subjects)
        SW_PUSH(arena, &out->skills, item->result);
    out->time = sw_clock_now();
    return !options->rebuild || sw_examine_provenance(project->context, rules.policy, arena, out, err);
}
