"""How well and how fast `swpm find` finds, and how much of a prompt `swpm context --for` saves."""

import json
import os
import random
import shlex
import sys
import tempfile
from pathlib import Path

from support.finding import ToolE
from support.user import SHARED_DATA, User, write_skill

TASKS = ["write a multi-stage Dockerfile", "my postgres query is slow and I need to know which index to add",
         "review this pull request for security problems"]


def report_recall(user):
    outcomes = ToolE(SHARED_DATA, user).ask()
    tools = sorted({tool for tool, _ in outcomes})
    print("| ToolE, 199 skills | Queries | recall@1 | recall@5 |\n|---|---|---|---|")
    for label, chosen in (("All", tools), ("Every other tool", tools[::2]), ("The rest", tools[1::2])):
        ranks = [rank for tool, rank in outcomes if tool in chosen]
        recalls = (sum(rank <= k for rank in ranks) / len(ranks) for k in (1, 5))
        print(f"| {label} | {len(ranks)} | " + " | ".join(f"{recall:.3f}" for recall in recalls) + " |")
    print()


def median_ms(user, *commands):
    results = user.folder / "times.json"
    user.run("hyperfine", "-N", "--warmup", "3", "--runs", "25", "--export-json", results, *commands)
    return max(result["median"] for result in json.loads(results.read_text())["results"]) * 1000


def report_speed(label, user):
    user.swpm("find", "first")
    find = median_ms(user, *(f"swpm find {shlex.quote(task)}" for task in TASKS))
    start = median_ms(user, "swpm --version")
    everything = user.swpm("context", "--json").json
    chosen = max(len(user.swpm("context", "--for", task).stdout) for task in TASKS)
    print(f"| {label} | {len(everything['skills'])} | {find:.1f} | {find / start:.1f}x |"
          f" {1 - chosen / len(everything['text']):.1%} |", flush=True)


def write_many(user, descriptions, count):
    """Skills whose descriptions are made of words drawn from real ones."""
    chance, words = random.Random(1), " ".join(descriptions).split()
    for number in range(count):
        write_skill(user.folder / f"many/skill-{number}", description=" ".join(chance.choices(words, k=40)))
    return user.folder / "many"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        if SHARED_DATA.is_dir():
            report_recall(User(Path(scratch, "toole")))
        if "SWPM_TEST_REPOS" not in os.environ:
            sys.exit("The timings need SWPM_TEST_REPOS, with a clone of github/awesome-copilot.")
        print("| Installed | Skills | `find`, slowest task, ms | Against `--version` | `context --for` is smaller by |")
        print("|---|---|---|---|---|")
        real, many = User(Path(scratch, "real")), User(Path(scratch, "many"))
        real.swpm("install", Path(os.environ["SWPM_TEST_REPOS"], "awesome-copilot"), "--all")
        report_speed("awesome-copilot", real)
        folder = write_many(many, [skill["description"] for skill in real.swpm("list", "--json").json], 10_000)
        many.swpm("install", folder, "--all")
        report_speed("Generated", many)


if __name__ == "__main__":
    main()
