/* Reads and writes stored grants. */
#include "swpm/run/grant_store.h"
#include "format/support/file.h"
#include "swpm/state/format_version.h"
#include "swpm/state/receipts.h"

enum { GRANTS_VERSION = 1, GRANTS_MAX_BYTES = 128 * 1024 };

const char *sw_grant_store_path(const sw_subject *subject, sw_arena *arena)
{
    return sw_arena_format(arena, "%s/grants/%s.json", subject->project->context->data_dir,
                           sw_subject_key(subject, arena));
}

static bool add_users(const sw_subject *subject, const char *path, sw_arena *arena, sw_grants *grants, sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    SW_AUTO(json_t) file = NULL;
    bool found;
    if (!sw_file_read_optional(AT_FDCWD, path, GRANTS_MAX_BYTES, &text, &found, err))
        return false;
    if (!found)
        return true;
    if (sw_json_parse(sw_buf_view(&text), &file, err)) {
        const json_int_t version = json_integer_value(json_object_get(file, "version"));
        if (!sw_format_version_check(path, version, GRANTS_VERSION, err))
            return false;
        if (sw_grants_add(grants, json_object_get(file, "grants"), subject->project->context, NULL, arena, err))
            return true;
    }
    sw_error_reclassify(err, SW_FAILED, "failed");
    sw_error_wrap(err, "cannot read the grants in `%s`", path);
    return sw_error_hint(err, "start again with `swpm grant %s --revoke`", subject->skill->name);
}

/* An entry names the skill and who it is, so that another skill under that name gets nothing. */
static bool add_sites(const sw_subject *subject, sw_arena *arena, sw_grants *grants, sw_error **err)
{
    sw_context *context = subject->project->context;
    const json_t *config;
    if (!sw_context_config(context, SW_CONFIG_SITE, &config, err))
        return false;
    const json_t *entry = json_object_get(json_object_get(config, "grants"), subject->skill->name);
    if (!entry)
        return true;

    SW_AUTO(json_t) document = json_deep_copy(entry);
    json_object_del(document, "from");
    const char *from = sw_json_text(entry, "from");
    if (!from) {
        sw_error_set(err, "it has no `from`, which says who the skill is");
        sw_error_hint(err, "for this one, write `from: \"%s\"`", subject->who);
    } else if (!sw_equal(from, subject->who) || sw_grants_add(grants, document, context, "/", arena, err)) {
        return true;
    }
    sw_error_reclassify(err, SW_FAILED, "failed");
    return sw_error_wrap(err, "cannot use the grant for `%s` in `%s`", subject->skill->name,
                         sw_context_config_path(context, SW_CONFIG_SITE));
}

bool sw_grant_store_load(const sw_subject *subject, sw_arena *arena, sw_grants *out, sw_error **err)
{
    *out = sw_grants_empty(arena);
    return add_sites(subject, arena, out, err) &&
           add_users(subject, sw_grant_store_path(subject, arena), arena, out, err);
}

/* The later word stands: declining a kind takes its grants away, and a grant ends the declining of its whole kind. */
static void remove_contradicted(sw_grants *stored, const sw_grants *added, sw_arena *arena)
{
    sw_permissions *held = &stored->permissions;
    const struct {
        const char *kind;
        sw_strings *targets;
    } kinds[] = {{"network", NULL}, {"read", &held->read}, {"write", &held->write}, {"exec", &held->exec}};
    sw_grants gone = sw_grants_empty(arena);
    gone.permissions.network = sw_strings_contain(&added->declined, "network");
    for (size_t i = 0; i < SW_COUNT(kinds); i++) {
        const char *whole = sw_grants_whole_kind(kinds[i].kind);
        if (kinds[i].targets && sw_strings_contain(&added->declined, whole))
            kinds[i].targets->count = 0;
        if (sw_grants_have_kind(added, kinds[i].kind))
            SW_PUSH(arena, &gone.declined, whole);
    }
    sw_grants_subtract(stored, &gone);
}

static void add_grants(const sw_subject *subject, sw_grants *stored, const sw_grants *added, sw_arena *arena)
{
    remove_contradicted(stored, added, arena);
    sw_grants_merge(stored, added, arena);

    const sw_strings open = sw_grants_unanswered(subject, stored, arena);
    SW_EACH (permission, &open)
        if (sw_grants_have_kind(added, *permission))
            SW_PUSH(arena, &stored->declined, *permission);
}

static bool record(const sw_subject *subject, const sw_grants *grants, sw_arena *arena, sw_error **err)
{
    SW_AUTO_BUF sw_buf members = {0};
    const sw_strings list = sw_grants_list(grants, arena);
    sw_receipt_add_json(&members, "grants", sw_json_own(arena, sw_json_from_strings(&list)));
    const sw_receipt receipt = {"grant",         subject->project->root, subject->skill->name, subject->skill->version,
                                subject->digest, sw_buf_view(&members)};
    return sw_receipts_record(subject->project->context, &receipt, 1, err);
}

bool sw_grant_store_change(const sw_subject *subject, sw_grant_change change, const sw_grants *grants, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_FD int lock = -1;
    const char *path = sw_grant_store_path(subject, arena);
    const char *lock_path = sw_arena_format(arena, "%s/grants/lock", subject->project->context->data_dir);
    sw_grants stored = sw_grants_empty(arena);
    if ((change == SW_GRANT_ADD && !sw_grants_check_policy(grants, false, subject->project, err)) ||
        !sw_dir_make_parent(AT_FDCWD, path, 0700, err) || !sw_file_lock(AT_FDCWD, lock_path, &lock, err) ||
        (change != SW_GRANT_REMOVE_ALL && !add_users(subject, path, arena, &stored, err)))
        return false;
    if (change == SW_GRANT_ADD)
        add_grants(subject, &stored, grants, arena);
    else if (change == SW_GRANT_REMOVE)
        sw_grants_subtract(&stored, grants);

    SW_AUTO_BUF sw_buf text = {0};
    SW_AUTO(json_t)
    file = json_pack("{si so ss so so}", "version", GRANTS_VERSION, "project",
                     sw_json_from_text(subject->project->root), "skill", subject->skill->name, "from",
                     sw_json_from_text(subject->who), "grants", sw_grants_to_json(&stored));
    sw_json_write(file, JSON_INDENT(2), &text);
    sw_buf_add_char(&text, '\n');
    if (text.length > GRANTS_MAX_BYTES)
        return sw_error_set(err, "the grants of one skill may take at most %d bytes", GRANTS_MAX_BYTES);
    /* The receipt comes first, so that no grant is ever in force without one. */
    return record(subject, &stored, arena, err) &&
           sw_file_write(AT_FDCWD, path, sw_buf_view(&text), SW_WRITE_SYNC | SW_WRITE_PRIVATE, err);
}
