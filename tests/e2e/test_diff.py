"""swpm diff: local edits, and what an update would change."""

import shutil

import pytest
from support.repos import Repo, skill_md, skills
from support.user import snapshot, write_files, write_skill

NOTES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def registry(user):
    folder = user.new_registry()
    user.publish("pdf", files={"notes.txt": NOTES, "old.txt": "old\n", "logo.png": b"\0a"})
    user.swpm("install", "pdf", "--agent", "claude-code")
    return folder


@pytest.mark.parametrize("copy", [".swpm/skills/pdf", ".claude/skills/pdf"])
def test_local_edits_make_a_patch_that_git_applies(user, registry, copy):
    assert "No local edits" in user.swpm("diff").stderr
    released = shutil.copytree(user.project / copy, user.folder / "released")
    write_files(user.project / copy, {"notes.txt": NOTES.replace("line 9", "nine").rstrip(), "sub/new file": "new\n"})
    (user.project / copy / "old.txt").unlink()
    patch = user.swpm("diff", "pdf").stdout
    assert patch.startswith(f"pdf: edited in {copy}\n")
    user.git("apply", cwd=released, input=patch)
    assert snapshot(released) == snapshot(user.project / copy)


def test_an_update_is_shown_with_what_is_new_first_and_nothing_changes(user, registry):
    user.publish("fonts")
    files = {"notes.txt": NOTES + "more\n", "logo.png": b"\0b", "setup.sh": "#!/bin/sh\n"}
    user.publish("pdf", "1.1.0", files=files, permissions={"network": True}, dependencies={"fonts": "1"})
    write_files(user.which("pdf"), {"notes.txt": "mine\n"})
    before = snapshot(user.project)
    text = user.swpm("diff", "pdf", "--update").stdout.split("pdf: an update would go from 1.0.0 to 1.1.0\n")[1]
    assert (
        text.startswith("! ") and text.index("network") < text.index("---") and "+more\n" in text and "mine" not in text
    )

    report = user.swpm("diff", "--json").json
    fonts, pdf = report["updates"]
    assert (fonts["from"], fonts["to"], len(report["edits"])) == (None, "1.0.0", 1)
    changes = {file["path"]: (file["change"], file["diff"] is not None) for file in pdf["files"]}
    assert changes["logo.png"] == ("edited", False) and changes["old.txt"] == ("removed", True)
    assert snapshot(user.project) == before


def test_a_git_skill_is_compared_with_its_branch(user):
    repo = Repo(user, skills("a", "b"))
    user.swpm("install", repo.url, "--all")
    repo.commit({"skills/a/SKILL.md": skill_md("a", "Be brief.\n")})
    assert "+Be brief.\n" in user.swpm("diff", "a").stdout
    assert "Be brief" not in user.swpm("diff", "b").stdout


def test_an_unreachable_source_is_unknown_and_edits_are_still_named(user, registry):
    write_files(user.which("pdf"), {"notes.txt": "mine\n"})
    shutil.rmtree(registry)
    shutil.rmtree(user.state / "cache")
    result = user.swpm("diff", "--json")
    assert result.json["updates"] is None and "unknown" in result.stderr
    assert [(file["path"], file["diff"]) for file in result.json["edits"][0]["files"]] == [("notes.txt", None)]
    user.swpm("diff", "--update", status=1)


def test_a_skill_that_was_not_installed_has_nothing_to_compare_with(user):
    write_skill(user.project / "skills/own")
    assert "did not install `own`" in user.swpm("diff", "own", status=1).stderr
