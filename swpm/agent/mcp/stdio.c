/* The stdio transport: one message a line, for as long as the client is there. */
#include "format/support/clock.h"
#include "format/support/file.h"
#include "swpm/agent/mcp/lookout.h"
#include "swpm/agent/mcp/server.h"
#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { READ_BYTES = 64 * 1024, CHANGE_CHECK_MS = 1000, NS_PER_MS = 1000 * 1000 };

typedef struct {
    sw_buf line;
    bool overlong; /* The rest of this line is being dropped. */
} line_reader;

static bool line_send(void *user, sw_str line)
{
    return sw_fd_write_all(*(const int *)user, line, NULL);
}

static void bytes_take(sw_mcp *mcp, line_reader *reader, sw_str bytes)
{
    while (bytes.length > 0) {
        sw_str piece;
        const bool ends_line = sw_str_cut(bytes, '\n', &piece, &bytes);
        if (!reader->overlong && reader->line.length + piece.length > SW_MCP_MAX_MESSAGE_BYTES) {
            reader->overlong = true;
            sw_buf_release(&reader->line);
            sw_mcp_reply_error(&(mcp_request){.mcp = mcp}, MCP_INVALID_REQUEST, NULL, "a message is larger than %d MiB",
                               SW_MCP_MAX_MESSAGE_BYTES >> 20);
        }
        if (!reader->overlong)
            sw_buf_add(&reader->line, piece);
        if (ends_line) {
            sw_mcp_receive(mcp, sw_buf_view(&reader->line));
            sw_buf_set_length(&reader->line, 0);
            reader->overlong = false;
        }
    }
}

static bool should_stop(const sw_mcp *mcp)
{
    return mcp->client_gone || mcp->project->context->cancelled;
}

static bool input_read(sw_mcp *mcp, int input_fd, line_reader *reader, sw_error **err)
{
    SW_AUTO_FREE char *chunk = sw_alloc(READ_BYTES);
    int64_t checked_at = sw_clock_monotonic_ns();
    while (!should_stop(mcp)) {
        if (poll(&(struct pollfd){.fd = input_fd, .events = POLLIN}, 1, CHANGE_CHECK_MS) > 0) {
            const ssize_t length = read(input_fd, chunk, READ_BYTES);
            if (length < 0 && errno != EINTR && errno != EAGAIN)
                return sw_error_set_errno(err, errno, "cannot read from the client");
            /* The last line needs no line end. */
            bytes_take(mcp, reader, length == 0 ? SW_STR("\n") : (sw_str){chunk, (size_t)SW_MAX(length, 0)});
            if (length == 0)
                break;
        }
        if (sw_clock_monotonic_ns() - checked_at >= (int64_t)CHANGE_CHECK_MS * NS_PER_MS) {
            sw_mcp_tools_announce_change(mcp);
            sw_runner_tidy(mcp->runner);
            checked_at = sw_clock_monotonic_ns();
        }
    }
    return true;
}

static bool is_hung_up(int output_fd)
{
    return poll(&(struct pollfd){.fd = output_fd}, 1, 0) > 0;
}

bool sw_mcp_serve(sw_project *project, const sw_mcp_options *options, int input_fd, int output_fd, sw_error **err)
{
    const sw_mcp_options own = {.tools = options->tools, .task = options->task, .send = line_send, .user = &output_fd};
    SW_AUTO(sw_mcp) mcp = sw_mcp_new(project, &own);
    sw_lookout *lookout = sw_lookout_start(project);
    line_reader reader = {0};
    const bool was_read = input_read(mcp, input_fd, &reader, err);
    sw_buf_release(&reader.line);
    while (!should_stop(mcp) && !is_hung_up(output_fd) && !sw_mcp_drain(mcp)) {
    }
    sw_lookout_stop(lookout);
    return was_read;
}
