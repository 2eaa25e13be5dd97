/* A Model Context Protocol server for a project's skills: revisions 2025-06-18, 2025-11-25 and 2026-07-28. */
#pragma once
#include "swpm/project/project.h"

enum {
    SW_MCP_MAX_MESSAGE_BYTES = 16 << 20,
    SW_MCP_MAX_RUNNING_CALLS = 16, /* Further calls wait their turn. */
    SW_MCP_MAX_OPEN_CALLS = 512,   /* Running, waiting their turn, or waiting for a person. */
    SW_MCP_ANSWER_SECONDS = 600,   /* For a person to confirm a call. */
    SW_MCP_MAX_LISTED_SKILLS = 30, /* With more, the tools are find, describe and call. */
};

typedef enum { SW_MCP_TOOLS_AUTO, SW_MCP_TOOLS_ALL, SW_MCP_TOOLS_SEARCH } sw_mcp_tools;

typedef struct {
    sw_mcp_tools tools;
    const char *task; /* All calls count towards this task. May be NULL. */
    /* Writes one line, and returns false when the client has gone. Called from any thread, one at a time. */
    bool (*send)(void *user, sw_str line);
    void *user;
} sw_mcp_options;

typedef struct sw_mcp sw_mcp;

sw_mcp *sw_mcp_new(sw_project *project, const sw_mcp_options *options); /* Borrows `project`. */
/* Handles one message. A tool call goes on in the background. For one thread at a time. */
void sw_mcp_receive(sw_mcp *mcp, sw_str line);
/* Says that no message follows, so open questions go unanswered. Waits a moment; true once no call is open. */
bool sw_mcp_drain(sw_mcp *mcp);
void sw_mcp_free(sw_mcp *mcp); /* Cancels the calls that are still open. */
SW_DEFINE_AUTO(sw_mcp, sw_mcp_free)

/* Serves until `input_fd` ends and the calls already made are answered. The options' `send` and `user` are unused. */
SW_MUST_CHECK bool sw_mcp_serve(sw_project *project, const sw_mcp_options *options, int input_fd, int output_fd,
                                sw_error **err);
