"""`swpm chain`, and chains as packages."""

import json
import shutil
import signal
import subprocess

import pytest
from support.callable_skills import Sleeper, add_skills, skill_options, wait_until
from support.user import write_files, write_skill

SKILLWARE_CHAIN = """\
paths: {project: auto}
chains:
  trim_when_tight:
    description: Shortens a draft when the budget is nearly spent.
    when: Before each turn.
    steps:
      - id: meter
        skill: monitoring/token_limiter
        params: {task_id: nightly, max_allowed_tokens: 4000}
        input_from: {current_token_count: host.used}
        map_out: {budget.utilization_pct: host.pct}
      - skill: optimization/prompt_rewriter
        when: {prior_step: meter, field: action, equals: WARN}
        input_from: {raw_text: host.draft}
"""


@pytest.fixture(autouse=True)
def skills(user):
    add_skills(user)


def define(user, *steps, **chain):
    (user.project / "swpm.yaml").write_text(json.dumps({"chains": {"flow": {"steps": steps, **chain}}}))


def run(user, *flags, status=0, **arguments):
    return user.swpm("chain", "run", "flow", "--json", "--args", json.dumps(arguments), *flags, status=status).json


def statuses(report):
    return [step["status"] for step in report["steps"]]


def test_a_skillware_chain_runs_unchanged(user, real_repos):
    for bundle in ("monitoring/token_limiter", "optimization/prompt_rewriter"):
        shutil.copytree(real_repos / "skillware/skills" / bundle, user.project / "skills" / bundle)
    write_files(user.project, {".skillware.yaml": "\ufeff" + SKILLWARE_CHAIN.replace("\n", "\r\n")})

    def trim(used):
        arguments = json.dumps({"used": used, "draft": "Please   make sure to keep this."})
        return user.swpm("chain", "run", "trim_when_tight", "--args", arguments).json

    tight, roomy = trim(3900), trim(10)
    assert (tight["chain_name"], tight["status"], statuses(tight)) == ("trim_when_tight", "ok", ["ok", "ok"])
    assert tight["steps"][0]["skill_id"] == "monitoring/token_limiter"
    assert "keep this" in tight["final"]["compressed_text"]
    assert (roomy["status"], roomy["final"]["action"]) == ("partial", "CONTINUE")
    assert roomy["steps"][1]["skip_reason"] == '`action` of step `meter` is not "WARN"'


def test_values_flow_as_in_skillware(user):
    define(
        user,
        {"skill": "echo", "params": {"x": 1, "deep": {"y": 2}, "list": [{"z": 3}]},
         "map_out": {"x": "next.handed", "deep.y": "host.kept", "gone": "next.null", "deep.gone": "next.never",
                     "list.0.z": "next.neither", "list": "next.beaten"}},
        {"skill": "count", "when": {"prior_step": 0, "field": "x", "equals": 2}},
        {"skill": "echo", "params": {"beaten": "by params", "both": "params", "fallback": "params"},
         "input_from": {"both": "prev.deep.y", "fallback": "prev.gone", "given": "host.in.ner"}},
        {"skill": "echo", "when": {"prior_step": "echo", "field": "handed", "equals": 1.0},
         "input_from": {"kept": "host.kept", "first": "steps.0.x"}},
    )
    report = run(user, **{"in": {"ner": "value"}})
    assert (report["status"], statuses(report)) == ("partial", ["ok", "skipped", "ok", "ok"])
    assert report["steps"][2]["output"] == {
        "handed": 1, "null": None, "beaten": "by params", "both": 2, "fallback": "params", "given": "value"}
    assert report["final"] == {"kept": 2, "first": 1}


def test_independent_steps_overlap_and_a_join_waits_for_all(user):
    naps = [{"id": name, "skill": "nap", "needs": [], "params": {"seconds": 1}} for name in "abc"]
    define(user, {"id": "join", "skill": "nap", "needs": list("abc"), "params": {"seconds": 0}}, *naps)
    report = run(user)
    join, *spans = [step["output"] for step in report["steps"]]
    assert max(span["start"] for span in spans) < min(span["end"] for span in spans)
    assert join["start"] >= max(span["end"] for span in spans) and report["final"] == join


def test_a_branch_sees_only_the_steps_before_it(user):
    define(
        user,
        {"id": "quick", "skill": "echo", "params": {"v": "quick"}, "map_out": {"v": "host.v"}},
        {"id": "slow", "skill": "nap", "needs": [], "params": {"seconds": 0.3}, "map_out": {"gone": "next.slow"}},
        {"id": "aside", "skill": "echo", "needs": "slow", "input_from": {"v": "host.v"}},
        {"id": "join", "skill": "echo", "needs": ["quick", "slow"], "input_from": {"v": "host.v"}},
    )
    outputs = [step["output"] for step in run(user, v="input")["steps"][2:]]
    assert outputs == [{"v": "input", "slow": None}, {"v": "quick", "slow": None}]


