"""`swpm-registry serve` beside Verdaccio, with the same 500 packages: publishes, reads, searches and memory.

Publishes are ready-made requests, sent one after another over one connection. Reads and searches come from wrk."""

import base64
import hashlib
import io
import json
import os
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from registry_load import COMMON_WORDS, prose, send_all, skill_name, wait_for
from support import registry_wire as wire
from support import servers, tools

PACKAGES = 500
PUBLISH_ROUNDS = 10
LOAD_SECONDS = 4
WRK_SCRIPT = """
local requests, sent = {}, 0
function init(args) for path in io.lines(args[1]) do requests[#requests + 1] = wrk.format("GET", path) end end
function request() sent = sent + 1 return requests[sent % #requests + 1] end
"""


def files_of(number: int) -> dict[str, bytes]:
    return {f"part-{i}.md": prose(f"{number}/{i}", 300).encode() for i in range(6)}


def npm_publication(number: int, port: int) -> tuple[str, bytes]:
    name = skill_name(number)
    manifest = {"name": name, "version": "1.0.0", "description": prose(number, 24)}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, data in {"package.json": json.dumps(manifest).encode(), **files_of(number)}.items():
            member = tarfile.TarInfo("package/" + path)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    data, file = packed.getvalue(), f"{name}-1.0.0.tgz"
    dist = {"shasum": hashlib.sha1(data).hexdigest(), "tarball": f"http://127.0.0.1:{port}/{name}/-/{file}"}
    document = {
        "_id": name,
        "name": name,
        "description": manifest["description"],
        "dist-tags": {"latest": "1.0.0"},
        "versions": {"1.0.0": {**manifest, "_id": f"{name}@1.0.0", "dist": dist}},
        "_attachments": {file: {"data": base64.b64encode(data).decode(), "length": len(data)}},
    }
    return f"/{name}", json.dumps(document).encode()


@contextmanager
def verdaccio(folder: Path, port: int) -> Iterator[int]:
    configuration = {
        "storage": str(folder / "storage"),
        "uplinks": {},
        "packages": {"**": {"access": "$all", "publish": "$all"}},
        "auth": {"htpasswd": {"file": str(folder / "htpasswd")}},
        "userRateLimit": {"max": 10**9},
        "log": {"type": "stdout", "level": "error"},
    }
    (folder / "config.yaml").write_text(json.dumps(configuration))
    program = tools.npm_modules("verdaccio") / ".bin/verdaccio"
    command = [str(program), "--config", str(folder / "config.yaml"), "--listen", f"127.0.0.1:{port}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, "NODE_ENV": "production"}) as process:
        try:
            wait_for(port, "/-/ping", 60)
            yield process.pid
        finally:
            process.kill()


def rate_under_load(folder: Path, port: int, paths: list[str]) -> float:
    send_all(port, "GET", [(path, None) for path in paths[:20]])
    (folder / "paths").write_text("".join(path + "\n" for path in paths))
    (folder / "load.lua").write_text(WRK_SCRIPT)
    command = ["wrk", "-t1", "-c8", f"-d{LOAD_SECONDS}s", "--timeout", "30s", "-s", "load.lua"]
    report = subprocess.check_output([*command, f"http://127.0.0.1:{port}", "--", "paths"], cwd=folder, text=True)
    rate = re.search(r"Requests/sec:\s+(\S+)", report)
    assert rate and "Non-2xx" not in report, report
    return float(rate.group(1))


def megabytes(pid: int) -> float:
    """Of a process and all below it, with shared pages counted once."""
    own = re.search(r"^Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
    children = subprocess.run(["ps", "-o", "pid=", "--ppid", str(pid)], capture_output=True).stdout.split()
    assert own
    return int(own.group(1)) / 1024 + sum(megabytes(int(child)) for child in children)


def shard_path(directory: Path, name: str) -> str:
    """The file that a client reads for a name's versions, digests and dependencies."""
    bits = "/" + format(int(wire.sha256(name.encode()), 16), "0256b")
    shards = (line.split() for line in (directory / "head").read_text().splitlines() if line.startswith("index shard"))
    return next(f"/index/{digest}" for _, _, prefix, _, digest in shards if bits.startswith(prefix))


def publish_rates(directory: Path, our_port: int, their_port: int) -> tuple[float, float]:
    key, requests = wire.Key(), wire.Requests.following(directory)
    ours = theirs = 0.0
    for turn in range(PUBLISH_ROUNDS):
        numbers = range(turn, PACKAGES, PUBLISH_ROUNDS)
        releases = [wire.release(key, skill_name(n), description=prose(n, 24), files=files_of(n)) for n in numbers]
        ours += sum(send_all(our_port, "POST", [("/api/v1/submit", requests.publish(key, each)) for each in releases]))
        documents = [npm_publication(number, their_port) for number in numbers]
        theirs += sum(send_all(their_port, "PUT", documents, Content_Type="application/json"))
    return PACKAGES / ours, PACKAGES / theirs


def main() -> None:
    names, words = [skill_name(number) for number in range(PACKAGES)], COMMON_WORDS[:100]
    with tempfile.TemporaryDirectory() as scratch:
        folder, their_port = Path(scratch), servers.free_port()
        directory = wire.Registry.init(folder / "registry", "--open").directory
        with servers.serve(wire.PROGRAM, directory) as server, verdaccio(folder, their_port) as their_pid:
            rows = [("Publishes a second", *publish_rates(directory, server.port, their_port), "2x")]
            wait_for(server.port, "/api/v1/registry")

            def ours(paths: list[str]) -> float:
                return rate_under_load(folder, server.port, paths)

            reads = rate_under_load(folder, their_port, [f"/{name}" for name in names])
            searches = rate_under_load(folder, their_port, [f"/-/v1/search?text={word}" for word in words])
            rows += [
                ("Metadata reads a second (shards)", ours([shard_path(directory, n) for n in names]), reads, "10x"),
                ("The same, through the JSON API", ours([f"/api/v1/versions/{name}" for name in names]), reads, ""),
                ("Searches a second", ours([f"/api/v1/search?q={word}" for word in words]), searches, "20x"),
                ("Memory, MB", megabytes(server.process.pid), megabytes(their_pid), "at most 0.1x"),
            ]
    print("| | swpm | Verdaccio | Ratio | Target |\n|---|---|---|---|---|")
    for label, our_figure, their_figure, target in rows:
        print(f"| {label} | {our_figure:,.0f} | {their_figure:,.0f} | {our_figure / their_figure:.2f}x | {target} |")


if __name__ == "__main__":
    main()
