"""Prunes a temporary folder."""

import os
import time

import pytest

from .main import prune

AGES = {"a.log": 90, "b.log": 60, "c.log": 40, "d.log": 1, "notes.txt": 90, ".hidden.log": 90, "inner.log/e.log": 90}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "inner.log").mkdir()
    for name, days in AGES.items():
        (tmp_path / name).write_text("12345")
        os.utime(tmp_path / name, (0, time.time() - days * 86400))
    (tmp_path / "link.log").symlink_to("notes.txt")
    return tmp_path


def call(folder, **arguments):
    before = set(folder.rglob("*"))
    result = prune({"folder": str(folder), "pattern": "*.log", "older_than_days": 30} | arguments)
    return result, sorted(path.name for path in before - set(folder.rglob("*")))


def test_deletes_only_old_plain_matching_files(folder):
    result, gone = call(folder, confirmed=True)
    assert gone == ["a.log", "b.log", "c.log"]
    assert result == {"status": "deleted", "count": 3, "bytes": 15, "kept": 1, "files": gone}


@pytest.mark.parametrize(("keep", "expected"), [(0, 4), (1, 3), (3, 1), (5, 0)])
def test_keeps_the_newest_whatever_their_age(folder, keep, expected):
    _, gone = call(folder, confirmed=True, older_than_days=0, keep_newest=keep)
    assert gone == ["a.log", "b.log", "c.log", "d.log"][:expected]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ({}, "needs_confirmation"),
        ({"confirmed": "yes"}, "needs_confirmation"),
        ({"confirmed": True, "dry_run": True}, "dry_run"),
    ],
)
def test_deletes_nothing_unless_confirmed(folder, arguments, status):
    result, gone = call(folder, **arguments)
    assert (result["status"], result["count"], gone) == (status, 3, [])


def test_refuses_a_missing_folder_and_gits_own(tmp_path):
    (tmp_path / ".git").mkdir()
    assert "git's own" in call(tmp_path / ".git", confirmed=True)[0]["error"]
    assert call(tmp_path / "absent", confirmed=True)[0]["status"] == "error"
