"""Inputs far beyond the limits of docs/limits.md are refused by name, with little memory and little time."""

import json
import os
import struct

import pytest
from support.packages import MAGIC, forge, member, zstd
from support.unruly import Exchange, unruly_server
from support.user import write_files, write_skill

pytestmark = pytest.mark.unsanitized  # ASan reserves terabytes of address space.

ADDRESS_SPACE_KIB = 384 * 1024
CPU_SECONDS = 3
HUGE = 3 << 30
SKILL = member("SKILL.md", b"---\nname: hello\ndescription: Greets.\n---\n")
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def refused(user, *arguments, **options):
    """The message. Passing either cap ends swpm by a signal, which is no exit status of its own."""
    capped = f'ulimit -v {ADDRESS_SPACE_KIB} && ulimit -t {CPU_SECONDS} && exec swpm "$@"'
    result = user.run("sh", "-c", capped, "sh", *arguments, "--json", status=None, **options)
    assert 1 <= result.status <= 4, result.text
    return result.json["error"]["message"]


def grow(path, size=HUGE):
    """Makes a file huge, without using the disk."""
    path.touch()
    os.truncate(path, size)


@pytest.mark.parametrize(
    "name, size, message",
    [("SKILL.md", 1 << 30, "4096 KiB"), ("manifest.yaml", 1 << 30, "4096 KiB"), ("data.bin", HUGE, "2 GiB")],
)
def test_a_huge_file_in_a_skill(user, name, size, message):
    user.ensure_key()
    grow(write_skill(user.project / "hello", version="1.0.0") / name, size)
    assert message in refused(user, "build", "hello")


@pytest.mark.parametrize(
    "manifest, message",
    [
        (ALIAS_BOMB, "200000 values"),
        ("a: " + "[" * 1_000_000, "more than 64 deep"),
        (json.dumps({"dependencies": {f"d{n}": "*" for n in range(20_000)}}), "more than 1024"),
        (json.dumps({"permissions": {"read": [f"/p{n}" for n in range(20_000)]}}), "more than 256"),
    ],
    ids=["aliases", "nesting", "dependencies", "permissions"],
)
def test_a_manifest_that_explodes(user, manifest, message):
    write_skill(user.project / "hello", files={"manifest.yaml": manifest})
    assert message in refused(user, "install", "./hello")


def test_folders_nested_too_deep(user):
    write_skill(user.project / "hello", files={"a/" * 200 + "file": "x"})
    assert "more than 32 deep" in refused(user, "install", "./hello")


@pytest.mark.parametrize("name", ["swpm.yaml", "swpm.lock"])
def test_a_huge_project_file(user, name):
    write_files(user.project, {"swpm.yaml": "skills: {}\n"})
    grow(user.project / name)
    assert "4 MiB" in refused(user, "install")


def inflating_to_gigabytes():
    """Declares a few bytes. Each zstd frame of zeros costs almost nothing to store."""
    header = member("zeros", size=HUGE)[0].tobuf()
    return forge([SKILL], payload=zstd(header) + zstd(bytes(16 << 20)) * (HUGE >> 24))


def too_many_files():
    return forge([SKILL], change=lambda statement: statement["subject"][0]["annotations"].update(files=10**9))


@pytest.mark.parametrize(
    "package, message",
    [
        (inflating_to_gigabytes, "more bytes than it declares"),
        (too_many_files, "more than 20000 files"),
        (lambda: MAGIC + struct.pack("<I", HUGE) + bytes(2 << 20), "envelope is larger than 1 MiB"),
    ],
    ids=["bomb", "files", "envelope"],
)
def test_a_package_that_claims_or_holds_too_much(user, package, message):
    write_files(user.project, {"hello.swpkg": package()})
    assert message in refused(user, "install", "./hello.swpkg")


def test_a_huge_package_or_key_file(user):
    for name in ("hello.swpkg", "hello.key"):
        grow(user.project / name)
    assert "2 GiB" in refused(user, "install", "./hello.swpkg")
    assert "4 KiB" in refused(user, "key", "import", "hello.key")


@pytest.mark.parametrize("path", ["head", "preview", "tile/", "packages/"])
def test_a_server_that_sends_without_end(user, path):
    registry = user.new_registry()
    user.publish("hello")
    with unruly_server(registry) as site:
        user.add_registry(site.url)
        site.faults[path] = Exchange.flood
        assert "larger than" in refused(user, "install", "hello")


def test_arguments_too_large_or_too_deep(user):
    write_skill(user.project / "skills" / "hello", entry="run", files={"run": "#!/bin/sh\necho {}\n"})
    grow(user.project / "huge.json")
    assert "16 MiB" in refused(user, "run", "hello", "--args", "@huge.json")
    assert "depth" in refused(user, "run", "hello", "--args", "-", input="[" * 1_000_000)
