/* The keys folder: NAME.key and NAME.pub as minisign writes them, NAME.next after a rotation, and `default`. */
#include "swpm/state/keyring.h"
#include "format/name.h"
#include "format/support/file.h"
#include "format/support/text.h"
#include "format/support/variable.h"

#define PASSPHRASE_VARIABLE "SWPM_KEY_PASSPHRASE"
#define KEY_VARIABLE "SWPM_SIGNING_KEY"

enum { KEY_WRITE = SW_WRITE_SYNC | SW_WRITE_PRIVATE, PASSPHRASE_TRIES = 3 };

static const char *key_path(const sw_context *context, sw_arena *arena, const char *name, const char *suffix)
{
    return sw_arena_format(arena, "%s/keys/%s%s", context->data_dir, name, suffix);
}

static bool read_name(const char *path, sw_arena *arena, const char **out, sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    if (!sw_file_read_optional(AT_FDCWD, path, SW_KEY_FILE_MAX_BYTES, &text, NULL, err))
        return false;
    *out = text.length ? sw_arena_str(arena, sw_str_trim(sw_buf_view(&text))) : NULL;
    return true;
}

static bool write_name(const char *path, const char *name, sw_error **err)
{
    SW_AUTO_FREE char *line = sw_format("%s\n", name);
    return sw_file_write(AT_FDCWD, path, sw_str_from(line), KEY_WRITE, err);
}

static bool read_entry(sw_context *context, const char *name, sw_arena *arena, sw_keyring_entry *out, sw_error **err)
{
    *out = (sw_keyring_entry){.name = name,
                              .secret_path = key_path(context, arena, name, ".key"),
                              .public_path = key_path(context, arena, name, ".pub")};
    SW_AUTO(sw_secret_key) key = NULL;
    SW_AUTO(sw_error) why = NULL;
    if (!read_name(key_path(context, arena, name, ".next"), arena, &out->successor, err))
        return false;
    if (sw_secret_key_load(AT_FDCWD, out->secret_path, NULL, &key, &why)) {
        out->key = *sw_secret_key_public(key);
        return true;
    }
    out->encrypted = sw_error_is(why, "passphrase_needed");
    if (!out->encrypted)
        return sw_error_move(err, &why);
    SW_AUTO_BUF sw_buf text = {0};
    return (sw_file_read(AT_FDCWD, out->public_path, SW_KEY_FILE_MAX_BYTES, &text, err) &&
            sw_public_key_parse(sw_buf_view(&text), &out->key, err)) ||
           sw_error_wrap(err, "cannot read the public half of the key `%s`", name);
}

/* *default_name is NULL when the key that it named is gone. */
static bool read_names(sw_context *context, sw_arena *arena, sw_strings *names, const char **default_name,
                       sw_error **err)
{
    sw_strings files = {0};
    if (!sw_dir_list(AT_FDCWD, key_path(context, arena, "", ""), arena, &files, err) ||
        !read_name(key_path(context, arena, "default", ""), arena, default_name, err))
        return false;
    *names = (sw_strings){0};
    SW_EACH (file, &files) {
        sw_str name = sw_str_from(*file);
        if (sw_str_take_suffix(&name, ".key"))
            SW_PUSH(arena, names, sw_arena_str(arena, name));
    }
    if (!*default_name || !sw_strings_contain(names, *default_name))
        *default_name = names->count == 1 ? names->items[0] : NULL;
    return true;
}

bool sw_keyring_list(sw_context *context, sw_arena *arena, sw_keyring_entries *out, sw_error **err)
{
    sw_strings names;
    const char *default_name;
    if (!read_names(context, arena, &names, &default_name, err))
        return false;
    *out = (sw_keyring_entries){0};
    SW_EACH (name, &names) {
        sw_keyring_entry entry;
        if (!read_entry(context, *name, arena, &entry, err))
            return false;
        entry.is_default = sw_equal(*name, default_name);
        SW_PUSH(arena, out, entry);
    }
    return true;
}

