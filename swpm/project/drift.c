/* Compares what is installed with the lock. While the prefix answers these very files, nothing is parsed. */
#include "swpm/project/drift.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "format/yaml.h"

static bool read_text(const sw_inventory *inventory, const char *name, sw_buf *out, sw_error **err)
{
    const char *path = sw_path_join(inventory->arena, inventory->project->root, name);
    return sw_file_read_optional(AT_FDCWD, path, SW_YAML_MAX_BYTES, out, NULL, err);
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
    const sw_prefix *prefix = &inventory->prefix;
    SW_AUTO_BUF sw_buf settings = {0}, locked = {0};
    SW_AUTO(sw_error) why = NULL;
    sw_lock lock;
    if (read_text(inventory, SW_LOCK_FILE, &locked, &why)) {
        if ((!locked.length && !prefix->records.count) ||
            (prefix->believed && read_text(inventory, SW_PROJECT_FILE, &settings, NULL) &&
             sw_equal(prefix->inputs,
                      sw_prefix_inputs(inventory->arena, sw_buf_view(&settings), sw_buf_view(&locked)))))
            return;
        if (sw_lock_parse(sw_buf_view(&locked), inventory->arena, &lock, &why)) {
            compare(inventory, &lock);
            return;
        }
    }
    SW_AUTO_FREE char *cause = sw_error_text(why);
    const char *drift = sw_arena_format(inventory->arena, "cannot be read: %s", cause);
    SW_EACH (skill, &inventory->all)
        (*skill)->drift = (*skill)->prefix == prefix ? drift : NULL;
}
