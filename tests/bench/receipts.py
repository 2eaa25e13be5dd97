"""Commands on a long chain of receipts, made by real calls, beside `sha256sum` over the same file."""

import argparse
import json
import tempfile
import time
from pathlib import Path

from call import PID_STEP
from support.running import receipts_file
from support.user import User

CALLS_PER_PROCESS = 20_000


def seconds(user: User, *command: object) -> float:
    start = time.perf_counter()
    user.run(*command)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--receipts", type=int, default=1_000_000)
    batches = max(parser.parse_args().receipts // (2 * CALLS_PER_PROCESS), 1)

    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder) / "user")
        name = next(tool["name"] for tool in user.swpm("tools", "--for", "claude").json if "pid" in tool["name"])
        use = {"type": "tool_use", "id": "c", "name": name, "input": PID_STEP}
        (user.project / "calls.json").write_text(json.dumps([use] * CALLS_PER_PROCESS))
        for _ in range(batches):
            user.swpm("run", "--for", "claude", "--args", "@calls.json")
        count = user.swpm("receipts", "verify", "--json").json["receipts"]

        floor = seconds(user, "sha256sum", receipts_file(user))
        print(f"| With {count:,} receipts | ms | Share of `sha256sum` |\n|---|---|---|")
        for label, words in [
            ("A cold call", ["run", "pid-step", "--args", json.dumps(PID_STEP)]),
            ("`receipts log`", ["receipts", "log"]),
            ("`receipts` (use per skill)", ["receipts"]),
            ("`receipts verify`", ["receipts", "verify"]),
            ("`receipts export`, the last 1,000", ["receipts", "export", "--since", count - 999, "-o", "export.jsonl"]),
        ]:
            taken = seconds(user, "swpm", *words)
            print(f"| {label} | {taken * 1000:.0f} | {taken / floor:.3f} |")


if __name__ == "__main__":
    main()