static bool fail_no_key(const char *name, const sw_strings *names, sw_error **err)
{
    if (!name) {
        sw_error_raise(err, SW_FAILED, "no_key", "you have no %s key", names->count ? "default" : "signing");
        return sw_error_hint(err, "%s",
                             names->count ? "choose one with `swpm key default NAME`"
                                          : "make one with `swpm key new NAME`; in CI, set " KEY_VARIABLE);
    }
    /* What is longer than a name may be a secret, given in the wrong place. */
    sw_error_raise(err, SW_FAILED, "no_key", "you have no key called `%.64s`",
                   strlen(name) > SW_NAME_MAX ? "..." : name);
    const char *near = sw_text_nearest(name, names);
    return near ? sw_error_hint(err, "did you mean `%s`?", near)
                : sw_error_hint(err, "`swpm key list` shows your keys");
}

bool sw_keyring_find(sw_context *context, const char *name, sw_arena *arena, sw_keyring_entry *out, sw_error **err)
{
    sw_strings names;
    const char *default_name;
    if (!read_names(context, arena, &names, &default_name, err))
        return false;
    const char *wanted = name ? sw_arena_text(arena, name) : default_name;
    if (!wanted || (!sw_strings_contain(&names, wanted) &&
                    !(sw_name_parse(sw_str_from(name), arena, &wanted, NULL) && sw_strings_contain(&names, wanted))))
        return fail_no_key(name, &names, err);
    if (!read_entry(context, wanted, arena, out, err))
        return false;
    out->is_default = sw_equal(wanted, default_name);
    return true;
}

static bool ask_secret(sw_context *context, const char *question, sw_buf *answer)
{
    sw_buf_set_length(answer, 0);
    return context->options.ask && context->options.ask(context->options.user, question, true, answer);
}

static bool unlock_text(sw_context *context, sw_str text, const char *label, sw_secret_key **out, sw_error **err)
{
    SW_AUTO(sw_error) why = NULL;
    SW_AUTO_SECRET sw_buf answer = {0};
    SW_AUTO_FREE char *question = sw_format("Passphrase of %s: ", label);
    const char *given = sw_variable(PASSPHRASE_VARIABLE, NULL);
    if (sw_secret_key_parse(text, given, out, &why))
        return true;
    for (int tries = 0;
         !given && !sw_error_is(why, "bad_key") && tries < PASSPHRASE_TRIES && ask_secret(context, question, &answer);
         tries++)
        if (sw_secret_key_parse(text, sw_buf_text(&answer), out, &why))
            return true;
    if (sw_error_is(why, "passphrase_needed"))
        sw_error_hint(&why, "set " PASSPHRASE_VARIABLE ", or run this in a terminal");
    else if (sw_error_is(why, "wrong_passphrase") && given)
        sw_error_hint(&why, "check " PASSPHRASE_VARIABLE);
    sw_error_move(err, &why);
    return sw_error_wrap(err, "cannot use %s", label);
}

static bool is_key_text(sw_str text)
{
    sw_public_key key;
    return sw_str_contains(text, "untrusted comment:") || sw_public_key_parse(text, &key, NULL) ||
           (sw_str_starts_with(sw_str_trim(text), "RW") && text.length > SW_NAME_MAX);
}

bool sw_keyring_unlock(sw_context *context, const char *choice, sw_secret_key **out, sw_error **err)
{
    const bool from_variable = !choice && sw_variable(KEY_VARIABLE, NULL);
    if (from_variable) {
        choice = sw_variable(KEY_VARIABLE, NULL);
        if (is_key_text(sw_str_from(choice)))
            return unlock_text(context, sw_str_from(choice), "the key in " KEY_VARIABLE, out, err);
    }
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) why = NULL;
    sw_keyring_entry entry;
    if (!sw_keyring_find(context, choice, arena, &entry, &why)) {
        if (!choice || !sw_error_is(why, "no_key") || !sw_file_exists(AT_FDCWD, choice)) {
            if (from_variable && sw_error_is(why, "no_key"))
                return sw_error_raise(err, SW_FAILED, "no_key",
                                      KEY_VARIABLE
                                      " holds neither a minisign secret key, nor a file's path, nor a key's name");
            return sw_error_move(err, &why);
        }
        entry = (sw_keyring_entry){.name = choice, .secret_path = choice};
    }
    SW_AUTO_SECRET sw_buf text = {0};
    return sw_file_read(AT_FDCWD, entry.secret_path, SW_KEY_FILE_MAX_BYTES, &text, err) &&
           unlock_text(context, sw_buf_view(&text), sw_arena_format(arena, "the key `%s`", entry.name), out, err);
}

