/* Outgoing JSON-RPC messages, with what each revision adds to a result. */
#include "swpm/agent/mcp/server.h"

json_t *sw_mcp_server_info(void)
{
    return json_pack("{s:s,s:s}", "name", "swpm", "version", SW_VERSION);
}

void sw_mcp_send(sw_mcp *mcp, json_t *members)
{
    SW_AUTO(json_t) message = json_pack("{s:s}", "jsonrpc", "2.0");
    json_object_update_new(message, members);
    SW_AUTO_BUF sw_buf line = {0};
    sw_json_write(message, 0, &line);
    sw_buf_add_char(&line, '\n');
    pthread_mutex_lock(&mcp->sending);
    if (!mcp->client_gone && !mcp->options.send(mcp->options.user, sw_buf_view(&line)))
        mcp->client_gone = true;
    pthread_mutex_unlock(&mcp->sending);
}

void sw_mcp_reply(const mcp_request *request, json_t *result)
{
    if (request->stateless) {
        json_object_update_missing_new(result, json_pack("{s:s,s:{s:o}}", "resultType", "complete", "_meta",
                                                         MCP_META("serverInfo"), sw_mcp_server_info()));
    }
    sw_mcp_send(request->mcp, json_pack("{s:O,s:o}", "id", request->id, "result", result));
}

void sw_mcp_reply_cacheable(const mcp_request *request, json_t *result)
{
    /* A skill can be installed or revoked at any moment, and asking again is cheap. */
    if (request->stateless)
        json_object_update_new(result, json_pack("{s:i,s:s}", "ttlMs", 0, "cacheScope", "private"));
    sw_mcp_reply(request, result);
}

void sw_mcp_reply_error(const mcp_request *request, mcp_code code, json_t *data, const char *format, ...)
{
    SW_AUTO_BUF sw_buf message = {0};
    va_list arguments;
    va_start(arguments, format);
    sw_buf_vprintf(&message, format, arguments);
    va_end(arguments);
    sw_mcp_send(request->mcp, json_pack("{s:O?,s:{s:i,s:o,s:o*}}", "id", request->id, "error", "code", (int)code,
                                        "message", sw_json_from_str(sw_buf_view(&message)), "data", data));
}

void sw_mcp_reply_failure(const mcp_request *request, mcp_code code, const sw_error *error)
{
    SW_AUTO_FREE char *text = sw_error_text(error);
    sw_mcp_reply_error(request, code, sw_error_to_json(error), "%s%s%s", text, error->hint ? "; " : "",
                       error->hint ? error->hint : "");
}
