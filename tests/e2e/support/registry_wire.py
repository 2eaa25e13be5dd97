"""A second implementation of docs/formats/registry.md and of the package format, which shares no code with swpm.

It sends what the real client never would, and makes releases by the hundred thousand."""

import base64
import hashlib
import json
import os
import re
import struct
import subprocess
import tarfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nacl.signing
import zstandard

from support.user import BIN

PROGRAM = BIN / "swpm-registry"
NO_HISTORY = bytes(32)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _b64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


class Key:
    def __init__(self, seed: bytes | None = None) -> None:
        self._secret = nacl.signing.SigningKey(seed or os.urandom(32))
        public = bytes(self._secret.verify_key)
        self.text = _b64(b"Ed" + hashlib.sha256(public).digest()[:8] + public)

    @classmethod
    def load(cls, path: Path) -> "Key":
        """From a minisign secret key that has no passphrase."""
        return cls(base64.b64decode(path.read_text().splitlines()[1])[62:94])

    def sign(self, kind: str, body: bytes) -> str:
        return _b64(self._secret.sign(f"DSSEv1 {len(kind)} {kind} {len(body)} ".encode() + body).signature)


@dataclass
class Release:
    name: str
    package: bytes
    details: dict[str, Any]


def _tar(files: dict[str, bytes]) -> bytes:
    blocks = []
    for path, data in sorted(files.items()):
        member = tarfile.TarInfo(path)
        member.size = len(data)
        blocks += [member.tobuf(tarfile.GNU_FORMAT), data, bytes(-len(data) % 512)]
    return b"".join(blocks) + bytes(1024)


def _content_digest(files: dict[str, bytes]) -> str:
    rows = (
        struct.pack(">I", len(path.encode())) + path.encode() + b"\0" + hashlib.sha256(data).digest()
        for path, data in sorted(files.items())
    )
    return sha256(b"swpm-tree-1\n" + b"".join(rows))


def release(
    key: Key,
    name: str,
    version: str = "1.0.0",
    *,
    description: str = "A skill for a test.",
    needs: dict[str, str] | None = None,
    files: dict[str, bytes] | None = None,
) -> Release:
    parameters: dict[str, Any] = {"name": name, "version": version, "description": description}
    if needs:
        parameters["dependencies"] = needs
    files = {"manifest.yaml": json.dumps(parameters).encode(), "instructions.md": description.encode(), **(files or {})}
    payload = zstandard.compress(_tar(files), 1)
    content = _content_digest(files)
    subject = {
        "name": f"{name}@{version}",
        "digest": {"sha256": sha256(payload), "swpmTree1": content},
        "annotations": {"size": len(payload), "unpackedSize": sum(map(len, files.values())), "files": len(files)},
    }
    predicate = {
        "buildDefinition": {"buildType": "urn:swpm:package:1", "externalParameters": parameters},
        "runDetails": {"builder": {"id": "urn:swpm:builder:publisher"}, "metadata": {"finishedOn": "2027-01-01"}},
    }
    statement = {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [subject],
        "predicateType": "https://slsa.dev/provenance/v1",
        "predicate": predicate,
    }
    body, kind = _compact(statement).encode(), "application/vnd.in-toto+json"
    signature = {"keyid": key.text, "sig": key.sign(kind, body)}
    envelope = _compact({"payload": _b64(body), "payloadType": kind, "signatures": [signature]}).encode()
    package = struct.pack("<II", 0x184D2A50, len(envelope)) + envelope + payload
    details = {"version": version, "content": content, "package": sha256(package), "size": len(package)}
    return Release(name, package, {**details, "needs": needs} if needs else details)


def head_field(directory: Path, label: str) -> list[str]:
    return next(line.split()[1:] for line in (directory / "head").read_text().splitlines() if line.startswith(label))


