/* Carries requests and responses over CGI's standard streams, or over FastCGI. */
#include "registry-server/http/gateway.h"
#include "format/support/clock.h"
#include "format/support/file.h"
#include "format/support/pages.h"
#include <errno.h>
#include <fcgiapp.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MILLISECONDS = 1000 };

static bool is_fastcgi(void)
{
    int listening = 0;
    socklen_t size = sizeof(listening);
    return getsockopt(STDIN_FILENO, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) == 0 && listening;
}

bool http_gateway_is_present(void)
{
    return getenv("GATEWAY_INTERFACE") || is_fastcgi();
}

static ssize_t read_standard_input(void *stream, void *bytes, size_t size)
{
    (void)stream;
    ssize_t count = 0;
    do
        count = read(STDIN_FILENO, bytes, size);
    while (count < 0 && errno == EINTR);
    return count;
}

static int run_cgi(const http_application *application, http_site *site)
{
    SW_AUTO_BUF sw_buf response = {0};
    SW_AUTO_BUF sw_buf log = {0};
    const http_source source = {.variables = environ, .read = read_standard_input};
    http_answer(application, site, &source, &response, &log);
    const bool answered = sw_fd_write_all(STDOUT_FILENO, sw_buf_view(&response), NULL);
    return sw_fd_write_all(STDERR_FILENO, sw_buf_view(&log), NULL) && answered ? 0 : 1;
}

static ssize_t read_fastcgi_stream(void *stream, void *bytes, size_t size)
{
    const int count = FCGX_GetStr(bytes, (int)SW_MIN(size, (size_t)INT_MAX), stream);
    return count == 0 && FCGX_GetError(stream) ? -1 : count;
}

static void answer_fastcgi(const http_application *application, http_site *site, const FCGX_Request *request)
{
    SW_AUTO_BUF sw_buf response = {0};
    SW_AUTO_BUF sw_buf log = {0};
    const http_source source = {.variables = request->envp, .read = read_fastcgi_stream, .stream = request->in};
    http_answer(application, site, &source, &response, &log);
    if (log.length > 0)
        FCGX_PutStr(log.data, (int)log.length, request->err);
    FCGX_PutStr(response.data, (int)response.length, request->out);
}

static void request_upkeep(const http_application *application, http_site *site)
{
    if (!application->upkeep_path || !getenv(HTTP_DIRECTORY_VARIABLE))
        return;
    SW_AUTO_FREE char *path = sw_format("PATH_INFO=%s", application->upkeep_path);
    SW_AUTO_BUF sw_buf response = {0};
    SW_AUTO_BUF sw_buf log = {0};
    http_answer(application, site, &(http_source){.variables = (char *[]){path, NULL}}, &response, &log);
    (void)!sw_fd_write_all(STDERR_FILENO, sw_buf_view(&log), NULL);
}

/* False when it is time to end. */
static bool wait_for_connection(const http_application *application, http_site *site)
{
    uint64_t parent = 0;
    const bool follows_parent = sw_str_to_u64(sw_str_from(getenv(HTTP_PARENT_VARIABLE)), &parent);
    struct pollfd listener = {.fd = STDIN_FILENO, .events = POLLIN};
    for (int64_t quiet_seconds = 1; poll(&listener, 1, MILLISECONDS) == 0; quiet_seconds++) {
        if (follows_parent && (uint64_t)getppid() != parent)
            return false;
        if (quiet_seconds % SW_HOUR == 0)
            request_upkeep(application, site);
    }
    return true;
}

static int run_fastcgi(const http_application *application, http_site *site)
{
    FCGX_Request request;
    if (FCGX_Init() != 0 || FCGX_InitRequest(&request, STDIN_FILENO, 0) != 0)
        return 1;
    if (getenv(HTTP_PARENT_VARIABLE))
        signal(SIGINT, SIG_IGN); /* Ctrl-C reaches the parent too, which ends its workers in good order. */
    sw_prefer_steady_heap();
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    request_upkeep(application, site);
    /* After a request, `ipcFd` is still open if the web server keeps the connection. */
    while ((request.ipcFd >= 0 || wait_for_connection(application, site)) && FCGX_Accept_r(&request) >= 0) {
        sigprocmask(SIG_BLOCK, &stop, NULL); /* A request that has begun is answered. */
        answer_fastcgi(application, site, &request);
        FCGX_Finish_r(&request);
        sigprocmask(SIG_UNBLOCK, &stop, NULL);
    }
    return 0;
}

int http_gateway_run(const http_application *application)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    http_site site = {.arena = arena};
    return is_fastcgi() ? run_fastcgi(application, &site) : run_cgi(application, &site);
}
