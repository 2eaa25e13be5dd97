"""The registry under kills, full disks, failing disks and power cuts."""

import os
import random
import shutil
import subprocess
import threading
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

import pytest
from support import registry_wire as wire
from support import servers
from support.faults import CHANGING_CALLS, SWEEPS, sweep
from support.registry_wire import Key, Requests, published, release

ALICE = Key()
FULL_DISK = pytest.param(CHANGING_CALLS, "error=ENOSPC", id="full")


@pytest.fixture
def registry(tmp_path):
    registry = wire.Registry.init(tmp_path / "skills", "--open")
    assert registry.publish(ALICE, release(ALICE, "pdf")) == "ok"
    return registry


def traced(options, directory, command, body):
    """Runs an admin command under strace, or the CGI when there is a body."""
    environment = dict(os.environ) if body is None else wire.cgi_environment(directory, len(body))
    environment["ASAN_OPTIONS"] = "detect_leaks=0:exitcode=99"  # The leak check needs ptrace for itself.
    words = ["strace", "-qq", *options, wire.PROGRAM, *command[:1], directory, *command[1:]]
    return subprocess.run(words, input=body or b"", env=environment, capture_output=True)


def each_fault(original, calls, fault, command, body=None):
    """Yields a copy of the registry, and how the command ended there, for a fault at each system call in turn."""
    copy = wire.Registry(original.directory.with_name("copy"))

    def run_on_fresh_copy(*options):
        for source, target in ((original.directory, copy.directory), (original.private, copy.private)):
            shutil.rmtree(target, ignore_errors=True)
            if source.exists():
                shutil.copytree(source, target)
        return traced(options, copy.directory, command, body)

    for done in sweep(run_on_fresh_copy, calls, fault, copy.directory):
        assert done.returncode in ((0, -9) if "KILL" in fault else (0, 1, 3)), done.stderr
        yield copy, done


@pytest.mark.parametrize(("calls", "fault"), [*SWEEPS, FULL_DISK])
def test_a_publish_is_all_or_nothing_and_can_be_repeated(registry, calls, fault):
    body = Requests.following(registry.directory).publish(ALICE, release(ALICE, "pdf", "2.0.0"), release(ALICE, "mail"))
    old, new = ["pdf@1.0.0"], ["pdf@1.0.0", "pdf@2.0.0", "mail@1.0.0"]
    for copy, done in each_fault(registry, calls, fault, [], body):
        acknowledged = b'"entries"' in done.stdout
        assert published(copy.directory) in ([new] if acknowledged else [old, new])
        signed = (copy.directory / "checkpoint").read_text()
        assert copy.post(body) == "ok"
        assert published(copy.directory) == new
        assert signed in ((registry.directory / "checkpoint").read_text(), (copy.directory / "checkpoint").read_text())
        copy.verify()


@pytest.mark.parametrize("role", ["online", pytest.param("root", marks=pytest.mark.slow)])
@pytest.mark.parametrize(("calls", "fault"), SWEEPS)
def test_a_key_rotation_leaves_a_registry_that_works(registry, role, calls, fault):
    body = Requests.following(registry.directory).publish(ALICE, release(ALICE, "pdf", "2.0.0"))
    for copy, _ in each_fault(registry, calls, fault, ["rotate", role]):
        assert copy.post(body) == "ok"
        status = copy.admin("status")
        assert status["root"] == len(list((copy.directory / "root").glob("[0-9]"))) and status["root_key_file"]
        copy.verify()


@pytest.mark.slow
@pytest.mark.parametrize(("calls", "fault"), SWEEPS)
def test_an_interrupted_init_can_be_run_again_or_is_done(tmp_path, calls, fault):
    nothing = wire.Registry(tmp_path / "nothing")
    for copy, _ in each_fault(nothing, calls, fault, ["init"]):
        if not (copy.directory / "root/1").exists():
            copy.admin("init")
        copy.admin("allow", "anyone")
        assert copy.publish(ALICE, release(ALICE, "pdf")) == "ok"


def test_a_publish_syncs_once_before_any_public_file_and_writes_the_head_last(registry):
    body = Requests.following(registry.directory).publish(ALICE, *(release(ALICE, f"skill-{i}") for i in range(20)))
    trace = traced(["-e", "trace=fsync,fdatasync,syncfs,renameat,renameat2"], registry.directory, [], body)
    calls = trace.stderr.decode().splitlines()
    assert [call for call in calls if "sync" in call] == calls[:1]
    assert '"head"' in calls[-1]


