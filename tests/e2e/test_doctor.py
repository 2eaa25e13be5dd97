"""swpm doctor explains a project, and each fix that it gives works."""

import os
import re

import pytest
from support.user import snapshot, write_files, write_skill


@pytest.fixture
def project(user):
    user.new_registry()
    user.publish("pdf")
    user.swpm("install", "pdf", "--agent", "claude-code")
    return user.project


def problems(user, status=0, **options):
    return {
        problem["kind"]: problem for problem in user.swpm("doctor", "--json", status=status, **options).json["problems"]
    }


def test_it_explains_tiers_shadows_and_each_agents_view(user, project):
    write_skill(project / "skills/notes")
    write_skill(user.folder / "shared/notes", description="Another.")
    write_skill(project / ".claude/skills/by-hand")
    before, search = snapshot(project), {"SWPM_PATH": user.folder / "shared"}
    report = user.swpm("doctor", "--json", env=search).json
    tiers = [(tier["tier"], tier["skills"]) for tier in report["tiers"]]
    assert tiers[:4] == [("project", ["notes"]), ("project", ["pdf"]), ("external", ["notes"]), ("external", [])]
    assert [(shadow["name"], shadow["takeover"]) for shadow in report["shadows"]] == [("notes", False)]
    assert [(view["agents"], view["managed"], view["unmanaged"]) for view in report["agents"]] == [
        (["claude-code"], ["pdf"], ["by-hand"])
    ]
    assert "notes: skills/notes hides" in user.swpm("doctor", env=search).stdout
    assert report["problems"] == [] and snapshot(project) == before


def ask_for_more(user):
    user.publish("csv")
    (user.project / "swpm.yaml").write_text(
        (user.project / "swpm.yaml").read_text().replace("skills:\n", "skills:\n  csv: '1'\n")
    )


@pytest.mark.parametrize(
    "kind, status, damage",
    [
        ("missing", 1, lambda user: (user.project / ".claude/skills/pdf/SKILL.md").unlink()),
        ("edited", 1, lambda user: (user.which("pdf") / "SKILL.md").write_text("mine")),
        ("takeover", 1, lambda user: write_skill(user.project / "skills/pdf", description="Mine.")),
        ("lock-outdated", 1, ask_for_more),
        ("key-exposed", 0, lambda user: os.chmod(user.swpm("key", "list", "--json").json[0]["path"], 0o644)),
        (
            "user-copy-wins",
            0,
            lambda user: user.swpm("install", "--global", "--agent", "claude-code", write_skill(user.folder / "pdf")),
        ),
    ],
)
def test_each_problem_has_a_fix_that_works(user, project, kind, status, damage):
    damage(user)
    command = re.findall(r"`((?:swpm|chmod) [^`]+)`", problems(user, status)[kind]["fix"])[-1]
    user.run("sh", "-c", command)
    assert problems(user) == {}


def test_it_goes_on_past_files_that_cannot_be_read(user, project):
    write_files(project, {"swpm.lock": "<<<<<<< HEAD\n", "swpm.yaml": "a: [\n"})
    report = user.swpm("doctor", "--json", status=1, env={"SWPM_PATH": "/no/such/folder"}).json
    messages = "\n".join(problem["message"] for problem in report["problems"])
    assert "merge conflict" in messages and messages.count("swpm.yaml") == 1 and "SWPM_PATH" in messages
    assert report["tiers"][1]["skills"] == ["pdf"]


def test_it_looks_for_the_python_that_skills_run_under(user):
    user.swpm("install", write_skill(user.folder / "script", entry="main.py", files={"main.py": ""}))
    for python, missing in [("/usr/bin/python3", False), ("/no/such/python", True)]:
        report = user.swpm("doctor", "--json", env={"SWPM_PYTHON": python}).json
        assert ("missing-program" in {problem["kind"] for problem in report["problems"]}) == missing
