"""Taking over from npm's `skills` and from apm."""

import hashlib
import json
import os
import shutil

import pytest

from support import tools
from support.repos import Repo, installed, redirect, skill_md, skills
from support.user import snapshot, write_files

FILES = {
    **skills("a", "b"),
    "skills/a/_notes.md": "1",
    "skills/a/about.md": "2",
    "skills/a/scripts/Run.sh": "#!/bin/sh\n",
}
HASH_ORDER = ["_notes.md", "about.md", "scripts/Run.sh", "SKILL.md"]


def as_skills_installs(user, repo, base=None, lock="skills-lock.json", **entry):
    """One real copy, and a link to it for Claude Code."""
    base = base or user.project
    copy = shutil.copytree(repo.folder / "skills/a", base / ".agents/skills/a")
    (base / ".claude/skills").mkdir(parents=True)
    (base / ".claude/skills/a").symlink_to("../../.agents/skills/a")
    digest = hashlib.sha256(b"".join(path.encode() + (copy / path).read_bytes() for path in HASH_ORDER)).hexdigest()
    entry = {"source": "team/tools", "sourceType": "github", "skillPath": "skills/a/SKILL.md", **entry}
    write_files(base, {lock: json.dumps({"version": 1, "skills": {"a": {"computedHash": digest, **entry}}})})
    redirect(user, repo.host, "https://github.com/")
    return copy


def assert_taken_over(user, repo, base=None):
    for agent in (".agents", ".claude"):
        folder = (base or user.project) / agent / "skills/a"
        assert not folder.is_symlink()
        assert snapshot(folder) == snapshot(repo.folder / "skills/a")


@pytest.mark.parametrize("upstream_moved", [False, True])
def test_unedited_copies_and_links_are_taken_over(user, upstream_moved):
    repo = Repo(user, FILES)
    as_skills_installs(user, repo)
    if upstream_moved:
        repo.commit({"skills/a/about.md": "3"})
    before = snapshot(user.project)
    user.swpm("import", "--dry-run")
    assert snapshot(user.project, ignore=[".swpm"]) == before
    user.swpm("import")
    assert installed(user) == ["a"]
    assert_taken_over(user, repo)
    user.swpm("import")
    user.swpm("remove", "a")
    assert list(snapshot(user.project, ignore=[".swpm", "swpm.yaml", "swpm.lock"])) == ["skills-lock.json"]


def test_an_edited_copy_stops_the_import_and_is_never_lost(user):
    repo = Repo(user, FILES)
    write_files(as_skills_installs(user, repo), {"about.md": "my edit"})
    before = snapshot(user.project)
    refusal = user.swpm("import", status=None)
    assert refusal.status != 0 and ".agents/skills/a" in refusal.stderr and "--force" in refusal.stderr
    assert snapshot(user.project, ignore=[".swpm"]) == before
    user.swpm("import", "--force")
    assert_taken_over(user, repo)
    assert (b"my edit", False) in snapshot(user.folder).values()


def test_the_users_own_skills_are_taken_over_with_their_ref(user):
    repo = Repo(user, FILES)
    repo.git("tag", "v1")
    as_skills_installs(user, repo, user.home, ".agents/.skill-lock.json", ref="v1", computedHash=None)
    repo.commit({"skills/a/about.md": "after v1"})
    repo.git("switch", "-q", "--detach", "v1")
    user.swpm("import", "--global")
    assert_taken_over(user, repo, user.home)
    assert list(user.project.iterdir()) == []


def test_a_local_source_stays_and_other_kinds_are_named(user):
    write_files(user.project, {"tools/mine/SKILL.md": skill_md("mine"), "sub/x": ""})
    entries = {
        "mine": {"source": "tools", "sourceType": "local"},
        "site": {"source": "site.example", "sourceType": "well-known"},
    }
    text = json.dumps({"version": 1, "skills": entries}, indent=2).replace("\n", "\r\n")
    (user.project / "skills-lock.json").write_text(text, encoding="utf-8-sig")
    user.git("init", "-q")
    assert "not imported: `site`" in user.swpm("import", cwd=user.project / "sub").stderr
    assert installed(user) == ["mine"]
    assert str(user.project) not in (user.project / "swpm.yaml").read_text()


def test_apm_keeps_its_commits_refs_subsets_and_targets(user):
    tools_repo = Repo(user, skills("a", "b"))
    kit = Repo(user, {f"pack/{path}": text for path, text in skills("c", "d").items()}, name="team/kit")
    kit.git("tag", "1.10")
    pinned = tools_repo.head
    tools_repo.commit({"skills/a/later.txt": "later"})
    manifest = """
        targets: [claude, unheard-of]
        dependencies:
          apm:
            - team/tools/skills/a#main
            - {git: "https://github.com/team/kit", path: pack, ref: 1.10, skills: [d]}
            - team/tools/prompts/review.prompt.md
          mcp: [a-server]
    """
    lock = f"dependencies:\n- {{repo_url: team/tools, virtual_path: skills/a, resolved_commit: {pinned}}}\n"
    write_files(user.project, {"apm.yml": manifest, "apm.lock.yaml": lock, ".claude/skills/a/SKILL.md": skill_md("a")})
    redirect(user, kit.host, "https://github.com/")
    warnings = user.swpm("import").stderr
    assert all(word in warnings for word in ("unheard-of", "review.prompt.md", "MCP"))
    assert sorted(snapshot(user.project / ".claude/skills")) == ["a/SKILL.md", "d/SKILL.md"]
    user.swpm("update")
    assert (user.project / ".claude/skills/a/later.txt").exists()


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({}, "no `skills-lock.json` or `apm.yml`"),
        ({"skills-lock.json": '{"version": 4, "skills": {}}'}, "version 4"),
        ({"skills-lock.json": '{"version": 1,\n<<<<<<< HEAD\n'}, "line 2"),
        ({"skills-lock.json": '{"version": 1, "skills": {}}'}, "no skill to import"),
        ({"apm.yml": "dependencies: [a/b]\n"}, "under `apm:`"),
        ({"apm.yml": "", "apm.lock.yaml": "lockfile_version: '3'\n"}, "version 3"),
    ],
)
def test_what_cannot_be_imported_is_named(user, files, says):
    write_files(user.project, files)
    assert says in user.swpm("import", status=1).stderr
    assert sorted(snapshot(user.project)) == sorted(files)


@pytest.mark.unsanitized
def test_what_the_real_skills_program_installed(user):
    peer = tools.npm_modules("skills@1.5.18") / ".bin" / "skills"
    repo = Repo(user, FILES)
    env = {"DISABLE_TELEMETRY": 1, "DO_NOT_TRACK": 1, "GIT_ALLOW_PROTOCOL": "file", "PATH": os.environ["PATH"]}
    user.run(peer, "add", repo.url, "--skill", "a", "--agent", "claude-code", "cursor", "--yes", env=env)
    repo.commit({"skills/a/about.md": "3"})
    user.swpm("import")
    assert installed(user) == ["a"]
    assert_taken_over(user, repo)


@pytest.mark.parametrize(
    "files", [{"skills-lock.json": '{"version": 4}'}, {"apm.yml": "", "apm.lock.yaml": "lockfile_version: 3"}]
)
def test_a_newer_lock_is_refused_as_one(user, files):
    write_files(user.project, files)
    assert user.swpm("import", "--json", status=1).json["error"]["code"] == "newer_format"
