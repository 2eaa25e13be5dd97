/* Explains the tiers, the shadows and each agent's view, and gathers every problem with its fix. */
#include "swpm/audit/doctor.h"
#include "format/name.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/process.h"
#include "format/support/text.h"
#include "format/version.h"
#include "swpm/audit/agent_view.h"
#include "swpm/audit/audit.h"
#include "swpm/audit/report.h"
#include "swpm/sources/python.h"
#include "swpm/sources/registries.h"
#include "swpm/state/keyring.h"
#include <unistd.h>

enum { PROBE_SECONDS = 10 };

typedef struct {
    sw_project *project;
    sw_arena *arena;
    json_t *report;
    sw_map told; /* One broken file fails several steps, and is reported once. */
} doctor;

static void add(doctor *d, const char *section, json_t *item)
{
    json_array_append_new(json_object_get(d->report, section), item);
}

static void add_problem(doctor *d, sw_severity severity, const char *kind, const char *message, const char *fix)
{
    if (sw_map_find(&d->told, message))
        return;
    sw_map_put(d->arena, &d->told, sw_arena_text(d->arena, message), d);
    if (severity == SW_SEVERITY_FAILURE)
        json_object_set_new(d->report, "ok", json_false());
    add(d, "problems",
        json_pack("{sssssoso}", "severity", sw_severity_name(severity), "kind", kind, "message",
                  sw_json_from_text(message), "fix", sw_json_from_text(fix)));
}

/* Passes `succeeded` on, after turning a failure into a problem. */
static bool passes(doctor *d, bool succeeded, sw_error **why)
{
    if (!succeeded) {
        SW_AUTO_FREE char *text = sw_error_text(*why);
        add_problem(d, SW_SEVERITY_FAILURE, (*why)->code, text,
                    (*why)->hint ? (*why)->hint : "correct that file, then run `swpm doctor` again");
    }
    return succeeded;
}

static const char *shown(const doctor *d, const char *path)
{
    return sw_audit_short_path(d->arena, d->project->root, path);
}

/* Each skill is counted in the first folder that holds it, as in the inventory. */
static void add_tier(doctor *d, const sw_inventory *inventory, sw_map *counted, sw_tier tier, const char *folder)
{
    sw_strings names = {0};
    const char *resolved = sw_path_resolve(d->arena, folder);
    SW_EACH (each, &inventory->all) {
        const sw_installed *skill = *each;
        if (skill->tier != tier || !sw_path_is_within(skill->path, resolved) || sw_map_find(counted, skill->path))
            continue;
        sw_map_put(d->arena, counted, skill->path, skill);
        SW_PUSH(d->arena, &names, skill->name);
    }
    add(d, "tiers",
        json_pack("{sssoso}", "tier", sw_tier_name(tier), "path", sw_json_from_text(folder), "skills",
                  sw_json_from_strings(&names)));
}

static void explain_tiers(doctor *d, const sw_inventory *inventory)
{
    const sw_project *project = d->project;
    sw_map counted = {0};
    add_tier(d, inventory, &counted, SW_TIER_PROJECT, sw_path_join(d->arena, project->root, SW_SKILLS_DIR));
    add_tier(d, inventory, &counted, SW_TIER_PROJECT, sw_path_join(d->arena, project->prefix, SW_SKILLS_DIR));
    SW_EACH (folder, &inventory->search_path) {
        add_tier(d, inventory, &counted, SW_TIER_EXTERNAL, *folder);
        if (!sw_dir_exists(AT_FDCWD, *folder))
            add_problem(d, SW_SEVERITY_WARNING, "search-path",
                        sw_arena_format(d->arena, "SWPM_PATH names `%s`, which is not a folder", *folder),
                        "correct SWPM_PATH");
    }
    if (inventory->global_prefix.project)
        add_tier(d, inventory, &counted, SW_TIER_EXTERNAL,
                 sw_path_join(d->arena, inventory->global_prefix.project->prefix, SW_SKILLS_DIR));
    add_tier(d, inventory, &counted, SW_TIER_BUILTIN,
             sw_path_join(d->arena, project->context->share_dir, SW_SKILLS_DIR));

    SW_EACH (winner, &inventory->winners)
        for (const sw_installed *hidden = (*winner)->hides; hidden; hidden = hidden->hides)
            add(d, "shadows",
                json_pack("{sssososbsb}", "name", hidden->name, "path", sw_json_from_text((*winner)->path), "hides",
                          sw_json_from_text(hidden->path), "takeover", (*winner)->takes_over == hidden, "allowed",
                          (*winner)->takes_over != hidden || (*winner)->takeover_allowed));
}

