"""`swpm test`, and real Skillware bundles under it."""

import pytest

from support.running import call, class_skill, failure, shell_skill
from support.user import snapshot

TESTS = """
import os, pytest
from .skill import Skill

def test_passes(mocker):
    mocker.patch("skills.sample.skill.Skill.execute", return_value=1)
    assert Skill().execute({}) == 1

def test_is_confined():
    with pytest.raises(PermissionError):
        os.listdir(os.environ["SWPM_SKILL_DIR"] + "/..")

def test_fails():
    assert Skill().execute({"a": 1}) == {"a": 2}

def test_lacks_a_package():
    import no_such_package

@pytest.mark.skip
def test_is_skipped():
    pass
"""


def outcomes(report):
    return [test["outcome"] for test in report["tests"]]


def test_examples_are_matched_as_subsets(user):
    folder = shell_skill(user, "echo", "cat", parameters={"n": {"type": "number"}}, examples=[
        {"arguments": {"n": 1, "more": [{"a": 1, "b": 2}]}, "result": {"n": 1.0, "more": [{"a": 1}]}},
        {"arguments": {"error": "shown"}, "result": {"error": "shown"}},
        {"arguments": {"more": [{"a": 1}]}, "result": {"more": [{"a": 2}]}},
        {"arguments": {"n": "one"}},
        {"arguments": {"error": "unexpected"}},
    ])
    assert outcomes(user.swpm("test", "echo", "--json", status=1).json) == ["passed"] * 2 + ["failed"] * 3
    assert "`result.more[0].a` should be 2, and is 1" in user.swpm("test", cwd=folder, status=1).stdout


def test_tests_have_no_grants_and_keep_no_state(user):
    shell_skill(user, "count", 'echo >> ~/n; echo "[$(wc -l < ~/n), \\"$MODE\\"]"',
                examples=[{"arguments": {}, "result": [1, ""]}] * 2)
    user.swpm("grant", "count", "--env", "MODE=granted")
    assert call(user, "count").json == [1, "granted"]
    assert outcomes(user.swpm("test", "count", "--json").json) == ["passed"] * 2


def test_python_tests_run_in_the_sandbox(user):
    folder = class_skill(user, "sample", "return arguments", files={"test_skill.py": TESTS})
    (user.project / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option\n")
    before = snapshot(folder)
    report = user.swpm("test", folder, "--json", status=1).json
    assert outcomes(report) == ["passed", "passed", "failed", "cannot_start", "skipped"]
    assert "{'a': 2}" in report["tests"][2]["detail"] and snapshot(folder) == before


def test_a_failing_test_stops_publishing_and_one_that_cannot_start_does_not(user):
    user.ensure_key()
    failing = shell_skill(user, "failing", "cat", version="1.0.0", examples=[{"arguments": {}, "result": {"a": 1}}])
    assert "`result.a`" in user.swpm("publish", failing, status=1).stderr
    lacking = class_skill(user, "lacking", "return 1", files={"test_skill.py": "import no_such_package"})
    assert "no_such_package" in user.swpm("publish", lacking).stderr


@pytest.fixture
def skillware(user, real_repos):
    user.env["SWPM_PATH"] = str(real_repos / "skillware/skills")
    return user


@pytest.mark.slow
def test_skillware_bundles_pass_their_own_tests(skillware):
    names = [skill["name"] for skill in skillware.swpm("list", "--json").json if skill["tier"] == "external"]
    reports = [skillware.swpm("test", name, "--json", status=None).json for name in names]
    assert [test for report in reports for test in report["tests"] if test["outcome"] == "failed"] == []
    whole = [report for report in reports if not report["cannot_start"]]
    assert len(whole) >= 13 and sum(report["passed"] for report in whole) >= 187


def test_token_limiter_runs_unchanged(skillware):
    arguments = {"task_id": "t1", "current_token_count": 900, "max_allowed_tokens": 1000}
    assert call(skillware, "monitoring/token_limiter", arguments).json["action"] == "WARN"


def test_gmail_handler_cannot_be_confirmed_by_the_model_and_keeps_its_address_book(skillware, real_repos):
    before = snapshot(real_repos / "skillware/skills/office/gmail_handler")
    skillware.env["GMAIL_APP_PASSWORD"] = "not a real one"
    skillware.swpm("grant", "gmail-handler", "--env", "GMAIL_ADDRESS=me@example.org", "--secret", "GMAIL_APP_PASSWORD")
    mail = {"action": "send", "to": ["you@example.org"], "subject": "Hello", "body_plain": "Text", "confirmed": True}
    assert failure(skillware, "gmail-handler", mail, "--dry-run", status=5)["code"] == "needs_confirmation"
    assert call(skillware, "gmail-handler", mail, "--confirm", "--dry-run").json["dry_run"] is True

    def add(name, *flags):
        contact = {"entry": {"contact_id": name, "display_name": name, "emails": [f"{name}@example.org"]}}
        call(skillware, "gmail-handler", {"action": "update_addressbook", "operation": "upsert", **contact}, *flags)
        found = call(skillware, "gmail-handler", {"action": "resolve_recipients", "query": [name]})
        return f"{name}@example.org" in found.stdout

    assert add("kept") and not add("tried", "--dry-run")
    assert snapshot(real_repos / "skillware/skills/office/gmail_handler") == before
