"""Faults that users of other skill installers have met, each with the right result."""

import re
import shutil

import pytest

from support.repos import Repo, copy_project, installed, redirect, skill_md, skills, use_local_ssh
from support.user import snapshot, write_files

CLAUDE, SHARED = ".claude/skills", ".agents/skills"


def descriptions(user):
    return {skill["name"]: skill["description"] for skill in user.swpm("list", "--json").json}


def test_loose_yaml_is_read_with_a_warning_and_broken_yaml_is_named(user):
    files = {
        "a/SKILL.md": "---\nname: a\ndescription: Use when: asked\n---\n",
        "b/SKILL.md": "---\nname: b\ndescription: Fine\nargument-hint: [file] and more\n---\n",
        "c/SKILL.md": "---\nname: c\n<<<<<<< HEAD\ndescription: x\n=======\ndescription: y\n>>>>>>> other\n---\n",
    }
    repo = Repo(user, files)
    warnings = [line for line in user.swpm("install", repo.url, "--all").stderr.splitlines() if "warning" in line]
    assert installed(user) == ["a", "b"]
    assert descriptions(user)["a"] == "Use when: asked"
    for words in (["description", "line 3"], ["argument-hint", "line 4"], ["`c`", "SKILL.md", "line 3", "conflict"]):
        assert any(all(word in line for word in words) for line in warnings), (words, warnings)
    assert "line 3" in user.swpm("install", repo.url, "--skill", "c", status=1).stderr


def test_a_folded_description_is_its_text(user):
    user.swpm("install", Repo(user, {"SKILL.md": "---\nname: a\ndescription: >\n  Two\n  lines\n---\n"}).url)
    assert descriptions(user)["a"].strip() == "Two lines"


def test_skills_in_any_folders_are_listed_and_install_by_name(user):
    repo = Repo(user, {"topic/a/SKILL.md": skill_md("a"), "x/y/skills/b/SKILL.md": skill_md("b")})
    assert "a, b" in user.swpm("install", repo.url, status=2).stderr
    user.swpm("install", repo.url, "--skill", "a", "--skill", "b")
    assert installed(user) == ["a", "b"]


@pytest.mark.parametrize("from_git", [True, False])
def test_a_skill_at_the_top_comes_with_its_scripts_and_without_git(user, from_git):
    repo = Repo(user, {"SKILL.md": skill_md("a"), "scripts/run.sh": "#!/bin/sh\n"})
    user.swpm("install", repo.url if from_git else repo.folder, "--agent", "claude-code")
    for folder in (user.which("a"), user.project / CLAUDE / "a"):
        assert sorted(snapshot(folder, ignore=())) == ["SKILL.md", "scripts/run.sh"]


def test_of_two_names_that_fold_together_one_wins_and_the_other_has_a_path(user, new_user):
    repo = Repo(user, skills("a_b", "a-b"))
    assert "--skill skills/a_b" in user.swpm("install", repo.url, "--all").stderr
    assert (user.which("a-b") / "SKILL.md").read_text() == skill_md("a-b")
    other = new_user("other")
    other.swpm("install", repo.url, "--skill", "skills/a_b")
    repo.commit({"skills/a_b/new.txt": "new"})
    other.swpm("update")
    assert snapshot(other.which("a-b")) == snapshot(repo.folder / "skills/a_b")


def test_only_the_script_is_executable_after_install_and_update(user):
    repo = Repo(user, {"SKILL.md": skill_md("a"), "run.sh": "#!/bin/sh\n", "notes.txt": "1"})
    for command in (["install", repo.url, "--agent", "claude-code"], ["update"]):
        user.swpm(*command)
        for folder in (user.which("a"), user.project / CLAUDE / "a"):
            assert snapshot(folder) == snapshot(repo.folder)
            assert [path for path, (_, executable) in snapshot(folder).items() if executable] == ["run.sh"]
        repo.commit({"run.sh": "#!/bin/sh\ntrue\n", "notes.txt": "2"})


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/team/tools/tree/fix/one/skills/a",
        "https://git.example/team/tools/-/tree/fix/one/skills/a?ref_type=heads",
    ],
)
def test_the_remotes_refs_split_a_tree_url(user, url):
    repo = Repo(user, skills("a", "b"))
    repo.git("switch", "-qc", "fix/one")
    repo.commit({"skills/a/fixed.txt": "fixed"})
    repo.git("switch", "-q", "main")
    redirect(user, repo.host, "https://github.com/", "https://git.example/")
    user.swpm("install", url)
    assert installed(user) == ["a"]
    assert (user.which("a") / "fixed.txt").exists()
    assert "#fix/one" in (user.project / "swpm.yaml").read_text()


def test_an_ssh_source_survives_the_lock(user, new_user):
    repo = Repo(user, skills("a"), name="team/tools.git")
    repo.git("tag", "v1")
    source = "ssh://deploy@git.example:2222/team/tools.git#v1"
    use_local_ssh(user, repo.host)
    user.swpm("install", source)
    assert source in (user.project / "swpm.lock").read_text()
    repo.commit({"skills/a/later.txt": "later"})
    repo.git("tag", "-f", "v1")
    other = new_user("other")
    log = use_local_ssh(other, repo.host)
    copy_project(user, other)
    other.swpm("install", "--frozen")
    assert "-p 2222 deploy@git.example git-upload-pack '/team/tools.git'" in log.read_text()
    assert snapshot(other.which("a")) == snapshot(user.which("a"))


def test_the_default_branch_is_followed_whatever_its_name(user):
    repo = Repo(user, skills("a"), branch="master")
    user.swpm("install", repo.url)
    repo.commit({"skills/a/new.txt": "new"})
    user.swpm("update")
    assert (user.which("a") / "new.txt").exists()


