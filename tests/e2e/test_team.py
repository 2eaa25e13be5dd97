"""A project that several people share through git, and how far each safety option reaches."""

import shutil

import pytest
from support.user import snapshot, write_files, write_skill


def commit(user):
    user.git("add", "-A")
    user.git("commit", "-qm", "change")


@pytest.fixture
def teammate(user, new_user):
    """Has a fresh clone of the user's project, in which `acme/pdf` 1.0.0 and its agent's copy are committed."""
    user.new_registry()
    user.publish("acme/pdf", files={"guide.md": "one"})
    user.git("init", "-q")
    user.swpm("install", "acme/pdf", "--agent", "cursor")
    commit(user)
    teammate = new_user("teammate")
    teammate.git("clone", "-q", user.project, ".")
    return teammate


@pytest.mark.parametrize("flags, status", [([], 1), (["--frozen"], 3)])
def test_a_committed_edit_is_named_in_a_clone(teammate, flags, status):
    before = snapshot(write_files(teammate.project, {".agents/skills/pdf/guide.md": "mine"}))
    assert "`guide.md` (edited)" in teammate.swpm("install", *flags, status=status).stderr
    assert snapshot(teammate.project) == before


@pytest.mark.parametrize("command, guide", [("update", "three"), ("install acme/pdf@1.0", "one"), ("remove pdf", None)])
@pytest.mark.parametrize("edited", [False, True])
def test_a_copy_that_a_pull_has_changed_is_no_edit(user, teammate, command, guide, edited):
    teammate.swpm("install")
    user.publish("acme/pdf", "1.1.0", files={"guide.md": "two"})
    user.swpm("update")
    commit(user)
    user.publish("acme/pdf", "1.2.0", files={"guide.md": "three"})
    teammate.git("pull", "-q")
    path = teammate.project / ".agents/skills/pdf/guide.md"
    if edited:
        path.write_text("mine")
    said = teammate.swpm(*command.split(), status=None if edited else 0).stderr
    assert ("local edits" in said) == edited
    assert (path.read_text() if path.exists() else None) == ("mine" if edited else guide)


def test_which_names_no_folder_that_the_lock_has_moved_away_from(user, teammate):
    teammate.swpm("install")
    user.publish("acme/pdf", "1.1.0")
    user.swpm("update")
    commit(user)
    teammate.git("pull", "-q")
    assert "`swpm install`" in teammate.swpm("which", "pdf", status=3).stderr
    assert teammate.swpm("list", "--json").json[0]["state"] == "not_as_locked"


def test_an_update_in_a_fresh_clone_shows_its_publisher_and_what_it_asks_for(user, teammate):
    user.swpm("key", "rotate")
    user.publish("acme/pdf", "1.1.0", permissions={"network": True})
    [change] = teammate.swpm("update", "pdf", "--json").json["changes"]
    publisher, permission = change["notable"]
    assert publisher.endswith("handed over") and permission == "asks for the permission: `network`"


def test_the_step_that_a_conflict_in_the_lock_names_resolves_it(user, teammate):
    user.publish("csv")
    teammate.swpm("install", "csv")
    commit(teammate)
    user.publish("acme/pdf", "1.1.0")
    user.swpm("update")
    commit(user)
    teammate.git("pull", "--no-rebase", "--no-edit", status=1)
    teammate.run(*teammate.swpm("install", "--json", status=1).json["error"]["hint"].split("`")[1].split())
    teammate.swpm("install")
    assert teammate.swpm("tree").stdout == "acme/pdf 1.1.0\ncsv 1.0.0\n"


def test_a_name_that_two_scopes_share_needs_its_scope(user, teammate):
    user.publish("zenith/pdf")
    user.swpm("install", "zenith/pdf")
    assert "`acme/pdf` or `zenith/pdf`" in user.swpm("remove", "pdf", status=1).stderr


def test_an_update_does_not_advise_an_update_for_a_yanked_release(user, teammate):
    user.swpm("yank", "acme/pdf@1.0.0")
    assert "no other release fits" in user.swpm("update").stderr


@pytest.mark.parametrize(
    "command, undone",
    [
        ("remove csv", False),
        ("update csv", False),
        ("install ../csv", False),
        ("install --agent claude-code", False),
        ("update pdf", True),
        ("install ../pdf", True),
        ("install", True),
    ],
)
def test_force_undoes_edits_only_in_the_skills_that_the_command_is_about(user, command, undone):
    user.swpm("install", *(write_skill(user.folder / name) for name in ("csv", "pdf")), "--agent", "cursor")
    notes = [write_files(copy, {"notes": "mine"}) / "notes" for copy in user.project.glob(".*/skills/pdf")]
    user.swpm(*command.split(), "--force")
    assert [path.exists() for path in notes] == [not undone] * 2


def test_allow_shadow_covers_only_the_skills_that_are_named(user, new_user):
    write_skill(user.project / "skills/prune-files")
    result = user.swpm("install", write_skill(user.project / "vendor/pid-step"), "--allow-shadow", "--json").json
    assert result["allowed"] == ["pid-step"]
    assert user.swpm("which", "prune-files", "--json").json["state"] == "takeover"

    cloner = new_user("cloner")
    shutil.copytree(user.project, cloner.project, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".swpm"))
    refusal = cloner.swpm("install", write_skill(cloner.folder / "csv"), "--allow-shadow", status=3).stderr
    assert "`swpm install --allow-shadow`" in refusal
    said = cloner.swpm("install", "--allow-shadow").stderr
    assert all(f"Allowed the takeover of `{name}`" in said for name in ("pid-step", "prune-files"))