def test_a_power_cut_that_empties_every_unsynced_file_loses_nothing(registry):
    registry.admin("refresh")
    synced = {path: path.read_bytes() for path in registry.directory.rglob("*") if path.is_file()}
    assert registry.publish(ALICE, release(ALICE, "pdf", "2.0.0"), release(ALICE, "mail")) == "ok"
    assert registry.request(ALICE, "revoke", "pdf", version="1.0.0", reason="bad") == "ok"
    checkpoint = (registry.directory / "checkpoint").read_text()
    for path in registry.directory.rglob("*"):
        if path.is_file() and synced.get(path) != path.read_bytes():
            path.write_bytes(b"")
    for path in registry.private.glob("names*"):
        path.write_bytes(b"half a page")
    with (registry.private / "journal").open("r+b") as journal:
        journal.seek(int((registry.private / "state").read_text().split()[-1]))
        journal.write(b"900 " + b"0" * 64 + b"\nhalf a record")
    registry.restart_machine()

    registry.admin("status")
    assert (registry.directory / "checkpoint").read_text() == checkpoint
    registry.verify()
    assert registry.publish(ALICE, release(ALICE, "after")) == "ok"
    (registry.directory / "head").unlink()
    registry.admin("status")
    assert published(registry.directory) == ["pdf@1.0.0", "pdf@2.0.0", "mail@1.0.0", "after@1.0.0"]


def test_collection_keeps_what_a_recovery_would_start_from(registry):
    registry.admin("refresh", "--grace", "0s")
    assert registry.publish(ALICE, release(ALICE, "pdf", "2.0.0")) == "ok"
    for path in [*registry.directory.rglob("*"), registry.private / "collected"]:
        os.utime(path, (0, 0))
    assert registry.publish(ALICE, release(ALICE, "pdf", "3.0.0")) == "ok"
    assert len(list((registry.directory / "index").iterdir())) == 3
    for path in [*registry.directory.rglob("*"), registry.private / "collected"]:
        os.utime(path, (0, 0))
    assert registry.publish(ALICE, release(ALICE, "pdf", "4.0.0")) == "ok"
    assert len(list((registry.directory / "index").iterdir())) == 3
    registry.restart_machine()
    assert registry.admin("status")["entries"] == 5


def publish_until(stop, url, registry, name):
    """Returns the releases that the server acknowledged."""
    key, requests, acknowledged = Key(), Requests.following(registry.directory), []
    while not stop.is_set():
        version = f"1.0.{len(acknowledged)}"
        body = requests.publish(key, release(key, name, version))
        while not stop.is_set():
            try:
                with urllib.request.urlopen(url + "/api/v1/submit", body, timeout=60) as answer:
                    answer.read()
                acknowledged.append(f"{name}@{version}")
                break
            except urllib.error.HTTPError as error:
                assert error.code >= 500, error.read()
            except (OSError, HTTPException):
                pass
            time.sleep(0.01)
    return acknowledged


@pytest.mark.parametrize("kills", [5, pytest.param(100, marks=pytest.mark.slow)])
def test_eight_publishers_and_a_dying_server_lose_nothing_while_a_client_installs(registry, kills, user):
    names = "alpha bravo charlie delta echo foxtrot golf hotel".split()
    user.add_registry(registry.directory)
    stop, port, pauses = threading.Event(), servers.free_port(), random.Random(1)

    def install_until_stopped():
        installs = 0
        while not stop.is_set():
            name = published(registry.directory)[-1].partition("@")[0]
            project = user.folder / f"project-{installs}"
            project.mkdir()
            user.swpm("install", name, cwd=project)
            installs += 1
            time.sleep(0.02)
        return installs

    with ThreadPoolExecutor(len(names) + 1) as pool:
        publishers = [pool.submit(publish_until, stop, f"http://127.0.0.1:{port}", registry, name) for name in names]
        client = pool.submit(install_until_stopped)
        try:
            for _ in range(kills):
                size = len(published(registry.directory))
                with servers.serve(wire.PROGRAM, registry.directory, port=port) as server:
                    deadline = time.monotonic() + 60
                    while len(published(registry.directory)) < size + 8 and time.monotonic() < deadline:
                        time.sleep(0.02)
                    time.sleep(pauses.uniform(0, 0.05))
                    server.kill()
        finally:
            stop.set()
    acknowledged = [each for publisher in publishers for each in publisher.result()]
    logged = published(registry.directory)
    print(f"{len(acknowledged)} acknowledged, {len(logged)} logged, {client.result()} installs")
    assert client.result() > 0 and len(acknowledged) >= kills
    assert set(acknowledged) <= set(logged) and len(set(logged)) == len(logged)
    registry.admin("status")
    registry.verify()
