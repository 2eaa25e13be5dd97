"""Hostile and damaged packages are refused by cause, by an install and by a registry, and change nothing."""

import os
import tarfile

import pytest
from support.packages import forge, member, secret_key_text, tar_of, zstd
from support.user import snapshot, write_skill

SKILL = member("SKILL.md", b"---\nname: hello\ndescription: Greets.\n---\n")
OTHER_KEY = "RWQAAAAAAAAAAIqI4910CfGV/VLbLTy6XXLKZwm/HZQSG/N0iAG0D29c"


def holding(*members):
    return lambda: forge([SKILL, *members])


def declaring(members, **sizes):
    return lambda: forge(
        [SKILL, *members], change=lambda statement: statement["subject"][0]["annotations"].update(sizes)
    )


def defined(**members):
    return lambda: forge([SKILL], change=lambda statement: statement["predicate"]["buildDefinition"].update(members))


def flipped(package, offset):
    return package[:offset] + bytes([package[offset] ^ 1]) + package[offset:][1:]


BAD = {
    "dot-dot": (holding(member("a/../../../../escaped")), "`..`"),
    "absolute": (holding(member("/proc/escaped")), "absolute"),
    "dot-dot-folder": (holding(member("../escaped", type=tarfile.DIRTYPE)), "`..`"),
    "symlink": (
        holding(member("out", type=tarfile.SYMTYPE, linkname="../../.."), member("out/escaped")),
        "symbolic link",
    ),
    "hard-link": (holding(member("copy", type=tarfile.LNKTYPE, linkname="SKILL.md")), "hard link"),
    "device": (holding(member("null", type=tarfile.CHRTYPE, devmajor=1, devminor=3)), "device"),
    "pipe": (holding(member("pipe", type=tarfile.FIFOTYPE)), "pipe"),
    "case": (holding(member("Run"), member("run")), "letter case"),
    "unicode-form": (holding(member("caf\u00e9"), member("cafe\u0301")), "Unicode form"),
    "twice": (holding(member("a", b"1"), member("a", b"2")), "twice"),
    "file-and-folder": (holding(member("a"), member("a/b")), "twice"),
    "git-folder": (holding(member(".git/config")), ".git"),
    "escape-code": (holding(member("\x1b[2J")), "control character"),
    "too-deep": (holding(member("d/" * 40 + "f")), "32 deep"),
    "more-bytes": (declaring([member("big", bytes(1 << 20))], unpackedSize=100), "more bytes than it declares"),
    "more-files": (declaring([member("a")], files=1), "more files than it declares"),
    "fewer-bytes": (declaring([], unpackedSize=10**6), "fewer files or bytes"),
    "over-the-limit": (declaring([], unpackedSize=2**40), "2 GiB"),
    "endless-folders": (holding(*[member("d", type=tarfile.DIRTYPE)] * 2000), "more bytes than it declares"),
    "other-files": (
        lambda: forge([SKILL], payload=zstd(tar_of([member("SKILL.md", SKILL[1].upper())]))),
        "content digest",
    ),
    "not-zstd": (lambda: forge([SKILL], payload=tar_of([SKILL])), "damaged"),
    "not-tar": (lambda: forge([SKILL], payload=zstd(b"x" * 1024)), "damaged"),
    "huge-window": (lambda: forge([SKILL], payload=zstd(tar_of([SKILL]), "--long=30")), "damaged"),
    "signed-cut": (lambda: forge([SKILL], payload=zstd(tar_of([SKILL]))[:-10]), "cut off"),
    "tar-ends-in-a-file": (lambda: forge([SKILL], payload=zstd(tar_of([SKILL])[:530])), "tar is damaged"),
    "cut-off": (lambda: forge([SKILL])[:-10], "cut off"),
    "empty": (lambda: b"", "cut off"),
    "longer": (lambda: forge([SKILL]) + b"x", "altered"),
    "altered-payload": (lambda: flipped(forge([SKILL]), -9), "altered"),
    "altered-statement": (lambda: flipped(forge([SKILL]), 22), "signature"),
    "wrong-key": (lambda: forge([SKILL], claimed_key=OTHER_KEY), "signature does not match"),
    "unsigned": (lambda: zstd(tar_of([SKILL])), "not a signed"),
    "bad-name": (defined(externalParameters={"name": "../x", "version": "1.0.0"}), "valid name"),
    "hidden-permission": (holding(member("manifest.yaml", b"permissions: {network: true}")), "`permissions`"),
}


@pytest.mark.parametrize("case", BAD)
def test_an_install_refuses_it_and_leaves_the_project_as_it_was(user, case):
    make, cause = BAD[case]
    user.swpm("install", write_skill(user.folder / "earlier"))
    (user.folder / "bad.swpkg").write_bytes(make())
    before = snapshot(user.project)
    result = user.swpm("install", user.folder / "bad.swpkg", status=3)
    assert cause in result.stderr and "\x1b" not in result.text
    assert snapshot(user.project) == before
    assert not list(user.folder.parent.rglob("escaped"))


def test_publishing_refuses_each_too(user):
    registry = user.new_registry()
    before = snapshot(registry)
    for case, (make, cause) in BAD.items():
        (user.project / "bad.swpkg").write_bytes(make())
        assert (
            cause
            in user.swpm("publish", "bad.swpkg", env={"SWPM_SIGNING_KEY": secret_key_text(bytes(32))}, status=3).stderr
        ), case
    assert snapshot(registry) == before


def test_a_package_made_from_the_documentation_installs_without_its_special_bits(user):
    members = [member("bin", type=tarfile.DIRTYPE), member("bin/run", b"#!/bin/sh\n", mode=0o6777), SKILL]
    (user.project / "good.swpkg").write_bytes(forge(members))
    user.swpm("install", "./good.swpkg")
    assert snapshot(user.which("hello")) == {"SKILL.md": (SKILL[1], False), "bin/run": (b"#!/bin/sh\n", True)}
    assert os.stat(user.which("hello") / "bin/run").st_mode & 0o7000 == 0


@pytest.mark.parametrize("size", [1, 200_000, 256 << 10, 400_000])
def test_files_arrive_whole_whether_or_not_their_tar_is_inflated_at_once(user, size):
    files = {"a": os.urandom(700), "b": b"", "c": os.urandom(size), "d": b"", "e": os.urandom(512)}
    (user.project / "good.swpkg").write_bytes(forge([SKILL, *(member(*file) for file in files.items())]))
    user.swpm("install", "./good.swpkg")
    assert snapshot(user.which("hello")) == {"SKILL.md": (SKILL[1], False)} | {
        path: (data, False) for path, data in files.items()
    }


def test_a_newer_format_is_refused_by_name(user):
    (user.project / "new.swpkg").write_bytes(defined(buildType="urn:swpm:package:2")())
    error = user.swpm("install", "./new.swpkg", "--json", status=1).json["error"]
    assert "format 2" in error["message"] and "upgrade" in error["hint"]
