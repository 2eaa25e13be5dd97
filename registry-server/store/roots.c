/* New roots. Each is written, synced, after the keys that it names: from that moment on, recovery completes the rest.
 */
#include "registry-server/store/roots.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "registry-server/store/commit.h"
#include "registry-server/store/state.h"
#include <errno.h>
#include <stdio.h>

static bool check_vacant(const char *directory, sw_arena *arena, sw_error **err)
{
    sw_strings names = {0};
    if (sw_file_exists(AT_FDCWD, sw_path_join(arena, directory, sw_root_path(1).text)))
        return sw_error_raise(err, SW_FAILED, "exists", "`%s` is a registry already", directory) ||
               sw_error_hint(err, "`swpm-registry status DIR` gives its identity; name another folder for a new one");
    if (!sw_dir_list(AT_FDCWD, directory, arena, &names, err))
        return false;
    SW_EACH (name, &names) {
        /* A new file system has the one, and an `init` that was interrupted leaves the other. */
        if (!sw_equal(*name, "lost+found") && !sw_equal(*name, "root")) {
            sw_error_raise(err, SW_FAILED, "exists", "`%s` is not empty", directory);
            return sw_error_hint(err, "everything in a registry's folder is served: choose a new one");
        }
    }
    return true;
}

/* Moved, not deleted: it may be all that is left of something. */
static bool set_journal_aside(store *registry, sw_error **err)
{
    const char *name = sw_arena_format(registry->arena, SW_JOURNAL_FILE "-until-%s", sw_time_text(sw_clock_now()).text);
    return renameat(registry->private_fd, SW_JOURNAL_FILE, registry->private_fd, name) == 0 || errno == ENOENT ||
           sw_error_set_errno(err, errno, "cannot move the old journal aside");
}

static bool write_root(store *registry, size_t version, sw_str text, sw_error **err)
{
    return store_state_clear(registry, err) &&
           sw_file_write(registry->public_fd, sw_root_path(version).text, text, SW_WRITE_SYNC | SW_WRITE_NEW, err);
}

static bool write_beginnings(store *registry, sw_error **err)
{
    const sw_secret_key *online_key = NULL;
    sw_root_plan plan = {.epoch = 1};
    if (!set_journal_aside(registry, err) || !store_make_key(registry, STORE_ROOT_ROLE, NULL, &plan.root_key, err) ||
        !store_make_key(registry, STORE_ONLINE_ROLE, NULL, &online_key, err))
        return false;
    plan.online_key = sw_secret_key_public(online_key);
    sw_root_chain roots = {0};
    SW_AUTO_BUF sw_buf root = {0};
    sw_root_write_next(&roots, &plan, &root);
    if (!sw_root_chain_extend(&roots, sw_buf_view(&root), registry->arena, err))
        return false;

    sw_head empty = sw_head_empty(&roots);
    SW_AUTO_BUF sw_buf head = {0};
    sw_head_sign(&empty, online_key, &head);
    return journal_start(registry, sw_buf_view(&head), err) && write_root(registry, 1, sw_buf_view(&root), err) &&
           sw_dir_sync(registry->public_fd, ".", err) && sw_dir_sync(registry->public_fd, "..", err);
}

/* A private folder beside this one is left over from a registry that stood here. One that the variable names may as
 * well be in use, by the registry for which the variable was set. Only a finished `init` writes the state file. */
static bool check_unshared(const store *registry, sw_error **err)
{
    const char *beside = sw_arena_format(registry->arena, "%s" SW_PRIVATE_SUFFIX, registry->directory);
    if (sw_equal(registry->private_path, beside) || registry->private_fd < 0 ||
        !sw_file_exists(registry->private_fd, SW_STATE_FILE))
        return true;
    sw_error_raise(err, SW_FAILED, "exists", "`%s` is another registry's private folder", registry->private_path);
    return sw_error_hint(err, "give each registry its own: change or unset " SW_PRIVATE_VARIABLE);
}

