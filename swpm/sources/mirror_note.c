/* Reads and writes the file `mirror`. */
#include "swpm/sources/mirror_note.h"
#include "swpm/sources/blobs.h"

enum { NOTE_VERSION = 1 };

bool sw_mirror_note_blob(const sw_mirror_note *note, const char *name, sw_noted_blob *out)
{
    const json_t *blob = json_object_get(note->blobs, name);
    out->size = (uint64_t)json_integer_value(json_object_get(blob, "size"));
    return out->size > 0 && out->size <= SW_BLOB_MAX_BYTES && sw_digest_parse(sw_str_from(name), &out->name) &&
           sw_digest_parse(sw_json_view(json_object_get(blob, "sha256")), &out->sha256);
}

void sw_mirror_note_add_blob(sw_mirror_note *note, const sw_noted_blob *blob)
{
    json_object_set_new(
        note->blobs, sw_digest_hex(&blob->name).text,
        json_pack("{sssI}", "sha256", sw_digest_hex(&blob->sha256).text, "size", (json_int_t)blob->size));
}

static bool has_sound_blobs(const sw_mirror_note *note)
{
    const char *name;
    json_t *value;
    json_object_foreach (note->blobs, name, value) {
        sw_noted_blob blob;
        if (!sw_mirror_note_blob(note, name, &blob))
            return false;
    }
    return json_is_object(note->blobs);
}

bool sw_mirror_note_parse(sw_str text, sw_arena *arena, sw_mirror_note *out, sw_error **err)
{
    json_t *note = NULL;
    if (!sw_json_parse(text, &note, err))
        return false;
    sw_json_own(arena, note);
    const json_int_t version = json_integer_value(json_object_get(note, "swpm-mirror"));
    if (version > NOTE_VERSION) {
        sw_error_raise(err, SW_FAILED, "newer_format", "it has format %" JSON_INTEGER_FORMAT ", from a newer swpm",
                       version);
        return sw_error_hint(err, "upgrade swpm");
    }
    *out = (sw_mirror_note){.present = true,
                            .complete = json_is_true(json_object_get(note, "complete")),
                            .second_hand = json_is_true(json_object_get(note, "second_hand")),
                            .packages = json_object_get(note, "packages"),
                            .blobs = json_object_get(note, "blobs")};
    return (version == NOTE_VERSION && json_is_object(out->packages) && has_sound_blobs(out) &&
            sw_digest_parse(sw_json_view(json_object_get(note, "registry")), &out->identity)) ||
           sw_error_set(err, "it is not what `swpm mirror` writes");
}

bool sw_mirror_note_read(sw_store *store, sw_arena *arena, sw_mirror_note *out, sw_error **err)
{
    const sw_store_request request = {SW_MIRROR_NOTE_PATH, SW_MIRROR_NOTE_MAX_BYTES, .optional = true};
    SW_AUTO_BODY sw_body body = {0};
    bool found = false;
    *out = (sw_mirror_note){.packages = sw_json_own(arena, json_object()), .blobs = sw_json_own(arena, json_object())};
    if (store && !sw_store_get(store, &request, NULL, &body, &found, err))
        return false;
    return !found || sw_mirror_note_parse(sw_buf_view(&body.bytes), arena, out, err) ||
           sw_error_wrap(err, "cannot read `" SW_MIRROR_NOTE_PATH "` in `%s`", store->location);
}

void sw_mirror_note_write(const sw_mirror_note *note, sw_buf *out)
{
    SW_AUTO(json_t) json =
        json_pack("{sisssbsbsosO}", "swpm-mirror", NOTE_VERSION, "registry", sw_digest_hex(&note->identity).text,
                  "complete", note->complete, "second_hand", note->second_hand, "packages",
                  note->complete ? json_object() : json_incref(note->packages), "blobs", note->blobs);
    sw_json_write(json, JSON_INDENT(1), out);
    sw_buf_add_char(out, '\n');
}
