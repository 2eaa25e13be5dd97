/* Fetches secrets. This happens outside the sandbox, with the user's own environment and credentials. */
#include "swpm/run/secrets.h"
#include "format/support/codec.h"
#include "format/support/file.h"
#include "format/support/process.h"
#include "format/support/text.h"
#include "format/support/variable.h"
#include "swpm/sources/http.h"

#define NAME_START "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
enum { HTTP_OK = 200, HTTP_FORBIDDEN = 403, HTTP_NOT_FOUND = 404, MAX_COMMAND_ERROR_CHARACTERS = 300 };

static bool is_variable_name(const char *name)
{
    return name[0] && strchr(NAME_START, name[0]) && name[strspn(name, NAME_START "0123456789")] == '\0';
}

bool sw_variables_check(const json_t *variables, const char *what, sw_error **err)
{
    if (variables && !json_is_object(variables))
        return sw_error_usage(err, "`%s` must map names to texts", what);
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)variables, name, value) {
        if (!is_variable_name(name))
            return sw_error_usage(err, "`%s` cannot be the name of an environment variable", name);
        if (!json_is_string(value) || json_string_length(value) > SW_SECRET_MAX_BYTES)
            return sw_error_usage(err, "`%s` in `%s` must be a text of at most %d bytes", name, what,
                                  SW_SECRET_MAX_BYTES);
    }
    return true;
}

typedef struct {
    sw_str mount, path, key;
} vault_address;

static bool parse_vault_address(sw_str text, vault_address *out)
{
    sw_str location;
    if (!sw_str_cut_last(text, '#', &location, &out->key) || !sw_str_cut(location, '/', &out->mount, &out->path))
        return false;
    const char *divider = memmem(location.data, location.length, "//", 2);
    if (divider) {
        out->mount = sw_str_slice(location, 0, (size_t)(divider - location.data));
        out->path = sw_str_slice(location, out->mount.length + 2, location.length);
    }
    return out->mount.length && out->path.length && out->key.length;
}

bool sw_secret_source_check(const char *name, const char *source, sw_error **err)
{
    sw_str kind;
    sw_str rest;
    vault_address address;
    sw_str_cut(sw_str_from(source), ':', &kind, &rest);
    if (sw_equal(source, "env") || (rest.length && ((sw_str_is(kind, "env") && is_variable_name(rest.data)) ||
                                                    sw_str_is(kind, "file") || sw_str_is(kind, "command") ||
                                                    (sw_str_is(kind, "vault") && parse_vault_address(rest, &address)))))
        return true;
    sw_error_usage(err, "the secret `%s` needs a source, and its value is never stored", name);
    return sw_error_hint(err, "use `env`, `env:NAME`, `file:PATH`, `vault:MOUNT/PATH#KEY` or `command:LINE`");
}

static bool add_header(sw_strings *headers, const char *name, sw_str value, sw_arena *arena, sw_error **err)
{
    value = sw_str_trim(value);
    if (sw_str_contains(value, "\n") || sw_str_contains(value, "\r"))
        return sw_error_set(err, "the value for `%s` has more than one line", name);
    if (value.length)
        SW_PUSH(arena, headers, sw_arena_format(arena, "%s: %.*s", name, SW_STR_ARG(value)));
    return true;
}

/* Finds the token as the `vault` program does. */
static bool vault_headers(const sw_context *context, sw_arena *arena, sw_strings *out, sw_error **err)
{
    SW_AUTO_BUF sw_buf token = {0};
    sw_buf_add_text(&token, sw_variable("VAULT_TOKEN", NULL));
    const char *token_file = sw_arena_format(arena, "%s/.vault-token", context->user_home);
    if (!token.length && !sw_file_read_optional(AT_FDCWD, token_file, SW_SECRET_MAX_BYTES, &token, NULL, err))
        return false;
    if (!add_header(out, "X-Vault-Token", sw_buf_view(&token), arena, err) ||
        !add_header(out, "X-Vault-Namespace", sw_str_from(sw_variable("VAULT_NAMESPACE", NULL)), arena, err))
        return false;
    SW_PUSH(arena, out, NULL);
    return true;
}

