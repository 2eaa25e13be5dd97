"""Every page and reading request of the server, on a small registry and on a large one with awkward skills."""

import argparse
import random
import re
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from registry_load import COMMON_WORDS, prose, send_all, skill_name, timed
from support import registry_wire as wire
from support import servers
from support.web import ask, fetch

SMALL = 500
ROUNDS = 15
RELEASES_PER_SUBMISSION = 2000
SKILL = "/skills/subject"
TABS = ("interface", "versions", "dependencies", "files", "changes", "history")
WORD = COMMON_WORDS[0]
REQUESTS = {
    "A static file (`head`)": "/head",
    "Front page": "/",
    "Search": f"/search?q={WORD}+{COMMON_WORDS[1]}",
    "Search, misspelt": f"/search?q={WORD}x",
    "Search that matches every skill": "/search?q=everywhere",
    "Search with filters, newest first": f"/search?q={WORD}&kind=instructions&access=none&sort=newest",
    "All skills": "/search",
    "All skills, last page": "/search?page=LAST",
    "Skill: instructions": SKILL,
    **{f"Skill: {tab}": f"{SKILL}?tab={tab}" for tab in TABS},
    "Skill: one file": "/files/subject@1.1.0/notes/1.md",
    "Big skill: instructions": "/skills/big",
    "Big skill: files": "/skills/big?tab=files",
    "Big skill: one file": "/files/big@1.1.0/notes/1.md",
    "Big skill: changes": "/skills/big?tab=changes",
    "Publishers": "/publishers",
    "A publisher": "/publishers/KEY",
    "Log": "/log",
    "API: search": f"/api/v1/search?q={WORD}",
    "API: release": "/api/v1/skills/subject",
    "API: versions": "/api/v1/versions/subject",
    "API: log": "/api/v1/log",
}


def notes(count: int, words: int, version: str) -> dict[str, bytes]:
    line = prose(0, words).encode()
    files = {f"notes/{n}.md": random.Random(n).randbytes(words).hex().encode() + line for n in range(count)}
    return {**files, "instructions.md": f"# {version}\n\n{prose(1, 1000)}\n".encode()}


def fill(registry: wire.Registry, skills: int, versions: int, big_files: int) -> None:
    """Every skill depends on `subject`, which has many versions. `big` has files of 25 KB."""
    key, requests = wire.Key(), wire.Requests.following(registry.directory)
    subject = (f"1.{minor}.0" for minor in range(versions))
    releases = [wire.release(key, "subject", version, files=notes(8, 300, version)) for version in subject]
    releases += [wire.release(key, "big", each, files=notes(big_files, 2800, each)) for each in ("1.0.0", "1.1.0")]
    assert registry.post(requests.publish(key, *releases)) == "ok"
    for first in range(0, skills, RELEASES_PER_SUBMISSION):
        batch = (
            wire.release(key, skill_name(n), description=prose(n, 24) + " everywhere", needs={"subject": "^1"})
            for n in range(first, min(first + RELEASES_PER_SUBMISSION, skills))
        )
        assert registry.post(requests.publish(key, *batch)) == "ok"


class Site:
    def __init__(self, stack: ExitStack, directory: Path, skills: int, versions: int, big_files: int) -> None:
        self.registry, self.skills, self.releases = wire.Registry.init(directory, "--open"), skills, skills + versions
        fill(self.registry, skills, versions, big_files)
        start = time.perf_counter()
        self.server = stack.enter_context(servers.serve(wire.PROGRAM, directory, "--workers", "2"))
        self.key = re.findall('/publishers/([0-9a-f]{64})"', fetch(f"{self.server.url}/publishers").text)[0]
        self.start_seconds = time.perf_counter() - start

    def address(self, pattern: str) -> str:
        return pattern.replace("KEY", self.key).replace("LAST", str(self.skills // 20))

    def fastcgi_ms(self, pattern: str) -> float:
        return 1e3 * median(send_all(self.server.port, "GET", [(self.address(pattern), None)] * ROUNDS))

    def cgi_ms(self, pattern: str) -> float:
        return 1e3 * median(timed(lambda: ask(self.registry.directory, self.address(pattern))) for _ in range(ROUNDS))

    def database_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.registry.private.glob("catalog-*") if path.is_file())

    def peak_mib(self) -> float:
        """Of the largest of its processes."""
        server = self.server.process.pid
        processes = [str(server), *Path(f"/proc/{server}/task/{server}/children").read_text().split()]
        peaks = (re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{each}/status").read_text())[0] for each in processes)
        return max(map(int, peaks)) / 1024


def print_row(label: str, unit: str, small: float, large: float, cgi: str = "") -> None:
    print(f"| {label} | {small:.2f} {unit} | {large:.2f} {unit} | {large / small:.1f}x | {cgi} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skills", type=int, default=20_000)
    skills = parser.parse_args().skills
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        small = Site(stack, Path(scratch) / "small", SMALL, versions=10, big_files=200)
        large = Site(stack, Path(scratch) / "large", skills, versions=1000, big_files=2000)
        print(f"| Median | {SMALL} skills, 10 versions, 5 MB | {skills:,} skills, 1,000 versions, 50 MB |", end="")
        print(" Ratio | The first as a CGI |\n|---|---|---|---|---|")
        for label, pattern in REQUESTS.items():
            cgi = "" if pattern == "/head" else f"{small.cgi_ms(pattern):.1f} ms"
            print_row(label, "ms", small.fastcgi_ms(pattern), large.fastcgi_ms(pattern), cgi)
        print_row("First start, which makes the database", "s", small.start_seconds, large.start_seconds)
        print_row("Database, for each release", "KB", *(s.database_bytes() / s.releases / 1e3 for s in (small, large)))
        print_row("Peak memory of a process", "MiB", small.peak_mib(), large.peak_mib())


if __name__ == "__main__":
    main()
