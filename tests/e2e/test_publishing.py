"""`swpm publish`, `yank`, `revoke` and `owner`."""

import json
import os
import subprocess

import pytest
from support.servers import serve, static_server
from support.user import BIN, snapshot, write_files, write_skill

ECHO = "#!/bin/sh\necho '{\"answer\": 1}'\n"


@pytest.fixture
def registry(user):
    user.ensure_key()
    return user.new_registry()


@pytest.fixture
def stranger(new_user, registry):
    other = new_user("stranger")
    other.ensure_key()
    other.add_registry(registry)
    return other


def publish(user, *arguments, **options):
    releases = user.swpm("publish", *arguments, "--json", **options).json["releases"]
    return [(release["name"], release["status"]) for release in releases]


def error_code(user, *arguments, status=3):
    return user.swpm(*arguments, "--json", status=status).json["error"]["code"]


def public_key(user, name):
    return next(owner["key"] for owner in user.swpm("owner", "list", name, "--json").json if owner["my_key"])


def test_a_version_is_published_once_and_never_replaced(user, registry):
    folder = write_skill(user.project / "notes", version="1.0.0")
    assert publish(user, cwd=folder) == [("notes", "published")]
    before = snapshot(registry)
    assert "already published" in user.swpm("publish", "notes").stderr
    write_files(folder, {"more.md": "more"})
    assert error_code(user, "publish", "notes") == "version_exists"
    assert snapshot(registry) == before


def test_many_skills_go_together_with_dependencies_first(user, registry):
    write_skill(user.project / "all" / "a", version="1.0.0", dependencies={"b": "^1"})
    write_skill(user.project / "all" / "b", version="1.0.0", dependencies={"c": "^1"})
    write_skill(user.project / "all" / "c")
    before = snapshot(registry)
    assert error_code(user, "publish", "all/a", "all/b", "all/c", status=1) == "no_version"
    assert "--all" in user.swpm("publish", "all", status=1).stderr
    assert "`c`" in user.swpm("publish", "all/a", "all/b", status=1).stderr
    assert publish(user, "all", "--all", "--version", "1.0.0", "--dry-run") == [(name, "built") for name in "cba"]
    assert snapshot(registry) == before
    assert publish(user, "all", "--all", "--version", "1.0.0") == [(name, "published") for name in "cba"]


def test_two_folders_that_claim_one_release_are_both_named(user, registry):
    write_skill(user.project / "one", "notes", version="1.0.0")
    write_skill(user.project / "two", "notes", version="1.0.0", description="Another.")
    assert "`one` and `two` are both `notes` 1.0.0" in user.swpm("publish", "one", "two", status=1).stderr


def test_a_package_file_is_published_by_its_signer_alone(user, registry, stranger):
    package = user.folder / "big.swpkg"
    folder = write_skill(user.folder / "big", version="1.0.0", files={"data": os.urandom(600_000)})
    user.swpm("build", folder, "-o", package)
    assert error_code(stranger, "publish", package) == "other_signer"
    assert publish(user, package) == [("big", "published")]
    assert [path.read_bytes() for path in (registry / "packages").iterdir()] == [package.read_bytes()]


def test_a_git_source_is_signed_with_its_commit(user, registry):
    upstream = user.folder / "upstream"
    for name in ("a", "b"):
        write_skill(upstream / "skills" / name, files={"run.sh": ECHO})
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add skills"]):
        user.git(*command, cwd=upstream)
    assert publish(user, f"file://{upstream}", "--skill", "a", "--version", "1.0.0") == [("a", "published")]
    user.swpm("install", "a")
    assert snapshot(user.which("a")) == snapshot(upstream / "skills" / "a")
    assert user.git("rev-parse", "HEAD", cwd=upstream).stdout.strip() in user.swpm("info", "a", "--json").stdout


def test_a_failing_example_stops_publishing(user, registry):
    def skill(expected):
        examples = [{"arguments": {}, "result": {"answer": expected}}]
        return write_skill(user.project / "echo", version="1.0.0", entry="run", examples=examples, files={"run": ECHO})

    user.swpm("build", skill(2), "-o", "echo.swpkg")
    for source in ("echo", "echo.swpkg"):
        assert error_code(user, "publish", source, status=1) == "tests_failed"
    assert publish(user, "echo", "--no-tests", "--dry-run") == [("echo", "built")]
    assert "passed 1 test" in user.swpm("publish", skill(1)).stderr


