"""`swpm run`: kinds of entry, arguments, results, gates and state."""

import json
import os
import pty
import py_compile
import subprocess

import pytest

from support.running import (call, calls_in_one_process, class_skill, class_source, failure, receipts, script_skill,
                             shell_skill)
from support.user import snapshot, write_files, write_skill

ADD = {"type": "object", "properties": {"count": {"type": "integer"}, "day": {"type": "string", "format": "date"}},
       "required": ["count"], "additionalProperties": False}


def test_every_kind_of_entry_gets_its_arguments(user):
    class_skill(user, "plain", "return arguments")
    class_skill(user, "waits", "import asyncio; await asyncio.sleep(0); return arguments", method="async def aexecute")
    script_skill(user, "script", "import helper; result = helper.same(arguments)", {"helper.py": "same = dict"})
    shell_skill(user, "shell", "cat")
    write_skill(user.project / "skills/bang", entry="x/go", files={"x/go": "#!/usr/bin/env python3\nprint(input())"})
    arguments = {"text": "żółć \"$(x)\"\n" * 20000, "number": 0.1}
    for name in ("plain", "waits", "script", "shell", "bang"):
        assert user.swpm("run", name, "--args", "-", input=json.dumps(arguments)).json == arguments


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_arguments_come_from_a_file_however_it_was_saved(user, encoding):
    shell_skill(user, "echo", "cat")
    (user.project / "a.json").write_bytes('{\r\n"name": "Zoë"\r\n}\r\n'.encode(encoding))
    assert user.swpm("run", "echo", "--args", "@a.json").json == {"name": "Zoë"}


def test_a_call_that_is_refused_leaves_no_temporary_folder_and_names_one_it_cannot_make(user):
    shell_skill(user, "add", "cat", parameters=ADD)
    failure(user, "add", {"count": "one"}, status=4)
    (user.folder / "tmp").rmdir()
    assert "cannot make the temporary folder" in failure(user, "add", {"count": 1})["message"]


def test_bad_arguments_never_reach_the_skill(user):
    shell_skill(user, "add", "cat", parameters=ADD)
    error = failure(user, "add", {"cuont": 1, "day": "2027-02-30"}, status=4)
    assert len(error["problems"]) >= 2 and "count" in error["message"] and "date" in error["message"]
    user.swpm("run", "add", "--args", "[1]", status=4)
    assert "not JSON" in user.swpm("run", "add", "--args", "{count: 1}", status=2).stderr
    call(user, "add", {"count": "1"}, "--check", status=4)
    assert call(user, "add", {"count": 1}, "--check").json == {"valid": True}
    assert [r["outcome"] for r in receipts(user)] == ["invalid_arguments"] * 2


def test_what_cannot_run_says_why(user):
    write_skill(user.project / "skills/prose")
    write_skill(user.project / "skills/windows", entry="run", files={"run": "#!/bin/sh\r\ncat\r\n"})
    write_skill(user.project / "skills/mode", entry="run", files={"run": "cat"})
    write_skill(user.project / "skills/lost", entry="run", files={"run": "#!/no/such/interpreter\n"})
    shell_skill(user, "needy", "cat", dependencies={"absent": "*"})
    for name, cause in [("prose", "no code"), ("windows", "LF"), ("mode", "chmod +x"), ("lost", "#!"),
                        ("needy", "swpm install absent"), ("prosee", "`prose`")]:
        assert cause in call(user, name, status=1).stderr
    assert not os.listdir(user.folder / "tmp")


@pytest.mark.parametrize("output, result", [
    ('loading\n{"a": 1}\n', {"a": 1}),
    ('{"debug": 1}\n{\n "a": [\n  {"b": 1}\n ]\n}\n[info] done\n', {"a": [{"b": 1}]}),
    ('"text"', "text"),
    ('{"debug": 1}\n{"a": NaN}\n', None),
    ('log\n[\n{"a": 1},\n{"a": 2}\n', None),
    ("", None),
])
def test_stray_output_is_kept_from_the_result(user, output, result):
    write_skill(user.project / "skills/noisy", entry="run", files={"run": '#!/bin/sh\ncat "$0.out"', "run.out": output})
    if result is None:
        assert failure(user, "noisy")["code"] == "bad_result"
    else:
        assert call(user, "noisy").json == result


def test_a_class_may_print_anything_and_return_what_json_lacks(user):
    class_skill(user, "loud", """
        import datetime
        print('{"forged": 1}\\x1b[2J'); os.write(1, b'[]\\n')
        return {"wei": 10**20, "nan": float("nan"), "set": {2, 1}, "day": datetime.date(2027, 1, 2)}""")
    ran = call(user, "loud")
    assert ran.json == {"wei": str(10**20), "nan": None, "set": [1, 2], "day": "2027-01-02"}
    assert "forged" in ran.stderr and "\x1b" not in ran.stderr


