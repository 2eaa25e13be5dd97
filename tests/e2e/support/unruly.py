"""A web server on loopback that serves a folder, and misbehaves on the requests that a test chooses."""

import socket
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

STALL_SECONDS = 30


class Exchange(BaseHTTPRequestHandler):
    """One request. A fault answers it through these methods."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    site: "Site"

    @property
    def file(self) -> str:
        """The path within the registry, also when the request was meant for a proxy."""
        return urlsplit(self.path).path.lstrip("/")

    def content(self) -> bytes:
        return (self.site.root / self.file).read_bytes()

    def answer(self, status: int, body: bytes = b"", *, length: int | None = None, **headers: str) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body) if length is None else length))
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def serve(self) -> None:
        if (self.site.root / self.file).is_file():
            self.answer(200, self.content())
        else:
            self.answer(404, b"<h1>Not found</h1>" * 100)

    def cut_off(self) -> None:
        content = self.content()
        self.answer(200, content[: len(content) // 2], length=len(content))
        self.close_connection = True

    def reset(self) -> None:
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True
        self.rfile.close()
        self.connection.close()

    def stall(self) -> None:
        self.site.closing.wait(STALL_SECONDS)
        self.close_connection = True

    def stall_halfway(self) -> None:
        self.cut_off()
        self.stall()

    def flood(self, status: int = 200) -> None:
        """Sends until the client hangs up."""
        self.send_response(status)
        self.send_header("Connection", "close")
        self.end_headers()
        while not self.site.closing.is_set():
            self.wfile.write(b"x" * 65536)

    def do_GET(self) -> None:
        self.site.seen.append((self.path, dict(self.headers)))
        fault = next((fault for prefix, fault in self.site.faults.items() if self.file.startswith(prefix)), None)
        (fault or Exchange.serve)(self)

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def handle(self) -> None:
        with suppress(OSError, ValueError):  # The client hung up, or a fault closed the socket.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


Fault = Callable[[Exchange], None]


@dataclass
class Site:
    root: Path
    url: str = ""
    faults: dict[str, Fault] = field(default_factory=dict)  # By the start of the path.
    seen: list[tuple[str, dict[str, str]]] = field(default_factory=list)
    closing: threading.Event = field(default_factory=threading.Event)

    def count(self, prefix: str = "") -> int:
        return sum(urlsplit(path).path.startswith("/" + prefix) for path, _ in self.seen)

    def credentials(self) -> set[str]:
        return {headers["Authorization"] for _, headers in self.seen if "Authorization" in headers}


def at_first(times: int, fault: Fault) -> Fault:
    """A fault that passes."""
    remaining = iter(range(times))
    return lambda exchange: exchange.serve() if next(remaining, None) is None else fault(exchange)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def unruly_server(root: Path) -> Iterator[Site]:
    site = Site(root)
    with _Server(("127.0.0.1", 0), type("Handler", (Exchange,), {"site": site})) as server:
        site.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield site
        finally:
            site.closing.set()
            server.shutdown()
