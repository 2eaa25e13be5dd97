"""Requests to a served registry: over HTTP, or straight to the program as a web server would make them."""

import html
import http.client
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from support.user import BIN

PROGRAM = BIN / "swpm-registry"


@dataclass
class Answer:
    status: int
    headers: dict[str, str]  # By names in lower case.
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()

    @property
    def words(self) -> str:
        """A page without its tags."""
        return html.unescape(re.sub("<[^>]*>", "", self.text))

    @property
    def json(self) -> Any:
        return json.loads(self.body)


def fetch(url: str, method: str = "GET", body: Any = None, headers: dict[str, str] | None = None) -> Answer:
    """Sends the path exactly as it is written, and follows no redirect. A `body` that is an iterator goes chunked."""
    host = urlsplit(url).netloc
    connection = http.client.HTTPConnection(host, timeout=120)
    try:
        connection.request(method, url.split(host, 1)[1] or "/", body, headers or {})
        response = connection.getresponse()
        return Answer(response.status, {name.lower(): value for name, value in response.getheaders()}, response.read())
    finally:
        connection.close()


def ask(directory: Path, address: str, status: int = 200, **variables: str) -> Answer:
    """One GET of the program as a CGI. Asserts the status."""
    path, _, query = address.partition("?")
    environment = {
        "GATEWAY_INTERFACE": "CGI/1.1",
        "SERVER_SOFTWARE": "test",
        "PATH_INFO": unquote(path),
        "QUERY_STRING": query,
        "SWPM_REGISTRY_DIR": str(directory),
        **variables,
    }
    done = subprocess.run([PROGRAM], env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done.stderr
    head, body = done.stdout.split(b"\r\n\r\n", 1)
    headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in head.decode().split("\r\n"))}
    answer = Answer(int(headers["status"].split()[0]), headers, body)
    assert answer.status == status, f"{address}: {done.stderr!r} {answer.text}"
    return answer
