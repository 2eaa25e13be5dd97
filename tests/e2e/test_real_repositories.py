"""Public collections of skills, and files as people save them, installed from git."""

import hashlib
import shutil

import pytest
import yaml

from support.repos import Repo, installed, skill_md
from support.user import snapshot


def committed_files(user, repository):
    """From git's own listing: each path with its mode and blob id."""
    rows = user.git("ls-tree", "-rz", "HEAD", cwd=repository).stdout.split("\0")[:-1]
    return {path: tuple(about.split()[::2]) for about, path in (row.split("\t", 1) for row in rows)}


def as_git_sees(folder):
    return {
        path: ("100755" if executable else "100644", hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest())
        for path, (data, executable) in snapshot(folder).items()
    }


@pytest.mark.parametrize(
    "name",
    ["superpowers", *(pytest.param(name, marks=pytest.mark.slow) for name in ("skills", "awesome-copilot"))],
)
def test_every_skill_arrives_as_committed_and_reads_as_yaml_does(user, real_repos, name):
    # Committed afresh, since a copy of a repository may lack its largest objects.
    repository = shutil.copytree(real_repos / name, user.folder / name, True, shutil.ignore_patterns(".git"))
    for command in (["init", "-q"], ["add", "-f", "."], ["commit", "-qm", "Copy"]):
        user.git("-c", "core.compression=0", "-c", "gc.auto=0", *command, cwd=repository)
    user.swpm("install", f"file://{repository}", "--all", "--agent", "claude-code")
    listed = {skill["name"]: skill for skill in user.swpm("list", "--json").json if skill["tier"] == "project"}
    files = committed_files(user, repository)
    folders = [path.removesuffix("SKILL.md") for path in files if path.endswith("/SKILL.md")]
    assert len(listed) == len(folders) >= 14
    for folder in folders:
        text = user.git("cat-file", "blob", f"HEAD:{folder}SKILL.md", cwd=repository).stdout
        header = next(yaml.safe_load_all(text[: text.index("\n---", 3) + 1]))
        skill = listed[header["name"]]
        assert skill["description"] == header["description"], folder
        expected = {path.removeprefix(folder): about for path, about in files.items() if path.startswith(folder)}
        assert as_git_sees(skill["path"]) == expected, folder
        assert as_git_sees(user.project / ".claude/skills" / header["name"]) == expected, folder


RESAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "bom-crlf-no-last-newline": lambda text: text.rstrip("\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("resave", RESAVED.values(), ids=RESAVED)
def test_files_as_people_save_them_read_the_same(new_user, resave):
    user = new_user("Ünï 用户")
    files = {
        "my skills/技能/SKILL.md": resave("---\nname: a\ndescription: 翻译 — перевод\n---\n# a\n"),
        "my skills/技能/参考 notes.txt": "1\r\n",
        "b dir/manifest.yaml": resave("name: b\nversion: 1.10\ndescription: |\n  Two\n  lines\n"),
        "other/SKILL.md": skill_md("other"),
    }
    repo = Repo(user, files, name="my repo")
    user.swpm("install", repo.url, "--skill", "a", "--skill", "b")
    listed = {skill["name"]: skill for skill in user.swpm("list", "--json").json}
    assert listed["a"]["description"] == "翻译 — перевод"
    assert (listed["b"]["version"], listed["b"]["description"].strip()) == ("1.10.0", "Two\nlines")

    for path in (user.project / "swpm.yaml", user.project / "swpm.lock"):
        path.write_bytes(resave(path.read_text()))
    shutil.rmtree(user.project / ".swpm")
    shutil.rmtree(user.state / "cache")
    before = snapshot(user.project)
    user.swpm("install", "--frozen")
    assert snapshot(user.project, ignore=[".swpm"]) == before
    assert installed(user) == ["a", "b"]
    assert snapshot(user.which("a")) == snapshot(repo.folder / "my skills/技能")
