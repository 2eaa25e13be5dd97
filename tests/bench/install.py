"""Installs beside bun, uv and pnpm: the same files from one nginx on loopback, in turns, with the floor.

Usage: ./dev bench install [--runs N] [--only TOOL,...] [--chart FILE] [CASE...]
A CASE is a number of packages, big, deep, or real (SWPM_TEST_REPOS). With +tls it is served over HTTPS; with +tcp,
deep's handshakes are delayed too."""

import argparse
import os
import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

from installers import chart, corpus
from installers.contestants import Bun, Pnpm, Swpm, Uv, discard, timed
from installers.delay import delayed
from support.servers import free_port, self_signed, static_server
from support.user import BUILD, User

ROUND_TRIP_SECONDS = 0.030
CASES = ("1", "1+tls", "50", "50+tls", "500", "big", "deep", "deep+tcp", "deep+tcp+tls")
# Times --runs, where so few would be mostly noise.
REPEATS = {"1": 15, "50": 10, "1+tls": 5, "50+tls": 5, "deep": 5, "no-op": 5, "big": 3}
COLUMNS = ("swpm", "bun", "uv", "pnpm", "floor", "tuned floor")
NGINX = """ssl_protocols TLSv1.3;
    location /npm/ { default_type application/json; } location /simple/ { default_type text/html; }"""


class Floor:
    name = "floor"
    copying = ()

    def __init__(self, folder, web, url, swpm):
        self.folder, self.web, self.url, self.swpm = folder, web, url, swpm
        folder.mkdir()

    def prepare(self, state, trash):
        packages = sorted((self.web / "swpm/packages").rglob("*.swpkg"))
        discard(self.folder / "out", trash)
        self.cwd = self.swpm.project / ".swpm/skills" if state == "no-op" else self.folder
        if state == "no-op":
            self.arguments = ["stat", self.folder / "list"]
            lines = [path.relative_to(self.cwd) for path in self.cwd.rglob("*")]
        elif state != "warm" and len(packages) == 1 and packages[0].stat().st_size < 1 << 20:
            tile = max((self.web / "swpm/tile/0/000.p").iterdir())
            files = [self.web / "swpm/head", self.web / "swpm/preview", tile, *packages]
            self.arguments, lines = ["fetch", "list"], self.urls(files)
        else:
            self.arguments, lines = ["unpack", "list", "out/skills", *["out/cache"] * (state != "warm")], packages
        (self.folder / "list").write_text("".join(f"{line}\n" for line in lines))

    def urls(self, files):
        return [f"{self.url}/{path.relative_to(self.web)}" for path in files]

    def run(self, flags=()):
        return timed([BUILD / "tests/floor", *self.arguments], self.cwd, {})


class TunedFloor(Floor):
    """Loads libcurl as swpm does, and downloads what the floor would only unpack."""

    name = "tuned floor"

    def prepare(self, state, trash):
        super().prepare(state, trash)
        if self.arguments[0] == "unpack":
            self.arguments[0] = "download"
            listed = self.folder / "list"
            listed.write_text("\n".join(self.urls(map(Path, listed.read_text().splitlines()))))

    def run(self, flags=()):
        return timed([BUILD / "tests/floor", "--tuned", *self.arguments], self.cwd, {"GNUTLS_NO_IMPLICIT_INIT": "1"})


def publish(packages, scratch, url, with_peers):
    author, web = User(scratch / "author"), scratch / "web"
    author.ensure_key()
    author.registry("init", web / "swpm", "--open")
    author.add_registry(web / "swpm")
    author.swpm("publish", *(corpus.write_folder(package, author.project) for package in packages))
    for package in packages if with_peers else ():
        corpus.write_npm(package, web / "npm", f"{url}/npm")
        corpus.write_wheel(package, web / "simple")


def race(contestants, state, copying, runs, trash):
    times = {contestant.name: [] for contestant in contestants}
    for turn in range(runs + 1):
        for contestant in contestants:
            contestant.prepare(state, trash)
            if state != "no-op":
                os.sync()
            elapsed = contestant.run(contestant.copying if copying else ())
            times[contestant.name] += [elapsed] * (turn > 0)
    return {name: statistics.median(values) for name, values in times.items()}


def measure(case, options):
    size, *extras = case.split("+")
    is_far = size == "deep"
    packages, wanted = corpus.real() if size == "real" else corpus.generated(size)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="swpm-bench-")))
        web, trash, port = scratch / "web", scratch / "trash", free_port()
        web.mkdir()
        trash.mkdir()
        tls = self_signed(scratch) if "tls" in extras else None
        url = f"{'https' if tls else 'http'}://127.0.0.1:{port}"
        publish(packages, scratch, url, options.only != ["swpm"])
        server = stack.enter_context(static_server(web, extra=NGINX, tls=tls, port=0 if is_far else port, log=False))
        if is_far:
            stack.enter_context(delayed(port, server.port, ROUND_TRIP_SECONDS, "tcp" in extras))
        installers = [
            kind(scratch / kind.name, url, wanted, tls and tls[0])
            for kind in (Swpm, Bun, Uv, Pnpm)
            if kind.name in options.only
        ]
        floor = [] if is_far or tls else [Floor(scratch / "floor", web, url, installers[0])]
        online = [TunedFloor(scratch / "tuned", web, url, installers[0])] if floor and case != "big" else []
        states = [("cold", False), ("restore", False), ("warm", False), ("warm", True), ("no-op", False)]
        for state, copying in states[: 1 if is_far else 2 if tls else None]:
            runs = options.runs * max(REPEATS.get(case, 1), REPEATS.get(state, 1))
            medians = race(installers + floor + online * (state in ("cold", "restore")), state, copying, runs, trash)
            for installer in installers:
                assert installer.installed_count() >= len(packages), installer.name
            label = f"warm, peers {'copying' if copying else 'linking'}" if state == "warm" else state
            yield {"case": case, "state": label, **medians}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    real = ["real"] * bool(os.environ.get("SWPM_TEST_REPOS"))
    parser.add_argument("cases", nargs="*", default=[*CASES, *real])
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--only", type=lambda text: text.split(","), default=COLUMNS)
    parser.add_argument("--chart", type=Path)
    options = parser.parse_args()
    print("Medians in ms; in brackets, that time divided by swpm's.\n")
    print(f"| Packages | Install | {' | '.join(COLUMNS)} |\n|---|---|{'---:|' * len(COLUMNS)}")
    rows = []
    for case in options.cases:
        for row in measure(case, options):
            others = [f"{row[name]:.1f} ({row[name] / row['swpm']:.2f})" if name in row else "" for name in COLUMNS[1:]]
            print(f"| {case} | {row['state']} | {row['swpm']:.1f} | {' | '.join(others)} |", flush=True)
            rows.append(row)
    if options.chart:
        options.chart.write_text(chart.draw(rows))


if __name__ == "__main__":
    main()
