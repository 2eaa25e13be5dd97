/* One face for a folder on disk and a fetched commit. */
#include "swpm/sources/collection.h"
#include "format/skill.h"
#include "format/support/file.h"
#include "format/support/parallel.h"
#include "format/support/path.h"
#include "swpm/sources/git_library.h"

typedef struct {
    sw_collection *collection;
    const sw_git_source *source;
    const char *commit;
    const char *git_dir;
} opening;

bool sw_collection_open_folder(sw_context *context, sw_arena *arena, const char *path, sw_collection **out,
                               sw_error **err)
{
    if (!sw_dir_exists(AT_FDCWD, path))
        return sw_error_raise(err, SW_FAILED, "not_found", "there is no folder `%s`", path);
    const char *folder = sw_arena_text(arena, path);
    *out = SW_ARENA_NEW(arena, sw_collection);
    **out = (sw_collection){.context = context, .arena = arena, .shown = folder, .start = "", .folder = folder};
    return true;
}

/* libgit2 loads while git is at work. */
static bool fetch_or_load(void *user, size_t index, size_t worker, sw_error **err)
{
    (void)worker;
    opening *open = user;
    sw_collection *collection = open->collection;
    if (index > 0)
        return sw_git_library_load(err) != NULL;
    return sw_git_fetch(collection->context, collection->arena, open->source, open->commit, &collection->target,
                        &open->git_dir, err);
}

bool sw_collection_open_git(sw_context *context, sw_arena *arena, const sw_git_source *source, const char *commit,
                            sw_collection **out, sw_error **err)
{
    sw_collection *collection = SW_ARENA_NEW(arena, sw_collection);
    *collection = (sw_collection){.context = context, .arena = arena};
    opening open = {.collection = collection, .source = source, .commit = commit};
    sw_git_target *target = &collection->target;
    if (!sw_parallel_for(2, fetch_or_load, &open, err) ||
        !sw_git_commit_open(arena, &(sw_git_clone){context, &target->source, open.git_dir}, target->commit,
                            &collection->commit, err))
        return false;
    if (!sw_equal(source->url, source->repository) && strstr(source->repository, "://"))
        sw_context_warn(context,
                        "the credentials in the URL were used once and are not recorded; updates of `%s` need them in "
                        "git's credential helper",
                        source->repository);
    target->commit = sw_git_commit_id(collection->commit);
    collection->shown = sw_git_source_text(arena, &target->source);
    collection->start = target->source.path ? target->source.path : "";
    *out = collection;
    return true;
}

const sw_git_target *sw_collection_target(const sw_collection *collection)
{
    return collection->commit ? &collection->target : NULL;
}

bool sw_collection_tree(sw_collection *collection, const char *path, sw_tree **out, sw_error **err)
{
    if (collection->commit)
        return sw_git_commit_tree(collection->commit, path, out, err);
    const char *folder = sw_path_join(collection->arena, collection->folder, path);
    if (!sw_dir_exists(AT_FDCWD, folder))
        return sw_error_raise(err, SW_FAILED, "not_found", "there is no folder `%s`", folder);
    return sw_tree_open_folder(AT_FDCWD, folder, NULL, out, err);
}

typedef struct {
    sw_arena *arena;
    sw_folder_listing *listing;
} listing_walk;

static bool note_entry(void *user, const char *path, bool is_folder)
{
    const listing_walk *walk = user;
    SW_PUSH(walk->arena, is_folder ? &walk->listing->folders : &walk->listing->files, sw_arena_text(walk->arena, path));
    return false;
}

bool sw_collection_list(sw_collection *collection, const char *path, sw_folder_listing *out, sw_error **err)
{
    if (collection->commit)
        return sw_git_commit_list(collection->commit, path, out, err);
    *out = (sw_folder_listing){0};
    listing_walk walk = {collection->arena, out};
    SW_AUTO(sw_tree) tree = NULL;
    return sw_collection_tree(collection, path, &tree, err) &&
           sw_tree_walk(tree, &(sw_tree_visitor){.wants = note_entry, .user = &walk}, err);
}

bool sw_collection_read(sw_collection *collection, const char *path, const char *name, sw_buf *out)
{
    const char *file = sw_collection_path(collection, path, name);
    if (collection->commit)
        return sw_git_commit_read(collection->commit, file, SW_SKILL_MAX_TEXT_BYTES, out);
    return sw_file_read(AT_FDCWD, sw_path_join(collection->arena, collection->folder, file), SW_SKILL_MAX_TEXT_BYTES,
                        out, NULL);
}

const char *sw_collection_path(sw_collection *collection, const char *folder, const char *name)
{
    return *folder ? sw_arena_format(collection->arena, "%s/%s", folder, name) : name;
}

bool sw_collection_climb(sw_collection *collection, const char **path)
{
    if (!**path)
        return false;
    *path = strchr(*path, '/') ? sw_path_parent(collection->arena, *path) : "";
    return true;
}
