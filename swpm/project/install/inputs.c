/* What an install starts from: swpm.yaml, the lock, the prefix, and the registries that they name. */
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/presence.h"
#include "format/yaml.h"
#include "swpm/project/install/job.h"
#include "swpm/state/settings_file.h"

sw_job *sw_job_new(sw_project *project, const sw_install_options *options, sw_arena *arena, sw_install_result *result)
{
    sw_job *job = SW_ARENA_NEW(arena, sw_job);
    *job =
        (sw_job){.project = project, .context = project->context, .options = options, .result = result, .arena = arena};
    for (size_t i = 0; i < SW_MAX_WORKERS; i++)
        job->worker_arenas[i] = sw_arena_new_child(arena);
    return job;
}

static bool refuse_link(const char *path, sw_error **err)
{
    struct stat status;
    if (!sw_path_status(path, &status, err))
        return false;
    if (!S_ISLNK(status.st_mode))
        return true;
    sw_error_refuse(err, "unsafe_link", "`%s` is a symbolic link, which could lead swpm to write outside the project",
                    path);
    return sw_error_hint(err, "replace the link with what it points to, or remove it");
}

/* A prefix that we did not make may have come with a clone. */
static bool check_prefix(sw_job *job, sw_error **err)
{
    sw_strings names = {0};
    if (!refuse_link(job->project->prefix, err) ||
        (!job->settled && !sw_dir_list(AT_FDCWD, job->project->prefix, job->arena, &names, err)))
        return false;
    SW_EACH (name, &names)
        if (!refuse_link(sw_path_join(job->arena, job->project->prefix, *name), err))
            return false;
    return true;
}

static bool read_text(sw_job *job, const char *name, sw_str *out, sw_error **err)
{
    const char *path = sw_path_join(job->arena, job->project->root, name);
    SW_AUTO_BUF sw_buf text = {0};
    if (!refuse_link(path, err) || !sw_file_read_optional(AT_FDCWD, path, SW_YAML_MAX_BYTES, &text, NULL, err))
        return false;
    out->length = text.length;
    out->data = sw_arena_own(job->arena, sw_buf_take(&text), free);
    return true;
}

/* A folder or a package file can change while the lock does not. */
static bool is_settled(sw_job *job)
{
    const sw_install_options *options = job->options;
    if (options->add.count || options->remove.count || options->update.count || options->update_all ||
        options->agents.count || options->accept_publisher)
        return false;
    SW_EACH (record, &job->old.records)
        if (record->pin.kind == SW_PIN_FOLDER || record->pin.kind == SW_PIN_PACKAGE)
            return false;
    return sw_equal(job->old.inputs, sw_prefix_inputs(job->arena, job->settings_text, job->lock_text));
}

bool sw_job_parse_lock(sw_job *job, sw_error **err)
{
    return sw_lock_parse(job->lock_text, job->arena, &job->old_lock, err) ||
           sw_error_wrap(err, "cannot read `" SW_LOCK_FILE "`");
}

/* See remember_settings in outputs.c. */
static bool recall_settings(sw_job *job, sw_error **err)
{
    if (!sw_json_parse(sw_str_from(job->old.settings), &job->settings, err))
        return false;
    json_t *locked = json_object_get(sw_json_own(job->arena, job->settings), "lock"), *registry;
    const char *name;
    json_object_foreach (json_object_get(locked, "registries"), name, registry)
        SW_PUSH(job->arena, &job->old_lock.registries,
                (sw_locked_registry){name, sw_json_text(registry, "id"), sw_json_text(registry, "checkpoint")});
    job->old_lock.python = json_object_get(locked, "python");
    return true;
}

static bool parse_settings(sw_job *job, sw_error **err)
{
    static const char *const keys[] = {"version", "registry", "registries", "agents",
                                       "skills",  "policy",   "chains",     NULL};
    if (!sw_settings_parse(job->settings_text, SW_PROJECT_FILE, &job->settings, err))
        return false;
    return sw_keys_check(sw_json_own(job->arena, job->settings), keys, err) ||
           sw_error_wrap(err, "cannot read `" SW_PROJECT_FILE "`");
}

bool sw_job_read_prefix(sw_job *job, sw_error **err)
{
    return sw_prefix_load(job->project, job->arena, &job->old, err);
}

