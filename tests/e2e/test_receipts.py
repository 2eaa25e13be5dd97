"""Receipts: what they hold, and that no change to them goes unseen."""

import base64
import hashlib
import json
import re
import subprocess

import pytest

from support.running import call, calls_in_one_process, receipts, receipts_file, shell_skill
from support.user import ROOT

LOOP = 'while read -r line; do echo "$line"; done'


@pytest.fixture
def used(user):
    shell_skill(user, "echo", LOOP, worker=True)
    calls_in_one_process(user, "echo", [{"name": "private"}, {"name": "private"}, {"error": "x"}])
    return user


def rechain(lines):
    """What someone without the key can do after an edit."""
    previous, chained = "0" * 64, []
    for number, line in enumerate(lines, 1):
        chained.append(re.sub(r'"seq":\d+,"prev":"\w+"', f'"seq":{number},"prev":"{previous}"', line))
        previous = hashlib.sha256(chained[-1].encode()).hexdigest()
    return chained


def write_lines(path, lines):
    path.write_text("".join(line + "\n" for line in lines))


def test_they_form_a_chain_and_hold_only_keyed_digests(used, new_user):
    text = receipts_file(used).read_text()
    assert rechain(text.splitlines()) == text.splitlines() and "private" not in text
    first, second, third = receipts(used, "call")
    assert first["arguments"] == second["arguments"] == first["result"] != third["arguments"]
    assert (first["skill"], first["outcome"], third["outcome"], first["start"]) == ("echo", "ok", "skill_error", 1)
    assert first["digest"].startswith("tree1:") and first["project"] == str(used.project)
    other = new_user("other")
    shell_skill(other, "echo", "cat")
    call(other, "echo", {"name": "private"})
    assert receipts(other)[0]["arguments"] != first["arguments"]


def test_installs_grants_and_removals_are_recorded(user):
    user.swpm("install", "pid-step")
    user.swpm("grant", "pid-step", "--network")
    user.swpm("remove", "pid-step")
    recorded = [(receipt["kind"], receipt["skill"]) for receipt in receipts(user)]
    assert recorded == [("install", "pid-step"), ("grant", "pid-step"), ("remove", "pid-step")]


@pytest.mark.parametrize("rechained", [False, True])
def test_edits_reordering_and_removal_are_caught(used, rechained):
    path = receipts_file(used)
    lines = path.read_text().splitlines()
    for wrong_line, altered in [
        (2, [lines[0], lines[1].replace('"ok"', '"no"'), *lines[2:]]),
        (6, [*lines[:5], lines[5].replace("skill_error", "ok")]),
        (3, [*lines[:2], *lines[4:], *lines[2:4]]),
        (1, lines[2:]),
    ]:
        write_lines(path, rechain(altered) if rechained else altered)
        assert f"line {wrong_line}\n" in used.swpm("receipts", "verify", status=3).stderr
        used.swpm("receipts", "export", status=3)


def test_a_cut_tail_is_caught_by_any_earlier_head(used):
    path = receipts_file(used)
    (used.project / "head.json").write_text(used.swpm("receipts", "head").stdout)
    used.swpm("receipts", "verify", "--head", "head.json")
    write_lines(path, path.read_text().splitlines()[:4])
    assert "cut off" in used.swpm("receipts", "verify", status=3).stderr
    path.with_name("head.json").unlink()
    assert "cut off" in used.swpm("receipts", "verify", "--head", "head.json", status=3).stderr
    calls_in_one_process(used, "echo", [{}, {}])
    assert "line 6" in used.swpm("receipts", "verify", "--head", "head.json", status=3).stderr


def test_an_export_verifies_on_another_machine(used, new_user):
    auditor = new_user("auditor")
    earlier, export = auditor.project / "earlier.jsonl", auditor.project / "export.jsonl"
    key = used.swpm("receipts", "export", "--since", "1d", "-o", earlier, "--json").json["key"]
    calls_in_one_process(used, "echo", [{}, {}])
    lines = used.swpm("receipts", "export", "--since", "7").stdout.splitlines()
    export.write_bytes(("\ufeff" + "\r\n".join(lines) + "\r\n\r\n").encode())
    assert auditor.swpm("receipts", "verify", export, "--key", key, "--head", earlier, "--json").json["receipts"] == 4
    auditor.swpm("receipts", "verify", export, "--key", base64.b64encode(bytes(32)).decode(), status=3)

    for altered in (lines[1:], lines[:-1], [*lines[:-2], lines[-1]],
                    [*lines[:3], lines[3].replace("ok", "no"), lines[4]],
                    [*lines[1:-1], lines[-1].replace('"first":7', '"first":8')], []):
        write_lines(export, altered)
        auditor.swpm("receipts", "verify", export, status=3)
    export.write_text(used.swpm("receipts", "export", "--since", "2999-01-01").stdout)
    assert auditor.swpm("receipts", "verify", export, "--json").json["receipts"] == 0
    used.swpm("receipts", "export", "--since", "yesterdayish", status=2)