def test_publishing_over_http_and_to_places_that_take_nothing(user, registry, new_user):
    folder = write_skill(user.folder / "big", version="1.0.0", files={"data": os.urandom(600_000)})
    with static_server(registry) as files, serve(BIN / "swpm-registry", registry, env=user.environment()) as server:
        user.add_registry(server.url, "web")
        assert publish(user, folder, "--registry", "web") == [("big", "published")]
        author = new_user("author")
        author.ensure_key()
        author.add_registry(files.url)
        assert error_code(author, "publish", write_skill(user.folder / "a", version="1.0.0"), status=1) == "read_only"
    user.swpm("mirror", "team", user.folder / "mirror")
    author.add_registry(user.folder / "mirror")
    assert error_code(author, "publish", user.folder / "a", status=1) == "read_only"


def test_racing_versions_of_one_name_all_arrive(user, registry):
    folders = [write_skill(user.folder / str(patch) / "notes", version=f"1.0.{patch}") for patch in range(6)]
    racing = [user.start("swpm", "publish", folder, stderr=subprocess.PIPE) for folder in folders]
    said = [process.communicate()[1] for process in racing]
    assert [process.returncode for process in racing] == [0] * 6, said
    assert publish(user, *folders) == [("notes", "already published")] * 6


def test_owners_decide_who_publishes(user, registry, stranger):
    user.publish("acme/notes")
    stranger.publish("own")
    mine, theirs = public_key(user, "acme/"), public_key(stranger, "own")
    sibling = write_skill(stranger.folder / "other", "acme/other", version="1.0.0")
    assert error_code(stranger, "publish", sibling) == "not_owner"
    assert error_code(stranger, "owner", "add", "acme/", "main") == "not_owner"
    assert error_code(stranger, "yank", "acme/notes@1.0.0") == "not_owner"

    assert user.swpm("owner", "add", "acme/", theirs, "--json").json["changed"]
    assert not user.swpm("owner", "add", "acme/", theirs, "--json").json["changed"]
    stranger.swpm("publish", sibling)
    assert {owner["key"] for owner in user.swpm("owner", "list", "acme/notes", "--json").json} == {mine, theirs}
    user.swpm("owner", "remove", "acme/", theirs)
    assert error_code(stranger, "yank", "acme/notes@1.0.0") == "not_owner"
    assert user.swpm("owner", "remove", "acme/", "main", "--json", status=None).json["error"]["code"] == "last_owner"
    assert "did you mean `acme/notes`" in user.swpm("owner", "list", "notes", status=1).stderr


def installed_version(user):
    return next(skill["version"] for skill in user.swpm("list", "--json").json if skill["name"] == "notes")


def test_a_yanked_release_is_passed_over_but_stays_locked(user, registry, stranger):
    user.publish("notes", "1.0.0")
    user.publish("notes", "1.1.0")
    user.swpm("install", "notes")
    assert "whole version" in user.swpm("yank", "notes@1.1", status=2).stderr
    assert error_code(user, "yank", "notes@9.0.0", status=1) == "not_found"
    user.swpm("yank", "Notes@1.1.0", "--reason", "drops lines")
    assert "drops lines" in user.swpm("install").stderr and installed_version(user) == "1.1.0"
    stranger.swpm("install", "notes@1")
    assert installed_version(stranger) == "1.0.0"
    user.swpm("yank", "notes@1.1.0", "--undo")
    stranger.swpm("update")
    assert installed_version(stranger) == "1.1.0"


@pytest.mark.parametrize("target", [["notes@1.0.0"], ["--all-signed-by", "main"]])
def test_a_revoked_release_installs_from_no_cache_lock_or_file(user, registry, stranger, target):
    user.swpm("build", user.publish("notes"), "-o", user.folder / "notes.swpkg")
    stranger.swpm("install", "notes")
    assert "--reason" in user.swpm("revoke", *target, status=2).stderr
    user.swpm("revoke", *target, "--reason", "leaks your notes")
    assert "leaks your notes" in stranger.swpm("install", status=3).stderr
    registry.rename(user.folder / "gone")
    assert "leaks your notes" in stranger.swpm("install", "--offline", status=3).stderr
    elsewhere = write_files(stranger.folder / "elsewhere", {"swpm.yaml": json.dumps({})})
    assert "leaks your notes" in stranger.swpm("install", user.folder / "notes.swpkg", cwd=elsewhere, status=3).stderr
