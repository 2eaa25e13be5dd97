"""The skills that come with swpm, called as an agent calls them."""

import json
import os
import time

import pytest

from support.repos import Repo
from support.user import BUILD, ROOT, snapshot, write_files

SHIPPED = BUILD / "share" / "swpm" / "skills"
NAMES = ["git-commit-analyzer", "pid-step", "prune-files", "sanctions-screen"]
LOOP = {"setpoint": 60, "measurement": 20, "dt": 1, "kp": 4, "ki": 0.5, "output_min": 0, "output_max": 100}


def run(user, name, arguments, *flags, **options):
    return user.swpm("run", name, "--args", json.dumps(arguments), *flags, **options)


def test_the_build_holds_the_sources_and_the_native_program():
    sources = snapshot(ROOT / "skills", ignore=["__pycache__"])
    built = snapshot(SHIPPED)
    assert built.pop("pid-step/pid-step")[1]
    assert built == sources
    assert sorted(path.name for path in SHIPPED.iterdir()) == NAMES


@pytest.mark.parametrize("name", NAMES)
def test_each_passes_check_and_its_own_tests(user, name):
    assert "warning" not in user.swpm("check", SHIPPED / name).text
    assert "passed" in user.swpm("test", name).text


def test_commits_are_grouped_by_module_within_the_range(user):
    repo = Repo(user, {"README": "old\n"})
    for day, author, files in [
        ("2020-03-01T00:00:00Z", "Writer", {"docs/guide.md": "1\n2\n", "src/a.c": "1\n"}),
        ("2019-01-01T00:00:00Z", "Wrong Clock", {"src/clock.c": "1\n"}),
        ("2020-03-02T23:59:59Z", "Coder", {"src/a.c": "2\n"}),
        ("2020-03-03T00:00:00Z", "Coder", {"src/late.c": "1\n"}),
    ]:
        user.env |= {"GIT_COMMITTER_DATE": day, "GIT_AUTHOR_NAME": author}
        repo.commit(files)
    week = {"since": "2020-03-01", "until": "2020-03-02"}
    assert "swpm grant" in run(user, "git-commit-analyzer", week, cwd=repo.folder, status=5).stderr
    user.swpm("grant", "git-commit-analyzer", cwd=repo.folder)
    result = run(user, "git-commit-analyzer", week, cwd=repo.folder).json
    assert result["totals"] == {"commits": 2, "files": 2, "added": 4, "removed": 1}
    assert [(module["name"], module["authors"]) for module in result["modules"]] == [
        ("src", ["Coder", "Writer"]),
        ("docs", ["Writer"]),
    ]
    assert run(user, "git-commit-analyzer", week | {"author": "CODER"}, cwd=repo.folder).json["totals"]["commits"] == 1
    run(user, "git-commit-analyzer", {"since": "2020-02-30"}, cwd=repo.folder, status=4)


def test_files_are_pruned_only_with_the_users_confirmation(user):
    logs = write_files(user.project / "logs", {"old.log": "1", "new.log": "2"})
    os.utime(logs / "old.log", (0, time.time() - 40 * 86400))
    arguments = {"folder": "logs", "pattern": "*.log", "older_than_days": 30}
    user.swpm("grant", "prune-files")
    assert run(user, "prune-files", arguments, "--dry-run").json["files"] == ["old.log"]
    run(user, "prune-files", arguments, status=5)
    run(user, "prune-files", arguments | {"confirmed": True}, status=5)
    assert sorted(snapshot(logs)) == ["new.log", "old.log"]
    assert run(user, "prune-files", arguments, "--confirm").json["status"] == "deleted"
    assert list(snapshot(logs)) == ["new.log"]


def test_pid_step_runs_confined(user):
    assert run(user, "pid-step", LOOP | {"measurement": 56}).json["output"] == 18
    run(user, "pid-step", LOOP | {"dt": 0}, status=4)


def test_pid_step_brings_a_heater_to_its_setpoint_without_winding_up(user):
    temperature, state, hottest = 20.0, {}, 0.0
    with user.start(SHIPPED / "pid-step" / "pid-step", stdin=-1, stdout=-1, text=True, bufsize=1) as worker:
        for _ in range(300):
            print(json.dumps(LOOP | {"measurement": temperature} | state), file=worker.stdin)
            result = json.loads(worker.stdout.readline())
            assert 0 <= result["output"] <= 100
            state = {"state": result["state"]}
            temperature += (result["output"] * 0.5 - (temperature - 20)) / 20
            hottest = max(hottest, temperature)
    assert temperature == pytest.approx(60, abs=0.01)
    assert hottest < 61.5  # With the integral left to grow at the limit, it passes 68.


def test_pid_step_answers_bad_lines_and_goes_on(user):
    requests = [{}, LOOP | {"output_min": 101}, LOOP | {"dt": 0}, LOOP | {"kp": 1e308}, LOOP | {"state": 1}, LOOP]
    lines = ["not json", *map(json.dumps, requests)]
    answers = user.run(SHIPPED / "pid-step" / "pid-step", input="\n".join(lines)).stdout.splitlines()
    assert ["error" in json.loads(answer) for answer in answers] == [True] * 6 + [False]
