/* Finds what is to be published, builds it on all cores, runs its tests, and sends it in order of dependency. */
#include "swpm/author/publish.h"
#include "format/name.h"
#include "format/support/parallel.h"
#include "format/support/path.h"
#include "swpm/author/build.h"
#include "swpm/sources/outbox.h"

#define TEST_FILE "test_skill.py"

typedef struct {
    const char *label;  /* For messages. */
    const char *folder; /* To build from, and to test in. NULL for the other kinds, until they are unpacked for that. */
    bool built, has_tests, placed;
    sw_change change;
} candidate;

typedef struct {
    sw_context *context;
    const sw_publish_options *options;
    sw_arena *arena;
    sw_arena *worker_arenas[SW_MAX_WORKERS];
    sw_outbox *outbox;
    SW_VEC(candidate) candidates;
    atomic_size_t built;
} publisher;

/* Keeps only the draft, so that the memory of each skill goes as soon as it is packed. */
static bool enlist(const publisher *job, const sw_release *release, sw_arena *arena, candidate *out, sw_error **err)
{
    if (!sw_outbox_add(job->outbox, release, &out->change, err))
        return false;
    sw_entry *draft = &out->change.draft;
    const sw_dependencies borrowed = draft->dependencies;
    draft->subject = sw_arena_text(arena, draft->subject);
    draft->version = sw_arena_text(arena, draft->version);
    draft->dependencies = (sw_dependencies){0};
    SW_EACH (needed, &borrowed)
        SW_PUSH(
            arena, &draft->dependencies,
            (sw_dependency){sw_arena_text(arena, needed->name), sw_arena_text(arena, needed->range), needed->optional});
    out->built = true;
    return true;
}

/* Tests run in a folder, which a skill from git or from a package is given only when it has any. */
static bool prepare_tests(const publisher *job, sw_tree *tree, const sw_skill *skill, candidate *out, sw_error **err)
{
    SW_AUTO_BUF sw_buf tests = {0};
    if (!job->options->test)
        return true;
    if (!sw_tree_read(tree, TEST_FILE, SW_SKILL_MAX_TEXT_BYTES, &tests, &out->has_tests, err))
        return false;
    out->has_tests |= json_array_size(skill->examples) > 0;
    if (!out->has_tests || out->folder)
        return true;
    SW_AUTO_FD int dir_fd = -1;
    sw_file_list files = {0};
    if (!sw_dir_make_temporary(job->arena, NULL, &out->folder, err))
        return false;
    out->folder = sw_path_join(job->arena, out->folder, sw_name_base(skill->name));
    return sw_dir_make(AT_FDCWD, out->folder, 0700, err) && sw_dir_open(AT_FDCWD, out->folder, &dir_fd, err) &&
           sw_tree_unpack(tree, dir_fd, NULL, job->arena, &files, err);
}

static bool build(const publisher *job, sw_draft *draft, sw_arena *scratch, sw_arena *kept, candidate *out,
                  sw_error **err)
{
    SW_AUTO_BUF sw_buf package = {0};
    sw_release release;
    return sw_draft_build(job->context, draft, job->options->version, job->options->key, scratch, &package, &release,
                          err) &&
           enlist(job, &release, kept, out, err) && prepare_tests(job, draft->tree, draft->skill, out, err);
}

static bool build_folder(void *user, size_t index, size_t worker, sw_error **err)
{
    publisher *job = user;
    candidate *next = &job->candidates.items[index];
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_draft draft;
    if (!sw_context_proceed(job->context, err))
        return false;
    if (!next->built && (!sw_draft_open(next->folder, scratch, &draft, err) ||
                         !build(job, &draft, scratch, job->worker_arenas[worker], next, err)))
        return sw_error_wrap(err, "cannot publish `%s`", next->label);
    sw_context_progress(job->context, "Building", ++job->built, job->candidates.count);
    return true;
}