def log_entries(directory: Path) -> list[str]:
    size = int(head_field(directory, "checkpoint ")[1])
    entries = []
    for index in range((size + 255) // 256):
        width = min(size - index * 256, 256)
        bundle = (directory / f"tile/entries/{index:03}{f'.p/{width}' if width < 256 else ''}").read_bytes()
        start = 0
        while start < len(bundle):
            end = start + 2 + int.from_bytes(bundle[start : start + 2], "big")
            entries.append(bundle[start + 2 : end].decode())
            start = end
    return entries


def published(directory: Path) -> list[str]:
    """Each release in the log, as NAME@VERSION."""
    fields = (entry.split(" ", 9) for entry in log_entries(directory))
    return [f"{field[5]}@{json.loads(field[9])['version']}" for field in fields if field[4] == "publish"]


@dataclass
class Requests:
    """Signs requests one after another, on the belief that the registry takes each."""

    identity: str
    histories: dict[str, tuple[int, bytes]] = field(default_factory=dict)

    @classmethod
    def following(cls, directory: Path) -> "Requests":
        requests = cls(sha256((directory / "root/1").read_bytes()))
        for entry in log_entries(directory):
            requests._note(entry.split(" ", 2)[2])
        return requests

    def _note(self, request: str) -> None:
        subject = request.split(" ")[3]
        count, digest = self.histories.get(subject, (0, NO_HISTORY))
        self.histories[subject] = (count + 1, hashlib.sha256(digest + request.encode()).digest())

    def sign(self, key: Key, kind: str, subject: str, details: dict[str, Any], now: int | None = None) -> str:
        scope, _, base = subject.partition("/")
        count, history = self.histories.get(subject, (0, NO_HISTORY))
        scope_count, scope_history = self.histories.get(scope + "/" if base else "", (0, NO_HISTORY))
        statement = f"{kind} {subject} {count} {scope_count} {now or int(time.time())} {_compact(details)}"
        body = f"{self.identity} {history.hex()} {scope_history.hex()} {statement}"
        request = f"{key.text} {key.sign('application/vnd.swpm.request.v1', body.encode())} {statement}"
        self._note(request)
        return request

    def publish(self, key: Key, *releases: Release) -> bytes:
        lines = [self.sign(key, "publish", each.name, each.details) for each in releases]
        return submission(lines, *(each.package for each in releases))


def submission(requests: list[str], *packages: bytes) -> bytes:
    text = "".join(request + "\n" for request in requests).encode()
    return b"".join([f"swpm submission 1\n{len(text):08}\n".encode(), text, *packages])


def cgi_environment(directory: Path, length: int | None) -> dict[str, str]:
    """For a POST of a submission. With no length, as under chunked encoding."""
    return {
        **os.environ,
        "GATEWAY_INTERFACE": "CGI/1.1",
        "REQUEST_METHOD": "POST",
        "PATH_INFO": "/api/v1/submit",
        "SWPM_REGISTRY_DIR": str(directory),
        **({"HTTP_TRANSFER_ENCODING": "chunked"} if length is None else {"CONTENT_LENGTH": str(length)}),
    }


def outcome(response: bytes) -> str:
    """Of a CGI response: "ok", or the error's code."""
    answer = json.loads(response.split(b"\r\n\r\n", 1)[1])
    return answer["error"]["code"] if "error" in answer else "ok"


@dataclass
class Registry:
    """A registry in a folder, driven through the real program."""

    directory: Path

    @classmethod
    def init(cls, directory: Path, *flags: str) -> "Registry":
        registry = cls(directory)
        registry.admin("init", *flags)
        return registry

    @property
    def private(self) -> Path:
        return self.directory.with_name(self.directory.name + ".private")

    def admin(self, command: str, *arguments: str | Path, status: int = 0) -> Any:
        done = subprocess.run([PROGRAM, command, self.directory, *arguments, "--json"], capture_output=True)
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)

    def post(self, body: bytes) -> str:
        environment = cgi_environment(self.directory, len(body))
        return outcome(subprocess.run([PROGRAM], input=body, env=environment, capture_output=True, check=True).stdout)

    def publish(self, key: Key, *releases: Release) -> str:
        return self.post(Requests.following(self.directory).publish(key, *releases))

    def request(self, key: Key, kind: str, subject: str, /, **details: str) -> str:
        return self.post(submission([Requests.following(self.directory).sign(key, kind, subject, details)]))

    def restart_machine(self) -> None:
        state = self.private / "state"
        state.write_text(re.sub("(?m)(?<=^boot ).*", lambda old: "0" * len(old.group()), state.read_text()))

    def verify(self) -> None:
        """That the public folder, by itself and as it is, is whole: a check with no keys repairs nothing."""
        environment = {**os.environ, "SWPM_REGISTRY_PRIVATE": str(self.private) + ".none"}
        done = subprocess.run([PROGRAM, "check", self.directory, "--json"], env=environment, capture_output=True)
        assert done.returncode == 0 and json.loads(done.stdout)["absent"] == 0, done.stdout + done.stderr
