/* Pins for what does not come from a registry: git, folders and package files. */
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/project/install/job.h"
#include "swpm/sources/registry_memory.h"
#include "swpm/sources/sightings.h"
#include "swpm/sources/work_tree.h"
#include <errno.h>

static const char *content_text(sw_job *job, const sw_digest *digest)
{
    return sw_arena_text(job->arena, sw_content_digest_text(digest).text);
}

static const char *source_path(const sw_job *job, sw_arena *arena, const char *source)
{
    sw_spec spec;
    const bool is_path = sw_spec_parse(arena, source, &spec, NULL) && spec.path;
    return sw_path_join(arena, job->project->root, is_path ? spec.path : source);
}

typedef struct {
    sw_work_tree *work_tree;
    sw_strings ours; /* What swpm writes inside the folder, which would otherwise change it with every install. */
} folder_filter;

static bool is_left_out(void *user, const char *path, bool is_folder, bool *out, sw_error **err)
{
    const folder_filter *filter = user;
    *out = sw_strings_contain(&filter->ours, path);
    return *out || sw_work_tree_ignores(filter->work_tree, path, is_folder, out, err);
}

bool sw_job_open_folder(const sw_job *job, const char *source, sw_arena *arena, sw_tree **out, sw_error **err)
{
    const char *path = sw_path_resolve(arena, source_path(job, arena, source));
    folder_filter *filter = SW_ARENA_NEW(arena, folder_filter);
    if (sw_equal(path, job->project->root)) {
        SW_PUSH(arena, &filter->ours, SW_PROJECT_FILE);
        SW_PUSH(arena, &filter->ours, SW_LOCK_FILE);
    }
    SW_EACH (shelf, &job->shelves)
        if (sw_path_is_within(shelf->folder, path))
            SW_PUSH(arena, &filter->ours, sw_path_relative(arena, path, shelf->folder));
    return sw_work_tree_open(path, arena, &filter->work_tree, err) &&
           sw_tree_open_folder(AT_FDCWD, path, &(sw_folder_options){.ignore = is_left_out, .user = filter}, out, err);
}

bool sw_job_open_package(sw_job *job, const char *source, sw_release *out, sw_error **err)
{
    const int fd = sw_fd_own(job->arena, open(source_path(job, job->arena, source), O_RDONLY | O_CLOEXEC));
    if (fd < 0)
        return sw_error_set_errno(err, errno, "cannot open `%s`", source);
    sw_release_status status;
    if (!sw_release_open((sw_package_source){.fd = fd}, job->arena, out, err))
        return sw_error_wrap(err, "cannot use `%s`", source);
    return sw_registry_memory_status(job->context, out->name, out->version, &out->publisher, job->arena, &status,
                                     err) &&
           (status.state != SW_RELEASE_REVOKED || sw_refuse_revoked(out->name, out->version, &status, err));
}

static bool pin_package(sw_job *job, const char *source, sw_item *item, sw_error **err)
{
    sw_release release;
    if (!sw_job_open_package(job, source, &release, err))
        return false;
    item->pin = (sw_pin){.kind = SW_PIN_PACKAGE,
                         .name = release.name,
                         .version = release.version,
                         .content = content_text(job, &release.content_digest),
                         .source = source,
                         .publisher = sw_arena_text(job->arena, sw_public_key_text(&release.publisher).text),
                         .dependencies = release.dependencies};
    return true;
}

static sw_pin pin_of(sw_pin_kind kind, const sw_skill *skill, const char *source)
{
    return (sw_pin){.kind = kind,
                    .name = skill->name,
                    .version = skill->version,
                    .source = source,
                    .dependencies = skill->dependencies,
                    .supplement = skill->supplement};
}

static bool pin_folder(sw_job *job, const char *source, sw_item *item, sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_tree) tree = NULL;
    const sw_skill_options options = sw_skill_options_for_folder(job->arena, source_path(job, scratch, source));
    sw_skill *skill;
    sw_file_list files;
    if (!sw_job_open_folder(job, source, scratch, &tree, err) ||
        !sw_skill_load(tree, &options, job->arena, &skill, err) || !sw_tree_list(tree, NULL, scratch, &files, err))
        return sw_error_wrap(err, "cannot read the skill in `%s`", source);
    const sw_digest digest = sw_content_digest(&files);
    item->pin = pin_of(SW_PIN_FOLDER, skill, source);
    item->pin.content = content_text(job, &digest);
    return true;
}

