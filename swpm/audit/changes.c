/* Compares copies with the files that were released, and those with what a dry run of an update stages. */
#include "swpm/audit/changes.h"
#include "format/support/file.h"
#include "swpm/project/inventory.h"

typedef struct {
    sw_project *project;
    sw_arena *arena;
    sw_map released; /* From name to a folder with its files as they were released. */
    sw_map staged;   /* From name to the sw_tree_diff of its update. */
    sw_skill_diffs *out;
} differ;

/* A NULL or missing folder is empty. */
static bool diff_folders(const char *before, const char *after, sw_arena *arena, sw_tree_diff *out, sw_error **err)
{
    const sw_folder_options options = {.everything = true};
    SW_AUTO(sw_tree) old = NULL;
    SW_AUTO(sw_tree) new = NULL;
    return (!before || sw_tree_open_folder(AT_FDCWD, before, &options, &old, err)) &&
           (!after || !sw_dir_exists(AT_FDCWD, after) || sw_tree_open_folder(AT_FDCWD, after, &options, &new, err)) &&
           sw_diff_trees(old, new, arena, out, err);
}

/* The recorded hashes say which files changed. Showing how takes the released bytes, which may be out of reach. */
static bool add_edits(differ *d, const sw_record *record, const sw_copy *copy, const sw_copy_report *report,
                      sw_error **err)
{
    const char *released = sw_map_find(&d->released, record->pin.name);
    sw_skill_diff diff = {.name = record->pin.name, .folder = sw_copy_folder(d->project, copy, d->arena)};
    sw_tree_diff all = {0};
    if (released && copy->form != SW_COPY_STUB && !diff_folders(released, diff.folder, d->arena, &all, err))
        return false;
    size_t next = 0;
    SW_EACH (change, &report->changes) {
        while (next < all.count && strcmp(all.items[next].change.path, change->path) < 0)
            next++;
        const bool known = next < all.count && sw_equal(all.items[next].change.path, change->path);
        SW_PUSH(d->arena, &diff.files, known ? all.items[next] : (sw_file_diff){.change = *change});
    }
    if (report->changes.count == 0)
        diff.files = all;
    SW_PUSH(d->arena, d->out, diff);
    return true;
}

static bool inspect_skill(differ *d, const sw_prefix *prefix, const sw_record *record, bool wants_edits, sw_error **err)
{
    SW_EACH (copy, &record->copies) {
        sw_copy_report report;
        if (!sw_copy_inspect(prefix, record, copy, true, d->arena, &report, err))
            return false;
        if (!copy->for_agent) {
            SW_AUTO(sw_error) why = NULL;
            const char *released = sw_copy_folder(d->project, copy, d->arena);
            if (report.condition == SW_COPY_INTACT ||
                sw_project_pristine(d->project, record->pin.name, d->arena, &released, &why))
                sw_map_put(d->arena, &d->released, record->pin.name, released);
            else
                sw_context_warn_of(d->project->context, why, "cannot show the changed lines of `%s`", record->pin.name);
        }
        if (wants_edits && report.condition != SW_COPY_INTACT && !add_edits(d, record, copy, &report, err))
            return false;
    }
    return true;
}

static bool see_staged(void *user, const char *name, const char *folder, sw_error **err)
{
    differ *d = user;
    sw_tree_diff *files = SW_ARENA_NEW(d->arena, sw_tree_diff);
    sw_map_put(d->arena, &d->staged, sw_arena_text(d->arena, name), files);
    return diff_folders(sw_map_find(&d->released, name), folder, d->arena, files, err);
}

static bool add_updates(differ *d, const char *name, sw_error **err)
{
    /* Whatever would stop the update is what a person wants to see first. */
    sw_install_options options = {.update_all = !name,
                                  .dry_run = true,
                                  .force = true,
                                  .accept_publisher = true,
                                  .allow_shadow = true,
                                  .preview = see_staged,
                                  .user = d};
    if (name)
        SW_PUSH(d->arena, &options.update, name);
    sw_install_result result;
    if (!sw_project_install(d->project, &options, d->arena, &result, err))
        return false;
    SW_EACH (change, &result.changes) {
        const sw_tree_diff *files = sw_map_find(&d->staged, change->name);
        if (change->kind != SW_CHANGE_RESTORED)
            SW_PUSH(
                d->arena, d->out,
                (sw_skill_diff){.name = change->name, .update = change, .files = files ? *files : (sw_tree_diff){0}});
    }
    return true;
}

static bool find_installed(sw_inventory *inventory, const char *typed, const char **out, sw_error **err)
{
    sw_installed *skill;
    if (!sw_inventory_find(inventory, typed, &skill, err))
        return false;
    *out = skill->name;
    for (const sw_installed *each = skill; each; each = each->hides)
        if (each->prefix == &inventory->prefix)
            return true;
    sw_error_set(err, "this project did not install `%s`, so it has nothing to compare it with", skill->name);
    return skill->record ? sw_error_hint(err, "pass --global") : sw_error_hint(err, "it lies in `%s`", skill->path);
}

bool sw_project_diff(sw_project *project, const sw_diff_options *options, sw_arena *arena, sw_skill_diffs *out,
                     bool *updates_unknown, sw_error **err)
{
    *out = (sw_skill_diffs){0};
    *updates_unknown = false;
    differ d = {.project = project, .arena = arena, .out = out};
    sw_inventory *inventory;
    const char *name = NULL;
    if (!sw_inventory_open_in(project, arena, &inventory, err))
        return false;

    if (options->name && !find_installed(inventory, options->name, &name, err))
        return false;
    /* Updating one skill may move its dependencies, whose released files are needed too. */
    SW_EACH (record, &inventory->prefix.records) {
        const bool is_asked = !name || sw_equal(record->pin.name, name);
        if ((is_asked || options->updates) &&
            !inspect_skill(&d, &inventory->prefix, record, options->edits && is_asked, err))
            return false;
    }
    SW_AUTO(sw_error) why = NULL;
    if (!options->updates || inventory->prefix.records.count == 0 || add_updates(&d, name, &why))
        return true;
    if (!options->edits || why->kind == SW_REFUSED)
        return sw_error_move(err, &why);
    *updates_unknown = true;
    sw_context_warn_of(project->context, why, "it is unknown what an update would change");
    return true;
}