static bool add_package(publisher *job, const char *path, sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO_BODY sw_body file = {0};
    bool found = false;
    sw_release release;
    if (!sw_body_open(AT_FDCWD, path, SW_PACKAGE_MAX_BYTES, true, &file, &found, err) ||
        !sw_release_open(sw_body_package(&file), scratch, &release, err))
        return false;
    if (!sw_public_key_equal(&release.publisher, sw_secret_key_public(job->options->key))) {
        sw_error_refuse(err, "other_signer", "it was signed by %s, which is not the key in use",
                        sw_public_key_text(&release.publisher).text);
        return sw_error_hint(err, "choose that key with --key, or publish the skill's folder");
    }
    if (job->options->version && !sw_equal(job->options->version, release.version))
        sw_context_warn(job->context, "`%s` is signed as version %s, so --version does not apply", path,
                        release.version);
    SW_AUTO(sw_tree) tree = sw_release_tree(&release, NULL);
    candidate next = {.label = path};
    sw_skill *skill = NULL;
    if (!sw_release_load_skill(&release, tree, scratch, &skill, err) ||
        !enlist(job, &release, job->arena, &next, err) || !prepare_tests(job, tree, skill, &next, err))
        return false;
    SW_PUSH(job->arena, &job->candidates, next);
    return true;
}

static bool add_from_git(publisher *job, sw_collection *collection, const sw_found_skill *found, sw_error **err)
{
    const sw_git_target *target = sw_collection_target(collection);
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_tree) tree = NULL;
    if (!sw_collection_tree(collection, found->path, &tree, err))
        return false;
    sw_skill skill = *found->skill;
    sw_draft draft = {
        tree, &skill, {target->source.repository, target->commit, *found->path ? found->path : ".", false}};
    candidate next = {.label =
                          sw_arena_format(job->arena, "%s in %s", draft.provenance.folder, target->source.repository)};
    if (!build(job, &draft, scratch, job->arena, &next, err))
        return false;
    SW_PUSH(job->arena, &job->candidates, next);
    return true;
}

static bool add_git(publisher *job, const sw_spec *spec, sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_choice choice = job->options->choice;
    if (spec->name) {
        choice.names = (sw_strings){0};
        SW_PUSH(scratch, &choice.names, spec->name);
    }
    sw_collection *collection = NULL;
    sw_found_skills skills = {0};
    if (!sw_collection_open_git(job->context, scratch, &spec->git, NULL, &collection, err) ||
        !sw_discover(collection, &choice, &skills, err))
        return false;
    SW_EACH (found, &skills) {
        if (!add_from_git(job, collection, found, err))
            return false;
    }
    return true;
}

static bool add_folder(publisher *job, const char *path, sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_strings names = {0};
    if (!sw_dir_list(AT_FDCWD, path, scratch, &names, err))
        return false;
    SW_EACH (name, &names) {
        if (sw_skill_is_marker(*name)) {
            SW_PUSH(job->arena, &job->candidates, (candidate){.label = path, .folder = path});
            return true;
        }
    }
    /* A publication cannot be taken back, so not even a lone skill somewhere below is chosen unasked. */
    const sw_choice *choice = &job->options->choice;
    if (!choice->all && choice->names.count == 0) {
        sw_error_raise(err, SW_FAILED, "not_a_skill", "it has no " SW_SKILL_FILE " or " SW_MANIFEST_FILE);
        return sw_error_hint(err,
                             "name a skill's own folder, or choose among those below this one with --all or --skill");
    }
    sw_collection *collection = NULL;
    sw_found_skills skills = {0};
    if (!sw_collection_open_folder(job->context, scratch, path, &collection, err) ||
        !sw_discover(collection, choice, &skills, err))
        return false;
    SW_EACH (found, &skills) {
        const char *folder = sw_path_join(job->arena, path, found->path);
        SW_PUSH(job->arena, &job->candidates, (candidate){.label = folder, .folder = folder});
    }
    return true;
}

