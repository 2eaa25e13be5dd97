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

from support.user import BIN, SANITIZER_STATUS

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

    def sign_note(self, name: str, body: str) -> str:
        key_id = hashlib.sha256(name.encode() + b"\n\x01" + bytes(self._secret.verify_key)).digest()[:4]
        return f"{body}\n\u2014 {name} {_b64(key_id + self._secret.sign(body.encode()).signature)}\n"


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


def _environment() -> dict[str, str]:
    return {**os.environ, **dict.fromkeys(("ASAN_OPTIONS", "UBSAN_OPTIONS"), f"exitcode={SANITIZER_STATUS}")}


def _tree_root(hashes: list[bytes]) -> bytes:
    if len(hashes) == 1:
        return hashes[0]
    split = 1 << (len(hashes) - 1).bit_length() - 1
    return hashlib.sha256(b"\x01" + _tree_root(hashes[:split]) + _tree_root(hashes[split:])).digest()


def log_without_asking(directory: Path, online_key: Key, request: str, package: bytes) -> None:
    """What a thief of the online key can do: add a release to a small registry, under no rule."""
    entries = [*log_entries(directory), f"1 {int(time.time())} {request}"]
    leaves = [hashlib.sha256(b"\0" + entry.encode()).digest() for entry in entries]
    shard = "".join(f"{entry.split()[5]} {position} {entry}\n" for position, entry in enumerate(entries)).encode()
    identity, root = head_field(directory, "registry")[0], _tree_root(leaves)
    checkpoint = online_key.sign_note(f"swpm/{identity}/1", f"swpm/{identity}/1\n{len(entries)}\n{_b64(root)}\n")
    changes = {
        "checkpoint": f"1 {len(entries)} {root.hex()}",
        "checkpoint-signature": _b64(base64.b64decode(checkpoint.split()[-1])[4:]),
        "index": f"shard / {len(shard)} {sha256(shard)}",
    }
    lines = (line.split(" ", 1) for line in (directory / "head").read_text().split("\n\n")[0].splitlines())
    head = "".join(f"{label} {changes.get(label, value)}\n" for label, value in lines)
    files = {
        f"packages/{sha256(package)}.swpkg": package,
        f"tile/entries/000.p/{len(entries)}": b"".join(struct.pack(">H", len(e)) + e.encode() for e in entries),
        f"tile/0/000.p/{len(entries)}": b"".join(leaves),
        f"index/{sha256(shard)}": shard,
        "preview": shard,
        "checkpoint": checkpoint.encode(),
        "head": online_key.sign_note("swpm-head", head).encode(),
    }
    for path, data in files.items():
        (directory / path).write_bytes(data)


def cgi_environment(directory: Path, length: int | None) -> dict[str, str]:
    """For a POST of a submission. With no length, as under chunked encoding."""
    return {
        **_environment(),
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
        words = [PROGRAM, command, self.directory, *arguments, "--json"]
        done = subprocess.run(words, env=_environment(), capture_output=True)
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
        environment = {**_environment(), "SWPM_REGISTRY_PRIVATE": str(self.private) + ".none"}
        done = subprocess.run([PROGRAM, "check", self.directory, "--json"], env=environment, capture_output=True)
        assert done.returncode == 0 and json.loads(done.stdout)["absent"] == 0, done.stdout + done.stderr
