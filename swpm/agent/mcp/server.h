/* What the parts of the MCP server share. */
#pragma once
#include "swpm/agent/mcp/mcp.h"
#include "swpm/run/call.h"
#include <pthread.h>

#define MCP_META(key) "io.modelcontextprotocol/" key

typedef enum {
    MCP_PARSE_ERROR = -32700,
    MCP_INVALID_REQUEST = -32600,
    MCP_METHOD_NOT_FOUND = -32601,
    MCP_INVALID_PARAMS = -32602,
    MCP_INTERNAL_ERROR = -32603,
    MCP_RESOURCE_NOT_FOUND = -32002,
    MCP_MISSING_CAPABILITY = -32021,
    MCP_UNSUPPORTED_VERSION = -32022,
} mcp_code;

typedef struct mcp_calls mcp_calls;
typedef struct mcp_tools mcp_tools;

struct sw_mcp {
    sw_project *project;
    sw_runner *runner;
    sw_mcp_options options;
    mcp_calls *calls;
    mcp_tools *tools;
    pthread_mutex_t sending;
    atomic_bool client_gone;
    /* For the receiving thread alone. */
    bool initialized, client_elicits; /* From `initialize`. */
    json_t *tools_listed;             /* What that client was last told, to notice a change. */
};

typedef struct {
    sw_mcp *mcp;
    json_t *id, *params;
    bool stateless; /* Of revision 2026-07-28. */
    bool can_elicit;
} mcp_request;

/* messages.c. Each takes the references that it is given; `data` may be NULL. */
void sw_mcp_send(sw_mcp *mcp, json_t *members);
void sw_mcp_reply(const mcp_request *request, json_t *result);
void sw_mcp_reply_cacheable(const mcp_request *request, json_t *result);
void sw_mcp_reply_error(const mcp_request *request, mcp_code code, json_t *data, const char *format, ...)
    SW_PRINTF(4, 5);
void sw_mcp_reply_failure(const mcp_request *request, mcp_code code, const sw_error *error);
json_t *sw_mcp_server_info(void);

/* calls.c */
typedef struct mcp_call mcp_call;
mcp_calls *sw_mcp_calls_new(void);
void sw_mcp_calls_free(mcp_calls *calls);
void sw_mcp_call_start(const mcp_request *request);
void sw_mcp_call_cancel(mcp_calls *calls, const json_t *id);
void sw_mcp_call_answer(mcp_calls *calls, const json_t *id, const json_t *elicitation_result);

/* tools.c */
mcp_tools *sw_mcp_tools_new(void);
void sw_mcp_tools_free(mcp_tools *tools);
void sw_mcp_tools_list(const mcp_request *request);
void sw_mcp_tools_announce_change(sw_mcp *mcp);
/* Runs on a call's own thread. `call` comes with its cancellation and confirmation set. */
SW_MUST_CHECK bool sw_mcp_tool_run(sw_mcp *mcp, const json_t *params, sw_call *call, json_t **result, sw_error **err);

/* search.c */
json_t *sw_mcp_search_tools(void); /* A new array of their declarations. */
SW_MUST_CHECK bool sw_mcp_search_check(const json_t *tool, const json_t *arguments, sw_error **err);
SW_MUST_CHECK bool sw_mcp_search_find(sw_mcp *mcp, const json_t *arguments, json_t **result, sw_error **err);
SW_MUST_CHECK bool sw_mcp_search_describe(sw_mcp *mcp, const json_t *arguments, json_t **result, sw_error **err);

/* skills.c */
void sw_mcp_skills_list(const mcp_request *request);
void sw_mcp_skills_get(const mcp_request *request);
void sw_mcp_resources_list(const mcp_request *request);
void sw_mcp_resources_read(const mcp_request *request);
