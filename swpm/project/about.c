/* Gathers the facts of one skill. */
#include "swpm/project/about.h"
#include "format/name.h"
#include "format/version.h"
#include "swpm/project/inventory.h"
#include "swpm/sources/registry_client.h"

static void add_files(json_t *about, const sw_file_list *files)
{
    json_object_set_new(about, "files", json_integer((json_int_t)files->count));
    json_object_set_new(about, "size", json_integer((json_int_t)sw_file_list_size(files)));
}

static void add_release(json_t *about, const sw_release *release)
{
    sw_json_set_text(about, "content", sw_content_digest_text(&release->content_digest).text);
    sw_json_set_text(about, "publisher", sw_public_key_text(&release->publisher).text);
    sw_json_set_text(about, "signed_at", sw_time_text(release->signed_at).text);
    json_object_set_new(about, "provenance", sw_provenance_to_json(&release->provenance));
}

static bool about_installed(sw_inventory *inventory, sw_installed *installed, json_t **out, sw_error **err)
{
    const sw_skill *skill;
    const char *content;
    if (!sw_installed_skill(inventory, installed, &skill, err) ||
        !sw_installed_content(inventory, installed, &content, err))
        return false;
    SW_AUTO(json_t) about = sw_skill_to_json(skill);
    sw_json_set_text(about, "tier", sw_tier_name(installed->tier));
    sw_json_set_text(about, "path", installed->path);
    sw_json_set_text(about, "content", content);
    const sw_record *record = installed->record;
    if (record) {
        sw_details details;
        sw_release release;
        if (!sw_details_load(installed->prefix->project, record, inventory->arena, &details, err) ||
            (details.envelope.length && !sw_release_open_envelope(details.envelope, inventory->arena, &release, err)))
            return false;
        sw_json_set_text(about, "source", record->pin.source);
        sw_json_set_text(about, "commit", record->pin.commit);
        sw_json_set_text(about, "state", sw_release_state_name(installed->status.state));
        add_files(about, &details.files);
        if (details.envelope.length)
            add_release(about, &release);
    }
    *out = SW_STEAL(about);
    return true;
}

static bool read_release(void *user, size_t index, size_t worker, const sw_release *release, sw_error **err)
{
    (void)index, (void)worker;
    json_t **about = user;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_file_list files;
    sw_skill *skill;
    if (!sw_release_inspect(release, NULL, arena, &files, &skill, err))
        return false;
    *about = sw_skill_to_json(skill);
    add_files(*about, &files);
    add_release(*about, release);
    return true;
}

static bool about_published(sw_client *client, const char *name, const sw_range *range, json_t **out, sw_error **err)
{
    sw_entries releases = {0};
    const sw_revocations *revocations;
    if (!sw_client_releases(client, name, &releases, err) || !sw_client_revocations(client, &revocations, err))
        return false;
    SW_AUTO(json_t) versions = json_array();
    sw_wanted_release wanted = {.name = name};
    sw_release_state best = SW_RELEASE_REVOKED;
    SW_EACH (each, &releases) {
        const sw_entry *entry = *each;
        const sw_release_state state = sw_revocations_status(revocations, name, entry->version, &entry->signer).state;
        json_array_append_new(
            versions, json_pack("{s:s, s:s}", "version", entry->version, "state", sw_release_state_name(state)));
        if (state < best && (!range || sw_range_matches_text(range, entry->version))) {
            wanted = (sw_wanted_release){name, entry->version, entry};
            best = state;
        }
    }
    if (!wanted.entry) {
        const char *nearest = releases.count ? NULL : sw_client_nearest_name(client, name);
        sw_error_raise(err, SW_FAILED, "not_found",
                       releases.count ? "no release of `%s` that is not revoked fits" : "it has no skill `%s`", name);
        return nearest ? sw_error_hint(err, "did you mean `%s`?", nearest)
                       : sw_error_hint(err, "try `swpm search %s`", name);
    }
    SW_AUTO(json_t) about = NULL;
    if (!sw_client_obtain(client, &wanted, 1, read_release, &about, err))
        return false;
    json_object_set(about, "versions", versions);
    sw_json_set_text(about, "state", sw_release_state_name(best));
    *out = SW_STEAL(about);
    return true;
}

static bool ask_registry(sw_project *project, const char *registry, const char *name, const sw_range *range,
                         sw_arena *arena, json_t **out, sw_error **err)
{
    const json_t *settings;
    sw_registries registries;
    const sw_registry_config *config;
    if (!sw_project_settings(project, &settings, err) ||
        !sw_registries_load(project->context, settings, project->root, arena, &registries, err) ||
        !sw_registries_find(&registries, registry, &config, err))
        return false;
    SW_AUTO(sw_client) client = sw_client_new(project->context, config, &(sw_client_options){.will_resolve = true});
    if (!about_published(client, name, range, out, err))
        return sw_error_wrap(err, "cannot show `%s` from the registry `%s`", name, config->name);
    sw_json_set_text(*out, "source", config->name);
    return true;
}

bool sw_project_about(sw_project *project, const char *spec, const char *registry, sw_arena *arena, json_t **out,
                      sw_error **err)
{
    sw_str typed_name, typed_range;
    const bool has_range = sw_str_cut(sw_str_from(spec), '@', &typed_name, &typed_range);
    const char *name;
    const sw_range *range = NULL;
    SW_AUTO(sw_inventory) inventory = NULL;
    if (!sw_name_parse(typed_name, arena, &name, err) ||
        (has_range && !sw_range_parse(typed_range, arena, &range, err)) || !sw_inventory_open(project, &inventory, err))
        return false;
    sw_installed *installed;
    if (!registry && !range && sw_inventory_find(inventory, name, &installed, NULL)
            ? !about_installed(inventory, installed, out, err)
            : !ask_registry(project, registry, name, range, arena, out, err))
        return false;
    sw_json_own(arena, *out);
    return true;
}
