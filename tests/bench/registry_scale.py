"""A registry of 100,000 releases beside one of 1,000: publishing, installing, searching and size."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import median

from registry_load import COMMON_WORDS, prose, send_all, skill_name, timed, wait_for
from support import registry_wire as wire
from support import servers
from support.user import User, write_skill

VERSIONS_PER_NAME = 4
RELEASES_PER_SUBMISSION = 2000
ROUNDS = 41


def fill(registry: wire.Registry, key: wire.Key, releases: int) -> None:
    def submissions() -> Iterator[bytes]:
        requests = wire.Requests.following(registry.directory)
        for first in range(0, releases, RELEASES_PER_SUBMISSION):
            numbers = range(first, min(first + RELEASES_PER_SUBMISSION, releases))
            batch = (divmod(number, VERSIONS_PER_NAME) for number in numbers)
            yield requests.publish(
                key, *(wire.release(key, skill_name(n), f"1.{minor}.0", description=prose(n, 24)) for n, minor in batch)
            )

    # One submission is taken while the next is made.
    with ThreadPoolExecutor(1) as pool:
        outcomes = [pool.submit(registry.post, body) for body in submissions()]
    assert {outcome.result() for outcome in outcomes} == {"ok"}


class Site:
    """A served registry of some size, and a user of it."""

    def __init__(self, stack: ExitStack, folder: Path, releases: int) -> None:
        self.releases, self.serial = releases, count(releases)
        self.user = User(folder)
        self.user.ensure_key()
        self.registry = wire.Registry.init(folder / "registry", "--open")
        key = wire.Key()
        fill(self.registry, key, releases)
        self.registry.admin("refresh", "--grace", "0s")
        self.key, self.requests = key, wire.Requests.following(self.registry.directory)
        self.server = stack.enter_context(servers.serve(wire.PROGRAM, self.registry.directory))
        wait_for(self.server.port, "/api/v1/registry")
        self.user.add_registry(self.server.url)

    def own_bytes(self) -> float:
        """On disk, for each release: both folders, without the packages."""
        command = ["du", "-scB1", "--exclude=packages", str(self.registry.directory), str(self.registry.private)]
        return int(subprocess.run(command, check=True, capture_output=True).stdout.split()[-2]) / self.releases

    def submit(self) -> float:
        release = wire.release(self.key, skill_name(next(self.serial)))
        return send_all(self.server.port, "POST", [("/api/v1/submit", self.requests.publish(self.key, release))])[0]

    def publish(self) -> float:
        name = f"published-{next(self.serial)}"
        folder = write_skill(self.user.folder / "sources" / name, version="1.0.0")
        return timed(lambda: self.user.swpm("publish", folder))

    def install(self) -> float:
        serial = next(self.serial)
        newcomer = User(self.user.folder / f"newcomer-{serial}")
        newcomer.add_registry(self.server.url)
        return timed(lambda: newcomer.swpm("install", skill_name(serial % (self.releases // VERSIONS_PER_NAME))))

    def search(self) -> float:
        serial = next(self.serial)
        words = "+".join(COMMON_WORDS[(serial + i * 97) % len(COMMON_WORDS)] for i in range(1 + serial % 3))
        return send_all(self.server.port, "GET", [(f"/api/v1/search?q={words}", None)])[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--releases", type=int, default=100_000)
    releases = parser.parse_args().releases
    cases: list[tuple[str, Callable[[Site], float], str]] = [
        ("Search", Site.search, "under 20 ms"),
        ("Cold install of one skill", Site.install, "at most 2x"),
        ("Publish of a new name, the request alone", Site.submit, "at most 2x"),
        ("`swpm publish` of a new name", Site.publish, "at most 2x"),
    ]
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        small, big = (Site(stack, Path(scratch) / str(i), size) for i, size in enumerate((1000, releases)))
        print(f"| | 1,000 releases | {releases:,} | Ratio | Target |\n|---|---|---|---|---|")
        print(f"| Own files for each release | {small.own_bytes():.0f} B | {big.own_bytes():.0f} B | | under 4 KB |")
        for label, measure, target in cases:
            at_small, at_big = map(median, zip(*((measure(small), measure(big)) for _ in range(ROUNDS))))
            times = f"{at_small * 1e3:.1f} ms | {at_big * 1e3:.1f} ms"
            print(f"| {label} | {times} | {at_big / at_small:.2f}x | {target} |")


if __name__ == "__main__":
    main()
