"""What every command shares, and the slips of the hand that the install-side commands must not act on."""

import os
import pty
import signal
import termios

import pytest
from support.user import snapshot, write_skill


@pytest.fixture
def project(user):
    user.swpm("install", write_skill(user.folder / "pdf"), "--agent", "cursor")
    return user.project


def test_the_first_steps_of_the_help_work(user):
    help_text = user.swpm().stdout
    steps = [line.split() for line in help_text.split("\nExamples:\n")[1].splitlines() if line.startswith("  swpm ")]
    assert len(steps) == 3
    for step in steps:
        user.run(*step)
    assert user.swpm("version").stdout == user.swpm("--version").stdout


def test_a_usage_error_is_json_only_when_that_was_a_flag(user):
    assert user.swpm("list", "--wrong", "--json", status=2).json["error"]["code"] == "usage"
    assert user.swpm("list", "--", "--json", status=2).stdout == ""


@pytest.mark.parametrize("command", ["install", "update", "outdated", "remove pdf", "remove --agent cursor"])
def test_a_lost_project_file_removes_nothing(user, project, command):
    (project / "swpm.yaml").unlink()
    before = snapshot(project)
    assert user.swpm(*command.split(), "--json", status=1).json["error"]["code"] == "no_project"
    assert snapshot(project) == before


@pytest.mark.parametrize("agent", ["", ","])
def test_an_empty_agent_is_not_every_agent(user, project, agent):
    assert "`--agent` is empty" in user.swpm("remove", "pdf", "--agent", agent, status=2).stderr
    user.which("pdf")


def test_an_update_to_a_range_is_pointed_to_install(user, project):
    assert "`swpm install 'pdf@>=2'`" in user.swpm("update", "pdf@>=2", status=2).stderr


def test_a_project_above_the_working_folder_is_named(user, project):
    (project / "repository").mkdir()
    said = user.swpm("install", write_skill(user.folder / "csv"), cwd=project / "repository").stderr
    assert f"the project is `{project}`" in said
    assert "the project is" not in user.swpm("remove", "csv").stderr


def test_quiet_does_not_hide_what_an_update_newly_asks_for(user, project):
    write_skill(user.folder / "pdf", permissions={"network": True})
    assert user.swpm("update", "--quiet").stderr == "warning: pdf: new permission: `network`\n"


def test_a_skills_text_cannot_add_a_line_of_its_own_to_a_warning(user):
    write_skill(user.project / "skills/a\nerror: forged", "loud", files={"SKILL.md": "---\n: [\n---\n"})
    said = user.swpm("list").stderr
    assert "error: forged" in said and "\nerror: forged" not in said


def test_ctrl_c_at_a_passphrase_leaves_the_terminal_echoing(user):
    ours, theirs = pty.openpty()
    process = user.start("setsid", "--ctty", "swpm", "key", "new", "main", stdin=theirs, stdout=theirs, stderr=theirs)
    assert b"assphrase" in os.read(ours, 4096)
    os.write(ours, b"ses\x03")
    assert process.wait(timeout=60) in (1, -signal.SIGINT)
    assert termios.tcgetattr(theirs)[3] & termios.ECHO and user.swpm("key", "list", "--json").json == []
    os.close(ours)
    os.close(theirs)