static bool read_vault_answer(const sw_http_response *response, const char *url, const vault_address *address,
                              sw_buf *out, sw_error **err)
{
    if (response->status == HTTP_FORBIDDEN) {
        sw_error_set(err, "Vault denies access to `%.*s`", SW_STR_ARG(address->path));
        return sw_error_hint(err, "set VAULT_TOKEN, or run `vault login`, with a token that may read it");
    }
    if (response->status == HTTP_NOT_FOUND)
        return sw_error_set(err, "Vault has no secret `%.*s` in the KV version 2 mount `%.*s`",
                            SW_STR_ARG(address->path), SW_STR_ARG(address->mount));
    if (response->status != HTTP_OK)
        return sw_http_status_error(url, response->status, err);

    SW_AUTO(json_t) answer = NULL;
    if (!sw_json_parse(sw_buf_view(&response->body.bytes), &answer, NULL)) /* Its error could quote the secret. */
        return sw_error_set(err, "`%s` did not answer with JSON", url);
    const json_t *fields = json_object_get(json_object_get(answer, "data"), "data");
    const json_t *value = json_object_getn(fields, address->key.data, address->key.length);
    if (!value)
        return sw_error_set(err, "Vault's secret `%.*s` has no key `%.*s`", SW_STR_ARG(address->path),
                            SW_STR_ARG(address->key));
    if (json_is_string(value))
        sw_buf_add(out, sw_json_view(value));
    else
        sw_json_write(value, 0, out);
    return true;
}

static bool read_vault(sw_context *context, sw_str text, sw_buf *out, sw_error **err)
{
    vault_address address;
    sw_str server = sw_str_from(sw_variable("VAULT_ADDR", NULL));
    if (!server.length || !parse_vault_address(text, &address)) {
        sw_error_set(err, "VAULT_ADDR is not set");
        return sw_error_hint(err, "set it to your Vault's address, such as `https://vault.example:8200`");
    }
    SW_AUTO_BUF sw_buf url = {0};
    sw_str_take_suffix(&server, "/");
    sw_buf_printf(&url, "%.*s/v1/", SW_STR_ARG(server));
    sw_percent_encode(address.mount, "/", &url);
    sw_buf_add_text(&url, "/data/");
    sw_percent_encode(address.path, "/", &url);

    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_http) http = sw_http_new(context);
    SW_AUTO_RESPONSE sw_http_response response = {0};
    sw_strings headers = {0};
    if (!vault_headers(context, arena, &headers, err))
        return false;
    const sw_http_request request = {.url = url.data,
                                     .headers = headers.items,
                                     .ca_file = sw_variable("VAULT_CACERT", NULL),
                                     .timeout_seconds = SW_SECRET_TIMEOUT_SECONDS};
    return sw_http_send(http, &request, &response, err) && read_vault_answer(&response, url.data, &address, out, err);
}

/* It runs in the home folder: in a project, a cloned file could stand in for the program or its settings. */
static bool read_command(sw_context *context, const char *line, sw_buf *out, sw_error **err)
{
    SW_AUTO_BUF sw_buf errors = {0};
    int status;
    const sw_process_options options = {.argv = (const char *[]){"/bin/sh", "-c", line, NULL},
                                        .directory = context->user_home,
                                        .output = out,
                                        .errors = &errors,
                                        .max_output = SW_SECRET_MAX_BYTES,
                                        .timeout_seconds = SW_SECRET_TIMEOUT_SECONDS};
    if (!sw_process_run(&options, &status, err))
        return false;
    if (status == 0)
        return true;
    /* As an event, which goes to the user. An error may go to the model. */
    SW_AUTO(sw_arena) arena = sw_arena_new();
    if (errors.length)
        sw_context_warn(context, "%s", sw_text_summary(arena, sw_buf_view(&errors), MAX_COMMAND_ERROR_CHARACTERS));
    return sw_error_set(err, "its command ended with status %d", status);
}

static bool read_source(sw_context *context, const char *name, sw_str kind, sw_str rest, sw_buf *out, sw_error **err)
{
    if (sw_str_is(kind, "file"))
        return sw_file_read(AT_FDCWD, rest.data, SW_SECRET_MAX_BYTES, out, err);
    if (sw_str_is(kind, "vault"))
        return read_vault(context, rest, out, err);
    if (sw_str_is(kind, "command"))
        return read_command(context, rest.data, out, err);
    sw_buf_add_text(out, getenv(rest.length ? rest.data : name));
    return true;
}

bool sw_secret_fetch(sw_context *context, const char *name, const char *source, sw_arena *arena, const char **out,
                     sw_error **err)
{
    SW_AUTO_BUF sw_buf bytes = {0};
    sw_str kind;
    sw_str rest;
    sw_str_cut(sw_str_from(source), ':', &kind, &rest);
    if (read_source(context, name, kind, rest, &bytes, err)) {
        const sw_str value = sw_str_trim(sw_text_without_bom(sw_buf_view(&bytes)));
        *out = value.length ? sw_arena_str(arena, value) : NULL;
        if (*out ? strlen(*out) == value.length && sw_text_is_utf8(value) : sw_str_is(kind, "env"))
            return true;
        sw_error_set(err, "%s", *out ? "it is not text in UTF-8" : "it is empty");
    }
    sw_error_reclassify(err, SW_FAILED, "secret_unavailable");
    return sw_error_wrap(err, "cannot get the secret `%s`", name);
}
