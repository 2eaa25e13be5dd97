/* Says what changes, and what in an update deserves a look. */
#include "swpm/project/install/job.h"

static bool is_script(const sw_file_entry *file)
{
    static const char *const endings[] = {".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1"};
    for (size_t i = 0; i < SW_COUNT(endings); i++)
        if (sw_str_ends_with(sw_str_from(file->path), endings[i]))
            return true;
    return file->executable;
}

static void note_new(sw_arena *arena, const char *what, const sw_strings *before, const sw_strings *after,
                     sw_strings *out)
{
    SW_EACH (text, after)
        if (!sw_strings_contain(before, *text))
            SW_PUSH(arena, out, sw_arena_format(arena, "%s: `%s`", what, *text));
}

static sw_strings secret_names(sw_arena *arena, const sw_skill *skill)
{
    sw_strings names = {0};
    SW_EACH (variable, &skill->env_vars)
        SW_PUSH(arena, &names, variable->name);
    return names;
}

static void note_origin(sw_arena *arena, const sw_item *item, const sw_pin *before, sw_strings *out)
{
    /* A lock names no publisher for `local`. */
    const char *earlier = item->old ? item->old->signer : before->publisher, *now = item->record.signer;
    if (!sw_equal(earlier, item->old ? now : item->pin.publisher))
        SW_PUSH(arena, out,
                now ? sw_arena_format(arena, "new publisher: %s%s", now,
                                      item->handed_over ? ", to whom the earlier one handed over" : "")
                    : "no longer signed");
    if (!sw_equal(before->source, item->pin.source))
        SW_PUSH(arena, out,
                sw_arena_format(arena, "new source: `%s`, in place of `%s`", item->pin.source, before->source));
}

/* Where the earlier release is not at hand, as in a fresh clone, all that the new one asks for is listed. */
static bool note_contents(sw_job *job, const sw_item *item, sw_strings *out, sw_error **err)
{
    sw_arena *arena = job->arena;
    sw_details earlier;
    sw_skill *before = &(sw_skill){0}, *after;
    const bool known = item->old && sw_details_load(job->project, item->old, arena, &earlier, NULL);
    if ((known && !sw_details_skill(&earlier, arena, &before, err)) ||
        !sw_details_skill(&item->details, arena, &after, err))
        return false;
    const sw_strings permissions[] = {sw_permissions_list(arena, &before->permissions),
                                      sw_permissions_list(arena, &after->permissions)};
    const sw_strings secrets[] = {secret_names(arena, before), secret_names(arena, after)};
    note_new(arena, known ? "new permission" : "asks for the permission", &permissions[0], &permissions[1], out);
    note_new(arena, known ? "new secret" : "asks for the secret", &secrets[0], &secrets[1], out);
    if (!known)
        return true;
    const sw_file_changes files = sw_file_list_compare(arena, &earlier.files, &item->details.files);
    SW_EACH (file, &files)
        if (file->after && is_script(file->after))
            SW_PUSH(arena, out,
                    sw_arena_format(arena, "%s script: `%s`",
                                    file->before && is_script(file->before) ? "changed" : "new", file->path));
    return true;
}

static bool summarise_item(sw_job *job, const sw_item *item, sw_error **err)
{
    const sw_pin *before = item->old ? &item->old->pin : item->locked;
    const bool moved =
        before && (!sw_equal(before->content, item->pin.content) || !sw_equal(before->source, item->pin.source) ||
                   !sw_equal(before->version, item->pin.version));
    if (item->old && !moved && !item->restored)
        return true;
    sw_change change = {.kind = moved       ? SW_CHANGE_UPDATED
                                : item->old ? SW_CHANGE_RESTORED
                                            : SW_CHANGE_ADDED,
                        .name = item->pin.name,
                        .before = moved ? before : NULL,
                        .after = &item->pin,
                        .is_signed = item->record.signer != NULL};
    if (moved) {
        note_origin(job->arena, item, before, &change.notable);
        if (!note_contents(job, item, &change.notable, err))
            return false;
    }
    SW_PUSH(job->arena, &job->result->changes, change);
    const sw_install_options *options = job->options;
    return !options->preview || (before && !moved) ||
           options->preview(options->user, item->pin.name, item->staged, err);
}

static int compare_changes(const void *a, const void *b)
{
    return strcmp(((const sw_change *)a)->name, ((const sw_change *)b)->name);
}

bool sw_job_summarise(sw_job *job, sw_error **err)
{
    const sw_install_options *options = job->options;
    job->result->skill_count = job->items.count;
    job->result->allowed = job->shadows_to_allow;
    SW_EACH (item, &job->items)
        if (!summarise_item(job, item, err))
            return false;
    SW_EACH (item, &job->departed) {
        SW_PUSH(job->arena, &job->result->changes,
                (sw_change){SW_CHANGE_REMOVED, item->pin.name, &item->pin, .is_signed = item->old->signer != NULL});
        if (options->preview && !options->preview(options->user, item->pin.name, NULL, err))
            return false;
    }
    SW_EACH (pin, &job->unlocked)
        SW_PUSH(job->arena, &job->result->changes, (sw_change){SW_CHANGE_REMOVED, (*pin)->name, *pin});
    SW_SORT(&job->result->changes, compare_changes);
    return true;
}
