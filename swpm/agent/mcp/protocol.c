/* Incoming JSON-RPC messages: their checks, the two ways to open a conversation, and the table of methods. */
#include "swpm/agent/chain/run.h"
#include "swpm/agent/mcp/server.h"

#define STATELESS_REVISION "2026-07-28"
#define NEWEST_HANDSHAKE_REVISION "2025-11-25"
#define OLDEST_HANDSHAKE_REVISION "2025-06-18"

static json_t *revisions(void)
{
    return json_pack("[s,s,s]", STATELESS_REVISION, NEWEST_HANDSHAKE_REVISION, OLDEST_HANDSHAKE_REVISION);
}

static json_t *introduction(bool announces_changes)
{
    return json_pack("{s:{s:{s:b},s:{},s:{s:{}}},s:s}", "capabilities", "tools", "listChanged", announces_changes,
                     "resources", "extensions", MCP_META("skills"), "instructions",
                     "These are the project's installed skills. Each call is validated and runs in a sandbox. When "
                     "a call needs a confirmation or a grant, only the user can give it: tell them what it says.");
}

/* A bare capability means forms. One that lists its modes must list them. */
static bool elicits_forms(const json_t *capabilities)
{
    const json_t *modes = json_object_get(capabilities, "elicitation");
    return json_is_object(modes) && (json_object_get(modes, "form") || !json_object_get(modes, "url"));
}

static void initialize(const mcp_request *request)
{
    sw_mcp *mcp = request->mcp;
    mcp->initialized = true;
    mcp->client_elicits = elicits_forms(json_object_get(request->params, "capabilities"));
    const bool wants_oldest = sw_equal(sw_json_text(request->params, "protocolVersion"), OLDEST_HANDSHAKE_REVISION);
    json_t *result = introduction(true);
    sw_json_set_text(result, "protocolVersion", wants_oldest ? OLDEST_HANDSHAKE_REVISION : NEWEST_HANDSHAKE_REVISION);
    json_object_set_new(result, "serverInfo", sw_mcp_server_info());
    sw_mcp_reply(request, result);
}

static void discover(const mcp_request *request)
{
    json_t *result = introduction(false);
    json_object_set_new(result, "supportedVersions", revisions());
    sw_mcp_reply_cacheable(request, result);
}

static void ping(const mcp_request *request)
{
    sw_mcp_reply(request, json_object());
}

static void templates_list(const mcp_request *request)
{
    sw_mcp_reply_cacheable(request, json_pack("{s:[]}", "resourceTemplates"));
}

enum { WITH_HANDSHAKE = 1, WITHOUT_HANDSHAKE = 2, EITHER_WAY = 3 };

static const struct {
    const char *name;
    unsigned revisions;
    void (*handle)(const mcp_request *request);
} methods[] = {
    {"tools/call", EITHER_WAY, sw_mcp_call_start},
    {"tools/list", EITHER_WAY, sw_mcp_tools_list},
    {"skills/list", EITHER_WAY, sw_mcp_skills_list},
    {"skills/get", EITHER_WAY, sw_mcp_skills_get},
    {"resources/list", EITHER_WAY, sw_mcp_resources_list},
    {"resources/read", EITHER_WAY, sw_mcp_resources_read},
    {"resources/templates/list", EITHER_WAY, templates_list},
    {"initialize", WITH_HANDSHAKE, initialize},
    {"ping", WITH_HANDSHAKE, ping},
    {"server/discover", WITHOUT_HANDSHAKE, discover},
};

/* Returns false after refusing the request. */
static bool revision_read(mcp_request *request, const char *method)
{
    const json_t *meta = json_object_get(request->params, "_meta");
    json_t *version = json_object_get(meta, MCP_META("protocolVersion"));
    const json_t *capabilities = json_object_get(meta, MCP_META("clientCapabilities"));
    const char *name = json_string_value(version);
    const bool is_older = sw_equal(name, NEWEST_HANDSHAKE_REVISION) || sw_equal(name, OLDEST_HANDSHAKE_REVISION);
    request->stateless = sw_equal(method, "server/discover") || (!is_older && (version || capabilities));
    request->can_elicit = request->stateless ? elicits_forms(capabilities) : request->mcp->client_elicits;
    if (!request->stateless)
        return true;
    if (name && !is_older && !sw_equal(name, STATELESS_REVISION)) {
        sw_mcp_reply_error(request, MCP_UNSUPPORTED_VERSION,
                           json_pack("{s:o,s:O}", "supported", revisions(), "requested", version),
                           "unsupported protocol version");
        return false;
    }
    if (!name || !json_is_object(capabilities)) {
        sw_mcp_reply_error(request, MCP_INVALID_PARAMS, NULL, "`_meta` needs `%s` and `%s`",
                           MCP_META("protocolVersion"), MCP_META("clientCapabilities"));
        return false;
    }
    return true;
}

