"""Peak memory of each step from an author's folder to an audit, for one package of 1 GB that does not compress,
and of installing large skills from git."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from mirror import peak_memory
from support import servers
from support.repos import Repo, skill_md
from support.user import User, write_skill

MEGABYTE = 10**6


def from_git(folder: Path, file_count: int) -> float:
    user = User(folder)
    files = {f"parts/{number}": os.urandom(200 * MEGABYTE // file_count) for number in range(file_count)}
    repo = Repo(user, {"SKILL.md": skill_md("big"), **files})
    repo.git("repack", "-adq", "--window=0")
    return peak_memory(user, "install", repo.url)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    size = parser.parse_args().megabytes
    with tempfile.TemporaryDirectory() as scratch:
        author, reader = User(Path(scratch) / "author"), User(Path(scratch) / "reader")
        folder = write_skill(author.project / "big", version="1.0.0")
        with open(folder / "weights.bin", "wb") as file:
            for _ in range(size):
                file.write(os.urandom(MEGABYTE))
        author.ensure_key()
        registry = author.new_registry()

        peaks = {"`build`": peak_memory(author, "build", folder, "-o", "big.swpkg")}
        (author.project / "big.swpkg").unlink()
        peaks["`publish`, or the registry if that is more"] = peak_memory(author, "publish", folder)
        (folder / "weights.bin").unlink()
        with servers.static_server(registry) as server:
            reader.add_registry(server.url)
            peaks["`mirror`, over HTTP"] = peak_memory(reader, "mirror", "team", "copy")
            shutil.rmtree(reader.project / "copy")
            peaks["`install`, over HTTP"] = peak_memory(reader, "install", "big")
            peaks["`audit`"] = peak_memory(reader, "audit")
        assert (reader.which("big") / "weights.bin").stat().st_size == size * MEGABYTE
        peaks["`install` from git: 200 MB in 2,000 files"] = from_git(Path(scratch) / "many", 2000)
        peaks["`install` from git: 200 MB in one file"] = from_git(Path(scratch) / "one", 1)

        print(f"| One package of {size:,} MB | Peak MB (target 64) |")
        print("|---|--:|")
        for label, peak in peaks.items():
            print(f"| {label} | {peak:.0f} |")


if __name__ == "__main__":
    main()