bool store_found(const char *directory, sw_arena *arena, store **out, sw_error **err)
{
    /* Checked again under the lock, for two who begin at once. */
    return check_vacant(directory, arena, err) && sw_dir_make(AT_FDCWD, directory, 0777, err) &&
           store_open(directory, arena, out, err) && check_unshared(*out, err) && store_take_charge(*out, err) &&
           check_vacant(directory, arena, err) && write_beginnings(*out, err) && store_recover(*out, err);
}

static bool find_root_key(store *registry, const sw_root *root, const sw_secret_key **key, sw_error **err)
{
    if (!*key && !store_load_key(registry, STORE_ROOT_ROLE, &root->root_key, key, err))
        return sw_error_hint(err, "if the root key is kept elsewhere, name its file with --root-key");
    if (!sw_public_key_equal(sw_secret_key_public(*key), &root->root_key))
        return sw_error_refuse(err, "bad_key", "this registry's root key is %s, not %s",
                               sw_public_key_id(&root->root_key).text,
                               sw_public_key_id(sw_secret_key_public(*key)).text);
    return true;
}

static bool plan_root(store *registry, store_root_change change, const char *passphrase, sw_root_plan *plan,
                      sw_error **err)
{
    const sw_secret_key *online_key = NULL;
    switch (change) {
    case STORE_NEW_ONLINE_KEY:
        if (!store_make_key(registry, STORE_ONLINE_ROLE, NULL, &online_key, err))
            return false;
        plan->online_key = sw_secret_key_public(online_key);
        break;
    case STORE_NEW_ROOT_KEY:
        plan->previous_root_key = plan->root_key;
        return store_make_key(registry, STORE_ROOT_ROLE, passphrase, &plan->root_key, err);
    case STORE_NEW_EPOCH: plan->epoch++; break;
    }
    return true;
}

/* A journal that starts past the end of a restored public folder has nothing to add to it. */
static bool drop_journal_if_ahead(store *registry, sw_error **err)
{
    journal pending;
    sw_head base;
    sw_reader *reader = NULL;
    if (!journal_load(registry, &pending, err))
        return false;
    const bool ahead = sw_head_parse(pending.base_head, &base, NULL) &&
                       store_read(registry, SW_STR(""), &reader, NULL) &&
                       sw_reader_state(reader)->checkpoint.size < base.checkpoint.size;
    return !ahead || set_journal_aside(registry, err);
}

bool store_add_root(store *registry, store_root_change change, const sw_secret_key *root_key, const char *passphrase,
                    sw_error **err)
{
    sw_root_chain roots;
    if (!(root_key ? store_take_charge(registry, err) : store_lock(registry, err)) ||
        !store_read_roots(registry, &roots, err))
        return false;
    if (roots.count == SW_ROOT_MAX_VERSION)
        return sw_error_set(err, "a registry has at most %d roots", SW_ROOT_MAX_VERSION);
    const sw_root *old = sw_root_chain_newest(&roots);
    sw_root_plan plan = {.epoch = old->epoch, .online_key = &old->online_key, .root_key = root_key};
    if (!find_root_key(registry, old, &plan.root_key, err) || !plan_root(registry, change, passphrase, &plan, err))
        return false;

    SW_AUTO_BUF sw_buf root = {0};
    sw_root_write_next(&roots, &plan, &root);
    if (!write_root(registry, roots.count + 1, sw_buf_view(&root), err) ||
        (change == STORE_NEW_EPOCH && !drop_journal_if_ahead(registry, err)) || !store_recover(registry, err))
        return false;
    if (change == STORE_NEW_EPOCH)
        return true;
    return sw_path_remove(AT_FDCWD,
                          change == STORE_NEW_ROOT_KEY ? store_key_path(registry, STORE_ROOT_ROLE, &old->root_key)
                                                       : store_key_path(registry, STORE_ONLINE_ROLE, &old->online_key),
                          err);
}