static void request_handle(mcp_request *request, const char *method)
{
    if (request->params && !json_is_object(request->params)) {
        sw_mcp_reply_error(request, MCP_INVALID_PARAMS, NULL, "`params` must be an object");
        return;
    }
    if (!revision_read(request, method))
        return;
    const unsigned revision = request->stateless ? WITHOUT_HANDSHAKE : WITH_HANDSHAKE;
    for (size_t i = 0; i < SW_COUNT(methods); i++) {
        if ((methods[i].revisions & revision) && sw_equal(methods[i].name, method)) {
            methods[i].handle(request);
            return;
        }
    }
    sw_mcp_reply_error(request, MCP_METHOD_NOT_FOUND, NULL, "there is no method `%.200s`", method);
}

/* A client whose message is refused for its content, such as a repeated key, still needs to know which one it was. */
static void parse_error_reply(sw_mcp *mcp, sw_str line, const sw_error *error)
{
    SW_AUTO(json_t) loose = json_loadb(line.data, line.length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    json_t *id = json_object_get(loose, "method") ? json_object_get(loose, "id") : NULL;
    const double number = json_number_value(id);
    const bool is_whole = json_is_real(id) && number > -1e15 && number < 1e15 && number == (double)(json_int_t)number;
    SW_AUTO(json_t) whole = is_whole ? json_integer((json_int_t)number) : NULL;
    sw_mcp_reply_failure(&(mcp_request){.mcp = mcp, .id = json_is_string(id) ? id : whole}, MCP_PARSE_ERROR, error);
}

void sw_mcp_receive(sw_mcp *mcp, sw_str line)
{
    SW_AUTO(json_t) message = NULL;
    SW_AUTO(sw_error) err = NULL;
    if (sw_str_trim(line).length == 0)
        return;
    if (!sw_json_parse(line, &message, &err)) {
        parse_error_reply(mcp, line, err);
        return;
    }
    json_t *id = json_object_get(message, "id");
    const char *method = sw_json_text(message, "method");
    mcp_request request = {.mcp = mcp,
                           .id = json_is_string(id) || json_is_integer(id) ? id : NULL,
                           .params = json_object_get(message, "params")};
    const bool is_response = !method && (json_object_get(message, "result") || json_object_get(message, "error"));
    if (is_response)
        sw_mcp_call_answer(mcp->calls, id, json_object_get(message, "result"));
    else if (!method || id != request.id || !sw_equal(sw_json_text(message, "jsonrpc"), "2.0"))
        sw_mcp_reply_error(&request, MCP_INVALID_REQUEST, NULL,
                           "expected one JSON-RPC 2.0 message with a `method`, and a string or integer as any `id`");
    else if (id)
        request_handle(&request, method);
    else if (sw_equal(method, "notifications/cancelled"))
        sw_mcp_call_cancel(mcp->calls, json_object_get(request.params, "requestId"));
}

sw_mcp *sw_mcp_new(sw_project *project, const sw_mcp_options *options)
{
    sw_mcp *mcp = SW_NEW(sw_mcp);
    mcp->project = project;
    mcp->runner = sw_runner_new(project, sw_chain_call);
    mcp->options = *options;
    mcp->tools = sw_mcp_tools_new();
    mcp->calls = sw_mcp_calls_new();
    pthread_mutex_init(&mcp->sending, NULL);
    return mcp;
}

void sw_mcp_free(sw_mcp *mcp)
{
    sw_mcp_calls_free(mcp->calls);
    sw_mcp_tools_free(mcp->tools);
    sw_runner_free(mcp->runner);
    json_decref(mcp->tools_listed);
    pthread_mutex_destroy(&mcp->sending);
    free(mcp);
}