static void explain_agent_folder(doctor *d, const sw_agent_view *view, const sw_agent_folder_view *folder)
{
    sw_strings managed = {0}, unmanaged = {0};
    SW_EACH (entry, &folder->entries) {
        SW_PUSH(d->arena, entry->record ? &managed : &unmanaged, entry->name);
        const sw_agent_entry *hidden = sw_agent_view_hidden_by(view, folder, entry);
        if (hidden &&
            !(hidden->record && entry->record && sw_equal(hidden->record->pin.content, entry->record->pin.content)))
            add_problem(d, SW_SEVERITY_WARNING, "user-copy-wins",
                        sw_arena_format(d->arena, "%s uses your own `%s`, and not this project's `%s`",
                                        folder->agents.items[0], entry->path, shown(d, hidden->path)),
                        entry->record
                            ? sw_arena_format(d->arena, "run `swpm remove --global %s`", entry->record->pin.name)
                            : "rename or remove your own copy");
    }
    if (folder->chosen || folder->entries.count)
        add(d, "agents",
            json_pack("{sososbsbsoso}", "path", sw_json_from_text(folder->path), "agents",
                      sw_json_from_strings(&folder->agents), "personal", folder->personal, "chosen", folder->chosen,
                      "managed", sw_json_from_strings(&managed), "unmanaged", sw_json_from_strings(&unmanaged)));
}

static void explain_agents(doctor *d, const sw_inventory *inventory)
{
    SW_AUTO(sw_error) why = NULL;
    sw_agent_view view;
    if (!passes(d, sw_agent_view_load(inventory, d->arena, &view, &why), &why))
        return;
    bool any_chosen = false;
    SW_EACH (folder, &view) {
        explain_agent_folder(d, &view, *folder);
        any_chosen |= (*folder)->chosen;
    }
    if (!any_chosen && inventory->prefix.records.count)
        add_problem(d, SW_SEVERITY_NOTE, "no-agent",
                    "no agent is chosen, so installed skills reach one only through `swpm run` or `swpm mcp`",
                    "run `swpm install --agent ID`; `swpm agents` lists them");
}

static void check_wishes(doctor *d, const json_t *settings, const sw_lock *lock)
{
    const char *written, *name;
    json_t *wish;
    json_object_foreach (json_object_get(settings, "skills"), written, wish) {
        SW_AUTO(sw_error) why = NULL;
        if (!passes(d, sw_name_parse(sw_str_from(written), d->arena, &name, &why), &why))
            continue;
        const sw_pin *pin = sw_lock_find(lock, name);
        const char *range_text = json_is_string(wish) ? json_string_value(wish) : sw_json_text(wish, "version");
        const sw_range *range;
        if (!pin || (pin->kind == SW_PIN_REGISTRY && sw_range_parse(sw_str_from(range_text), d->arena, &range, NULL) &&
                     range_text && !sw_range_matches_text(range, pin->version)))
            add_problem(d, SW_SEVERITY_FAILURE, "lock-outdated",
                        sw_arena_format(d->arena,
                                        "`" SW_LOCK_FILE "` lacks the `%s` that `" SW_PROJECT_FILE "` asks for", name),
                        "run `swpm install`");
    }
}

static bool check_project_files(doctor *d)
{
    sw_project *project = d->project;
    SW_AUTO(sw_error) why = NULL;
    const json_t *settings = NULL;
    sw_lock lock;
    sw_registries registries;
    const bool has_settings = passes(d, sw_project_settings(project, &settings, &why), &why);
    const bool has_lock = passes(
        d, sw_lock_load(AT_FDCWD, sw_path_join(d->arena, project->root, SW_LOCK_FILE), d->arena, &lock, &why), &why);
    if (has_settings && has_lock)
        check_wishes(d, settings, &lock);
    return passes(d, sw_registries_load(project->context, settings, project->root, d->arena, &registries, &why),
                  &why) &&
           has_settings && has_lock;
}

