"""Packages made and read from docs/formats/package.md alone, so that tests can offer swpm what it would never write."""

import base64
import hashlib
import io
import json
import struct
import subprocess
import tarfile
import unicodedata
from collections.abc import Callable
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

MAGIC = bytes.fromhex("502a4d18")
MEDIA_TYPE = "application/vnd.in-toto+json"
ZERO_KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))

Member = tuple[tarfile.TarInfo, bytes]


def b64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _public_bytes(key: Ed25519PrivateKey) -> bytes:
    return key.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw)


def key_text(key: Ed25519PrivateKey) -> str:
    return b64(b"Ed" + hashlib.sha256(_public_bytes(key)).digest()[:8] + _public_bytes(key))


def secret_key_text(seed: bytes) -> str:
    """An unencrypted minisign secret key."""
    public = _public_bytes(Ed25519PrivateKey.from_private_bytes(seed))
    return b64(b"Ed\0\0B2" + bytes(48) + hashlib.sha256(public).digest()[:8] + seed + public + bytes(32))


def member(path: str, data: bytes = b"", **fields: Any) -> Member:
    info = tarfile.TarInfo(path)
    info.size = len(data)
    for name, value in fields.items():
        setattr(info, name, value)
    return info, data


def content_digest(members: list[Member]) -> str:
    files = [
        (unicodedata.normalize("NFC", i.name).encode(errors="surrogateescape"), i.mode, d)
        for i, d in members
        if i.isfile()
    ]
    digest = hashlib.sha256(b"swpm-tree-1\n")
    for path, mode, data in sorted(files):
        digest.update(struct.pack(">I", len(path)) + path + bytes([bool(mode & 0o100)]) + hashlib.sha256(data).digest())
    return digest.hexdigest()


def zstd(data: bytes, *flags: str) -> bytes:
    return subprocess.run(["zstd", "-q", *flags], input=data, capture_output=True, check=True).stdout


def tar_of(members: list[Member]) -> bytes:
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=tarfile.GNU_FORMAT, encoding="utf-8") as tar:
        for info, data in members:
            tar.addfile(info, io.BytesIO(data))
    return out.getvalue()


def _signed_bytes(body: bytes) -> bytes:
    return b"DSSEv1 %d %s %d %s" % (len(MEDIA_TYPE), MEDIA_TYPE.encode(), len(body), body)


def assemble(statement: dict[str, Any], payload: bytes, claimed_key: str | None = None) -> bytes:
    """Signs with ZERO_KEY."""
    body = json.dumps(statement).encode()
    signature = {"keyid": claimed_key or key_text(ZERO_KEY), "sig": b64(ZERO_KEY.sign(_signed_bytes(body)))}
    envelope = json.dumps({"payload": b64(body), "payloadType": MEDIA_TYPE, "signatures": [signature]}).encode()
    return MAGIC + struct.pack("<I", len(envelope)) + envelope + payload


def forge(
    members: list[Member],
    payload: bytes | None = None,
    change: Callable[[dict[str, Any]], object] | None = None,
    claimed_key: str | None = None,
) -> bytes:
    """A package of `hello` 1.0.0 whose statement tells the truth about `members`, unless `change` alters it."""
    payload = zstd(tar_of(members)) if payload is None else payload
    sizes = [len(data) for info, data in members if info.isfile()]
    subject = {
        "name": "hello@1.0.0",
        "digest": {"sha256": hashlib.sha256(payload).hexdigest(), "swpmTree1": content_digest(members)},
        "annotations": {"size": len(payload), "unpackedSize": sum(sizes), "files": len(sizes)},
    }
    statement = {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [subject],
        "predicateType": "https://slsa.dev/provenance/v1",
        "predicate": {
            "buildDefinition": {
                "buildType": "urn:swpm:package:1",
                "externalParameters": {"name": "hello", "version": "1.0.0"},
            },
            "runDetails": {
                "builder": {"id": "urn:swpm:builder:publisher"},
                "metadata": {"finishedOn": "2027-01-01T00:00:00Z"},
            },
        },
    }
    if change:
        change(statement)
    return assemble(statement, payload, claimed_key)


class Package:
    """A package whose signature and payload digest hold."""

    def __init__(self, data: bytes) -> None:
        assert data[:4] == MAGIC
        end = 8 + struct.unpack("<I", data[4:8])[0]
        envelope = json.loads(data[8:end])
        body = base64.b64decode(envelope["payload"])
        (signature,) = envelope["signatures"]
        self.publisher: str = signature["keyid"]
        key = Ed25519PublicKey.from_public_bytes(base64.b64decode(self.publisher)[10:])
        key.verify(base64.b64decode(signature["sig"]), _signed_bytes(body))
        self.statement: dict[str, Any] = json.loads(body)
        self.definition: dict[str, Any] = self.statement["predicate"]["buildDefinition"]
        self.payload = data[end:]
        assert hashlib.sha256(self.payload).hexdigest() == self.statement["subject"][0]["digest"]["sha256"]
        self.tar = zstd(self.payload, "-d")
        with tarfile.open(fileobj=io.BytesIO(self.tar), encoding="utf-8") as tar:
            self.members: list[Member] = [(i, self.tar[i.offset_data : i.offset_data + i.size]) for i in tar]
        self.paths = [info.name for info, _ in self.members]
