/* swpm-registry rotate and new-epoch: what an operator does with the root key. */
#include "format/support/json.h"
#include "registry-server/admin/commands.h"
#include "registry-server/store/roots.h"
#include <fcntl.h>

#define PASSPHRASE_VARIABLE "SWPM_KEY_PASSPHRASE"

/* *passphrase stays NULL for a key that has none, whatever the environment holds. */
static bool load_root_key(const char *path, sw_secret_key **out, const char **passphrase, sw_error **err)
{
    SW_AUTO(sw_error) why = NULL;
    if (sw_secret_key_load(AT_FDCWD, path, NULL, out, &why))
        return true;
    if (!sw_error_is(why, "passphrase_needed"))
        return sw_error_move(err, &why);
    *passphrase = getenv(PASSPHRASE_VARIABLE);
    return sw_secret_key_load(AT_FDCWD, path, *passphrase, out, err) ||
           sw_error_hint(err, "give its passphrase in " PASSPHRASE_VARIABLE);
}

static bool add_root(const admin_invocation *invocation, store_root_change change, json_t **facts, sw_error **err)
{
    const char *path = sw_arguments_value(invocation->arguments, "root-key"), *passphrase = NULL;
    SW_AUTO(sw_secret_key) root_key = NULL;
    store *registry = NULL;
    return (!path || load_root_key(path, &root_key, &passphrase, err)) && admin_open(invocation, &registry, err) &&
           store_add_root(registry, change, root_key, passphrase, err) && admin_describe(registry, facts, err);
}

static bool rotate_run(void *user, sw_error **err)
{
    const admin_invocation *invocation = user;
    const char *role = invocation->arguments->operands.items[1];
    const bool root = sw_equal(role, STORE_ROOT_ROLE);
    if (!root && !sw_equal(role, STORE_ONLINE_ROLE))
        return sw_error_usage(err, "the key to rotate is `online` or `root`, not `%s`", role);
    json_t *facts = NULL;
    if (!add_root(invocation, root ? STORE_NEW_ROOT_KEY : STORE_NEW_ONLINE_KEY, &facts, err))
        return sw_error_wrap(err, "cannot rotate the %s key", role);
    if (root)
        admin_report(invocation, facts, "The root key is now %s (keep it offline)",
                     sw_json_text(facts, "root_key_file"));
    else
        admin_report(invocation, facts, "The online key is now %s", sw_json_text(facts, "online_key"));
    return true;
}

static bool new_epoch_run(void *user, sw_error **err)
{
    json_t *facts = NULL;
    if (!add_root(user, STORE_NEW_EPOCH, &facts, err))
        return sw_error_wrap(err, "cannot start a new epoch");
    admin_report(user, facts, "Started epoch %" JSON_INTEGER_FORMAT "; repeat any revocation that the log has lost",
                 json_integer_value(json_object_get(facts, "epoch")));
    return true;
}

static const sw_flag root_key_flags[] = {
    {.name = "root-key", .value = "FILE", .help = "The root key, if it is not in the private folder"},
    {0},
};

const sw_command admin_rotate = {
    .name = "rotate",
    .group = ADMIN_GROUP_KEYS,
    .summary = "Replace the online key or the root key",
    .description =
        "The registry keeps its identity, and clients follow by themselves. A root key with a passphrase takes "
        "it from " PASSPHRASE_VARIABLE ", and passes it on to the next root key.",
    .operands = "DIR online|root",
    .min_operands = 2,
    .max_operands = 2,
    .flags = root_key_flags,
    .examples =
        (const sw_example[]){{"swpm-registry rotate /srv/skills online --root-key /mnt/root.key", "After a break-in"},
                             {0}},
    .run = rotate_run,
};

const sw_command admin_new_epoch = {
    .name = "new-epoch",
    .group = ADMIN_GROUP_KEYS,
    .summary = "Tell clients that the log goes on from where it is now",
    .description =
        "Clients refuse a log that is shorter than, or differs from, one that they saw. Run this after restoring "
        "a backup, or when a stolen online key may have signed another log.",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .flags = root_key_flags,
    .examples =
        (const sw_example[]){{"swpm-registry new-epoch /srv/skills --root-key /mnt/root.key", "After a restore"}, {0}},
    .run = new_epoch_run,
};