bool sw_keyring_check_free(sw_context *context, const char *name, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    if (!sw_name_is_valid(sw_str_from(name)) || strchr(name, '/'))
        return sw_error_usage(err, "`%.100s` cannot name a key: use a-z, 0-9 and hyphens", name);
    if (!sw_file_exists(AT_FDCWD, key_path(context, arena, name, ".key")))
        return true;
    sw_error_raise(err, SW_FAILED, "exists", "you already have a key called `%s`", name);
    return sw_error_hint(err, "choose another name, or replace it with `swpm key rotate %s`", name);
}

/* The secret file comes last, since it is what makes the key exist. */
static bool store(sw_context *context, const char *name, const sw_secret_key *key, sw_str secret_file, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_BUF sw_buf public_file = {0};
    sw_secret_key_format_public(key, &public_file);
    SW_AUTO_FD int lock = -1;
    sw_strings names;
    const char *default_name;
    return sw_dir_make(AT_FDCWD, key_path(context, arena, "", ""), S_IRWXU, err) &&
           sw_file_lock(AT_FDCWD, key_path(context, arena, "lock", ""), &lock, err) &&
           sw_keyring_check_free(context, name, err) && read_names(context, arena, &names, &default_name, err) &&
           write_name(key_path(context, arena, "default", ""), default_name ? default_name : name, err) &&
           sw_path_remove(AT_FDCWD, key_path(context, arena, name, ".next"), err) &&
           sw_file_write(AT_FDCWD, key_path(context, arena, name, ".pub"), sw_buf_view(&public_file), KEY_WRITE, err) &&
           sw_file_write(AT_FDCWD, key_path(context, arena, name, ".key"), secret_file, KEY_WRITE | SW_WRITE_NEW, err);
}

bool sw_keyring_import(sw_context *context, const char *name, sw_str text, sw_error **err)
{
    SW_AUTO(sw_secret_key) key = NULL;
    return sw_keyring_check_free(context, name, err) && unlock_text(context, text, "the key to import", &key, err) &&
           store(context, name, key, text, err);
}

bool sw_keyring_set_default(sw_context *context, const char *name, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_keyring_entry entry;
    return sw_keyring_find(context, name, arena, &entry, err) &&
           write_name(key_path(context, arena, "default", ""), entry.name, err);
}

bool sw_keyring_set_successor(sw_context *context, const char *name, const char *successor, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    return write_name(key_path(context, arena, name, ".next"), successor, err);
}

static bool choose_passphrase(sw_context *context, sw_buf *out, sw_error **err)
{
    if (sw_variable(PASSPHRASE_VARIABLE, NULL)) {
        sw_buf_add_text(out, sw_variable(PASSPHRASE_VARIABLE, NULL));
        return true;
    }
    SW_AUTO_SECRET sw_buf again = {0};
    if (!ask_secret(context, "Passphrase for the new key: ", out) || out->length == 0) {
        sw_error_raise(err, SW_FAILED, "passphrase_needed", "a new key needs a passphrase");
        return sw_error_hint(err, "type one in a terminal, set " PASSPHRASE_VARIABLE ", or pass --no-passphrase");
    }
    if (!ask_secret(context, "The same again: ", &again) || !sw_str_equal(sw_buf_view(out), sw_buf_view(&again)))
        return sw_error_set(err, "the two passphrases differ, so no key was made");
    return true;
}

bool sw_keyring_create(sw_context *context, const char *name, bool no_passphrase, sw_error **err)
{
    SW_AUTO_SECRET sw_buf passphrase = {0};
    SW_AUTO_SECRET sw_buf text = {0};
    SW_AUTO(sw_secret_key) key = sw_secret_key_generate();
    return sw_keyring_check_free(context, name, err) &&
           (no_passphrase || choose_passphrase(context, &passphrase, err)) &&
           sw_secret_key_format(key, passphrase.data, &text, err) && store(context, name, key, sw_buf_view(&text), err);
}