static bool pin_git(sw_job *job, sw_collection *collection, const sw_found_skill *found, sw_item *item, sw_error **err)
{
    const sw_git_target *target = sw_collection_target(collection);
    item->snapshot = SW_ARENA_NEW(job->arena, sw_snapshot);
    *item->snapshot = (sw_snapshot){.name = found->skill->name, .source = target->source, .commit = target->commit};
    item->snapshot->source.path = found->path;
    const sw_pin *locked = sw_lock_find(&job->old_lock, found->skill->name);
    sw_digest locked_content;
    if (locked && sw_content_digest_parse(sw_str_from(locked->content), &locked_content))
        item->snapshot->content = locked_content;
    SW_AUTO(sw_tree) tree = NULL;
    if (!sw_collection_tree(collection, found->path, &tree, err) ||
        !sw_snapshot_take(job->context, job->arena, tree, item->snapshot, err))
        return sw_error_wrap(err, "cannot read the skill `%s`", found->skill->name);
    item->pin = pin_of(SW_PIN_GIT, found->skill, sw_git_source_text(job->arena, &target->source));
    item->pin.content = content_text(job, &item->snapshot->content);
    item->pin.path = *found->path ? found->path : NULL;
    item->pin.commit = target->commit;
    sw_sighting_note(job->context, &item->pin);
    return true;
}

static bool open_git(sw_job *job, const sw_git_source *source, const char *commit, sw_collection **out, sw_error **err)
{
    return sw_policy_check_git(job->policy, source->host, err) &&
           sw_collection_open_git(job->context, job->arena, source, commit, out, err);
}

static bool want_item(sw_job *job, sw_item *item, sw_error **err)
{
    const char *name = item->pin.name;
    const sw_item *twin = sw_map_find(&job->fetched, name);
    if (twin && !sw_pin_equal(&twin->pin, &item->pin)) {
        sw_error_usage(err, "`%s` and `%s` both give a skill named `%s`", twin->pin.source, item->pin.source, name);
        return sw_error_hint(err, "a project has one skill of each name; leave one out, or choose with --skill");
    }
    sw_want *want = sw_job_want(job, name);
    want->range = want->registry = NULL;
    want->source = item->pin.source;
    want->path = item->pin.path;
    sw_map_put(job->arena, &job->fetched, name, item);
    return true;
}

static bool open_addition(sw_job *job, const sw_addition *addition, const sw_spec *spec, sw_collection **out,
                          sw_error **err)
{
    if (spec->kind == SW_SPEC_FOLDER)
        return sw_collection_open_folder(job->context, job->arena, spec->path, out, err);
    sw_git_source source = spec->git;
    source.path = addition->path ? addition->path : source.path;
    return open_git(job, &source, addition->commit, out, err);
}

bool sw_job_add_source(sw_job *job, const sw_addition *addition, const sw_spec *spec, sw_error **err)
{
    if (spec->kind == SW_SPEC_PACKAGE) {
        sw_item *item = SW_ARENA_NEW(job->arena, sw_item);
        return pin_package(job, sw_job_recorded_path(job, spec->path), item, err) && want_item(job, item, err);
    }
    sw_strings present = {0};
    SW_EACH (want, &job->wants.entries)
        SW_PUSH(job->arena, &present, want->key.data);
    sw_choice choice = addition->choice;
    choice.present = &present;
    choice.names.capacity = choice.names.count; /* The caller's list stays as it is. */
    if (spec->kind == SW_SPEC_GIT && spec->name)
        SW_PUSH(job->arena, &choice.names, spec->name);
    sw_collection *collection;
    sw_found_skills chosen = {0};
    if (!open_addition(job, addition, spec, &collection, err) || !sw_discover(collection, &choice, &chosen, err))
        return false;
    SW_EACH (found, &chosen) {
        sw_item *item = SW_ARENA_NEW(job->arena, sw_item);
        const bool pinned =
            spec->kind == SW_SPEC_GIT
                ? pin_git(job, collection, found, item, err)
                : pin_folder(job, sw_job_recorded_path(job, sw_path_join(job->arena, collection->folder, found->path)),
                             item, err);
        if (!pinned || !want_item(job, item, err))
            return false;
    }
    return true;
}

/* A tree URL runs its ref and folder together, and the pin tells where they part. */
static bool is_from(sw_arena *arena, const sw_pin *pin, const sw_git_source *source)
{
    sw_git_source pinned;
    if (!source->unsettled)
        return sw_equal(pin->source, sw_git_source_text(arena, source));
    return sw_git_source_parse(arena, pin->source, &pinned, NULL) && pinned.ref &&
           sw_equal(pinned.repository, source->repository) && strlen(source->ref) >= strlen(pinned.ref) &&
           sw_path_is_within(sw_path_join(arena, pinned.ref, pin->path ? pin->path : ""), source->ref);
}