def test_many_processes_write_one_chain(used):
    uses = json.dumps([{"type": "tool_use", "id": "c", "name": "echo", "input": {}}] * 100)
    command = ["swpm", "run", "--for", "claude", "--args", uses]
    writers = [used.start(*command, stdout=subprocess.DEVNULL) for _ in range(6)]
    used.swpm("receipts", "verify")
    assert [writer.wait() for writer in writers] == [0] * 6
    assert used.swpm("receipts", "verify", "--json").json["receipts"] == 6 + 2 * 600


def test_half_a_line_is_repaired_and_a_newer_format_is_refused(used):
    path = receipts_file(used)
    whole = path.read_text()
    path.write_text(whole + '{"v":1,"seq":7,"pr')
    used.swpm("receipts", "verify", status=3)
    call(used, "echo")
    assert receipts(used, "repair")[0]["dropped"] == '{"v":1,"seq":7,"pr'
    used.swpm("receipts", "verify")
    path.write_text(whole + '{"v":2}\n')
    assert "upgrade swpm" in call(used, "echo", status=1).stderr


def test_nothing_runs_when_no_receipt_can_be_written(used):
    shell_skill(used, "mark", "touch out/mark; echo 1")
    path = receipts_file(used)
    path.unlink()
    path.mkdir()
    assert "receipt" in call(used, "mark", {}, "--write", "out", status=1).stderr
    assert not (used.project / "out").exists()


def test_use_is_counted_for_each_skill(used):
    shell_skill(used, "idle", "cat")
    used.swpm("run", "echo", "--args", "[]", status=4)
    uses = {use.pop("name"): use for use in used.swpm("receipts", "--json").json}
    assert uses["echo"] == {"calls": 3, "failed": 1, "refused": 1, "last_used": receipts(used, "start")[-1]["time"]}
    assert re.search(r"^idle +0 +0 +0 +never used$", used.swpm("receipts").stdout, re.MULTILINE)
    assert [r["seq"] for r in used.swpm("receipts", "log", "echo", "-n", "3", "--json").json] == [4, 6, 7]
    assert used.swpm("receipts", "log", "--json", cwd=used.home).json == []
    assert len(used.swpm("receipts", "log", "--all", "--since", "5", "--json", cwd=used.home).json) == 2


def test_the_documented_export_verifies(user):
    vector = re.search(r"```jsonl\n(.*?)```", (ROOT / "docs/formats/receipts.md").read_text(), re.DOTALL)[1]
    (user.project / "vector.jsonl").write_text(vector)
    *lines, head = vector.splitlines()
    assert rechain(lines) == lines and json.loads(head)["hash"] == hashlib.sha256(lines[-1].encode()).hexdigest()
    assert user.swpm("receipts", "verify", "vector.jsonl", "--json").json["receipts"] == len(lines)


def test_a_refusal_counts_for_the_skill_that_was_meant(user):
    user.publish("acme/echo", entry="run", files={"run": "#!/bin/sh\ncat\n"})
    user.swpm("install", "acme/echo")
    (user.which("echo") / "run").write_text("edited")
    for name in ("echo", "ehco", "no such!"):
        call(user, name, status=None)
    refused = {use["name"]: use["refused"] for use in user.swpm("receipts", "--json").json if use["refused"]}
    assert refused == {"acme/echo": 1}


@pytest.mark.parametrize("head, edited, status", [(False, 2, 3), (True, 2, 0), (True, 4, 3), (True, 5, 3)])
def test_an_export_skips_only_earlier_receipts_that_a_head_covers(used, head, edited, status):
    if head:
        used.swpm("receipts", "head")
    lines = receipts_file(used).read_text().splitlines(keepends=True)
    lines[edited - 1] = lines[edited - 1].replace('"via":"cli"', '"via":"mcp"')
    receipts_file(used).write_text("".join(lines))
    used.swpm("receipts", "export", "--since", "5", status=status)
    assert f"line {edited}" in used.swpm("receipts", "verify", status=3).stderr


def test_a_late_export_still_notices_an_end_that_was_cut_off(used):
    used.swpm("receipts", "head")
    receipts_file(used).write_text("".join(receipts_file(used).read_text().splitlines(keepends=True)[:4]))
    call(used, "echo")
    call(used, "echo")
    used.swpm("receipts", "export", "--since", "8", status=3)


@pytest.mark.unsanitized
def test_a_call_under_a_wrong_clock_hides_no_earlier_one(used):
    before = used.swpm("receipts", "log", "--since", "1d", "--json").json
    used.run("faketime", "-f", "-400d", "swpm", "run", "echo")
    assert before and used.swpm("receipts", "log", "--since", "1d", "--json").json == before
