/* Turns a lock into the releases and blobs that a mirror is to hold. */
#include "swpm/sources/mirror_lock.h"
#include "swpm/sources/python.h"
#include "swpm/sources/snapshot.h"

/* Sets *name to what the lock calls `source`, or leaves it when the lock has nothing from there. */
static bool match_registry(sw_context *context, const sw_lock *lock, sw_registry_config *source, const char **name,
                           sw_checkpoint *locked, sw_error **err)
{
    const bool embedded = source->origin == SW_REGISTRY_EMBEDDED;
    if (embedded)
        *name = SW_LOCAL_REGISTRY;
    if (!embedded && !source->has_identity && lock->registries.count > 1) {
        sw_error_usage(err, "this project uses several registries, and the source might be any of them");
        return sw_error_hint(err, "give the registry's name, or its identity with --id");
    }
    SW_EACH (used, &lock->registries) {
        sw_digest identity;
        if (!sw_identity_parse(used->identity, &identity, err))
            return false;
        if (embedded || (source->has_identity && !sw_digest_equal(&identity, &source->identity))) {
            sw_context_warn(context, "this project also uses the registry `%s`, which needs a mirror of its own",
                            used->name);
            continue;
        }
        source->has_identity = true;
        source->identity = identity;
        *name = used->name;
        if (used->checkpoint && !sw_checkpoint_parse(sw_str_from(used->checkpoint), locked, err))
            return false;
    }
    return true;
}

static bool add_git_skills(sw_context *context, const sw_lock *lock, sw_arena *arena, sw_mirror_blobs *out,
                           sw_error **err)
{
    SW_VEC(sw_snapshot) snapshots = {0};
    SW_EACH (pin, &lock->pins) {
        sw_snapshot snapshot = {.name = pin->name, .commit = pin->commit};
        if (pin->kind != SW_PIN_GIT)
            continue;
        if (!sw_git_source_parse(arena, pin->source, &snapshot.source, err))
            return false;
        if (!sw_content_digest_parse(sw_str_from(pin->content), &snapshot.content))
            return sw_error_set(err, "the lock has no content digest for `%s`", pin->name);
        snapshot.source.path = pin->path ? pin->path : "";
        SW_PUSH(arena, &snapshots, snapshot);
    }
    if (!sw_snapshots_restore(context, arena, snapshots.items, snapshots.count, err))
        return false;
    SW_EACH (snapshot, &snapshots) {
        const char *label = sw_arena_format(arena, "%s from %s at %.12s", snapshot->name, snapshot->source.repository,
                                            snapshot->commit);
        SW_PUSH(arena, out, (sw_mirror_blob){snapshot->content, label, snapshot->file});
    }
    return true;
}

bool sw_mirror_add_lock(sw_context *context, const sw_lock *lock, sw_registry_config *source, sw_arena *arena,
                        sw_mirror_options *options, sw_error **err)
{
    const char *registry = NULL;
    sw_wheels wheels = {0};
    if (!match_registry(context, lock, source, &registry, &options->locked, err) ||
        !add_git_skills(context, lock, arena, &options->blobs, err) ||
        !sw_python_fetch(context, lock->python, arena, &wheels, err))
        return false;
    SW_EACH (wheel, &wheels)
        SW_PUSH(arena, &options->blobs, (sw_mirror_blob){.name = wheel->digest, .label = wheel->file});
    SW_EACH (pin, &lock->pins) {
        if (pin->kind == SW_PIN_REGISTRY && sw_equal(pin->source, registry))
            SW_PUSH(arena, &options->wishes, (sw_mirror_wish){pin->name, pin->version, .alone = true});
    }
    return true;
}
