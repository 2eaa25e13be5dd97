"""Whole calls of `swpm run sanctions-screen` on OFAC's list, each from a cold process."""

import csv
import json
import random
import statistics
import sys
import tempfile
import time

from support.user import ROOT, SHARED_DATA, User

CALLS = 60
TARGET_MS = 200


def main() -> None:
    ofac = SHARED_DATA / "ofac"
    if not ofac.is_dir():
        sys.exit(f"error: needs OFAC's files in {ofac}")
    with open(ofac / "sdn.csv", newline="") as rows:
        names = random.Random(1).sample([row[1] for row in csv.reader(rows) if len(row) > 1], CALLS)
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        user = User(scratch)
        user.run(ROOT / "skills/sanctions-screen/make_list.py", ofac, "list", "--date", "2019-02-01")
        user.ensure_key()
        user.swpm("publish", "list")
        user.swpm("install", "sanctions-screen@1.2", "sanctions-list")
        for name in names:
            start = time.perf_counter()
            result = user.swpm("run", "sanctions-screen", "--args", json.dumps({"name": name}))
            times.append((time.perf_counter() - start) * 1000)
            if result.json["status"] != "match":
                sys.exit(f"error: `{name}` was not found")
    print("| Calls | Median (ms) | Slowest (ms) | Target (ms) |\n|---|---|---|---|")
    print(f"| {CALLS} | {statistics.median(times):.0f} | {max(times):.0f} | {TARGET_MS} |")


if __name__ == "__main__":
    main()
