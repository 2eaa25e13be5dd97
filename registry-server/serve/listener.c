/* Binds an address that a person typed. */
#include "registry-server/serve/listener.h"
#include <errno.h>
#include <netdb.h>
#include <sys/socket.h>

typedef struct addrinfo address_list;
SW_DEFINE_AUTO(address_list, freeaddrinfo)

static bool resolve(const char *address, sw_arena *arena, address_list **out, sw_error **err)
{
    sw_str host;
    sw_str port;
    if (!sw_str_cut_last(sw_str_from(address), ':', &host, &port)) {
        port = host;
        host = SW_STR("");
    }
    uint64_t number = 0;
    if (!sw_str_to_u64(port, &number) || number > UINT16_MAX) {
        sw_error_usage(err, "`%s` is not an address and a port", address);
        return sw_error_hint(err, "write it as in `--listen 127.0.0.1:8080`");
    }
    if (sw_str_take_prefix(&host, "["))
        sw_str_take_suffix(&host, "]");
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    const int status =
        getaddrinfo(host.length ? sw_arena_str(arena, host) : "127.0.0.1", sw_arena_str(arena, port), &hints, out);
    return status == 0 || sw_error_set(err, "cannot listen on `%s`: %s", address, gai_strerror(status));
}

static const char *bound_url(int fd, sw_arena *arena)
{
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof(bound);
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    if (getsockname(fd, (struct sockaddr *)&bound, &size) == 0)
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof(host), port, sizeof(port),
                    NI_NUMERICHOST | NI_NUMERICSERV);
    return sw_arena_format(arena, bound.ss_family == AF_INET6 ? "http://[%s]:%s" : "http://%s:%s", host, port);
}

bool listener_open(const char *address, sw_arena *arena, int *out_fd, const char **url, sw_error **err)
{
    SW_AUTO(address_list) found = NULL;
    if (!resolve(address, arena, &found, err))
        return false;
    const int yes = 1;
    SW_AUTO_FD int fd = socket(found->ai_family, SOCK_STREAM, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes)) != 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0) {
        sw_error_set_errno(err, errno, "cannot listen on `%s`", address);
        return sw_error_hint(err, "choose another address with `--listen ADDR:PORT`");
    }
    *url = bound_url(fd, arena);
    *out_fd = SW_STEAL_FD(fd);
    return true;
}