@pytest.mark.parametrize("step, words", [
    ({"skill": "echo", "wen": {}}, "did you mean `when`"),
    ({"skill": "echo", "when": "always"}, "`when` must be a map"),
    ({"skill": "echo", "when": {"prior_step": "first", "field": "x", "equal": 1}}, "did you mean `equals`"),
    ({"skill": "echo", "when": {"prior_step": "frist", "field": "x", "equals": 1}}, "did you mean `first`"),
    ({"id": "first", "skill": "echo"}, "two steps have the id `first`"),
    ({"params": {}}, "no `skill`"),
    ({"id": "self", "skill": "echo", "needs": ["self"]}, "`self` waits for `self`"),
    ({"skill": "echo", "input_from": {"x": "hots.x"}}, "the binding of `x` must be"),
    ({"skill": "echo", "input_from": {"x": "next.x"}}, "no step just before this one hands that on"),
    ({"skill": "echo", "needs": [], "input_from": {"x": "prev.x"}}, "no step runs before this one"),
    ({"skill": "echo", "map_out": {"x": "prev.x"}}, "`host.NAME` or `next.NAME`"),
    ({"skill": "absent"}, "absent"),
    ({"skill": "add", "params": {"a": 1}}, "`add` requires `b`"),
    ({"skill": "add", "params": {"a": 1, "b": "2"}}, "`/b`: expected integer"),
    ({"skill": "add", "params": {"a": 1, "b": 2}, "map_out": {"total": "host.t"}}, "never returns `total`"),
    ({"skill": "wipe", "params": {"targt": "x"}}, "did you mean `target`"),
    ({"skill": "wipe", "params": {"target": "x", "confirmed": True}}, "only the user can"),
])
def test_a_faulty_chain_is_refused_before_anything_runs(user, step, words):
    define(user, {"id": "first", "skill": "count"}, step)
    assert words in user.swpm("chain", "run", "flow", status=1).stderr
    define(user, {"id": "first", "skill": "count"})
    assert run(user)["final"] == {"count": 1}


def test_cycles_and_ambiguous_joins_are_named(user):
    define(user, {"id": "a", "skill": "echo", "needs": "b"}, {"id": "b", "skill": "echo"})
    assert "`a` waits for `b` waits for `a`" in user.swpm("chain", "show", "flow", status=1).stderr
    define(user, {"skill": "echo"}, {"skill": "echo", "needs": []}, {"skill": "echo", "input_from": {"x": "prev.x"}})
    assert "`steps.ID.FIELD`" in user.swpm("chain", "show", "flow", status=1).stderr


def test_input_is_checked_first(user):
    define(user, {"skill": "count"}, {"skill": "add", "params": {"b": 1}, "input_from": {"a": "host.amount"}})
    assert run(user, amuont=1, status=4)["error"]["problems"][0]["near_match"] == "amuont"
    assert run(user, amount="1", status=4)["error"]["problems"][0]["rule"] == "type"
    run(user, "--check", amount=1)
    assert [step["output"] for step in run(user, amount=1)["steps"]] == [{"count": 1}, {"sum": 2}]


def test_a_failure_stops_the_chain_unless_told_otherwise(user):
    steps = [{"skill": "echo", "params": {"ok": 1}}, {"id": "bad", "skill": "echo", "params": {"status": "Failed"}},
             {"skill": "echo", "input_from": {"ok": "prev.ok"}}]
    define(user, *steps)
    error = run(user, status=1)["error"]
    assert "`bad`" in error["message"] and statuses(error["result"]) == ["ok", "failed"]
    define(user, *steps, stop_on_error=False)
    report = user.swpm("chain", "run", "flow", status=1).json
    assert (report["status"], statuses(report), report["final"]) == ("failed", ["ok", "failed", "ok"], {"ok": 1})
    assert len(report["errors"]) == 1


def test_every_step_meets_the_gate_and_leaves_a_receipt(user):
    define(user, {"skill": "echo", "params": {"yes": True}, "map_out": {"yes": "next.confirmed"}},
           {"skill": "wipe", "params": {"target": "sda"}}, {"skill": "count"}, stop_on_error=False)
    error = run(user, status=5)["error"]
    assert (error["code"], statuses(error["result"])) == ("needs_confirmation", ["ok", "failed"])
    assert run(user, "--confirm")["steps"][1]["output"] == {"wiped": "sda"}
    receipts = user.swpm("receipts", "export").stdout
    assert receipts.count('"chain"') >= 5 and "needs_confirmation" in receipts


