/* What an install leaves besides the copies: swpm.yaml, the lock, and the prefix's records. */
#include "format/support/codec.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/yaml_edit.h"
#include "swpm/project/install/job.h"
#include "swpm/sources/python.h"
#include "swpm/sources/registry_memory.h"
#include <errno.h>

enum { DETAILS_WRITE_BYTES = 128 * 1024 }; /* A buffer for all of them would cost more in fresh pages. */

#define NEW_SETTINGS "# The skills of this project. `swpm install` restores them from swpm.lock.\n"

static bool is_in_use(const sw_job *job, const sw_link *link)
{
    SW_EACH (item, &job->items)
        if (item->link == link)
            return true;
    return false;
}

static bool set_key(sw_job *job, sw_buf *text, const char *const *path, json_t *value, sw_error **err)
{
    json_t *parent = job->settings;
    const char *const *key = path;
    for (; key[1]; key++) {
        if (!json_is_object(json_object_get(parent, *key)))
            json_object_set_new(parent, *key, json_object());
        parent = json_object_get(parent, *key);
    }
    json_object_set_new(parent, *key, value);
    return sw_yaml_set(text, path, value, err);
}

/* A clone has to restore with no set-up, so the project names each registry that it uses. */
static bool edit_settings(sw_job *job, sw_buf *text, sw_error **err)
{
    if (job->uses_default_registry && !sw_json_text(job->settings, "registry") &&
        !set_key(job, text, SW_YAML_PATH("registry"), json_string(job->registries.default_name), err))
        return false;
    SW_EACH (each, &job->links) {
        const sw_link *link = *each;
        if (link->config->origin != SW_REGISTRY_PROJECT && link->config->has_identity && is_in_use(job, link) &&
            !set_key(
                job, text, SW_YAML_PATH("registries", link->config->name),
                json_pack("{s:o, s:s}", "location", sw_json_from_text(link->config->location), "id", link->identity),
                err))
            return false;
    }
    return (!job->agents_changed ||
            set_key(job, text, SW_YAML_PATH("agents"), sw_json_from_strings(&job->agent_ids), err)) &&
           sw_wants_write(&job->wants, job->settings, text, err);
}

static bool has_new_pins(const sw_job *job, const sw_link *link)
{
    SW_EACH (item, &job->items)
        if (item->link == link && !(item->locked && sw_pin_equal(item->locked, &item->pin)))
            return true;
    return false;
}

/* The checkpoint moves only when pins do, so that a lock does not change with every release of something else. */
static bool lock_registry(sw_job *job, const sw_link *link, sw_lock *lock, sw_error **err)
{
    const sw_locked_registry *old = sw_lock_find_registry(&job->old_lock, link->config->name);
    if (old && sw_equal(old->identity, link->identity) && !has_new_pins(job, link)) {
        SW_PUSH(job->arena, &lock->registries, *old);
        return true;
    }
    sw_registry_memory memory;
    if (!sw_registry_memory_load(job->context, &link->config->identity, job->arena, &memory, err))
        return false;
    const sw_registry_state *state = sw_client_state(link->client);
    const char *checkpoint =
        sw_arena_text(job->arena, sw_checkpoint_text(state ? &state->checkpoint : &memory.checkpoint).text);
    SW_PUSH(job->arena, &lock->registries, (sw_locked_registry){link->config->name, link->identity, checkpoint});
    return true;
}

static bool lock_python(sw_job *job, sw_lock *lock, sw_error **err)
{
    lock->python = job->old_lock.python;
    if (job->options->frozen || job->options->dry_run)
        return true;
    sw_strings requirements = {0};
    SW_EACH (item, &job->items) {
        sw_str rest = sw_str_from(item->record.requirements);
        for (sw_str line; sw_str_next_line(&rest, &line);)
            sw_strings_add_once(job->arena, &requirements, sw_arena_str(job->arena, line));
    }
    json_t *pins = NULL;
    if (!(job->options->update_all ? sw_python_pin_anew : sw_python_pin)(job->context, &requirements,
                                                                         job->old_lock.python, &pins, err))
        return false;
    lock->python = sw_json_own(job->arena, pins);
    return true;
}

static bool make_lock(sw_job *job, sw_lock *lock, sw_error **err)
{
    SW_EACH (link, &job->links)
        if ((*link)->config->has_identity && is_in_use(job, *link) && !lock_registry(job, *link, lock, err))
            return false;
    SW_EACH (item, &job->items) {
        SW_PUSH(job->arena, &lock->pins, item->pin);
        if (item->link && !item->link->config->has_identity && item->entry && item->staged && !item->record.shipped)
            sw_context_warn(job->context,
                            "`%s` comes from `local`, which no other machine will see; publish it to a "
                            "shared registry before you share this lock",
                            item->pin.name);
    }
    sw_lock_sort(lock);
    return lock_python(job, lock, err);
}

