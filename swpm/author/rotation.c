/* The steps of a key rotation, each safe to repeat. */
#include "swpm/author/rotation.h"
#include "swpm/sources/submit.h"

/* `ci` is followed by `ci-2`, and that by `ci-3`. */
static const char *next_free_name(sw_context *context, sw_arena *arena, const char *name)
{
    sw_str stem, digits;
    uint64_t number = 1;
    if (!sw_str_cut_last(sw_str_from(name), '-', &stem, &digits) || !sw_str_to_u64(digits, &number))
        stem = sw_str_from(name);
    SW_AUTO(sw_error) why = NULL;
    const char *candidate;
    do
        candidate = sw_arena_format(arena, "%.*s-%llu", SW_STR_ARG(stem), (unsigned long long)++number);
    while (!sw_keyring_check_free(context, candidate, &why) && sw_error_is(why, "exists"));
    return candidate;
}

static bool settle_new_key(sw_context *context, const sw_rotation_options *options, sw_arena *arena,
                           sw_rotation *rotation, sw_error **err)
{
    const sw_keyring_entry *from = &rotation->from;
    const char *name = options->to ? options->to : from->successor;
    if (from->successor && !sw_equal(name, from->successor) &&
        sw_keyring_find(context, from->successor, arena, &rotation->to, NULL)) {
        sw_error_set(err, "`%s` is already replaced by `%s`", from->name, from->successor);
        return sw_error_hint(err, "finish that with `swpm key rotate %s`, then rotate `%s`", from->name,
                             from->successor);
    }
    if (!name)
        name = next_free_name(context, arena, from->name);
    if (!sw_keyring_find(context, name, arena, &rotation->to, NULL) &&
        !(sw_keyring_create(context, name, options->no_passphrase || !from->encrypted, err) &&
          sw_keyring_find(context, name, arena, &rotation->to, err)))
        return false;
    if (sw_public_key_equal(&from->key, &rotation->to.key) || rotation->to.successor)
        return sw_error_usage(err, "`%s` cannot take over: it is the same key, or has itself been replaced", name);
    return sw_keyring_set_successor(context, from->name, rotation->to.name, err);
}

/* Tells every registry that can be reached, so that one which is down delays no other. */
static bool announce(sw_context *context, const sw_registries *registries, const sw_strings *only,
                     const sw_secret_key *old_key, sw_arena *arena, sw_rotation *rotation, sw_error **err)
{
    bool all_told = true;
    SW_EACH (registry, &registries->all) {
        if (only->count && !sw_strings_contain(only, registry->name))
            continue;
        sw_change change = {.draft = {.kind = SW_LOG_KEY_ROTATE,
                                      .subject = sw_subject_of_key(arena, &rotation->from.key),
                                      .subject_key = rotation->from.key,
                                      .key = rotation->to.key}};
        SW_AUTO(sw_error) why = NULL;
        if (sw_submit(context, registry, old_key, &change, 1, &why)) {
            SW_PUSH(arena, &rotation->logged, registry->name);
        } else if (only->count == 0 && sw_error_is(why, "not_allowed")) {
            SW_PUSH(arena, &rotation->skipped, registry->name);
        } else {
            sw_error_move(err, &why);
            all_told = sw_error_wrap(err, "cannot tell the registry `%s`", registry->name);
        }
    }
    return all_told || sw_error_hint(err,
                                     "both keys are kept; run `swpm key rotate %s` again to finish, with --registry to "
                                     "name the registries that matter",
                                     rotation->from.name);
}

bool sw_key_rotate(sw_context *context, const sw_registries *registries, const sw_rotation_options *options,
                   sw_arena *arena, sw_rotation *out, sw_error **err)
{
    *out = (sw_rotation){0};
    sw_strings only = {0};
    SW_EACH (name, &options->registries) {
        const sw_registry_config *known;
        if (!sw_registries_find(registries, *name, &known, err))
            return false;
        SW_PUSH(arena, &only, known->name);
    }
    SW_AUTO(sw_secret_key) old_key = NULL;
    return sw_keyring_find(context, options->from, arena, &out->from, err) &&
           sw_keyring_unlock(context, out->from.name, &old_key, err) &&
           settle_new_key(context, options, arena, out, err) &&
           announce(context, registries, &only, old_key, arena, out, err) &&
           (!out->from.is_default || sw_keyring_set_default(context, out->to.name, err));
}