bool sw_job_read_project(sw_job *job, sw_error **err)
{
    if (!read_text(job, SW_PROJECT_FILE, &job->settings_text, err) ||
        !read_text(job, SW_LOCK_FILE, &job->lock_text, err))
        return false;
    job->settled = is_settled(job);
    if (!check_prefix(job, err) || !(job->settled ? recall_settings(job, err) : parse_settings(job, err)))
        return false;
    job->agent_ids = sw_json_to_strings(job->arena, json_object_get(job->settings, "agents"));
    if (!sw_wants_read(job->settings, job->arena, &job->wants, err))
        return sw_error_wrap(err, "cannot read `" SW_PROJECT_FILE "`");
    return sw_policy_load(job->context, job->settings, job->arena, &job->policy, err) &&
           sw_registries_load(job->context, job->settings, job->project->root, job->arena, &job->registries, err);
}

bool sw_job_read_lock(sw_job *job, sw_error **err)
{
    return job->settled || sw_job_parse_lock(job, err);
}

bool sw_job_read_all(sw_job *job, sw_error **err)
{
    return sw_job_read_prefix(job, err) && sw_job_read_project(job, err) && sw_job_parse_lock(job, err) &&
           sw_job_find_shelves(job, err);
}

static void release_client(void *client)
{
    sw_client_free(client);
}

static bool read_locked_checkpoint(sw_job *job, const sw_link *link, sw_checkpoint *out, sw_error **err)
{
    const sw_locked_registry *locked = sw_lock_find_registry(&job->old_lock, link->config->name);
    if (!locked)
        return true;
    if (sw_equal(locked->identity, link->identity))
        return sw_checkpoint_parse(sw_str_from(locked->checkpoint), out, err) ||
               sw_error_wrap(err, "cannot read `" SW_LOCK_FILE "`");
    if (job->options->accept_publisher && !job->options->frozen)
        return true;
    sw_error_refuse(err, "wrong_identity", "the registry `%s` is now %s, but `" SW_LOCK_FILE "` was made with %s",
                    locked->name, link->identity, locked->identity);
    return sw_error_hint(err, "if the project has moved to another registry, run `swpm update --accept-publisher`");
}

bool sw_job_link(sw_job *job, const char *registry, sw_link **out, sw_error **err)
{
    SW_EACH (link, &job->links) {
        if (sw_equal((*link)->config->name, registry ? registry : job->registries.default_name)) {
            *out = *link;
            return true;
        }
    }
    sw_link *link = SW_ARENA_NEW(job->arena, sw_link);
    if (!sw_registries_find(&job->registries, registry, &link->config, err))
        return false;
    if (registry && !sw_equal(registry, link->config->name))
        return sw_job_link(job, link->config->name, out, err);
    link->identity =
        link->config->has_identity ? sw_identity_text(job->arena, &link->config->identity) : SW_LOCAL_REGISTRY;
    sw_client_options options = {.will_resolve = true, .will_obtain = true};
    if (!read_locked_checkpoint(job, link, &options.locked, err))
        return false;
    link->client = sw_arena_own(job->arena, sw_client_new(job->context, link->config, &options), release_client);
    SW_PUSH(job->arena, &job->links, link);
    *out = link;
    return true;
}

bool sw_job_may_displace(const sw_job *job, const sw_copy *copy)
{
    const sw_strings *displace = &job->options->displace;
    return job->options->force ||
           (displace->count && sw_strings_contain(displace, sw_copy_folder(job->project, copy, job->arena)));
}

const char *sw_job_recorded_path(sw_job *job, const char *path)
{
    const char *resolved = sw_path_resolve(job->arena, path);
    if (job->project->global)
        return resolved;
    const char *relative = sw_path_relative(job->arena, job->project->root, resolved);
    return sw_arena_format(job->arena, "%s%s", sw_str_starts_with(sw_str_from(relative), "../") ? "" : "./",
                           sw_equal(relative, ".") ? "" : relative);
}

sw_want *sw_job_want(sw_job *job, const char *name)
{
    sw_want *want = sw_map_find(&job->wants, name);
    if (!want)
        sw_map_put(job->arena, &job->wants, name, want = SW_ARENA_NEW(job->arena, sw_want));
    sw_strings still_excepted = {0};
    SW_EACH (agent, &want->except_agents)
        if (!sw_strings_contain(&job->typed_agents, *agent))
            SW_PUSH(job->arena, &still_excepted, *agent);
    want->name = name;
    want->except_agents = still_excepted;
    want->changed = true;
    return want;
}

bool sw_job_refuse_frozen(const char *why, sw_error **err)
{
    sw_error_raise(err, SW_FAILED, "lock_outdated",
                   "`" SW_LOCK_FILE "` would have to change, and --frozen forbids that: %s", why);
    return sw_error_hint(err, "run `swpm install` without --frozen, and commit the result");
}
