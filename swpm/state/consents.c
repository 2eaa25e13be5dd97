/* consents.json: {"version": 1, "consents": [{"kind", "project", "subject", "who"}]} */
#include "swpm/state/consents.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/state/format_version.h"

enum { CONSENTS_VERSION = 1, CONSENTS_MAX_BYTES = 16 << 20 };

const char *sw_consents_path(const sw_context *context, sw_arena *arena)
{
    return sw_path_join(arena, context->data_dir, "consents.json");
}

static bool load(const char *path, sw_arena *arena, json_t **out, sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    bool found;
    if (!sw_file_read_optional(AT_FDCWD, path, CONSENTS_MAX_BYTES, &text, &found, err))
        return false;
    if (!found) {
        *out = sw_json_own(arena, json_pack("{s:i, s:[]}", "version", CONSENTS_VERSION, "consents"));
        return true;
    }
    if (sw_json_parse(sw_buf_view(&text), out, err)) {
        const json_int_t version = json_integer_value(json_object_get(sw_json_own(arena, *out), "version"));
        if (!sw_format_version_check(path, version, CONSENTS_VERSION, err))
            return false;
        if (version == CONSENTS_VERSION && json_is_array(json_object_get(*out, "consents")))
            return true;
        sw_error_set(err, "it lacks its `version` or its list of `consents`");
    }
    sw_error_wrap(err, "cannot read `%s`", path);
    return sw_error_hint(err, "mend it, or delete it to be asked again");
}

static json_t *to_json(sw_arena *arena, const sw_consent *consent)
{
    return sw_json_own(arena, json_pack("{s:s, s:o, s:o, s:o}", "kind", consent->kind, "project",
                                        sw_json_from_text(consent->project), "subject",
                                        sw_json_from_text(consent->subject), "who", sw_json_from_text(consent->who)));
}

static bool holds(const json_t *document, const json_t *consent)
{
    const json_t *all = json_object_get(document, "consents");
    for (size_t i = 0; i < json_array_size(all); i++)
        if (json_equal(json_array_get(all, i), consent))
            return true;
    return false;
}

bool sw_consent_check(sw_context *context, const sw_consent *consent, bool *given, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    json_t *document;
    const json_t *site;
    if (!load(sw_consents_path(context, arena), arena, &document, err) ||
        !sw_context_config(context, SW_CONFIG_SITE, &site, err))
        return false;
    const sw_strings allowed_for_all = sw_json_to_strings(arena, json_object_get(site, "allow-shadows"));
    *given = holds(document, to_json(arena, consent)) ||
             (sw_equal(consent->kind, SW_CONSENT_SHADOW) && sw_strings_contain(&allowed_for_all, consent->subject));
    return true;
}

bool sw_consent_give(sw_context *context, const sw_consent *consent, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const char *path = sw_consents_path(context, arena);
    SW_AUTO_FD int lock = -1;
    json_t *document, *entry = to_json(arena, consent);
    if (!sw_file_lock(AT_FDCWD, sw_arena_format(arena, "%s.lock", path), &lock, err) ||
        !load(path, arena, &document, err))
        return false;
    if (holds(document, entry))
        return true;
    json_array_append(json_object_get(document, "consents"), entry);
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(document, JSON_INDENT(2), &text);
    sw_buf_add_char(&text, '\n');
    return sw_file_write(AT_FDCWD, path, sw_buf_view(&text), SW_WRITE_SYNC | SW_WRITE_PRIVATE, err);
}