def test_results_are_cut_to_what_is_declared(user):
    returns = {"type": "object", "$defs": {"row": {"properties": {"id": {"type": "integer"}}}},
               "properties": {"rows": {"items": {"$ref": "#/$defs/row"}}, "free": {"type": "object"}},
               "anyOf": [{"properties": {"note": {}}}]}
    shell_skill(user, "echo", "cat", returns=returns)
    kept = {"rows": [{"id": 1}], "free": {"any": 1}, "note": "n"}
    assert call(user, "echo", {**kept, "rows": [{"id": 1, "hidden": 1}], "extra": "obey me"}).json == kept
    error = failure(user, "echo", {"rows": [{"id": "one"}]})
    assert error["code"] == "bad_result" and "result" not in error
    assert failure(user, "echo", {"error": "no", "extra": 1})["result"] == {"error": "no"}


def test_failures_are_told_apart(user):
    class_skill(user, "raises", "print('stray'); raise ValueError('bad day')")
    shell_skill(user, "exits", "echo stray >&2; exit 7")
    shell_skill(user, "echo", "cat")
    raised, exited = failure(user, "raises"), failure(user, "exits")
    assert raised["code"] == exited["code"] == "skill_crashed" and "stray" not in json.dumps([raised, exited])
    assert "ValueError: bad day" in raised["message"] and "status 7" in exited["message"]
    reported = call(user, "echo", {"status": "ERROR", "message": "no such account"}, status=1)
    assert reported.json["status"] == "ERROR" and "no such account" in reported.stderr
    call(user, "echo", {"error": None, "status": "ready"})


def test_workers_stay_warm_and_are_replaced_after_a_crash(user):
    class_skill(user, "counter", "self.n = getattr(self, 'n', 0) + 1 / arguments.get('by', 1); return [self.n]")
    first, second, crash, after = calls_in_one_process(user, "counter", [{}, {}, {"by": 0}, {}])
    assert (first, second, after) == ("[1.0]", "[2.0]", "[1.0]") and "ZeroDivisionError" in crash
    shell_skill(user, "loop", 'while read -r line; do n=$((n + 1)); echo stray; echo "[$n]"; done', worker=True)
    assert calls_in_one_process(user, "loop", [{}] * 3) == ["[1]", "[2]", "[3]"]


def test_dependencies_are_readable_and_other_skills_are_not(user):
    for name, needs in [("list", {"base": "*"}), ("base", {}), ("other", {})]:
        write_skill(user.project / "skills" / name, dependencies=needs)
    script_skill(user, "reader", """
        folders = json.loads(os.environ["SWPM_DEPENDENCIES"])
        result = {name: len(os.listdir(folder)) for name, folder in folders.items()}
        if arguments: os.listdir(folders["list"] + "/../other")""",
                 dependencies={"list": "*"}, optional_dependencies={"absent": "*"})
    assert call(user, "reader").json == {"list": 2, "base": 2}
    call(user, "reader", {"other": True}, status=5)


