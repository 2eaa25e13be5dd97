"""A first mirror of 5,000 releases beside `cp -r` plus `sha256sum`, and a refresh with nothing new."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from registry_load import prose, skill_name, timed
from support import registry_wire as wire
from support import servers
from support.user import User

RELEASES_PER_SUBMISSION = 1000
FILES_PER_RELEASE = 8
WORDS_PER_FILE = 1200


def fill(registry: wire.Registry, releases: int) -> None:
    key = wire.Key()
    texts = [prose(seed, WORDS_PER_FILE).encode() for seed in range(200)]

    def release(number: int) -> wire.Release:
        files = {f"part-{part}.md": texts[(number + 17 * part) % len(texts)] for part in range(FILES_PER_RELEASE)}
        return wire.release(key, skill_name(number), files=files)

    for first in range(0, releases, RELEASES_PER_SUBMISSION):
        numbers = range(first, min(first + RELEASES_PER_SUBMISSION, releases))
        assert registry.publish(key, *map(release, numbers)) == "ok"
    registry.admin("refresh", "--grace", "0s")


def peak_memory(user: User, *arguments: str | Path) -> float:
    """In MB."""
    return int(user.run("/usr/bin/time", "-f", "%M", "swpm", *arguments).stderr.split()[-1]) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--releases", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        user = User(Path(scratch))
        source = user.new_registry()
        fill(wire.Registry(source), options.releases)
        copy_and_hash = 'cp -r "$0" "$1" && find "$1" -type f -exec sha256sum {} + > /dev/null'
        ways = {
            "`cp -r` and `sha256sum`": lambda to: subprocess.run(["sh", "-c", copy_and_hash, source, to], check=True),
            "`swpm mirror` to a folder": lambda to: user.swpm("mirror", "team", to),
            "`swpm mirror` to one file, synced": lambda to: user.swpm("mirror", "team", f"{to}.tar"),
        }
        seconds: dict[str, list[float]] = {label: [] for label in ways}
        for turn in range(options.rounds):
            for number, (label, way) in enumerate(ways.items()):
                os.sync()
                seconds[label].append(timed(lambda: way(user.project / f"{turn}-{number}")))  # noqa: B023

        baseline = median(next(iter(seconds.values())))
        size = sum(path.stat().st_size for path in source.rglob("*")) / 1e6
        print(f"| First copy of {options.releases:,} releases, {size:.0f} MB | ms | Of the baseline (target 1.5) |")
        print("|---|--:|--:|")
        for label, times in seconds.items():
            print(f"| {label} | {median(times) * 1000:.0f} | {median(times) / baseline:.2f} |")

        with servers.static_server(source) as server:
            memory = peak_memory(user, "mirror", server.url, "over-http")
            before = len(server.requests())
            refresh = timed(lambda: user.swpm("mirror", server.url, "over-http"))
            requests = len(server.requests()) - before
        print(f"\nOver HTTP, the first copy peaks at {memory:.0f} MB.")
        print(f"A refresh with nothing new takes {refresh * 1000:.0f} ms. Its requests: {requests}.")


if __name__ == "__main__":
    main()