/* Whether the remote still points at the commit in which an installed skill was last seen. */
static bool check_unmoved(sw_job *job, const sw_pin *locked, const sw_git_source *source, bool *out, sw_error **err)
{
    const char *seen =
        sw_prefix_find(&job->old, locked->name) ? sw_sighting_commit(job->context, locked, job->arena) : NULL;
    if (!seen)
        return true;
    const char *text = sw_git_source_text(job->arena, source), *tip = sw_map_find(&job->tips, text);
    if (!tip && (!sw_policy_check_git(job->policy, source->host, err) ||
                 !sw_git_tip(job->context, job->arena, source, &tip, err)))
        return false;
    sw_map_put(job->arena, &job->tips, text, tip);
    *out = sw_equal(seen, tip);
    return true;
}

static bool repin_git(sw_job *job, const sw_want *want, const sw_git_source *source, bool update, sw_item *item,
                      sw_error **err)
{
    const sw_pin *locked = item->locked;
    const char *text = sw_git_source_text(job->arena, source);
    const char *path = want->path ? want->path : *source->path ? source->path : NULL;
    const bool answers = locked && locked->kind == SW_PIN_GIT && is_from(job->arena, locked, source) &&
                         (!path || sw_equal(path, ".") || sw_equal(locked->path, path));
    bool stays = answers && (!update || job->options->frozen);
    if (answers && !stays && !sw_equal(path, ".") && !check_unmoved(job, locked, source, &stays, err))
        return false;
    if (stays) {
        item->pin = *locked;
        return true;
    }
    if (job->options->frozen)
        return sw_job_refuse_frozen(sw_arena_format(job->arena, "it does not pin `%s` from `%s`", want->name, text),
                                    err);
    sw_collection *collection = sw_map_find(&job->collections, text);
    sw_git_source whole = *source;
    whole.path = "";
    if (!collection && !open_git(job, &whole, NULL, &collection, err))
        return false;
    sw_map_put(job->arena, &job->collections, text, collection);
    sw_map_put(job->arena, &job->tips, text, sw_collection_target(collection)->commit);
    sw_found_skill found;
    if (!sw_discover_again(collection, want->name, answers && !path ? locked->path : path, &found, err) ||
        !pin_git(job, collection, &found, item, err))
        return false;
    /* A commit that leaves this skill alone is no update. */
    if (answers && sw_equal(locked->content, item->pin.content) && sw_equal(locked->path, item->pin.path))
        item->pin = *locked;
    if (want->path && !sw_equal(want->path, item->pin.path)) {
        sw_wants_find(&job->wants, want->name)->changed = true;
        sw_wants_find(&job->wants, want->name)->path = item->pin.path;
    }
    return true;
}

/* A folder is its author's work in progress, and is followed. A package file is not. Nor is a lock believed that
 * differs from both the folder and what was installed from it. */
static bool check_against_lock(sw_job *job, const sw_item *item, sw_error **err)
{
    const sw_pin *locked = item->locked, *pin = &item->pin;
    if (!locked || locked->kind != pin->kind || !sw_equal(locked->source, pin->source) ||
        (sw_equal(locked->content, pin->content) && sw_equal(locked->publisher, pin->publisher)))
        return true;
    const sw_record *installed = sw_prefix_find(&job->old, pin->name);
    if (pin->kind == SW_PIN_FOLDER && !job->options->frozen &&
        !(installed && sw_equal(installed->pin.content, pin->content)))
        return true;
    sw_error_refuse(err, "lock_mismatch", "`%s` does not hold the `%s` that `" SW_LOCK_FILE "` pins", pin->source,
                    pin->name);
    return sw_error_hint(err, "restore whichever was changed, or run `swpm update %s` to pin what is there", pin->name);
}

bool sw_job_pin_source(sw_job *job, const sw_want *want, bool update, sw_item *out, sw_error **err)
{
    const sw_item *fetched = sw_map_find(&job->fetched, want->name);
    *out = fetched ? *fetched : (sw_item){0};
    out->locked = sw_lock_find(&job->old_lock, want->name);
    if (fetched)
        return true;
    sw_spec spec;
    if (!sw_spec_parse(job->arena, want->source, &spec, err))
        return sw_error_reclassify(err, SW_FAILED, "bad_source");
    if (spec.kind == SW_SPEC_REGISTRY)
        return sw_error_set(err, "the source `%s` is no git repository, folder or package file", want->source) ||
               sw_error_hint(err, "start a folder with `./`, and a repository on GitHub with `github:`");
    if (spec.kind == SW_SPEC_GIT
            ? !repin_git(job, want, &spec.git, update, out, err)
            : !(spec.kind == SW_SPEC_FOLDER ? pin_folder : pin_package)(job, want->source, out, err))
        return false;
    if (spec.kind == SW_SPEC_PACKAGE && !sw_equal(out->pin.name, want->name))
        return sw_error_refuse(err, "wrong_package", "`%s` holds `%s`", want->source, out->pin.name);
    out->pin.name = want->name;
    return update || spec.kind == SW_SPEC_GIT || check_against_lock(job, out, err);
}