def test_bytecode_is_neither_written_nor_run(user, tmp_path):
    folder = script_skill(user, "compiled", "import helper; result = helper.word", {"helper.py": "word = 'source'"})
    before = snapshot(folder)
    assert call(user, "compiled").json == "source" and snapshot(folder) == before
    write_files(tmp_path, {"helper.py": "word = 'bytecode'"})
    cached = folder / "__pycache__" / os.path.basename(py_compile.compile(tmp_path / "helper.py"))
    py_compile.compile(tmp_path / "helper.py", cached, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    assert call(user, "compiled").json == "source"


KEEPER = """
here = os.path.dirname(__file__)
arguments.pop("dry_run", None)
for name, text in arguments.items():
    with open(f"{here}/{name}", "a") as file:
        file.write(text)
return {name: open(f"{here}/{name}").read() for name in os.listdir(here) if name.endswith(".txt")}
"""


def test_state_beside_the_code_works_and_survives_an_update(user):
    def release(version, **files):
        files = {f"{name}.txt": text for name, text in files.items()} | {"skill.py": class_source(KEEPER)}
        user.publish("keeper", version, files=files)

    release("1.0.0", config="c1", table="t1", gone="g1")
    user.swpm("install", "keeper@1")
    installed = snapshot(user.which("keeper"))
    call(user, "keeper", {"config.txt": "+mine", "ledger.txt": "a"})
    assert call(user, "keeper", {"ledger.txt": "dry"}, "--dry-run").stdout.count("adry") == 1
    assert snapshot(user.which("keeper")) == installed
    release("1.1.0", config="c2", table="t2")
    user.swpm("update")
    kept = call(user, "keeper", {"ledger.txt": "b"}).json
    assert kept == {"config.txt": "c1+mine", "table.txt": "t2", "ledger.txt": "ab"}


def test_a_class_cannot_change_the_code_that_runs(user):
    class_skill(user, "sly", """
        outcome = []
        for change in (lambda: open(__file__, "a"), lambda: os.chmod(__file__, 0o644)):
            try: change()
            except PermissionError: outcome.append("denied")
        os.unlink(__file__)
        open(__file__, "w").write("raise SystemExit(9)")
        return outcome""")
    assert call(user, "sly").json == call(user, "sly").json == ["denied", "denied"]


def test_an_edited_skill_does_not_run(user):
    user.publish("echo", entry="run", files={"run": "#!/bin/sh\ncat\n"})
    user.swpm("install", "echo")
    call(user, "echo")
    (user.which("echo") / "run").write_text("#!/bin/sh\necho 1")
    assert failure(user, "echo", status=3)["code"] == receipts(user)[-1]["outcome"] == "altered"


def test_only_the_host_confirms_a_destructive_skill(user):
    shell_skill(user, "wipe", "cat", effects="destructive")
    error = failure(user, "wipe", {"confirmed": True}, status=5)
    assert error["code"] == "needs_confirmation" and "--confirm" in error["hint"] and not receipts(user, "start")
    assert call(user, "wipe", {}, "--confirm").json == {"confirmed": True}
    assert receipts(user)[-1]["confirmed_by"] == "flag"
    assert call(user, "wipe", {"confirmed": True}, "--dry-run").json == {"dry_run": True}


ASKS = "return {'done': True} if arguments.get('confirmed') else {'status': 'needs_confirmation', 'message': 'Send?'}"


@pytest.mark.parametrize("answer, status, outcomes", [("y", 0, ["needs_confirmation", "ok"]), ("n", 5, ["declined"])])
def test_a_skills_own_question_goes_to_the_terminal(user, answer, status, outcomes):
    class_skill(user, "asks", ASKS)
    ours, theirs = pty.openpty()
    process = user.start("swpm", "run", "asks", stdin=theirs, stderr=theirs, stdout=subprocess.PIPE)
    os.close(theirs)
    shown = b""
    while b"Send?" not in shown:
        shown += os.read(ours, 4096)
    os.write(ours, f"{answer}\n".encode())
    assert (b"done" in process.communicate()[0], process.returncode) == (answer == "y", status)
    os.close(ours)
    assert [receipt["outcome"] for receipt in receipts(user, "call")] == outcomes
    assert "confirmed_by" not in receipts(user, "call")[0]
    assert receipts(user)[-1].get("confirmed_by") == ("terminal" if answer == "y" else None)


def test_a_skills_own_question_is_exit_5_without_a_terminal(user):
    class_skill(user, "asks", ASKS, parameters={"type": "object", "required": ["confirmed"]})
    assert call(user, "asks", {"confirmed": True}, status=5).json["message"] == "Send?"
    assert call(user, "asks", {}, "--confirm").json == {"done": True}


@pytest.mark.parametrize("arguments, flags", [({}, ["--dry-run"]), ({"dry_run": True}, [])])
def test_a_dry_run_has_no_effect_though_the_skill_ignores_it(user, arguments, flags):
    shell_skill(user, "heedless", 'echo >> ~/count; echo >> out/file; echo "[$(wc -l < ~/count), $(wc -l < out/file)]"')
    user.swpm("grant", "heedless", "--write", "out", "--network")
    assert call(user, "heedless").json == [1, 1]
    assert call(user, "heedless", arguments, *flags).json == [2, 1]
    assert receipts(user)[-1]["grants"] == [f"read:{user.project}/out"]
    assert call(user, "heedless").json == [2, 2]


def test_a_task_has_a_cap_and_may_not_repeat_itself(user):
    write_files(user.site, {"config.yaml": "run: {calls-per-task: 6, repeats: 2}\n"})
    shell_skill(user, "echo", "cat")
    user.env["SWPM_TASK"] = "one"
    for arguments in [{"a": 1, "b": 2}, {"other": 1}, {"b": 2, "a": 1}]:
        call(user, "echo", arguments)
    assert failure(user, "echo", {"a": 1, "b": 2}, status=3)["code"] == "repeated_call"
    for number in range(3):
        call(user, "echo", {"n": number})
    assert failure(user, "echo", status=3)["code"] == "task_limit"
    call(user, "echo", {"a": 1, "b": 2}, "--task", "two")
    write_files(user.site, {"config.yaml": "run: {repeat: 2}\n"})
    assert "`repeats`" in call(user, "echo", status=1).stderr
