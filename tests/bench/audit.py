"""An audit of 500 installed skills, beside `sha256sum` over their files."""

import argparse
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from registry_load import prose, skill_name, timed
from support import registry_wire as wire
from support.user import User


def install_skills(user: User, count: int) -> None:
    """Each has 6 to 12 text files of 2 to 20 KB."""
    rng, key, text = random.Random(1), wire.Key(), prose(1, 200_000).encode()

    def files() -> dict[str, bytes]:
        starts = [rng.randrange(len(text) - 20_000) for _ in range(rng.randint(6, 12))]
        return {f"part-{i}.md": text[start : start + rng.randint(2_000, 20_000)] for i, start in enumerate(starts)}

    names = [skill_name(number) for number in range(count)]
    assert (
        wire.Registry(user.new_registry()).publish(key, *(wire.release(key, name, files=files()) for name in names))
        == "ok"
    )
    user.swpm("install", *names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skills", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        user = User(Path(scratch))
        install_skills(user, options.skills)
        assert user.swpm("audit").stdout.count("[verified]") == options.skills
        files = [path for path in (user.project / ".swpm/skills").rglob("*") if path.is_file()]
        listing = "\n".join(str(path.relative_to(user.project)) for path in files).encode()

        def run(*command: str) -> None:
            subprocess.run(
                command, cwd=user.project, env=user.environment(), input=listing, stdout=subprocess.DEVNULL, check=True
            )

        ways = {
            "`sha256sum`": ("xargs", "sha256sum"),
            "`swpm audit`, with signatures, proofs and the scan": ("swpm", "audit"),
        }
        seconds: dict[str, list[float]] = {label: [] for label in ways}
        for _ in range(options.rounds):
            for label, command in ways.items():
                seconds[label].append(timed(lambda: run(*command)))

        baseline, size = median(seconds["`sha256sum`"]), sum(path.stat().st_size for path in files) / 1e6
        print(f"| {options.skills} skills, {len(files):,} files, {size:.0f} MB | ms | Times as fast (target 2) |")
        print("|---|--:|--:|")
        for label, times in seconds.items():
            print(f"| {label} | {median(times) * 1000:.0f} | {baseline / median(times):.2f} |")


if __name__ == "__main__":
    main()
