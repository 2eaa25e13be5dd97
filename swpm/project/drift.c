/* Compares what is installed with the lock. While the prefix answers these very files, nothing is parsed. */
#include "swpm/project/drift.h"
#include "format/support/file.h"
#include "format/support/parallel.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "format/yaml.h"
#include <sys/stat.h>

enum { LOCK_BYTES_FOR_A_THREAD = 256 * 1024 };

typedef struct {
    sw_inventory *inventory;
    const char *settings_path, *lock_path;
    sw_arena *arena;    /* The hashing thread's. */
    const char *inputs; /* NULL when either file cannot be read. */
} loading;

static bool load_or_hash(void *user, size_t index, size_t worker, sw_error **err)
{
    (void)worker;
    loading *job = user;
    if (index == 0)
        return sw_prefix_load(job->inventory->project, job->inventory->arena, &job->inventory->prefix, err);
    SW_AUTO_BUF sw_buf settings = {0}, lock = {0};
    if (sw_file_read_optional(AT_FDCWD, job->settings_path, SW_YAML_MAX_BYTES, &settings, NULL, NULL) &&
        sw_file_read_optional(AT_FDCWD, job->lock_path, SW_YAML_MAX_BYTES, &lock, NULL, NULL))
        job->inputs = sw_prefix_inputs(job->arena, sw_buf_view(&settings), sw_buf_view(&lock));
    return true;
}

bool sw_drift_load_prefix(sw_inventory *inventory, bool *settled, sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    const char *root = inventory->project->root;
    loading job = {inventory, sw_path_join(inventory->arena, root, SW_PROJECT_FILE),
                   sw_path_join(inventory->arena, root, SW_LOCK_FILE), scratch};
    struct stat status;
    const bool has_lock = stat(job.lock_path, &status) == 0;
    if (!sw_parallel_for_light(has_lock ? 2 : 1, has_lock && status.st_size > LOCK_BYTES_FOR_A_THREAD ? 1 : 2,
                               load_or_hash, &job, err))
        return false;
    *settled =
        has_lock ? job.inputs && sw_equal(job.inputs, inventory->prefix.inputs) : !inventory->prefix.records.count;
    return true;
}

static const char *drift_of(sw_inventory *inventory, sw_installed *skill, const sw_pin *pin)
{
    const bool from_lock = skill->prefix == &inventory->prefix;
    if (!pin)
        return from_lock ? "no longer lists it" : NULL;
    /* The project's own `skills/` outranks the lock. A lower tier must not stand in for a pin that is not installed. */
    const char *content;
    if ((!from_lock && (skill->tier == SW_TIER_PROJECT || skill->hidden_by)) ||
        (sw_installed_content(inventory, skill, &content, NULL) && sw_equal(content, pin->content)))
        return NULL;
    return sw_arena_format(inventory->arena, "pins %s, which is not what is here", sw_pin_label(inventory->arena, pin));
}

static void compare(sw_inventory *inventory, const sw_lock *lock)
{
    SW_EACH (skill, &inventory->all)
        (*skill)->drift = drift_of(inventory, *skill, sw_lock_find(lock, (*skill)->name));
    size_t absent = 0;
    SW_EACH (pin, &lock->pins)
        absent += !sw_prefix_find(&inventory->prefix, pin->name);
    if (absent)
        sw_context_warn(inventory->project->context,
                        "`" SW_LOCK_FILE "` has %zu skill%s that %s not installed; run `swpm install`", absent,
                        sw_plural(absent), absent == 1 ? "is" : "are");
}

void sw_drift_mark(sw_inventory *inventory)
{
    sw_arena *arena = inventory->arena;
    SW_AUTO(sw_error) why = NULL;
    sw_lock lock;
    if (sw_lock_load(AT_FDCWD, sw_path_join(arena, inventory->project->root, SW_LOCK_FILE), arena, &lock, &why)) {
        compare(inventory, &lock);
        return;
    }
    const char *drift = sw_arena_format(arena, "cannot be read: %s", why->messages[why->message_count - 1]);
    SW_EACH (skill, &inventory->all)
        (*skill)->drift = (*skill)->prefix == &inventory->prefix ? drift : NULL;
}
