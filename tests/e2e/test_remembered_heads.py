"""What a client remembers of a registry: rollbacks, forks, frozen heads, and the daily look for revocations."""

import json
import os
import re
import shutil
import time
from pathlib import Path

import pytest
from support import registry_wire as wire
from support.unruly import Exchange, unruly_server
from support.user import snapshot


@pytest.fixture
def author(new_user):
    return new_user("author")


@pytest.fixture
def registry(author):
    folder = author.new_registry()
    author.publish("notes")
    return folder


@pytest.fixture
def site(user, registry):
    with unruly_server(registry) as server:
        user.add_registry(server.url)
        yield server


def clone_registry(registry, name):
    """A second registry with the same keys and past, as a thief or a restored backup would have."""
    for suffix in ("", ".private"):
        shutil.copytree(f"{registry}{suffix}", registry.with_name(name + suffix))
    return registry.with_name(name)


def memory_file(user):
    (path,) = user.state.rglob("registries/*.head")
    return path


def make_old(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)


def test_an_older_head_is_refused_by_memory_and_by_the_lock(user, author, registry, site, new_user):
    backup = clone_registry(registry, "backup")
    author.publish("notes", "1.1.0")
    author.publish("other")
    user.swpm("install", "notes")
    site.root = backup
    before = snapshot(user.project)
    assert "rolled back" in user.swpm("update", status=3).stderr
    assert snapshot(user.project) == before

    teammate = new_user("teammate")
    for name in ("swpm.yaml", "swpm.lock"):
        shutil.copy(user.project / name, teammate.project)
    assert "swpm.lock" in teammate.swpm("install", status=3).stderr


@pytest.mark.parametrize("extra_releases", [0, 1])
def test_a_fork_is_refused_and_kept_as_evidence(user, author, registry, site, new_user, extra_releases):
    fork = clone_registry(registry, "fork")
    author.publish("honest")
    user.swpm("install", "honest")
    thief = new_user("thief")
    thief.add_registry(fork)
    for name in ["planted", "padding"][: 1 + extra_releases]:
        thief.publish(name)
    site.root = fork
    before = snapshot(user.project)
    error = user.swpm("install", "planted", "--json", status=3).json["error"]
    assert error["code"] == "fork" and snapshot(user.project) == before

    evidence = json.loads(Path(error["hint"].split("`")[1]).read_text())
    assert evidence["earlier"]["head"] == (registry / "head").read_text()
    assert evidence["offered"]["head"] == (fork / "head").read_text()
    site.root = registry
    assert "evidence" in user.swpm("audit", "--log", "team", status=3).text


def test_a_head_that_hides_a_revocation_is_caught(user, author, registry, site, new_user):
    (no_revocations,) = re.findall(r"(?m)^revoked .*", (registry / "head").read_text())
    author.swpm("revoke", "notes@1.0.0", "--reason", "leaks notes")
    user.swpm("owner", "list", "notes")
    author.swpm("mirror", "team", "copy")
    body = re.sub(r"(?m)^revoked .*", no_revocations, (registry / "head").read_text().split("\n\n")[0]) + "\n"
    online_key = wire.Key.load(next(Path(f"{registry}.private").glob("online-*.key")))
    (registry / "head").write_text(online_key.sign_note("swpm-head", body))

    remembering = user.swpm("install", "notes", "--json", status=3).json["error"]
    assert remembering["code"] == "hidden_revocation" and "both signed heads" in remembering["hint"]
    newcomer = new_user("newcomer")
    newcomer.add_registry(site.url)
    mirrors = [["mirror", "team", destination] for destination in ("first-copy", author.project / "copy")]
    for command in (["install", "notes"], ["audit", "--log", "team"], *mirrors):
        assert newcomer.swpm(*command, "--json", status=3).json["error"]["code"] == "hidden_revocation"


def test_a_frozen_head_is_refused_over_the_network_until_the_user_allows_it(user, registry, site):
    user.swpm("registry", "set", "team", "--max-age", "1s")
    time.sleep(2.1)
    error = user.swpm("install", "notes", "--json", status=3).json["error"]
    assert error["code"] == "stale_head"
    assert "--max-age never" in user.swpm("mirror", "team", "copy", status=3).stderr
    user.swpm("mirror", "team", user.folder / "copy", "--max-age", "never")
    user.swpm("registry", "set", "team", "--mirror", registry)
    user.swpm("owner", "list", "notes")
    user.swpm("registry", "set", "team", "--no-mirrors")
    user.run("sh", "-c", error["hint"].split("`")[1])
    user.swpm("install", "notes")


@pytest.mark.parametrize("days", [2, -2], ids=["a day on", "clock set back"])
def test_a_revocation_arrives_with_the_daily_look(user, author, site, days):
    user.swpm("install", "notes")
    author.swpm("revoke", "notes@1.0.0", "--reason", "leaks notes")
    site.seen.clear()
    user.swpm("install")
    make_old(memory_file(user), days)
    user.swpm("install", "--offline")
    assert site.seen == []
    assert "leaks notes" in user.swpm("install", status=3).stderr


def test_a_failed_look_warns_once_and_blocks_nothing(user, site):
    user.swpm("install", "notes")
    make_old(memory_file(user), 2)
    site.faults[""] = Exchange.reset
    assert "could not look for new revocations" in user.swpm("install").stderr
    site.seen.clear()
    assert "could not look" not in user.swpm("install").stderr and site.seen == []


def test_a_damaged_or_newer_memory_is_never_taken_for_none(user, site):
    path = memory_file(user)
    kept = path.read_bytes()
    path.write_bytes(kept[:-20])
    assert "remove the file" in user.swpm("install", "notes", status=3).stderr
    path.write_bytes(kept.replace(b"memory 1", b"memory 2"))
    assert "newer swpm" in user.swpm("install", "notes", status=1).stderr


def test_the_log_audit_lists_what_was_done_with_my_keys_and_names(user, author, registry):
    user.add_registry(registry)
    user.publish("unrelated")
    (owner,) = user.swpm("owner", "list", "unrelated", "--json").json
    author.swpm("owner", "add", "notes", owner["key"])
    user.publish("notes", "2.0.0")
    mine = author.swpm("audit", "--log", "team", "--json").json["mine"]
    assert [(entry["kind"], entry["subject"], entry["by_my_key"]) for entry in mine] == [
        ("publish", "notes", True),
        ("owner-add", "notes", True),
        ("publish", "notes", False),
    ]
