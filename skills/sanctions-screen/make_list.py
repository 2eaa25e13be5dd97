#!/usr/bin/env python3
"""Makes the `sanctions-list` data package from OFAC's sdn.csv, alt.csv and sdn_comments.csv.

Sign and publish the result with `swpm publish OUTPUT`. The same files and date give the same package.
"""

import argparse
import datetime
import json
import sys
from pathlib import Path

sys.dont_write_bytecode = True  # This script is run from an installed skill's folder.

from sanctions_screen import ofac  # noqa: E402
from sanctions_screen.build import build_index  # noqa: E402
from sanctions_screen.index import INDEX_FILE  # noqa: E402
from sanctions_screen.screen import LIST_PACKAGE  # noqa: E402

MANIFEST = """\
name: {name}
version: {version}
description: >-
  The US Treasury's list of Specially Designated Nationals of {date}, with {count} entries and their aliases and
  wallet addresses. Data for sanctions-screen.
license: US government work
"""


def make_package(source: Path, output: Path, date: datetime.date, revision: int) -> str:
    files = ofac.read_files(source)
    index = build_index(files, date.isoformat())
    version = f"{date.year}.{date.month * 100 + date.day}.{revision}"
    manifest = MANIFEST.format(name=LIST_PACKAGE, version=version, date=date, count=len(index["entries"]))
    files |= {
        INDEX_FILE: json.dumps(index, indent=0, separators=(",", ":")).encode(),
        "manifest.yaml": manifest.encode(),
    }
    output.mkdir(parents=True, exist_ok=True)
    present = {path.name for path in output.iterdir()}
    if present and present != files.keys():
        raise ofac.ListError(f"{output} holds other files; name a new folder")
    for name, data in files.items():
        (output / name).write_bytes(data)
    return f"Made {LIST_PACKAGE} {version} in {output}: {len(index['entries'])} entries, {index['digest']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, metavar="SOURCE", help="the folder with OFAC's three files")
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="the package's folder, new or made by this script")
    parser.add_argument(
        "--date",
        required=True,
        type=datetime.date.fromisoformat,
        metavar="YYYY-MM-DD",
        help="the day OFAC published the files, which do not record it",
    )
    parser.add_argument("--revision", type=int, default=0, help="counts further lists of the same day")
    arguments = parser.parse_args()
    try:
        print(make_package(arguments.source, arguments.output, arguments.date, arguments.revision))
    except (OSError, ofac.ListError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
