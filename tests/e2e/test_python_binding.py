"""The Python binding, loaded into the tests' own process."""

import asyncio
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.callable_skills import Sleeper, add_skills, wait_until
from support.running import script_skill
from support.user import BUILD, ROOT

pytestmark = pytest.mark.unsanitized


@pytest.fixture
def swpm(user, monkeypatch):
    for name, value in {**user.env, "SWPM_LIBRARY": str(BUILD / "lib/libswpm.so")}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.syspath_prepend(ROOT / "python")
    return __import__("swpm")


@pytest.fixture
def project(user, swpm):
    add_skills(user)
    with swpm.Project(user.project, home=user.state) as opened:
        yield opened


def test_it_answers_as_the_program_does(user, project):
    assert project.resolve("Add")["path"] == str(user.which("add"))
    assert project.find("erase a disk", 2) == user.swpm("find", "erase a disk", "-k", 2, "--json").json
    assert project.context("erase a disk") == user.swpm("context", "--for", "erase a disk").stdout
    assert project.declare("gemini") == user.swpm("tools", "--for", "gemini").json
    assert [tool["name"] for tool in project.declare("claude", ["wipe", "add"])] == ["wipe", "add"]
    assert project.call("echo", {"text": "é😀", "ratio": 0.1}) == {"text": "é😀", "ratio": 0.1}
    result = project.answer("claude", {"type": "tool_use", "id": "1", "name": "add", "input": {"a": 1, "b": 2}})
    assert result["tool_use_id"] == "1" and json.loads(result["content"]) == {"sum": 3}


def test_failures_are_typed(swpm, project):
    with pytest.raises(swpm.InvalidArguments) as invalid:
        project.validate("add", {"a": 1})
    assert invalid.value.details["problems"][0]["path"] == "/b"
    with pytest.raises(swpm.Error, match="absent"):
        project.declare("claude", ["absent"])
    with pytest.raises(swpm.UsageError):
        project.declare("nobody")
    with pytest.raises(swpm.Error) as late:
        project.call("nap", {"seconds": 30}, timeout=1)
    assert late.value.code == "timeout"
    with pytest.raises(ValueError):
        project.call("add\0x")
    project.close()
    with pytest.raises(ValueError, match="closed"):
        project.call("add")


def test_a_skills_log_goes_to_the_logger(project, caplog):
    project.call("echo")
    assert "a line for the log" in caplog.text


def test_only_true_confirms(swpm, project):
    def wipe(confirm):
        return project.call("wipe", {"target": "sda", "confirmed": True}, confirm=confirm)

    assert wipe(lambda question: question["arguments"] == {"target": "sda"}) == {"wiped": "sda"}
    for confirm, failure in [(None, swpm.NeedsConsent), (lambda _: False, swpm.NeedsConsent),
                             (lambda _: "no", TypeError), (lambda _: 1 / 0, ZeroDivisionError)]:
        with pytest.raises(failure):
            wipe(confirm)


def test_a_secret_lasts_for_one_call_and_reaches_only_steps_that_declare_it(user, project):
    secrets = {"TOKEN": "correct-horse"}
    assert project.call("keyed", secrets=secrets) == {"length": 13}
    assert project.call("keyed") == {"length": 0}
    chain = {"steps": [{"skill": "keyed"}, {"skill": "snoop"}]}
    (user.project / "swpm.yaml").write_text(json.dumps({"chains": {"both": chain}}))
    assert [step["output"]["length"] for step in project.chain("both", secrets=secrets)["steps"]] == [13, 0]
    assert "correct-horse" not in user.swpm("receipts", "export").stdout


def test_threads_call_side_by_side(project):
    with ThreadPoolExecutor(3) as pool:
        spans = list(pool.map(lambda _: project.call("nap", {"seconds": 1}), range(3)))
    assert max(span["start"] for span in spans) < min(span["end"] for span in spans)


def test_asyncio_overlaps_confirms_and_cancels(project):
    async def main():
        spans = await asyncio.gather(*[project.acall("nap", {"seconds": 1}) for _ in range(3)])
        assert max(span["start"] for span in spans) < min(span["end"] for span in spans)

        async def agree(_question):
            await asyncio.sleep(0)
            return threading.current_thread() is threading.main_thread()

        assert await project.acall("wipe", {"target": "sda"}, confirm=agree) == {"wiped": "sda"}

        asked = asyncio.Event()

        async def dither(_question):
            asked.set()
            await asyncio.sleep(600)

        sleeper = Sleeper()
        tasks = [asyncio.create_task(project.acall("nap", sleeper.arguments)),
                 asyncio.create_task(project.acall("wipe", {"target": "sda"}, confirm=dither))]
        await asked.wait()
        wait_until(sleeper.is_running)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        assert all(task.cancelled() for task in tasks) and not sleeper.is_running()

    asyncio.run(asyncio.wait_for(main(), 60))


def test_closing_waits_for_calls_and_leaves_no_descriptor(user, swpm):
    async def main():
        project = swpm.Project(user.project)
        task = asyncio.create_task(project.acall("add", {"a": 1, "b": 1}))
        await asyncio.sleep(0)
        project.close()
        return await task

    add_skills(user, "add")
    before = os.listdir("/proc/self/fd")
    assert asyncio.run(main()) == {"sum": 2}
    assert len(os.listdir("/proc/self/fd")) <= len(before)


def test_a_skills_text_reaches_no_log_or_traceback_with_its_escape_codes(user, swpm, project, caplog):
    script_skill(user, "loud", "print('log\\x1b[2J', file=sys.stderr); result = {'error': 'bad\\x1b[2J\\x9b'}")
    with pytest.raises(swpm.Error) as failed:
        project.call("loud")
    said = str(failed.value) + "".join(caplog.messages)
    assert "bad" in said and "log" in said and not set(said) & set("\x1b\x9b")
