/* Opening and closing the library, and the form of its answers. */
#include "swpm/api/handle.h"
#include "format/support/file.h"
#include "format/support/text.h"
#include "swpm/agent/chain/run.h"

/* A host prints these as they are, and they may quote a skill. */
static json_t *error_document(const sw_error *error)
{
    static const char *const for_people[] = {"message", "hint"};
    json_t *document = sw_error_to_json(error);
    for (size_t i = 0; i < SW_COUNT(for_people); i++) {
        SW_AUTO_BUF sw_buf text = {0};
        sw_text_add_printable(&text, sw_json_view(json_object_get(document, for_people[i])));
        sw_json_set_text(document, for_people[i], text.length ? text.data : NULL);
    }
    return document;
}

swpm_status sw_api_return(json_t *answer, sw_error *error, char **json)
{
    const swpm_status status = answer ? SWPM_OK : (swpm_status)error->kind;
    SW_AUTO(json_t) document = answer ? answer : error_document(error);
    sw_error_free(error);
    sw_buf text = {0};
    sw_json_write(document, 0, &text);
    *json = sw_buf_take(&text);
    return status;
}

bool sw_api_parse(const char *text, const char *what, json_t **out, sw_error **err)
{
    if (!text || sw_json_parse(sw_str_from(text), out, err))
        return true;
    sw_error_reclassify(err, SW_USAGE, "usage");
    return sw_error_wrap(err, "`%s` is not JSON", what);
}

const char *swpm_version(void)
{
    return SW_VERSION;
}

void swpm_free(char *json)
{
    free(json);
}

static void event_forward(void *user, const sw_event *event)
{
    const swpm *handle = user;
    if (!handle->options.on_log || event->kind == SW_EVENT_PROGRESS)
        return;
    SW_AUTO_BUF sw_buf text = {0};
    sw_text_add_printable(&text, sw_str_from(event->text));
    handle->options.on_log(handle->options.user, sw_buf_text(&text));
}

static bool handle_open(swpm *handle, sw_error **err)
{
    const char *folder = handle->options.project ? handle->options.project : ".";
    if (!sw_dir_exists(AT_FDCWD, folder))
        return sw_error_raise(err, SW_FAILED, "not_found", "there is no folder `%s`", folder);
    const sw_context_options options = {.home = handle->home, .on_event = event_forward, .user = handle};
    if (!sw_context_new(&options, &handle->context, err) ||
        !sw_project_find(handle->context, folder, &handle->project, err))
        return false;
    handle->runner = sw_runner_new(handle->project, sw_chain_call);
    return true;
}

swpm_status swpm_open(const swpm_options *options, swpm **out, char **json)
{
    swpm *handle = SW_NEW(swpm);
    handle->options = options ? *options : (swpm_options){0};
    handle->home = sw_strdup(handle->options.home);
    sw_error *error = NULL;
    *out = handle_open(handle, &error) ? handle : NULL;
    if (*out)
        return sw_api_return(json_pack("{s:o}", "root", sw_json_from_text(handle->project->root)), error, json);
    swpm_close(handle);
    return sw_api_return(NULL, error, json);
}

void swpm_close(swpm *handle)
{
    if (!handle)
        return;
    sw_runner_free(handle->runner);
    if (handle->project)
        sw_project_free(handle->project);
    if (handle->context)
        sw_context_free(handle->context);
    free(handle->home);
    free(handle);
}
