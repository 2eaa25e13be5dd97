"""Groups the commits of a date range by module. Arguments on standard input and the result on output, as JSON."""

import datetime
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

SECONDS_IN_DAY = 86400
# A repository's own configuration must neither run a program nor change what is counted.
LOG = "log -z --no-merges --numstat --root --find-renames --no-relative --no-ext-diff --no-textconv --no-show-signature"
HEADER = "--format=%H%x00%P%x00%ct%x00%aN%x00%aE%x00%s"


class AnalysisError(Exception):
    pass


class Change(NamedTuple):
    path: str
    added: int
    removed: int


class Commit(NamedTuple):
    id: str
    is_first: bool
    time: int
    author: str
    address: str
    subject: str
    changes: list[Change]


class Tally:
    def __init__(self) -> None:
        self.commits: dict[str, Commit] = {}
        self.changes: list[Change] = []

    def add(self, commit: Commit, changes: list[Change]) -> None:
        self.commits[commit.id] = commit
        self.changes += changes

    def counts(self) -> dict[str, Any]:
        return {
            "commits": len(self.commits),
            "files": len({change.path for change in self.changes}),
            "added": sum(change.added for change in self.changes),
            "removed": sum(change.removed for change in self.changes),
        }

    def details(self, subjects: int) -> dict[str, Any]:
        newest = sorted(self.commits.values(), key=lambda commit: -commit.time)[:subjects]
        return {
            "authors": sorted({commit.author for commit in self.commits.values()}),
            "recent": [
                {"commit": c.id[:12], "date": day_of(c.time), "author": c.author, "subject": c.subject} for c in newest
            ],
        }


def day_of(time: int) -> str:
    return datetime.datetime.fromtimestamp(time, datetime.UTC).date().isoformat()


def start_of(day: str) -> int:
    try:
        return (datetime.date.fromisoformat(day) - datetime.date(1970, 1, 1)).days * SECONDS_IN_DAY
    except ValueError:
        raise AnalysisError(f"`{day}` is not a date like 2027-01-31") from None


def git(repository: str, *arguments: str) -> str:
    try:
        done = subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=False)
    except OSError as error:
        raise AnalysisError(f"cannot run git: {error}") from None
    if done.returncode != 0:
        raise AnalysisError(f"git cannot read `{repository}`: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace")


def read_change(record: str, fields: Iterator[str]) -> Change:
    added, removed, path = record.split("\t", 2)
    if not path:  # A rename: the old and the new path follow.
        next(fields)
        path = next(fields)
    return Change(path, 0, 0) if added == "-" else Change(path, int(added), int(removed))


def parse_log(log: str) -> list[Commit]:
    commits: list[Commit] = []
    fields = iter(log.split("\0"))
    for field in fields:
        record = field.lstrip("\n")
        if "\t" in record:
            commits[-1].changes.append(read_change(record, fields))
        elif record:
            parents, time, author, address, subject = (next(fields) for _ in range(5))
            commits.append(Commit(record, not parents, int(time), author, address, subject, []))
    return commits


def module_of(path: str, depth: int) -> str:
    return "/".join(path.split("/")[:-1][:depth]) or "."


def busiest_first(tallies: dict[str, Tally]) -> list[tuple[str, Tally]]:
    return sorted(tallies.items(), key=lambda item: (-len(item[1].commits), item[0]))


def summarise(commits: list[Commit], depth: int, subjects: int) -> dict[str, Any]:
    total = Tally()
    authors: dict[str, Tally] = defaultdict(Tally)
    modules: dict[str, Tally] = defaultdict(Tally)
    for commit in commits:
        total.add(commit, commit.changes)
        authors[commit.author].add(commit, commit.changes)
        for change in commit.changes:
            modules[module_of(change.path, depth)].add(commit, [change])
    return {
        "totals": total.counts(),
        "authors": [{"name": name} | tally.counts() for name, tally in busiest_first(authors)],
        "modules": [
            {"name": name} | tally.counts() | tally.details(subjects) for name, tally in busiest_first(modules)
        ],
    }


def analyze(arguments: dict[str, Any]) -> dict[str, Any]:
    since = arguments.get("since", "")
    until = arguments.get("until") or datetime.datetime.now(datetime.UTC).date().isoformat()
    first, last = start_of(since), start_of(until) + SECONDS_IN_DAY - 1
    if first > last:
        raise AnalysisError(f"`since` ({since}) is after `until` ({until})")
    repository = arguments.get("repository", ".")
    shallow = git(repository, "rev-parse", "--is-shallow-repository").strip() == "true"
    # Plain --since stops at the first older commit, and would miss the ones behind a wrong clock.
    period = [f"--since-as-filter=@{max(first, 0)} +0000", f"--until=@{max(last, 0)} +0000"]
    log = git(repository, *LOG.split(), HEADER, "--encoding=UTF-8", *period, "--ignore-missing", "HEAD", "--")
    author = arguments.get("author", "").casefold()
    commits = [
        # Where a shallow clone begins, a commit seems to add every file.
        commit._replace(changes=[]) if shallow and commit.is_first else commit
        for commit in parse_log(log)
        if author in f"{commit.author} <{commit.address}>".casefold()
    ]
    summary = summarise(commits, int(arguments.get("depth", 1)), int(arguments.get("subjects", 10)))
    return {"since": since, "until": until, "shallow": shallow} | summary


def main() -> None:
    try:
        result = analyze(json.load(sys.stdin))
    except AnalysisError as error:
        result = {"error": str(error)}
    print(json.dumps(result))


if __name__ == "__main__":
    main()
