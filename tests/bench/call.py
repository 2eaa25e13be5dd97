"""Cold calls with the sandbox and receipts on, beside Skillware 0.5.0 and an empty process. Needs SWPM_TEST_REPOS."""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from support.user import BIN, User

LIMITER = {"task_id": "t1", "current_token_count": 900, "max_allowed_tokens": 1000}
PID_STEP = {"setpoint": 60, "measurement": 56, "dt": 0.5, "kp": 2, "output_min": 0, "output_max": 100}
THEIR_CALL = f"""
from skillware.core.loader import SkillLoader
skill = SkillLoader.load_skill("monitoring/token_limiter")["class"]()
skill.validate_params({LIMITER})
print(skill.execute({LIMITER}))
"""
Command = list[object]


def medians_ms(user: User, commands: list[Command], rounds: int) -> list[float]:
    """Runs alternate, so that each meets the same machine."""
    os.chdir(user.project)
    environment = user.environment()
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, taken in zip(commands, times):
            words = [str(word) for word in command]
            start = time.perf_counter()
            status = os.waitpid(os.posix_spawn(words[0], words, environment, file_actions=quiet), 0)[1]
            taken.append((time.perf_counter() - start) * 1000)
            if status:
                sys.exit(f"error: {' '.join(words)} failed")
    return [statistics.median(taken) for taken in times]


def compare(user: User, label: str, ours: Command, theirs: Command, expected: str, rounds: int) -> None:
    for command in (ours, theirs):
        if expected not in user.run(*command).stdout:
            sys.exit(f"error: {command} did not print {expected}")
    our_ms, their_ms = medians_ms(user, [ours, theirs], rounds)
    print(f"| {label} | {our_ms:.1f} | {their_ms:.0f} | {their_ms / our_ms:.1f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    rounds = parser.parse_args().rounds
    if not os.environ.get("SWPM_TEST_REPOS"):
        sys.exit("error: set SWPM_TEST_REPOS to a folder that holds a clone of Skillware 0.5.0 named `skillware`")

    with tempfile.TemporaryDirectory() as folder:
        user, swpm = User(Path(folder) / "user"), BIN / "swpm"
        # A copy, in which Python can keep the bytecode that an installed Skillware would have.
        peer = Path(folder) / "peer"
        for part in ("skillware", "skills"):
            shutil.copytree(Path(os.environ["SWPM_TEST_REPOS"], "skillware", part), peer / part)
        bundles = sorted(path.parent for path in peer.glob("skills/*/*/skill.py"))
        user.env |= {"PYTHONPATH": str(peer), "PIP_NO_INDEX": "1", "COLUMNS": "200"}
        user.swpm("install", *bundles, "pid-step")
        time.sleep(0.1)  # Files this young are hashed on every use.

        print("| Whole process | swpm, ms | Skillware, ms | swpm is faster by |\n|---|---|---|---|")
        limiter: Command = [swpm, "run", "monitoring/token_limiter", "--args", json.dumps(LIMITER)]
        compare(user, "Cold call of `token_limiter`", limiter, [sys.executable, "-c", THEIR_CALL], "WARN", rounds)
        their_list: Command = [sys.executable, "-c", "from skillware.cli import main; main()", "list"]
        compare(user, f"List {len(bundles)} bundles", [swpm, "list"], their_list, "limiter", rounds)

        native: Command = [swpm, "run", "pid-step", "--args", json.dumps(PID_STEP)]
        commands: list[Command] = [["/bin/true"], [swpm, "--version"], native]
        times = medians_ms(user, commands, rounds * 20)
        print("\n| Whole process | ms | Empty processes |\n|---|---|---|")
        for label, taken in zip(["An empty process", "`swpm --version`", "Cold call of the native `pid-step`"], times):
            print(f"| {label} | {taken:.2f} | {taken / times[0]:.1f} |")
        os.chdir("/")


if __name__ == "__main__":
    main()