static void add_findings(doctor *d, const char *name, const sw_findings *findings)
{
    SW_EACH (finding, findings) {
        const sw_finding_rule *rule = sw_finding_rule_of(finding->kind);
        if (rule->severity != SW_SEVERITY_NOTE)
            add_problem(d, rule->severity, rule->id, sw_arena_format(d->arena, "%s: %s", name, finding->message),
                        sw_finding_remedy(d->arena, finding, name));
    }
}

static void need_program(doctor *d, const char *program, const char *skill)
{
    const char *key = sw_arena_format(d->arena, "probed %s", program);
    SW_AUTO_BUF sw_buf output = {0};
    int status;
    if (sw_map_find(&d->told, key))
        return;
    sw_map_put(d->arena, &d->told, key, d);
    const sw_process_options probe = {.argv = (const char *[]){program, "--version", NULL},
                                      .output = &output,
                                      .errors = &output,
                                      .timeout_seconds = PROBE_SECONDS};
    if (!sw_process_run(&probe, &status, NULL) || status != 0)
        add_problem(d, SW_SEVERITY_WARNING, "missing-program",
                    sw_arena_format(d->arena, "`%s` needs `%s`, which is not on the PATH", skill, program),
                    sw_arena_format(d->arena, "install %s", program));
}

/* Skills do not run under the Python of the PATH. */
static void need_python(doctor *d, const char *skill)
{
    SW_AUTO(sw_error) why = NULL;
    const char *python;
    if (!sw_python_find(&python, &why))
        add_problem(d, SW_SEVERITY_WARNING, "missing-program",
                    sw_arena_format(d->arena, "`%s` needs Python: %s", skill, why->messages[0]), why->hint);
}

static void check_skills(doctor *d)
{
    SW_AUTO(sw_error) why = NULL;
    sw_audit audit;
    if (!passes(d, sw_audit_project(d->project, &(sw_audit_options){.quick = true}, d->arena, &audit, &why), &why))
        return;
    SW_EACH (skill, &audit.skills) {
        add_findings(d, skill->name, &skill->findings);
        if (skill->standing == SW_PROVENANCE_FETCHED)
            need_program(d, "git", skill->name);
        if (skill->owner && skill->skill && skill->skill->entry_kind >= SW_ENTRY_PYTHON_SCRIPT)
            need_python(d, skill->name);
    }
    SW_EACH (registry, &audit.registries)
        add_findings(d, registry->name, &registry->findings);
}

static void check_user_state(doctor *d)
{
    sw_context *context = d->project->context;
    const char *const folders[] = {context->data_dir, context->cache_dir};
    for (size_t i = 0; i < SW_COUNT(folders); i++)
        if (sw_dir_exists(AT_FDCWD, folders[i]) && access(folders[i], W_OK) != 0)
            add_problem(d, SW_SEVERITY_FAILURE, "read-only",
                        sw_arena_format(d->arena, "you cannot write to `%s`", folders[i]),
                        "make it yours, or set SWPM_HOME to a folder that is");
    SW_AUTO(sw_error) why = NULL;
    sw_keyring_entries keys;
    if (!passes(d, sw_keyring_list(context, d->arena, &keys, &why), &why))
        return;
    SW_EACH (key, &keys) {
        struct stat status;
        if (stat(key->secret_path, &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO)))
            add_problem(
                d, SW_SEVERITY_WARNING, "key-exposed",
                sw_arena_format(d->arena, "the file of the secret key `%s` is open to other users", key->name),
                sw_arena_format(d->arena, "run `chmod 600 %s`", sw_text_shell_word(d->arena, key->secret_path)));
        if (key->successor && key->is_default)
            add_problem(d, SW_SEVERITY_WARNING, "rotation",
                        sw_arena_format(d->arena, "the rotation of the key `%s` is not finished", key->name),
                        "run `swpm key rotate`");
    }
}

json_t *sw_diagnose(sw_project *project)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) why = NULL;
    SW_AUTO(sw_inventory) inventory = NULL;
    doctor d = {.project = project, .arena = arena};
    d.report = json_pack("{sbsos[]s[]s[]s[]}", "ok", true, "project", sw_json_from_text(project->root), "tiers",
                         "shadows", "agents", "problems");
    const bool files_are_sound = check_project_files(&d);
    if (passes(&d, sw_inventory_open(project, &inventory, &why), &why)) {
        explain_tiers(&d, inventory);
        explain_agents(&d, inventory);
    }
    if (inventory && files_are_sound)
        check_skills(&d);
    check_user_state(&d);
    return d.report;
}
