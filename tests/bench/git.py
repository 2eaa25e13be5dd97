"""Installing obra/superpowers from a local git URL into .claude/skills, and restoring it, beside npm's `skills`.

Needs SWPM_TEST_REPOS. Runs alternate, and each starts in a new project. `skills` keeps no cache, and its own
restore command fails on a `file://` source, so restores are compared with its install too."""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from support import tools
from support.user import User, snapshot

PEER = "skills@1.5.18"
NO_TELEMETRY = {"DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1", "GIT_ALLOW_PROTOCOL": "file"}


def timed(user: User, *command: object) -> float:
    start = time.perf_counter()
    user.run(*command)
    return (time.perf_counter() - start) * 1000


def keep_only(user: User, *names: str) -> None:
    for path in user.project.iterdir():
        if path.name not in names:
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def check(user: User, folder: str, repository: Path) -> None:
    if snapshot(user.project / folder).keys() != snapshot(repository / "skills").keys():
        sys.exit(f"error: {folder} does not hold the repository's skills")


def one_round(folder: Path, repository: Path, peer: Path) -> dict[str, float]:
    url = f"file://{repository}"
    ours, theirs = User(folder / "ours"), User(folder / "theirs")
    theirs.env |= NO_TELEMETRY | {"PATH": os.environ["PATH"]}
    times = {"git": timed(ours, "git", "clone", "-q", "--bare", "--depth=1", "--template=", url, folder / "bare")}

    times["install"] = timed(ours, "swpm", "install", url, "--all", "--agent", "claude-code")
    check(ours, ".claude/skills", repository)
    times["outdated"] = timed(ours, "swpm", "outdated")
    times["refs"] = timed(ours, "git", "ls-remote", url)
    keep_only(ours, "swpm.yaml", "swpm.lock")
    times["restore"] = timed(ours, "swpm", "install", "--frozen")
    check(ours, ".claude/skills", repository)
    keep_only(ours, "swpm.yaml", "swpm.lock")
    shutil.rmtree(ours.state / "cache")
    times["cold restore"] = timed(ours, "swpm", "install", "--frozen")
    check(ours, ".claude/skills", repository)

    times["peer"] = timed(theirs, peer, "add", url, "--skill", "*", "--agent", "claude-code", "--yes")
    check(theirs, ".claude/skills", repository)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=11)
    runs = parser.parse_args().runs
    if not os.environ.get("SWPM_TEST_REPOS"):
        sys.exit("error: set SWPM_TEST_REPOS to the folder that holds a clone of obra/superpowers")
    repository = Path(os.environ["SWPM_TEST_REPOS"]).resolve() / "superpowers"
    peer = tools.npm_modules(PEER) / ".bin" / "skills"
    with tempfile.TemporaryDirectory() as scratch:
        rounds = [one_round(Path(scratch) / str(number), repository, peer) for number in range(runs)]
    median = {case: statistics.median(times[case] for times in rounds) for case in rounds[0]}

    print(f"| Median of {runs} | swpm (ms) | {PEER} (ms) | Ratio | Target |\n|---|---|---|---|---|")
    for label, ours, target in [
        ("Install", "install", "5x"),
        ("Restore from lock and cache", "restore", "20x"),
        ("Restore from the lock alone", "cold restore", ""),
    ]:
        ratio = median["peer"] / median[ours]
        print(f"| {label} | {median[ours]:.1f} | {median['peer']:.1f} | {ratio:.1f}x | {target} |")
    print(f"\nA bare shallow clone alone takes {median['git']:.1f} ms.")
    print(f"With nothing new, `outdated` takes {median['outdated']:.1f} ms, and `git ls-remote` {median['refs']:.1f}.")


if __name__ == "__main__":
    main()
