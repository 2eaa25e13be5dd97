"""After a pull has moved swpm.lock, nothing goes on with what was installed before."""

import shutil

import pytest
from support.callable_skills import skill_options
from support.mcp import Mcp, error_of
from support.running import call, failure
from support.user import write_files, write_skill

FILES = ("swpm.yaml", "swpm.lock")


@pytest.fixture
def pull(user):
    """`echo` 1.0.0 and `count` are installed. Calling this brings files that pin `echo` 2.0.0 and `add`."""
    for name in ("echo", "count", "add"):
        user.publish(name, **skill_options(name))
    user.publish("echo", "2.0.0", **skill_options("echo"))
    other = write_files(user.folder / "other", {"swpm.yaml": ""})
    user.swpm("install", "echo@2", "add", cwd=other)
    user.swpm("install", "echo@1", "count")
    return lambda: [shutil.copy(other / name, user.project / name) for name in FILES]


def test_an_old_or_dropped_skill_neither_runs_nor_is_offered_until_the_install(user, pull):
    pull()
    for name, cause in [("echo", "pins 2.0.0"), ("count", "no longer lists it")]:
        error = failure(user, name, status=3)
        assert (error["code"], error["hint"]) == ("not_as_locked", "run `swpm install`") and cause in error["message"]
    context = user.swpm("context", "--json")
    assert not {"echo", "count"} & set(context.json["skills"])
    assert "1 skill that is not installed" in context.stderr
    user.swpm("install")
    assert call(user, "echo", {"a": 1}).json == {"a": 1}


def test_a_running_server_notices(user, pull):
    with Mcp(user) as mcp:
        assert mcp.call("echo", a=1)["structuredContent"] == {"a": 1}
        pull()
        assert error_of(mcp.call("echo", a=1))["code"] == "not_as_locked"


def test_an_edit_that_moves_no_pin_changes_nothing_and_a_conflict_stops_the_call(user, pull):
    for name in FILES:
        (user.project / name).write_bytes(b"# A comment.\r\n" + (user.project / name).read_bytes())
    assert call(user, "count").stderr == ""
    (user.project / "swpm.lock").write_text("<<<<<<< HEAD\n")
    assert "merge conflict" in failure(user, "count", status=3)["message"]


def test_in_a_fresh_clone_a_lower_tier_does_not_stand_in_for_a_pin(user, pull):
    external = write_skill(user.folder / "external/echo", **skill_options("count")).parent
    shutil.rmtree(user.project / ".swpm")
    assert failure(user, "echo", status=3, env={"SWPM_PATH": external})["code"] == "not_as_locked"
    fixes = {problem["fix"] for problem in user.swpm("doctor", "--json", status=1).json["problems"]}
    assert fixes == {"run `swpm install`"}
