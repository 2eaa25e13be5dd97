"""A TCP relay on loopback that makes each round trip take longer, and optionally a connection's handshake too.

It shares the cores with the installer, so it is written for little work: no streams, no tasks."""

import heapq
import itertools
import multiprocessing
import select
import socket
import time
from contextlib import contextmanager, suppress

LIFETIME_SECONDS = 900
CHUNK_BYTES = 1 << 18


def _serve(listener, target_port, round_trip, handshake):
    poller, order = select.epoll(), itertools.count()
    poller.register(listener, select.EPOLLIN)
    routes = {}  # By descriptor: the socket, where its bytes go, and when its handshake is over.
    in_transit = []  # When each piece arrives, and where. An empty one ends its stream.
    deadline = time.monotonic() + LIFETIME_SECONDS

    def accept(now):
        client, server = listener.accept()[0], socket.socket()
        server.connect(("127.0.0.1", target_port))
        for source, target, connected in ((client, server, now + round_trip * handshake), (server, client, 0)):
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            routes[source.fileno()] = (source, target, connected)
            poller.register(source, select.EPOLLIN)

    def receive(descriptor, now):
        source, target, connected = routes[descriptor]
        data = b""
        with suppress(ConnectionError):
            data = source.recv(CHUNK_BYTES)
        if not data:
            poller.unregister(routes.pop(descriptor)[0])
        heapq.heappush(in_transit, (max(now, connected) + round_trip / 2, next(order), target, data))

    while (now := time.monotonic()) < deadline:
        while in_transit and in_transit[0][0] <= now:
            _, _, target, data = heapq.heappop(in_transit)
            with suppress(OSError):
                target.sendall(data) if data else target.shutdown(socket.SHUT_WR)
        # epoll alone would round the wait up to a millisecond.
        select.select([poller], [], [], max((in_transit[0][0] if in_transit else deadline) - time.monotonic(), 0))
        for descriptor, _ in poller.poll(0):
            accept(time.monotonic()) if descriptor == listener.fileno() else receive(descriptor, time.monotonic())


@contextmanager
def delayed(port, target_port, round_trip, handshake):
    with socket.create_server(("127.0.0.1", port), backlog=1024) as listener:
        process = multiprocessing.Process(target=_serve, args=(listener, target_port, round_trip, handshake))
        process.start()
        try:
            yield
        finally:
            process.kill()
            process.join()
