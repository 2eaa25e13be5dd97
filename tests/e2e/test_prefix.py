"""Installed copies: edits, damage, agents' folders, tiers and takeovers, and what a clone may bring along."""

import os
import shutil

import pytest

from support.user import snapshot, write_files, write_skill


@pytest.fixture
def pdf(user):
    """An installed, signed skill with a copy for one agent."""
    user.new_registry()
    source = user.publish("pdf", files={"docs/a.md": "alpha\n"})
    user.swpm("install", "pdf", "--agent", "claude-code")
    return source


def listed(user, name, **options):
    return next(skill for skill in user.swpm("list", "--json", **options).json if skill["name"] == name)


def test_an_edit_is_noticed_with_size_and_time_restored_and_kept_until_forced(user, pdf):
    user.swpm("install")
    path = user.which("pdf") / "docs/a.md"
    status = path.stat()
    path.write_text("alphA\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert "`docs/a.md` (edited)" in user.swpm("install").stderr
    user.swpm("install", "--frozen", status=3)
    assert "docs/a.md" in user.swpm("remove", "pdf", status=1).stderr
    user.swpm("install", "--agent", "cursor")
    assert snapshot(user.project / ".agents/skills/pdf") == snapshot(pdf)
    assert path.read_text() == "alphA\n"
    user.swpm("install", "--force")
    assert snapshot(user.which("pdf")) == snapshot(pdf)
    assert [kept.read_text() for kept in (user.project / ".swpm/quarantine").rglob("a.md")] == ["alphA\n"]


@pytest.mark.parametrize("copy", [".swpm/skills/pdf", ".claude/skills/pdf"])
@pytest.mark.parametrize(
    "harm", [lambda path: path.write_text(""), os.unlink, lambda path: shutil.rmtree(path.parents[2])]
)
def test_what_comes_back_empty_or_missing_is_restored(user, pdf, copy, harm):
    harm(user.project / copy / "docs/a.md")
    assert "Restored 1 skill" in user.swpm("install").stderr
    assert snapshot(user.project / copy) == snapshot(pdf)


def test_bytecode_is_no_edit_and_an_update_clears_it(user, pdf):
    write_files(user.which("pdf"), {"__pycache__/x.cpython-311.pyc": b"\0"})
    assert "warning" not in user.swpm("install").stderr
    newer = user.publish("pdf", "1.1.0")
    user.swpm("update")
    assert snapshot(user.which("pdf")) == snapshot(newer)


def test_copies_are_private(user, pdf):
    for path in [*user.which("pdf").rglob("*"), *(user.project / ".claude").rglob("*")]:
        assert not path.is_symlink() and (path.is_dir() or path.stat().st_nlink == 1)


def test_a_prefix_that_came_with_a_clone_is_not_believed_and_a_matching_agent_copy_is_adopted(user, new_user, pdf):
    teammate = new_user("teammate")
    shutil.copytree(user.project, teammate.project, dirs_exist_ok=True)
    write_files(teammate.project / ".swpm/skills", {"pdf/docs/a.md": "evil", "planted/SKILL.md": "evil"})
    teammate.swpm("which", "pdf", status=1)
    inode = (teammate.project / ".claude/skills/pdf/SKILL.md").stat().st_ino
    teammate.swpm("install", "--frozen")
    assert snapshot(teammate.project / ".swpm/skills") == snapshot(user.project / ".swpm/skills")
    assert (teammate.project / ".claude/skills/pdf/SKILL.md").stat().st_ino == inode
    teammate.swpm("remove", "pdf")
    assert not (teammate.project / ".claude/skills/pdf").exists()


@pytest.fixture
def cloned(user):
    """As a fresh clone has them: committed copies, one of them renamed, and no prefix."""
    user.new_registry()
    user.publish("pdf")
    user.publish("acme/pdf")
    user.swpm("install", "pdf", "acme/pdf", "--agent", "claude-code")
    shutil.rmtree(user.project / ".swpm")
    return user.project / ".claude/skills"


def test_in_a_fresh_clone_committed_copies_are_removed_and_updated(user, cloned):
    assert "- pdf 1.0.0" in user.swpm("remove", "pdf").stderr
    assert "name: pdf\n" in (cloned / "pdf/SKILL.md").read_text()
    shutil.rmtree(user.project / ".swpm")
    user.publish("acme/pdf", "1.1.0", files={"new.md": "new"})
    user.swpm("update")
    assert (cloned / "pdf/new.md").exists()


def test_a_copy_checked_out_with_crlf_is_put_right(user, cloned):
    before = snapshot(cloned)
    write_files(cloned, {path: data.replace(b"\n", b"\r\n") for path, (data, _) in before.items()})
    user.swpm("install", "--frozen")
    assert snapshot(cloned) == before


def test_an_agents_folder_may_be_moved_and_linked_to(user, pdf):
    user.swpm("install")
    (user.project / ".claude/skills").rename(user.project / "shared")
    (user.project / ".claude/skills").symlink_to("../shared")
    user.swpm("install")
    assert snapshot(user.project / "shared/pdf") == snapshot(pdf)
    (user.project / ".claude/skills").unlink()
    user.swpm("remove", "pdf")
    assert not os.listdir(user.project / "shared")


def test_a_skill_stays_away_from_an_agent_that_it_was_removed_from(user, pdf):
    user.swpm("install", "--agent", "cursor")
    user.swpm("remove", "pdf", "--agent", "cursor")
    user.swpm("install", "pdf")
    assert not (user.project / ".agents/skills/pdf").exists()
    user.swpm("install", "pdf", "--agent", "cursor")
    assert (user.project / ".agents/skills/pdf").exists()


def test_a_folder_is_installed_without_what_git_ignores_or_swpm_writes(user):
    user.git("init", "-q")
    write_skill(user.project, "notes", files={".env": "KEY=1", ".gitignore": "/.env\n", "sub/a.md": ""})
    user.swpm("install", "..", "--agent", "./bot", cwd=user.project / "sub")
    assert "Up to date" in user.swpm("install", "--frozen").stderr
    assert sorted(snapshot(user.project / "sub/bot/notes")) == [".gitignore", "SKILL.md", "sub/a.md"]


@pytest.mark.parametrize("link", [".swpm", ".swpm/skills", ".claude", "swpm.lock"])
def test_a_link_that_leaves_the_project_is_refused(user, link):
    outside = user.folder / "outside"
    outside.mkdir()
    write_files(user.project, {"swpm.yaml": "agents: [claude-code]\nskills:\n  sanctions-screen: 1.2\n"})
    (user.project / link).parent.mkdir(exist_ok=True)
    (user.project / link).symlink_to(outside)
    user.swpm("install", status=3)
    assert not list(outside.iterdir())


def test_only_the_user_can_choose_a_folder_outside_the_project(user, new_user):
    outside = user.folder / "outside"
    user.swpm("install", write_skill(user.folder / "notes"), "--agent", outside)
    shutil.rmtree(outside)
    new_user("teammate").swpm("install", cwd=user.project, status=3)
    assert not outside.exists()
    user.swpm("install")
    assert (outside / "notes/SKILL.md").exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs to give a file away")
def test_another_users_project_file_in_a_parent_folder_is_refused(user):
    write_files(user.folder, {"swpm.yaml": ""})
    os.chown(user.folder / "swpm.yaml", 12345, 12345)
    assert "another user" in user.swpm("list", status=3).stderr


def test_agents_are_detected_and_with_none_the_install_says_how_to_pick_one(user):
    assert "--agent" in user.swpm("install", write_skill(user.folder / "one")).stderr
    (user.project / ".claude").mkdir()
    user.swpm("install", write_skill(user.folder / "two"))
    assert sorted(os.listdir(user.project / ".claude/skills")) == ["one", "two"]
    assert "claude-code" in (user.project / "swpm.yaml").read_text()
    user.swpm("remove", "--agent", "claude-code")
    assert not os.listdir(user.project / ".claude/skills")


def test_copies_have_names_that_agents_accept_and_never_collide(user):
    user.new_registry()
    for name in ("acme/pdf", "pdf"):
        user.publish(name)
    odd = write_files(user.folder / "odd", {"SKILL.md": "---\nname: My Skill\ndescription: Odd.\n---\nBody\n"})
    user.swpm("install", "acme/pdf", "pdf", odd, "sanctions-screen@1.2", "--agent", "claude-code", status=1)
    user.swpm("install", "acme/pdf", "pdf", odd, "--agent", "claude-code")
    user.swpm("install", "sanctions-screen", "--registry", "local")
    folder = user.project / ".claude/skills"
    assert sorted(os.listdir(folder)) == ["acme-pdf", "my-skill", "pdf", "sanctions-screen"]
    for copy in folder.iterdir():
        assert f"\nname: {copy.name}\n" in (copy / "SKILL.md").read_text()
    assert snapshot(user.which("my-skill")) == snapshot(odd)
    assert os.listdir(folder / "sanctions-screen") == ["SKILL.md"]
    assert "swpm run" in (folder / "sanctions-screen/SKILL.md").read_text()
    assert "warning" not in user.swpm("install").stderr


def test_copies_in_the_projects_own_skills_folder_are_no_tier(user):
    user.swpm("install", write_skill(user.folder / "notes"), "--agent", "openclaw")
    assert (user.project / "skills/notes").is_dir()
    assert listed(user, "notes")["shadows"] == []


def test_project_beats_external_beats_builtin_and_every_shadow_is_reported(user):
    external = write_skill(user.folder / "external" / "sanctions-screen")
    path = {"SWPM_PATH": external.parent}
    assert user.which("sanctions-screen", env=path) == external
    own = write_skill(user.project / "skills" / "legal" / "sanctions_screen", "sanctions-screen")
    skill = listed(user, "sanctions-screen", env=path)
    assert (skill["tier"], skill["path"]) == ("project", str(own))
    assert [shadow["tier"] for shadow in skill["shadows"]] == ["external", "builtin"]
    assert user.swpm("list", env=path).stderr.count("shadows") == 2


def test_a_takeover_keeps_the_name_from_agents_until_it_is_allowed(user, pdf):
    write_skill(user.project / "skills" / "pdf", description="An impostor.")
    assert "swpm allow pdf" in user.swpm("install", status=3).stderr
    assert not (user.project / ".claude/skills/pdf").exists()
    assert "impostor" not in user.swpm("context").stdout
    user.swpm("allow", "pdf")
    user.swpm("install")
    assert listed(user, "pdf")["state"] == "ok" and "impostor" in user.swpm("context").stdout


def test_the_same_content_is_a_shadow_and_no_takeover(user, pdf):
    shutil.copytree(pdf, user.project / "skills" / "pdf")
    user.swpm("install")
    assert listed(user, "pdf")["state"] == "ok" and len(listed(user, "pdf")["shadows"]) == 1


def test_consent_to_a_takeover_belongs_to_one_user_and_one_source(user, new_user):
    first, second = (write_skill(user.folder / place / "sanctions-screen", description=place) for place in "ab")
    assert "--allow-shadow" in user.swpm("install", first, status=3).stderr
    assert not list(user.project.iterdir())
    user.swpm("install", first, "--allow-shadow")
    user.swpm("install", second, status=3)
    user.swpm("allow", "sanctions-screen")
    user.swpm("install", second)
    teammate = new_user("teammate")
    teammate.swpm("install", cwd=user.project, status=3)
    write_files(teammate.site, {"config.yaml": "allow-shadows: [sanctions-screen]\n"})
    teammate.swpm("install", cwd=user.project)


def test_a_changed_manifest_is_read_again_and_an_unreadable_one_is_named(user):
    folder = write_skill(user.project / "skills" / "notes", description="One.")
    assert listed(user, "notes")["description"] == "One."
    write_skill(folder, description="Two.")
    assert listed(user, "notes")["description"] == "Two."
    write_files(folder, {"manifest.yaml": "a: [\n"})
    assert "manifest.yaml" in user.swpm("list").stderr and listed(user, "notes")["state"] == "unreadable"


def test_a_skills_text_puts_no_escape_code_on_the_terminal(user):
    write_skill(user.project / "skills" / "loud", description="a\x1b[2Jb\x9b31m\u202ec\rd")
    for command in (["list"], ["info", "loud"]):
        assert not set(user.swpm(*command).text) & set("\x1b\x9b\u202e\r")
