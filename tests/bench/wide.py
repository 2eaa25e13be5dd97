"""Every project command at the usual size and at ten times that, and the resolver on a registry full of conflicts."""

import random
import shutil
import statistics
import tempfile
from pathlib import Path

from installers.contestants import timed
from support.user import BIN, User, write_skill

COMMANDS = [
    "install",
    "list",
    "which skill-1",
    "info skill-1",
    "tree",
    "outdated",
    "update",
    "install extra",
    "remove extra",
    "diff",
    "doctor",
    "audit",
    "sbom",
    "find tide tables",
    "context --for tides",
    "search tides",
    "mirror team ../mirror --locked",
    "receipts",
    "receipts verify",
]


def time_of(user, *arguments):
    return timed([BIN / "swpm", *arguments], user.project, user.environment())


def publish(user, releases):
    user.ensure_key()
    user.new_registry()
    folders = [
        write_skill(user.folder / "sources" / version / name, version=version, **more)
        for name, version, more in releases
    ]
    user.swpm("publish", *folders, timeout=900)


def project_times(user, count):
    names = [f"skill-{number}" for number in range(count)]
    publish(user, [(name, "1.0.0", {"description": f"Reads tide table {name}."}) for name in [*names, "extra"]])
    times = {"first install": [time_of(user, "install", *names)]}
    for _ in range(3):
        for command in COMMANDS:
            times.setdefault(command, []).append(time_of(user, *command.split()))
    return {command: statistics.median(values) for command, values in times.items()}


def cold_resolve(user, *specs):
    times = []
    for _ in range(5):
        shutil.rmtree(user.project)
        user.project.mkdir()
        times.append(time_of(user, "install", *specs))
    return statistics.median(times)


def resolver_times(scratch, scale):
    many = User(scratch / f"versions-{scale}")
    publish(many, [("pdf", f"1.{minor}.0", {}) for minor in range(100 * scale)])
    # Each release pins three earlier names at random, and only the oldest releases all agree.
    dice, names = random.Random(scale), [f"skill-{number}" for number in range(10 * scale)]
    tangled = User(scratch / f"conflicts-{scale}")
    publish(
        tangled,
        [
            (
                name,
                f"{major}.0.0",
                {
                    "dependencies": {
                        need: str(dice.randint(1, 10) if major > 1 else 1)
                        for need in dice.sample(names[:at], min(at, 3))
                    }
                },
            )
            for at, name in enumerate(names)
            for major in range(1, 11)
        ],
    )
    return {
        "install the oldest of 100 or 1,000 versions": cold_resolve(many, "pdf@1.0"),
        "resolve 10 or 100 names, 10 clashing versions each": cold_resolve(tangled, *names),
    }


def main():
    with tempfile.TemporaryDirectory(prefix="swpm-bench-") as folder:
        scratch = Path(folder)
        usual, large = (
            {**project_times(User(scratch / str(scale)), 500 * scale), **resolver_times(scratch, scale)}
            for scale in (1, 10)
        )
    print("| Command | 500 skills, ms | 5,000 skills, ms | Growth |\n|---|---:|---:|---:|")
    for command in usual:
        print(f"| {command} | {usual[command]:.1f} | {large[command]:.1f} | {large[command] / usual[command]:.1f}x |")


if __name__ == "__main__":
    main()