/* All that a later install needs of swpm.yaml and the lock, as long as they do not change. */
static const char *remember_settings(sw_job *job, const sw_lock *lock)
{
    static const char *const keys[] = {"registry", "registries", "agents", "policy"};
    json_t *registries = json_object(), *exceptions = json_object();
    SW_EACH (registry, &lock->registries)
        json_object_set_new(registries, registry->name,
                            json_pack("{s:s, s:s}", "id", registry->identity, "checkpoint", registry->checkpoint));
    SW_EACH (entry, &job->wants.entries) {
        const sw_want *want = entry->value;
        if (want->except_agents.count && !want->removed)
            json_object_set_new(exceptions, want->name,
                                json_pack("{s:o}", "except-agents", sw_json_from_strings(&want->except_agents)));
    }
    SW_AUTO(json_t) kept = json_pack("{s:o, s:{s:o, s:O*}}", "skills", exceptions, "lock", "registries", registries,
                                     "python", lock->python);
    for (size_t i = 0; i < SW_COUNT(keys); i++)
        json_object_set(kept, keys[i], json_object_get(job->settings, keys[i]));
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(kept, 0, &text);
    return sw_arena_text(job->arena, text.data);
}

static bool stage_file(sw_job *job, const char *name, sw_str old_text, sw_str text, sw_error **err)
{
    if (sw_str_equal(old_text, text) || job->options->dry_run)
        return true;
    if (!sw_job_open_stage(job, NULL, err))
        return false;
    const sw_digest before = sw_sha256(old_text), after = sw_sha256(text);
    const sw_move move = {.staged = sw_path_join(job->arena, job->stage, name),
                          .target = sw_path_join(job->arena, job->project->root, name),
                          .replaces = sw_arena_text(job->arena, sw_digest_hex(&before).text),
                          .becomes = sw_arena_text(job->arena, sw_digest_hex(&after).text)};
    SW_PUSH(job->arena, &job->moves, move);
    struct stat status;
    return sw_file_write_in_place(AT_FDCWD, move.staged, text, err) &&
           (stat(move.target, &status) != 0 || chmod(move.staged, status.st_mode & 0777) == 0 ||
            sw_error_set(err, "cannot keep the mode of `%s`", move.target));
}

/* A lock with other line ends or comments stays as it is. */
static bool lock_stands(const sw_job *job, sw_str new_text)
{
    SW_AUTO_BUF sw_buf as_we_write_it = {0};
    if (sw_str_equal(job->lock_text, new_text))
        return true;
    sw_lock_write(&job->old_lock, &as_we_write_it);
    return sw_str_equal(sw_buf_view(&as_we_write_it), new_text);
}

static bool stage_settings_and_lock(sw_job *job, sw_error **err)
{
    sw_lock lock = {0};
    SW_AUTO_BUF sw_buf settings = {0}, after = {0};
    const sw_str start = job->settings_text.length ? job->settings_text : SW_STR(NEW_SETTINGS);
    sw_buf_add(&settings, start);
    if (!make_lock(job, &lock, err) || (!job->options->frozen && !edit_settings(job, &settings, err)))
        return false;
    sw_lock_write(&lock, &after);
    const sw_str settings_text =
        sw_str_equal(sw_buf_view(&settings), start) ? job->settings_text : sw_buf_view(&settings);
    const sw_str lock_text = lock_stands(job, sw_buf_view(&after)) ? job->lock_text : sw_buf_view(&after);
    if (job->options->frozen && lock_text.data != job->lock_text.data)
        return sw_job_refuse_frozen("it does not pin just what `" SW_PROJECT_FILE "` asks for", err);
    job->planned.inputs = sw_prefix_inputs(job->arena, settings_text, lock_text);
    job->planned.settings = remember_settings(job, &lock);
    job->python = lock.python;
    return stage_file(job, SW_PROJECT_FILE, job->settings_text, settings_text, err) &&
           stage_file(job, SW_LOCK_FILE, job->lock_text, lock_text, err);
}

static bool write_details(sw_job *job, const char *path, sw_error **err)
{
    SW_AUTO_FD int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return sw_error_set_errno(err, errno, "making it failed");
    SW_AUTO_BUF sw_buf pending = {0};
    uint64_t written = 0;
    SW_EACH (item, &job->items) {
        if (item->staged)
            sw_details_write(&item->details, sw_path_base(path), written, &pending, job->arena, &item->record);
        if (pending.length < DETAILS_WRITE_BYTES)
            continue;
        if (!sw_fd_write_all(fd, sw_buf_view(&pending), err))
            return false;
        written += pending.length;
        sw_buf_set_length(&pending, 0);
    }
    return sw_fd_write_all(fd, sw_buf_view(&pending), err);
}

static bool stage_details(sw_job *job, sw_error **err)
{
    if (!sw_job_count_needed(job) || job->options->dry_run)
        return true;
    char name[17];
    sw_random_hex(name, sizeof name - 1);
    const sw_move move = {.staged = sw_path_join(job->arena, job->stage, name),
                          .target =
                              sw_arena_format(job->arena, "%s/" SW_DETAILS_DIR "/%s", job->project->prefix, name)};
    SW_PUSH(job->arena, &job->moves, move);
    return write_details(job, move.staged, err) || sw_error_wrap(err, "cannot write `%s`", move.staged);
}

bool sw_job_write_project(sw_job *job, sw_error **err)
{
    job->planned.inputs = job->old.inputs;
    job->planned.settings = job->old.settings;
    job->python = job->old_lock.python;
    if (!stage_details(job, err) || (!job->settled && !stage_settings_and_lock(job, err)))
        return false;
    for (size_t i = 0; i < job->items.count; i++)
        job->planned.records.items[i] = job->items.items[i].record;
    return true;
}
