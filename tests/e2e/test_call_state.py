"""What calls keep with the user: each format's version, and what damage does to it."""

import json
import struct

import pytest
from support.running import call, class_skill, failure, shell_skill
from support.user import write_files, write_skill


@pytest.mark.parametrize("length", [8, 272, 400])
def test_a_newer_task_is_refused_whatever_its_length_and_age(user, length):
    shell_skill(user, "echo", "cat")
    call(user, "echo", {}, "--task", "t")
    (path,) = user.state.glob("cache/tasks/*")
    newer = struct.pack("I", 2).ljust(length, b"\0")
    path.write_bytes(newer)
    error = failure(user, "echo", {}, "--task", "t")
    assert error["code"] == "newer_format" and str(path) in error["message"] and path.read_bytes() == newer


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_a_newer_overlay_is_refused(user, flags):
    class_skill(user, "plain", "return {}")
    call(user, "plain")
    (path,) = user.state.glob("skill-state/*/overlay/record.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    error = failure(user, "plain", {}, *flags)
    assert error["code"] == "newer_format" and str(path) in error["message"]


@pytest.mark.parametrize("level", ["state", "site"])
def test_a_newer_configuration_is_refused(user, level):
    shell_skill(user, "echo", "cat")
    folder = write_files(getattr(user, level), {"config.yaml": "version: 2\n"})
    error = failure(user, "echo")
    assert error["code"] == "newer_format" and str(folder / "config.yaml") in error["message"]


def test_an_overlay_that_a_power_cut_left_empty_is_made_again(user):
    body = "return open(os.path.dirname(__file__) + '/rules.txt').read()"
    class_skill(user, "ruled", body, files={"rules.txt": "shipped"})
    call(user, "ruled")
    for path in user.state.glob("skill-state/*/overlay/**/*.*"):
        path.chmod(0o600)
        path.write_bytes(b"")
    assert call(user, "ruled").json == "shipped"


@pytest.mark.parametrize("text", ['{"version": 1}', "[]", "{"])
def test_damaged_consents_are_named_and_never_pass_for_given(user, text):
    write_skill(user.project / "skills/pid-step")
    write_files(user.state, {"consents.json": text})
    error = user.swpm("allow", "pid-step", "--json", status=1).json["error"]
    assert "consents.json" in error["message"] and "delete it" in error["hint"]
    assert (user.state / "consents.json").read_text() == text


def test_limits_are_read_as_people_write_them(user):
    shell_skill(user, "echo", "cat")
    write_files(user.state, {"config.yaml": "\ufeffrun:\r\n  Calls_Per_Task: 1\r\n"})
    call(user, "echo", {}, "--task", "t")
    assert failure(user, "echo", {}, "--task", "t", status=3)["code"] == "task_limit"
