"""Finding and choosing skills in a repository, and what is said of those left behind."""

import json
import os
import pty
import select
import shlex
import termios

import pytest

from support.repos import Repo, installed, skill_md, skills
from support.user import write_files


def test_without_a_terminal_the_choice_is_a_flag(user):
    repo = Repo(user, skills("alpha", "beta"))
    refusal = user.swpm("install", repo.url, status=2).stderr
    assert "alpha, beta" in refusal and "--skill" in refusal and "--all" in refusal
    assert user.swpm("install", repo.url, "--json", status=2).json["error"]["skills"] == ["alpha", "beta"]
    assert "did you mean `alpha`" in user.swpm("install", repo.url, "--skill", "alpah", status=1).stderr


@pytest.mark.parametrize("from_git", [True, False])
def test_every_dialect_and_layout_is_found_and_nothing_else(user, from_git):
    registry = {"skills": [{"name": "plain", "description": "Told by the registry."}]}
    repo = Repo(
        user,
        {
            "skills/.curated/hidden-folder/SKILL.md": skill_md("hidden-folder"),
            "plugins/p/skills/outer/SKILL.md": skill_md("outer"),
            "plugins/p/skills/outer/inner/skill.md": skill_md("inner"),
            "bundles/finance/ledger/manifest.yaml": "name: finance/ledger\n",
            "bundles/finance/ledger/skill.py": "",
            "data/manifest.yaml": "name: table\ndescription: Data alone.\n",
            "third/registry.json": json.dumps(registry),
            "third/plain/SKILL.md": "# Plain\n",
            "third/plain/main.py": "",
            "skills/secret/SKILL.md": "---\nname: secret\ndescription: x\nmetadata: {internal: true}\n---\n",
            "deploy/manifest.yaml": "apiVersion: v1\nkind: Pod\n",
            "tools/skill.py": "",
            "node_modules/x/SKILL.md": skill_md("x"),
        },
    )
    source = repo.url if from_git else repo.folder
    user.swpm("install", source, "--all")
    assert installed(user) == ["finance/ledger", "hidden-folder", "inner", "outer", "plain", "table"]
    descriptions = {skill["name"]: skill["description"] for skill in user.swpm("list", "--json").json}
    assert descriptions["plain"] == "Told by the registry."
    user.swpm("install", source, "--skill", "secret")
    assert "secret" in installed(user)


def test_a_source_that_is_a_skill_means_that_skill(user):
    repo = Repo(user, {"SKILL.md": "# Tools\n\nNameless.\n", "examples/demo/SKILL.md": skill_md("demo")})
    user.swpm("install", repo.url)
    assert installed(user) == ["tools"]


def test_a_repository_without_skills_says_what_one_is(user):
    refusal = user.swpm("install", Repo(user, {"README.md": "x"}).url, status=1).stderr
    assert "found no skill" in refusal and "SKILL.md" in refusal


def test_a_short_name_must_be_unambiguous(user):
    manifests = {f"{scope}/manifest.yaml": f"name: {scope}/report\ndescription: x\n" for scope in ("sales", "legal")}
    repo = Repo(user, manifests)
    assert "`legal/report` or `sales/report`" in user.swpm("install", repo.url, "--skill", "report", status=2).stderr
    user.swpm("install", repo.url, "--skill", "Sales/Report")
    assert installed(user) == ["sales/report"]


@pytest.mark.parametrize("choice", [["{url}", "--skill", "plan"], ["{url}/tree/main/skills/plan"]])
def test_siblings_that_were_left_out_come_with_a_command_that_adds_them(user, choice):
    text = "Use kit:review, then run-tests. See ../ship/SKILL.md. Attach a pdf, or run-tests-twice.\n"
    files = {**skills("review", "run-tests", "ship", "pdf"), "skills/plan/SKILL.md": skill_md("plan", text)}
    repo = Repo(user, files)
    warning = user.swpm("install", *(word.format(url=repo.url) for word in choice)).stderr
    assert "`plan` refers to `review`, `run-tests`, `ship`, which" in warning
    user.run(*shlex.split(warning.partition("run `")[2].partition("`")[0]))
    assert installed(user) == ["plan", "review", "run-tests", "ship"]
    assert "refers to" not in user.swpm("install", repo.url, "--skill", "plan").stderr


def test_needs_that_only_a_plugin_meets_are_named(user):
    files = {
        **skills("free"),
        "kit/.claude-plugin/plugin.json": "{}",
        "kit/hooks/hooks.json": "{}",
        "kit/skills/a/SKILL.md": skill_md("a"),
        "kit/skills/a/run.sh": '#!/bin/sh\n"$CLAUDE_PLUGIN_ROOT/tool"\n',
    }
    repo = Repo(user, files)
    assert "warning" not in user.swpm("install", repo.url, "--skill", "free").stderr
    warnings = user.swpm("install", repo.url, "--skill", "a").stderr
    assert "CLAUDE_PLUGIN_ROOT in `run.sh`" in warnings and "kit/hooks/hooks.json" in warnings


def pick(user, source, keys):
    """Runs an install on a terminal. Returns its status and what it showed."""
    ours, theirs = pty.openpty()
    before = termios.tcgetattr(theirs)
    process = user.start("swpm", "install", source, stdin=theirs, stdout=theirs, stderr=theirs)
    shown = b""
    while b"Filter:" not in shown:
        assert select.select([ours], [], [], 60)[0], shown
        shown += os.read(ours, 65536)
    os.write(ours, keys)
    while process.poll() is None or select.select([ours], [], [], 0)[0]:
        if select.select([ours], [], [], 0.02)[0]:
            shown += os.read(ours, 65536)
    assert termios.tcgetattr(theirs) == before
    os.close(ours)
    os.close(theirs)
    return process.returncode, shown


@pytest.mark.parametrize(
    ("keys", "status", "names"),
    [
        (b" \x1b[B\x1b[B \r", 0, ["alpha", "gamma"]),
        (b"\x1b[A\r", 0, ["gamma"]),
        (b"BETx\r\x7f\r", 0, ["beta"]),
        (b"\x01\r", 0, ["alpha", "beta", "gamma"]),
        (b" \x03", 1, []),
        (b" \x1b", 1, []),
    ],
)
def test_a_person_picks_on_a_terminal(user, keys, status, names):
    noisy = '---\nname: gamma\ndescription: "Sets \\e]0;the title\\a"\n---\n'
    source = write_files(user.folder / "source", {**skills("alpha", "beta"), "gamma/SKILL.md": noisy})
    actual, shown = pick(user, source, keys)
    assert (actual, installed(user)) == (status, names)
    assert b"Does the work of beta." in shown and b"\x1b]0;" not in shown


def test_a_manifest_with_the_short_suffix_is_found(user):
    repo = Repo(user, {**skills("a"), "data/b/manifest.yml": "name: b\ndescription: Holds tables.\n"})
    user.swpm("install", repo.url, "--all")
    assert installed(user) == ["a", "b"]