def test_an_update_adds_no_skill_that_was_not_chosen(user):
    repo = Repo(user, skills("a", "b"))
    user.swpm("install", repo.url, "--skill", "a")
    repo.commit({"skills/a/new.txt": "new"})
    user.swpm("update")
    assert (user.which("a") / "new.txt").exists()
    assert installed(user) == ["a"]


def test_an_update_at_once_is_up_to_date(user):
    user.swpm("install", Repo(user, skills("a")).url)
    lock = (user.project / "swpm.lock").read_bytes()
    assert "up to date" in user.swpm("update").text.lower()
    assert (user.project / "swpm.lock").read_bytes() == lock


@pytest.mark.parametrize("in_agent_folder", [False, True])
def test_an_update_stops_at_edits_and_names_them(user, in_agent_folder):
    repo = Repo(user, {**skills("a"), "skills/a/guide.txt": "theirs"})
    user.swpm("install", repo.url, "--agent", "claude-code")
    folder = user.project / CLAUDE / "a" if in_agent_folder else user.which("a")
    edited = snapshot(write_files(folder, {"guide.txt": "mine", "added.txt": "mine"}))
    repo.commit({"skills/a/new.txt": "new"})
    refusal = user.swpm("update", status=None)
    assert refusal.status != 0 and all(word in refusal.stderr for word in ("guide.txt", "added.txt", "--force"))
    assert snapshot(folder) == edited
    user.swpm("update", "--force")
    assert snapshot(folder) == snapshot(repo.folder / "skills/a")


@pytest.mark.parametrize("as_link", [False, True])
def test_a_hand_made_skill_of_the_same_name_is_left_intact(user, as_link):
    place = user.project / CLAUDE / "a"
    mine = write_files(user.folder / "mine" if as_link else place, {"SKILL.md": skill_md("a", "mine")})
    if as_link:
        place.parent.mkdir(parents=True)
        place.symlink_to(mine)
    install = ["install", Repo(user, skills("a")).url, "--agent", "claude-code"]
    refusal = user.swpm(*install, status=None)
    assert refusal.status != 0 and "--force" in refusal.stderr
    assert place.is_symlink() == as_link and (place / "SKILL.md").read_text().endswith("mine")
    user.swpm(*install, "--force")
    assert (place / "SKILL.md").read_text() == skill_md("a")
    assert any(data.endswith(b"mine") for data, _ in snapshot(user.folder).values())


def test_a_source_inside_the_agents_folder_is_noticed_before_any_write(user):
    write_files(user.project / SHARED / "a", {"SKILL.md": skill_md("a")})
    before = snapshot(user.project)
    refusal = user.swpm("install", f"./{SHARED}/a", "--agent", "codex", status=None)
    assert refusal.status != 0 and f"{SHARED}/a" in refusal.stderr
    assert snapshot(user.project, ignore=[".swpm"]) == before


def test_a_hand_made_skill_outlives_an_install_and_removal_of_another(user):
    mine = snapshot(write_files(user.project / CLAUDE, {"mine/SKILL.md": skill_md("mine")}))
    repo = Repo(user, {"manifest.yaml": "name: table\ndescription: Data alone.\n", "table.csv": "1\n"})
    user.swpm("install", repo.url)
    user.swpm("remove", "table")
    assert snapshot(user.project / CLAUDE) == mine


def test_linked_agent_folders_get_one_real_copy(user):
    (user.project / SHARED).mkdir(parents=True)
    (user.project / ".claude").mkdir()
    (user.project / CLAUDE).symlink_to(f"../{SHARED}")
    user.swpm("install", Repo(user, skills("a")).url, "--agent", "claude-code", "--agent", "codex")
    assert (user.project / CLAUDE).is_symlink() and not (user.project / SHARED / "a").is_symlink()
    assert list(snapshot(user.project / SHARED)) == ["a/SKILL.md"]


def test_removing_for_one_agent_leaves_the_other_a_working_skill(user):
    user.swpm("install", Repo(user, skills("a")).url, "--agent", "claude-code", "--agent", "codex")
    user.swpm("remove", "a", "--agent", "codex")
    user.swpm("install")
    assert not (user.project / SHARED / "a").exists()
    assert (user.project / CLAUDE / "a" / "SKILL.md").read_text() == skill_md("a")


def test_claude_code_preferring_the_users_copy_is_a_warning(user):
    write_files(user.home / CLAUDE / "a", {"SKILL.md": skill_md("a", "the user's own")})
    warning = user.swpm("install", Repo(user, skills("a")).url, "--agent", "claude-code").stderr
    assert re.search(rf"warning: .*{re.escape(str(user.home / CLAUDE / 'a'))}", warning) and "claude-code" in warning


def test_an_altered_digest_changes_neither_files_nor_lock(user):
    user.swpm("install", Repo(user, skills("a")).url, "--agent", "claude-code")
    lock = user.project / "swpm.lock"
    lock.write_text(re.sub(r"tree1:\w{8}", "tree1:00000000", lock.read_text()))
    before = snapshot(user.project)
    user.swpm("install", status=3)
    assert snapshot(user.project) == before


def test_one_skill_of_several_is_restored_from_the_lock_alone(user):
    repo = Repo(user, skills("a", "b"))
    user.swpm("install", repo.url, "--skill", "b")
    lock = (user.project / "swpm.lock").read_bytes()
    shutil.rmtree(user.project / ".swpm")
    shutil.rmtree(user.state)
    user.swpm("install", "--frozen")
    assert installed(user) == ["b"]
    assert (user.project / "swpm.lock").read_bytes() == lock
