"""Repositories, mirrors and other installers' files far beyond their limits are refused with little memory and time."""

import os

import pytest
from support.repos import Repo, skill_md, skills
from test_limits import grow, refused

pytestmark = pytest.mark.unsanitized


def repeated(repo, entry, levels, width):
    """A tree object that holds `entry` width ** levels times, in a few kilobytes."""
    for _ in range(levels):
        entry = "040000 tree " + repo.git("mktree", input="".join(f"{entry}\tn{n}\n" for n in range(width)))
    return entry


@pytest.mark.parametrize(
    "levels, width, message", [(10, 10, "100000 folders"), (3, 2000, "1000000 files"), (2, 200, "20000 files")]
)
def test_a_commit_that_names_a_file_without_end(user, levels, width, message):
    repo = Repo(user, {"SKILL.md": skill_md("a")})
    text = "100644 blob " + repo.git("rev-parse", "HEAD:SKILL.md")
    top = repo.git("mktree", input=f"{text}\tSKILL.md\n{repeated(repo, text, levels, width)}\tmany\n")
    repo.git("update-ref", "HEAD", repo.git("commit-tree", "-m", "Explode", top))
    assert message in refused(user, "install", repo.url)


@pytest.mark.slow
def test_a_file_too_large_to_take_from_git(user):
    repo = Repo(user, skills("a"))
    grow(repo.folder / "skills/a/zeros", 257 << 20)
    repo.commit()
    assert "256 MiB" in refused(user, "install", repo.url)


@pytest.mark.parametrize("name", ["skills-lock.json", "apm.yml"])
def test_a_huge_file_of_another_installer(user, name):
    grow(user.project / name)
    assert "4 MiB" in refused(user, "import")


@pytest.mark.parametrize("name, message", [("mirror", "64 MiB"), ("head", "64 KiB"), ("root/1", "4 KiB")])
def test_a_huge_file_in_a_mirror(user, name, message):
    user.new_registry()
    user.swpm("mirror", "team", "first")
    grow(user.project / "first" / name)
    assert message in refused(user, "mirror", "./first", "second")


def test_a_huge_blob_in_a_mirror_is_passed_over(user):
    repo = Repo(user, skills("a"))
    user.swpm("install", repo.url)
    registry = user.new_registry()
    (snapshot,) = (user.state / "cache/git").iterdir()
    (registry / "blobs").mkdir()
    grow(snapshot.rename(registry / "blobs" / snapshot.name))
    os.rename(user.project / ".swpm", user.folder / "away")
    assert "not in the cache" in refused(user, "install", "--offline")
