/* Signs one submission, sends it, and reads the registry's answer. */
#include "swpm/sources/delivery.h"
#include "format/support/path.h"
#include "format/support/process.h"
#include "keys/registry/private_folder.h"
#include "swpm/sources/cache.h"
#include "swpm/sources/registries.h"
#include "swpm/sources/url.h"
#include <inttypes.h>

enum { ANSWER_SECONDS = 600 }; /* The registry inflates and checks every package before it says anything. */

/* The same request that a web server would hand to it, so that a folder and a server share one code path. */
static bool run_as_cgi(sw_context *context, const char *folder, const sw_body *request, sw_http_response *out,
                       sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_BUF sw_buf output = {0};
    /* An operator who has set that variable means a registry of their own, and not the embedded one. */
    const bool is_local = sw_equal(folder, sw_path_join(arena, context->data_dir, SW_LOCAL_LOCATION));
    const sw_process_options options = {
        .argv = (const char *[]){sw_path_join(arena, context->bin_dir, "swpm-registry"), NULL},
        .changes =
            (const char *[]){"GATEWAY_INTERFACE=CGI/1.1", "REQUEST_METHOD=POST", ("PATH_INFO=/" SW_SUBMIT_PATH),
                             ("CONTENT_TYPE=" SW_SUBMIT_CONTENT_TYPE), "SERVER_SOFTWARE", "SWPM_SIGNING_KEY",
                             "SWPM_KEY_PASSPHRASE", sw_arena_format(arena, "CONTENT_LENGTH=%" PRIu64, request->size),
                             sw_arena_format(arena, "SWPM_REGISTRY_DIR=%s", folder),
                             is_local ? SW_PRIVATE_VARIABLE : NULL, NULL},
        .input = sw_buf_view(&request->bytes),
        .input_fd = request->in_file ? request->fd : 0,
        .output = &output,
    };
    int exit_status = 0;
    if (!sw_process_run(&options, &exit_status, err))
        return false;
    sw_str rest = sw_buf_view(&output);
    uint64_t status = 0;
    for (sw_str line; sw_str_next_line(&rest, &line) && line.length > 0;) {
        if (sw_str_take_prefix(&line, "Status: ") && !sw_str_to_u64(sw_str_slice(line, 0, 3), &status))
            break;
    }
    if (status == 0)
        return sw_error_set(err, "`swpm-registry` ended with status %d and no answer", exit_status);
    out->status = (long)status;
    return sw_body_append(&out->body, rest, NULL, err);
}

static bool send_request(sw_context *context, sw_store *store, const sw_body *request, sw_http_response *out,
                         sw_error **err)
{
    if (sw_url_is_http(store->location)) {
        const char *const headers[] = {"Content-Type: " SW_SUBMIT_CONTENT_TYPE, NULL};
        return sw_store_send(
            store,
            (sw_http_request){
                .url = SW_SUBMIT_PATH, .headers = headers, .upload = request, .patience_seconds = ANSWER_SECONDS},
            out, err);
    }
    if (!store->remote && sw_dir_exists(AT_FDCWD, store->location) && store->size_of(store, SW_MIRROR_NOTE_PATH) == 0)
        return run_as_cgi(context, store->location, request, out, err);
    sw_error_raise(err, SW_FAILED, "read_only", "`%s` is a mirror, which takes no changes", store->location);
    return sw_error_hint(err, "send them to the registry itself, then refresh the mirror");
}

/* An error's code is a literal, so the registry's passes only through this list. */
static const char *known_code(const char *code)
{
    static const char *const codes[] = {
        "conflict",    "not_allowed",        "not_owner",   "version_exists", "not_found",   "key_retired",
        "last_owner",  "look_alike",         "revoked",     "expired",        "too_large",   "bad_signature",
        "bad_package", "missing_dependency", "unsafe_path", "read_only",      "newer_format"};
    for (size_t i = 0; i < SW_COUNT(codes); i++) {
        if (sw_equal(code, codes[i]))
            return codes[i];
    }
    return "rejected";
}

static bool explain_foreign_answer(const char *location, long status, sw_error **err)
{
    if (status == 413) {
        sw_error_raise(err, SW_FAILED, "too_large", "the web server at `%s` takes no upload this large (HTTP 413)",
                       location);
        return sw_error_hint(err, "publish fewer skills at once, or have its operator raise the limit");
    }
    if (status >= 300 && status != 404 && status != 405 && status != 501)
        return sw_http_status_error(location, status, err);
    sw_error_raise(err, SW_FAILED, "read_only", "`%s` serves files, but takes no changes (HTTP %ld)", location, status);
    return sw_error_hint(err, "publish to the registry's folder, or have it served by `swpm-registry`");
}

static bool read_answer(const char *location, const sw_http_response *response, sw_error **err)
{
    SW_AUTO(json_t) answer = NULL;
    if (!sw_json_parse(sw_buf_view(&response->body.bytes), &answer, NULL))
        return explain_foreign_answer(location, response->status, err);
    if (response->status / 100 == 2 && json_is_array(json_object_get(answer, "entries")))
        return true;
    const json_t *error = json_object_get(answer, "error");
    if (!sw_json_text(error, "message"))
        return explain_foreign_answer(location, response->status, err);
    const bool refused = response->status == 403 || response->status == 409;
    sw_error_raise(err, refused ? SW_REFUSED : SW_FAILED, known_code(sw_json_text(error, "code")), "%s",
                   sw_json_text(error, "message"));
    return sw_json_text(error, "hint") && sw_error_hint(err, "%s", sw_json_text(error, "hint"));
}

static bool assemble(const sw_submission *submission, const sw_change *changes, size_t count, sw_cache *cache,
                     sw_body *out, sw_error **err)
{
    sw_submission_write(submission, &out->bytes);
    out->size = out->bytes.length;
    for (const sw_change *change = changes; change < changes + count; change++) {
        if (change->added && change->draft.kind == SW_LOG_PUBLISH &&
            !sw_body_append_range(out, change->package_fd, change->package_offset, change->draft.package_size,
                                  sw_cache_spool_dir(cache), err))
            return false;
    }
    return sw_body_rewind(out, err);
}

bool sw_deliver(sw_context *context, sw_store *store, sw_reader *reader, const sw_secret_key *key, sw_change *changes,
                size_t count, sw_error **err)
{
    SW_AUTO_FREE const char **subjects = sw_alloc((count + 1) * sizeof(*subjects));
    for (size_t i = 0; i < count; i++)
        subjects[i] = changes[i].draft.subject;
    if (!sw_reader_load(reader, subjects, count, err))
        return false;
    SW_AUTO(sw_submission) submission = sw_submission_new(reader, key);
    for (size_t i = 0; i < count; i++) {
        if (!sw_submission_add(submission, &changes[i].draft, &changes[i].added, err))
            return false;
    }
    if (sw_submission_requests(submission)->count == 0)
        return true;
    SW_AUTO(sw_cache) cache = sw_cache_new(context);
    SW_AUTO_BODY sw_body request = {0};
    SW_AUTO_RESPONSE sw_http_response response = {0};
    return assemble(submission, changes, count, cache, &request, err) &&
           send_request(context, store, &request, &response, err) && read_answer(store->location, &response, err);
}
