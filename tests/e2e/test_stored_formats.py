"""What an earlier release wrote still opens, and what a later one wrote is refused by name."""

import shutil

import pytest
from support.user import ROOT, snapshot, write_skill


@pytest.fixture
def old(user):
    """The fixtures, laid out around the user's own project."""
    return shutil.copytree(ROOT / "tests/fixtures/v1", user.folder, dirs_exist_ok=True)


def test_the_registry_passes_its_check(user, old):
    report = user.registry("check", old / "registry", "--json").json
    assert report == {"entries": 17, "releases": 4, "absent": 0, "repaired": []}


def test_the_project_restores_and_audits_with_its_files_unchanged(user, old):
    before = snapshot(user.project)
    user.swpm("install", "--frozen")
    versions = {skill["name"]: skill["version"] for skill in user.swpm("list", "--json").json}
    assert versions.items() >= {"acme/report": "1.0.0", "pdf": "1.0.0", "hello": "0.1.0"}.items()
    assert snapshot(user.project, [".swpm"]) == before
    user.swpm("audit")


def test_the_registrys_revocation_holds(user, old):
    user.swpm("install")
    user.swpm("remove", "acme/report")
    assert "revoked" in user.swpm("install", "pdf@1.2.0", status=3).stderr


def test_the_key_signs_as_the_same_publisher(user, old):
    package = user.folder / "again.swpkg"
    folder = write_skill(user.folder / "again", version="1.0.0")
    user.swpm("build", folder, "--key", old / "test-only.key", "-o", package)
    user.swpm("install", package)
    public_key = (old / "test-only.pub").read_text().split()[-1]
    assert (user.project / "swpm.lock").read_text().count(f"publisher: {public_key}") == 2


def test_the_receipts_verify(user, old):
    receipts = old / "receipts.jsonl"
    user.swpm("receipts", "verify", receipts)
    receipts.write_text(receipts.read_text().replace("0.1.0", "0.2.0"))
    user.swpm("receipts", "verify", receipts, status=3)


# A file, its version as written and as a later release would write it, and a command that reads it. A package's version
# is signed, so it is tried in test_bad_packages.py; a log entry's in the unit tests; a journal's in
# test_registry_admin.py.
NEWER = [
    ("project/swpm.yaml", "version: 1\n", "version: 2\n", "install"),
    ("project/swpm.lock", "version: 1\n", "version: 2\n", "install"),
    ("registry/head", "swpm head 1", "swpm head 2", "update"),
    ("registry/root/1", "swpm root 1", "swpm root 2", "registry add again ../registry --yes"),
    ("receipts.jsonl", '"v":1', '"v":2', "receipts verify ../receipts.jsonl"),
    ("mirror/mirror", '"swpm-mirror": 1', '"swpm-mirror": 2', "mirror old ../mirror"),
    ("home/swpm/registries/*.head", "memory 1", "memory 2", "update"),
    ("home/swpm/consents.json", '"version": 1', '"version": 2', "which hello"),
    ("home/swpm/grants/*.json", '"version": 1', '"version": 2', "grant pid-step --show"),
    ("home/swpm/receipts/log.jsonl", '"v":1', '"v":2', "receipts verify"),
    ("home/swpm/receipts/head.json", '"v":1', '"v":2', "receipts verify"),
]


def test_each_format_refuses_a_newer_version_by_name(user, old):
    wanted = user.project / "swpm.yaml"
    wanted.write_text("version: 1\n" + wanted.read_text())
    user.swpm("install")
    write_skill(user.project / "skills/hello")
    for command in ("allow hello", "grant pid-step --network", "mirror old ../mirror", "receipts head"):
        user.swpm(*command.split())

    answers = {}
    for pattern, current, newer, command in NEWER:
        (path,) = old.glob(pattern)
        sound = path.read_text()
        path.write_text(sound.replace(current, newer))
        result = user.swpm(*command.split(), "--json", status=None)
        answers[pattern] = result.json["error"]["code"] if result.status else "accepted"
        assert path.read_text() == sound.replace(current, newer), f"{pattern} was overwritten"
        path.write_text(sound)
    assert answers == dict.fromkeys(answers, "newer_format")
