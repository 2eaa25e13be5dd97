/* The revocation list. */
#include "keys/registry/revocations.h"

/* The latest word on a release or a key, of each kind. */
typedef struct {
    const sw_entry *revoked, *yanked, *rotated;
} standing;

char *sw_release_label(const char *name, const char *version)
{
    return sw_format("%s@%.*s", name, (int)strcspn(version, "+"), version);
}

static sw_str key_label(const sw_public_key *key)
{
    return (sw_str){(const char *)key->bytes, sizeof key->bytes};
}

bool sw_revocations_take(sw_log_kind kind)
{
    return kind == SW_LOG_YANK || kind == SW_LOG_UNYANK || kind == SW_LOG_REVOKE || kind == SW_LOG_KEY_ROTATE ||
           kind == SW_LOG_KEY_REVOKE;
}

static standing *standing_of(sw_revocations *list, const sw_entry *entry)
{
    sw_map *map = &list->keys;
    sw_str label = key_label(&entry->subject_key);
    if (entry->version) {
        map = &list->releases;
        label = sw_str_from(sw_arena_own(list->arena, sw_release_label(entry->subject, entry->version), free));
    }
    standing *found = sw_map_get(map, label);
    if (!found) {
        found = SW_ARENA_NEW(list->arena, standing);
        sw_map_set(list->arena, map, label, found);
    }
    return found;
}

static void record(sw_revocations *list, const sw_entry *entry)
{
    SW_PUSH(list->arena, &list->entries, entry);
    standing *subject = standing_of(list, entry);
    if (entry->kind == SW_LOG_YANK || entry->kind == SW_LOG_UNYANK)
        subject->yanked = entry->kind == SW_LOG_YANK ? entry : NULL;
    else if (entry->kind == SW_LOG_KEY_ROTATE && !subject->rotated)
        subject->rotated = entry;
    else if (entry->kind != SW_LOG_KEY_ROTATE && !subject->revoked)
        subject->revoked = entry;
}

void sw_revocations_add(sw_revocations *list, const sw_entry *entry)
{
    if (!sw_revocations_take(entry->kind))
        return;
    record(list, entry);
    sw_buf_add(&list->text, sw_entry_row(list->arena, entry));
    sw_buf_add_char(&list->text, '\n');
}

static void release_text(void *text)
{
    sw_buf_release(text);
}

bool sw_revocations_parse(sw_str text, sw_arena *arena, sw_revocations **out, sw_error **err)
{
    sw_revocations *list = SW_ARENA_NEW(arena, sw_revocations);
    list->arena = arena;
    sw_arena_own(arena, &list->text, release_text);
    sw_buf_add(&list->text, text);

    /* Entries point into a copy that never moves, as `list->text` does when it grows. */
    sw_str rest = {sw_arena_str(arena, text), text.length};
    for (sw_str row; sw_str_next(&rest, '\n', &row);) {
        sw_entry *entry = NULL;
        if (!sw_entry_parse_row(row, arena, &entry, err))
            return sw_error_wrap(err, "cannot read the revocation list");
        if (sw_revocations_take(entry->kind))
            record(list, entry);
    }
    *out = list;
    return true;
}

const sw_entry *sw_revocations_find_key(const sw_revocations *list, sw_log_kind kind, const sw_public_key *key)
{
    const standing *found = sw_map_get(&list->keys, key_label(key));
    if (!found)
        return NULL;
    return kind == SW_LOG_KEY_ROTATE ? found->rotated : found->revoked;
}

sw_release_status sw_revocations_status(const sw_revocations *list, const char *name, const char *version,
                                        const sw_public_key *publisher)
{
    SW_AUTO_FREE char *label = sw_release_label(name, version);
    const standing *release = sw_map_find(&list->releases, label);
    const sw_entry *revoked = release ? release->revoked : NULL;
    if (!revoked && publisher)
        revoked = sw_revocations_find_key(list, SW_LOG_KEY_REVOKE, publisher);
    if (revoked)
        return (sw_release_status){SW_RELEASE_REVOKED, revoked};
    if (release && release->yanked)
        return (sw_release_status){SW_RELEASE_YANKED, release->yanked};
    return (sw_release_status){SW_RELEASE_LIVE, NULL};
}

sw_public_key sw_revocations_successor(const sw_revocations *list, const sw_public_key *key, uint64_t position)
{
    /* Each step goes forward in the log, so a list with a circle in it cannot hold us. */
    for (uint64_t earliest = 0;;) {
        const sw_entry *rotation = sw_revocations_find_key(list, SW_LOG_KEY_ROTATE, key);
        if (!rotation || rotation->position < earliest || rotation->position >= position)
            return *key;
        key = &rotation->key;
        earliest = rotation->position + 1;
    }
}

bool sw_revocations_check_extends(const sw_revocations *list, sw_str earlier, sw_error **err)
{
    if (sw_str_equal(sw_str_slice(sw_buf_view(&list->text), 0, earlier.length), earlier))
        return true;
    sw_error_refuse(err, "hidden_revocation", "the registry's revocation list lacks entries that it had before");
    return sw_error_hint(err, "its key may be stolen; tell whoever runs it, and install nothing from it meanwhile");
}

static int compare_positions(const void *a, const void *b)
{
    const uint64_t left = (*(const sw_entry *const *)a)->position;
    const uint64_t right = (*(const sw_entry *const *)b)->position;
    return (left > right) - (left < right);
}

bool sw_revocations_hold(const sw_revocations *list, const sw_entry *entry)
{
    if (list->entries.count == 0)
        return false;
    const sw_entry *const *found =
        bsearch(&entry, list->entries.items, list->entries.count, sizeof entry, compare_positions);
    return found && sw_str_equal((*found)->text, entry->text);
}

const char *sw_release_state_name(sw_release_state state)
{
    static const char *const names[] = {"live", "yanked", "revoked"};
    return names[state];
}