def test_each_step_has_a_store_of_its_own_that_a_dry_run_leaves_alone(user):
    define(user, {"skill": "count"}, {"id": "../other", "skill": "count"})
    assert user.swpm("run", "count", "--args", "{}").json == {"count": 1}
    for flags, expected in [([], 1), (["--dry-run"], 2), ([], 2)]:
        assert [step["output"]["count"] for step in run(user, *flags)["steps"]] == [expected, expected]
    assert user.swpm("run", "count", "--args", "{}").json == {"count": 2}


def test_an_interrupt_ends_the_running_steps(user):
    sleepers = [Sleeper(), Sleeper()]
    define(user, *[{"skill": "nap", "needs": [], "params": sleeper.arguments} for sleeper in sleepers])
    process = user.start("swpm", "chain", "run", "flow", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wait_until(lambda: all(sleeper.is_running() for sleeper in sleepers))
    process.send_signal(signal.SIGINT)
    assert process.wait(20) != 0
    wait_until(lambda: not any(sleeper.is_running() for sleeper in sleepers))


def test_show_and_list(user):
    define(user, {"id": "a", "skill": "add", "params": {"a": 1}, "input_from": {"b": "host.b"}},
           {"id": 'b"]\x1b', "skill": "count", "needs": []},
           {"id": "c", "skill": "echo", "when": {"prior_step": "a", "field": "sum", "equals": 2}}, description="Sums.")
    write_files(user.state, {"config.yaml": "chains: {flow: {steps: [{skill: nap}]}, mine: {steps: [{skill: nap}]}}"})
    drawn = user.swpm("chain", "show", "flow").stdout
    assert "┬─● a: add\n│    a = 1\n│    b ← host.b\n├─● " in drawn and "only if a.sum is 2" in drawn
    assert "\x1b" not in drawn
    assert '  s1["b#34;]#27;: count"]\n' in user.swpm("chain", "show", "flow", "--mermaid").stdout
    assert [step["stage"] for step in user.swpm("chain", "show", "flow", "--json").json["steps"]] == [0, 0, 1]
    listed = user.swpm("chain", "list", "--json").json
    assert [(chain["name"], chain["description"]) for chain in listed] == [("flow", "Sums."), ("mine", None)]
    assert "did you mean `flow`" in user.swpm("chain", "run", "flwo", status=1).stderr


def test_a_published_chain_brings_its_skills_and_is_one_tool(user, new_user):
    registry = user.new_registry()
    shutil.rmtree(user.project / "skills")
    user.publish("add", **skill_options("add"))
    package = {
        "parameters": {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]},
        "chain": {"steps": [{"skill": "add", "input_from": {"a": "host.n", "b": "host.n"}},
                            {"skill": "add", "input_from": {"a": "prev.sum", "b": "host.n"}}]},
    }
    user.publish("triple", dependencies={"add": "^1"}, **package)
    lacking = write_skill(user.folder / "lacking", version="1.0.0", **package)
    assert "does not depend on" in user.swpm("publish", lacking, status=1).text

    mate = new_user("mate")
    mate.add_registry(registry)
    mate.swpm("install", "triple")
    assert mate.swpm("run", "triple", "--args", '{"n": 5}').json["final"] == {"sum": 15}
    assert mate.swpm("chain", "run", "triple", "--args", '{"n": 1}').json["steps"][0]["output"] == {"sum": 2}
    mate.swpm("run", "triple", "--args", '{"n": "5"}', status=4)
    assert "triple" in [tool["name"] for tool in mate.swpm("tools", "--for", "claude").json]
    assert "1: add  (after 0)" in mate.swpm("chain", "show", "triple").stdout


def test_chains_nest_but_never_loop(user):
    def package(name, calls):
        write_skill(user.project / "skills" / name, dependencies={calls: "*"}, chain={"steps": [{"skill": calls}]})

    package("outer", "inner")
    package("inner", "count")
    assert user.swpm("run", "outer", "--args", "{}").json["final"]["final"] == {"count": 1}
    package("inner", "outer")
    assert "`outer` calls `inner` calls `outer`" in user.swpm("run", "outer", "--args", "{}", status=1).stderr


def test_limits_refuse_before_anything_runs(user):
    define(user, *[{"skill": "count"}] * 64)
    run(user, "--check")
    define(user, *[{"skill": "count"}] * 65)
    assert "1 to 64 steps" in run(user, status=1)["error"]["message"]

    write_skill(user.project / "skills/wide", dependencies={"count": "*"}, chain={"steps": [{"skill": "count"}] * 64})
    define(user, *[{"skill": "wide"}] * 16)
    assert "more than 1024 calls" in run(user, status=1)["error"]["message"]

    for level in range(9):
        inner = f"level-{level - 1}" if level else "count"
        write_skill(user.project / f"skills/level-{level}", dependencies={inner: "*"},
                    chain={"steps": [{"skill": inner}]})
    assert "nested too deeply" in user.swpm("run", "level-8", status=1).stderr
    user.swpm("run", "level-7")
