"""`swpm-registry serve` and `config` as commands, and the catalog of a mirror."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support import registry_wire as wire
from support import servers
from support.registry_wire import Key, Requests, release
from support.user import snapshot
from support.web import PROGRAM, fetch

ALICE = Key()


@pytest.fixture
def registry(tmp_path):
    registry = wire.Registry.init(tmp_path / "skills", "--open")
    assert registry.publish(ALICE, release(ALICE, "pdf"), release(ALICE, "csv")) == "ok"
    return registry


def names(server):
    return [each["name"] for each in fetch(f"{server.url}/api/v1/search").json["results"]]


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def is_running(process_id):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{process_id}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    return False


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_it_reports_a_loopback_address_and_leaves_no_worker_behind(user, registry, ending):
    command = ["swpm-registry", "serve", registry.directory, "--listen", "0", "--workers", "3", "--json"]
    with user.start(*command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            report = json.loads("".join(iter(process.stdout.readline, "}\n")) + "}")
            assert report["url"].startswith("http://127.0.0.1:") and report["skills"] == 2
            user.swpm("registry", "add", "team", report["url"], "--id", report["identity"])
            workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            assert len(workers) == 3
            process.send_signal(ending)
            assert soon(lambda: not any(map(is_running, workers)))
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def test_what_cannot_be_served_is_named(user, registry):
    assert "neither a registry nor a mirror" in user.registry("serve", user.project, status=1).stderr
    assert "127.0.0.1:8080" in user.registry("serve", registry.directory, "--listen", "here", status=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusal = user.registry("serve", registry.directory, "--listen", taken.getsockname()[1], status=1).stderr
    assert "in use" in refusal and "--listen" in refusal


def test_a_path_cannot_write_configuration(user):
    assert "`apache`" in user.registry("config", "iis", "skills", status=2).stderr
    assert "--path /skills" in user.registry("config", "nginx", "skills", "--path", "/a;b", status=2).stderr
    for kind in servers.WEB_SERVERS:
        refusal = user.registry("config", kind, 'skills"; x', status=1)
        assert refusal.stdout == "" and "without that character" in refusal.stderr


def test_workers_follow_a_database_that_check_has_replaced(registry):
    with servers.serve(PROGRAM, registry.directory, "--workers", "1") as server:
        assert names(server) == ["csv", "pdf"]
        registry.admin("check")
        assert registry.publish(ALICE, release(ALICE, "notes")) == "ok"
        assert names(server) == ["csv", "notes", "pdf"]


@pytest.mark.unsanitized
def test_an_ageing_head_is_signed_again_though_only_files_are_asked_for(user, tmp_path):
    directory = tmp_path / "old"
    user.run("faketime", "-f", "-40d", PROGRAM, "init", directory)
    old = (directory / "head").read_bytes()
    with servers.serve(PROGRAM, directory) as server:
        assert soon(lambda: fetch(f"{server.url}/head").body != old)
        user.add_registry(server.url)


def test_a_partial_mirror_has_a_read_only_catalog_that_follows_it(user, registry):
    mirror = user.folder / "mirror"
    user.add_registry(registry.directory)
    user.swpm("mirror", "team", mirror, "pdf")
    with servers.serve(PROGRAM, mirror) as server:
        assert names(server) == ["pdf"] and fetch(f"{server.url}/api/v1/registry").json["mirror"]
        assert "not mirrored" in fetch(f"{server.url}/skills/csv").text
        front = fetch(server.url).words
        assert "read-only mirror" in front and "swpm publish" not in front

        before = snapshot(mirror)
        upload = Requests.following(registry.directory).publish(ALICE, release(ALICE, "notes"))
        assert fetch(f"{server.url}/api/v1/submit", "POST", upload).json["error"]["code"] == "read_only"
        assert snapshot(mirror) == before

        user.swpm("mirror", "team", mirror, "csv")
        assert names(server) == ["csv", "pdf"]
        assert registry.request(ALICE, "revoke", "pdf", version="1.0.0", reason="leaks") == "ok"
        user.swpm("mirror", "team", mirror, "csv")
        assert names(server) == ["csv"] and "leaks" in fetch(f"{server.url}/skills/pdf").text


def test_replicas_behind_the_manual_s_load_balancer_outlive_one_another(user, new_user, registry):
    user.add_registry(registry.directory)
    user.swpm("mirror", "team", user.folder / "a")
    shutil.copytree(user.folder / "a", user.folder / "b")
    with servers.serve(PROGRAM, user.folder / "a") as first, servers.serve(PROGRAM, user.folder / "b") as second:
        with servers.load_balancer(first, second) as balancer:
            client = new_user("client")
            client.add_registry(balancer.url)
            client.swpm("install", "pdf")
            first.kill()
            client.swpm("install", "csv")
            assert client.swpm("search", "csv", "--json").json[0]["name"] == "csv"