static bool add_source(publisher *job, const char *source, sw_error **err)
{
    sw_spec spec = {0};
    if (sw_dir_exists(AT_FDCWD, source))
        return add_folder(job, source, err) || sw_error_wrap(err, "cannot publish `%s`", source);
    if (sw_file_exists(AT_FDCWD, source))
        return add_package(job, source, err) || sw_error_wrap(err, "cannot publish `%s`", source);
    if (!sw_spec_parse(job->arena, source, &spec, err))
        return false;
    if (spec.kind == SW_SPEC_GIT)
        return add_git(job, &spec, err) || sw_error_wrap(err, "cannot publish from `%s`", spec.git.repository);
    sw_error_raise(err, SW_FAILED, "not_found", "there is no folder or file `%s`", source);
    return sw_error_hint(err, "give a skill's folder, a .swpkg file or a git source such as github:owner/repo");
}

static bool check_distinct(const publisher *job, sw_error **err)
{
    sw_map releases = {0};
    SW_EACH (next, &job->candidates) {
        const sw_entry *draft = &next->change.draft;
        const char *key = sw_arena_format(job->arena, "%s %s", draft->subject, draft->version);
        const candidate *other = sw_map_find(&releases, key);
        if (other && !sw_digest_equal(&other->change.draft.content_digest, &draft->content_digest)) {
            sw_error_raise(err, SW_FAILED, "same_name", "`%s` and `%s` are both `%s` %s", other->label, next->label,
                           draft->subject, draft->version);
            return sw_error_hint(err, "rename one of them, or leave it out");
        }
        sw_map_put(job->arena, &releases, key, next);
    }
    return true;
}

typedef SW_VEC(candidate *) candidate_list;

/* Depth first, on a stack of its own, since a chain of dependencies can be as long as the list. */
static void place(const publisher *job, const sw_map *by_name, candidate *root, sw_changes_sent *out)
{
    typedef struct {
        candidate *item;
        bool expanded;
    } step;
    SW_VEC(step) stack = {0};
    SW_PUSH(job->arena, &stack, (step){root, false});
    while (stack.count > 0) {
        const step top = stack.items[--stack.count];
        if (top.expanded)
            SW_PUSH(job->arena, out, top.item->change);
        if (top.item->placed)
            continue;
        top.item->placed = true;
        SW_PUSH(job->arena, &stack, (step){top.item, true});
        SW_EACH (dependency, &top.item->change.draft.dependencies) {
            const candidate_list *versions = sw_map_find(by_name, dependency->name);
            for (size_t i = 0; versions && i < versions->count; i++)
                SW_PUSH(job->arena, &stack, (step){versions->items[i], false});
        }
    }
}

/* A long list goes in several requests, and the registry takes no release before its dependencies. */
static sw_changes_sent in_order_of_dependency(const publisher *job)
{
    sw_map by_name = {0};
    SW_EACH (next, &job->candidates) {
        candidate_list *versions = sw_map_find(&by_name, next->change.draft.subject);
        if (!versions)
            versions = SW_ARENA_NEW(job->arena, candidate_list);
        SW_PUSH(job->arena, versions, next);
        sw_map_put(job->arena, &by_name, next->change.draft.subject, versions);
    }
    sw_changes_sent ordered = {0};
    SW_EACH (next, &job->candidates)
        place(job, &by_name, next, &ordered);
    return ordered;
}

bool sw_publish(sw_context *context, const sw_publish_options *options, sw_arena *arena, sw_changes_sent *out,
                sw_error **err)
{
    publisher job = {.context = context, .options = options, .arena = arena};
    for (size_t i = 0; i < SW_MAX_WORKERS; i++)
        job.worker_arenas[i] = sw_arena_new_child(arena);
    if (!sw_outbox_open(context, arena, &job.outbox, err))
        return false;
    SW_EACH (source, &options->sources) {
        if (!add_source(&job, *source, err))
            return false;
    }
    if (!sw_parallel_for(job.candidates.count, build_folder, &job, err) || !check_distinct(&job, err))
        return false;
    SW_EACH (next, &job.candidates) {
        if (next->has_tests && !options->test(options->user, next->change.draft.subject, next->folder, err))
            return sw_error_wrap(err, "cannot publish `%s`", next->label);
    }
    *out = in_order_of_dependency(&job);
    return options->dry_run || sw_submit(context, options->registry, options->key, out->items, out->count, err);
}
