"""Servers that fail, lie or want credentials. Each test has its own, on loopback."""

import base64
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.servers import self_signed, static_server
from support.unruly import Exchange, at_first, unruly_server
from support.user import User, snapshot, write_files

BASIC = "Basic " + base64.b64encode(b"me:hunter2").decode()


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    author = User(tmp_path_factory.mktemp("author"))
    folder = author.new_registry()
    author.publish("base")
    author.publish("notes", dependencies={"base": "^1"})
    author.publish("big", files={"data": os.urandom(700_000)})
    author.publish("huge", files={"data": os.urandom(5_000_000)})
    return folder


@pytest.fixture
def site(user, registry):
    with unruly_server(registry) as server:
        user.add_registry(server.url)
        server.seen.clear()
        yield server


def failed_install(user, status, name="notes", **options):
    """The error, once it is seen that the project is untouched."""
    error = user.swpm("install", name, "--json", status=status, **options).json["error"]
    assert not snapshot(user.project, ignore=(".swpm",)) and not list(user.project.rglob("SKILL.md"))
    return error


def demands(authorization):
    return lambda asked: asked.serve() if asked.headers["Authorization"] == authorization else asked.answer(401)


def test_a_cold_install_asks_for_little_and_a_warm_one_for_nothing(user, site):
    user.swpm("install", "notes", "big")
    assert site.count("packages/") == 3 and site.count("index/") == 0 and site.count() <= 6
    site.seen.clear()
    user.swpm("install")
    shutil.rmtree(user.project / ".swpm")
    user.swpm("install", "--frozen")
    assert site.seen == [] and (user.which("big") / "data").stat().st_size == 700_000


def test_a_damaged_or_unwritable_cache_only_costs_a_download(user, site):
    user.swpm("install", "notes", "big")
    expected = snapshot(user.which("big"))
    for path in (user.state / "cache").rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:-9])
    shutil.rmtree(user.project / ".swpm")
    assert "not in the cache" in user.swpm("install", "--offline", status=1).stderr
    user.swpm("install")
    assert snapshot(user.which("big")) == expected

    shutil.rmtree(user.state / "cache")
    shutil.rmtree(user.project / ".swpm")
    (user.state / "cache").touch()
    assert user.swpm("install").stderr.count("downloads are not kept") == 1
    assert snapshot(user.which("big")) == expected


@pytest.mark.parametrize("path", ["head", "packages/", "tile/"])
@pytest.mark.parametrize(
    "fault", [Exchange.reset, Exchange.cut_off, lambda exchange: exchange.answer(503)], ids=["reset", "cut", "503"]
)
def test_a_passing_fault_is_ridden_out(user, site, path, fault):
    site.faults[path] = at_first(1, fault)
    user.swpm("install", "big")
    assert site.count(path) == 2 and (user.which("big") / "data").stat().st_size == 700_000


@pytest.mark.parametrize(
    "path, fault, status, message",
    [
        ("packages/", Exchange.cut_off, 1, "cut off"),
        ("packages/", Exchange.reset, 1, "cannot reach"),
        ("packages/", Exchange.flood, 3, "larger than"),
        ("packages/", lambda exchange: exchange.answer(200, exchange.content()[:-1]), 3, "cut off"),
        ("packages/", lambda exchange: exchange.answer(200, exchange.content()[::-1]), 3, "digest differs"),
        ("packages/", lambda exchange: exchange.answer(404), 1, "not mirrored"),
        ("tile/", lambda exchange: exchange.answer(200, exchange.content()[::-1]), 3, "tile"),
        ("head", Exchange.flood, 3, "larger than"),
        ("head", lambda exchange: exchange.flood(500), 1, "HTTP 500"),
        ("head", lambda exchange: exchange.answer(429), 1, "HTTP 429"),
        ("head", lambda exchange: exchange.answer(503, Retry_After="86400"), 1, "HTTP 503"),
        ("head", lambda exchange: exchange.answer(302, Location="/head"), 1, "redirects more than"),
        ("head", lambda exchange: exchange.answer(302, Location=f"file://{exchange.site.root}/head"), 1, "not HTTP"),
        ("head", lambda exchange: exchange.answer(200, b"<html>Sign in to the hotel's network</html>"), 3, "head"),
    ],
)
def test_a_lasting_fault_is_named_and_changes_nothing(user, site, path, fault, status, message):
    site.faults[path] = fault
    assert message in failed_install(user, status, env={"SWPM_HTTP_RETRIES": 1})["message"]
    assert site.count() < 30
    site.faults.clear()
    user.swpm("install", "notes")


def test_a_package_that_is_hashed_as_it_arrives_is_still_checked_and_retried(user, site):
    site.faults["packages/"] = lambda exchange: exchange.answer(200, exchange.content()[:-8] + b"tampered")
    assert "digest differs" in failed_install(user, 3, "huge")["message"]
    site.faults["packages/"] = at_first(1, Exchange.cut_off)
    user.swpm("install", "huge")
    expected = snapshot(user.which("huge"))
    shutil.rmtree(user.project / ".swpm")
    user.swpm("install", "--offline")
    assert snapshot(user.which("huge")) == expected and len(expected["data"][0]) == 5_000_000


@pytest.mark.parametrize(
    "name, change, flags, status, words",
    [
        ("swpm.lock", lambda text: text + "<<<<<<< HEAD\n", [], 1, "swpm.lock"),
        ("swpm.yaml", lambda text: text.replace("notes:", "nots:"), [], 1, "did you mean `notes`"),
        ("swpm.yaml", lambda text: text + "agents: [cluade-code]\n", [], 2, "claude-code"),
        ("swpm.lock", lambda text: "", ["--frozen"], 1, "--frozen"),
        ("swpm.lock", str, ["--dry-run"], 0, "notes"),
    ],
)
def test_a_clone_that_installs_nothing_is_left_as_it_was(user, site, name, change, flags, status, words):
    user.swpm("install", "notes")
    shutil.rmtree(user.project / ".swpm")
    shutil.rmtree(user.state / "cache")
    write_files(user.project, {name: change((user.project / name).read_text())})
    before = snapshot(user.project)
    assert words in user.swpm("install", *flags, status=status).text
    assert snapshot(user.project) == before and not (user.project / ".swpm").exists()


@pytest.mark.parametrize("copy", [".swpm/skills/notes", ".claude/skills/notes"])
def test_an_edit_that_is_saved_during_an_update_is_not_lost(user, new_user, copy):
    author = new_user("author")
    with unruly_server(author.new_registry()) as server:
        author.publish("notes")
        user.add_registry(server.url)
        user.swpm("install", "notes", "--agent", "claude-code")
        user.swpm("install")
        author.publish("notes", "1.1.0")

        def edit_and_serve(exchange):
            write_files(user.project / copy, {"SKILL.md": "my work"})
            exchange.serve()

        server.faults["packages/"] = edit_and_serve
        assert "would lose local edits" in user.swpm("update", status=1).stderr
    assert (user.project / copy / "SKILL.md").read_text() == "my work"


def test_retry_after_is_obeyed(user, site):
    site.faults["head"] = at_first(1, lambda exchange: exchange.answer(429, Retry_After="1"))
    started = time.monotonic()
    assert "is busy" in user.swpm("install", "notes").stderr
    assert time.monotonic() - started >= 1


@pytest.mark.parametrize(
    "path, stall", [("head", Exchange.stall), pytest.param("packages/", Exchange.stall_halfway, marks=pytest.mark.slow)]
)
def test_a_stalled_server_is_given_up(user, site, path, stall):
    site.faults[path] = stall
    error = failed_install(user, 1, env={"SWPM_HTTP_TIMEOUT": 1, "SWPM_HTTP_RETRIES": 0}, timeout=25)
    assert "too long" in error["message"] and "SWPM_HTTP_TIMEOUT" in error["hint"]
    assert "whole number" in failed_install(user, 2, env={"SWPM_HTTP_TIMEOUT": "1m"})["message"]


def test_ctrl_c_ends_a_stalled_download_at_once(user, site):
    site.faults["packages/"] = Exchange.stall
    installing = user.start("swpm", "install", "notes", stderr=subprocess.DEVNULL)
    while site.count("packages/") == 0 and installing.poll() is None:
        time.sleep(0.01)
    installing.send_signal(signal.SIGINT)
    assert installing.wait(timeout=10) != 0
    site.faults.clear()
    user.swpm("install", "notes")


def test_a_servers_words_cannot_drive_the_terminal(user, site):
    refusal = b'{"error": {"code": "x", "message": "no\\u001b[2J", "hint": "\\u001b]0;title\\u0007"}}'
    site.faults["api/"] = lambda exchange: exchange.answer(403, refusal)
    user.ensure_key()
    skill = write_files(user.folder / "new", {"SKILL.md": "---\nname: new\ndescription: New.\n---\n"})
    said = user.swpm("publish", skill, "--version", "1.0.0", status=3).stderr
    assert "[2J" in said and "\x1b" not in said and "\x07" not in said


@pytest.mark.parametrize(
    "authorization, variables, netrc",
    [
        ("Bearer hunter2", {"SWPM_REGISTRY_TEAM_TOKEN": "hunter2\r\n"}, ""),
        (BASIC, {"SWPM_REGISTRY_TEAM_USERNAME": "me", "SWPM_REGISTRY_TEAM_PASSWORD": "hunter2"}, ""),
        (BASIC, {}, "machine 127.0.0.1 login me password hunter2\n"),
        (BASIC, {}, "default login me password hunter2\n"),
    ],
)
def test_credentials_reach_their_registry_and_nothing_else(user, site, registry, authorization, variables, netrc):
    site.faults[""] = demands(authorization)
    assert "SWPM_REGISTRY_TEAM_TOKEN" in failed_install(user, 1)["hint"]
    user.env.update(variables)
    write_files(user.home, {".netrc": netrc})
    with unruly_server(registry) as cdn:
        redirect = lambda exchange: exchange.answer(307, Location=f"{cdn.url}/{exchange.file}")  # noqa: E731
        site.faults = {"packages/": redirect, **site.faults}
        said = user.swpm("install", "notes").text
        assert cdn.count("packages/") == 2 and cdn.credentials() == set()
    written = {**snapshot(user.project), **snapshot(user.state)}
    assert "hunter2" not in said and not any(b"hunter2" in content for content, _ in written.values())


def test_a_project_cannot_attract_credentials(user, site, registry, new_user):
    user.swpm("install", "notes")
    victim = new_user("victim")
    victim.new_registry("team")
    victim.env.update(SWPM_REGISTRY_TEAM_TOKEN="hunter2", SWPM_MIRROR_TEAM_TOKEN="hunter2")
    write_files(victim.home, {".netrc": "default login me password hunter2\n"})
    shutil.copy(user.project / "swpm.yaml", victim.project)
    site.faults[""] = demands("Bearer hunter2")
    assert "swpm registry add team" in victim.swpm("install", status=1).stderr
    victim.swpm("registry", "remove", "team")
    victim.swpm("registry", "set", "team", "--max-age", "90d")
    victim.swpm("install", status=1)
    assert site.count() > 0 and site.credentials() == set()


def test_a_mirror_is_not_given_the_registrys_token(user, site, registry):
    user.env.update(SWPM_REGISTRY_TEAM_TOKEN="for-registry", SWPM_MIRROR_TEAM_TOKEN="for-mirror")
    with unruly_server(registry) as mirror:
        user.swpm("registry", "set", "team", "--mirror", mirror.url)
        user.swpm("install", "notes")
        assert mirror.credentials() == {"Bearer for-mirror"} and site.seen == []


def test_a_proxy_is_used_and_shown_no_credentials_in_the_clear(user, registry):
    with unruly_server(registry) as proxy:
        # The name is never looked up: the proxy stands in for its server.
        user.env.update(http_proxy=proxy.url, SWPM_REGISTRY_TEAM_TOKEN="hunter2")
        user.add_registry("http://registry.invalid")
        user.swpm("install", "notes")
        assert all(path.startswith("http://registry.invalid/") for path, _ in proxy.seen)
        proxy.faults[""] = demands("Bearer hunter2")
        assert "unencrypted" in user.swpm("install", "big", status=1).stderr
        assert proxy.credentials() == set()


@pytest.fixture
def identity(user):
    return self_signed(user.folder)


@pytest.mark.parametrize("listed_in, status", [("folder", 0), ("file", 0), ("neither", 1)])
def test_the_systems_authorities_are_found_in_its_folder_or_its_file(user, registry, identity, listed_in, status):
    authorities = user.folder / "certs"
    authorities.mkdir()
    bundle = Path(shutil.copy("/etc/ssl/certs/ca-certificates.crt", authorities))
    if listed_in == "file":
        bundle.write_bytes(bundle.read_bytes() + identity[0].read_bytes())
    if listed_in == "folder":
        shutil.copy(identity[0], authorities)
        user.run("openssl", "rehash", authorities)
    system = ["unshare", "--mount", "--map-root-user", "sh", "-c", 'mount --bind "$0" /etc/ssl/certs && exec "$@"']
    with static_server(registry, tls=identity, extra="ssl_protocols TLSv1.3;") as server:
        user.run(*system, authorities, "swpm", "registry", "add", "team", server.url, "--yes", status=status)
        if status == 0:
            user.run(*system, authorities, "swpm", "install", "notes", "big")


OPENSSL_SETTINGS = """openssl_conf = start
[start]
providers = providers
ssl_conf = ssl
[providers]
default = active
legacy = active
[active]
activate = 1
[ssl]
system_default = protocols
[protocols]
Ciphersuites = {}
"""


@pytest.mark.parametrize("suite, status", [("TLS_AES_128_GCM_SHA256", 0), ("TLS_CHACHA20_POLY1305_SHA256", 1)])
def test_openssls_settings_hold_though_they_load_a_library(user, registry, identity, suite, status):
    write_files(user.folder, {"openssl.cnf": OPENSSL_SETTINGS.format(suite)})
    extra = "ssl_protocols TLSv1.3; ssl_conf_command Ciphersuites TLS_AES_128_GCM_SHA256;"
    user.env.update(SWPM_CA_FILE=identity[0], SWPM_HTTP_RETRIES=0)
    with static_server(registry, tls=identity, extra=extra) as server:
        user.add_registry(server.url)
        write_files(user.project, {"swpm.yaml": "skills:\n  notes: '*'\n"})
        result = user.swpm("install", env={"OPENSSL_CONF": user.folder / "openssl.cnf"}, status=status, timeout=60)
    assert ("handshake" in result.stderr) == bool(status)


def test_https_needs_a_trusted_authority_and_never_steps_down(user, registry, site, identity):
    certificate = identity[0]
    extra = f"ssl_protocols TLSv1.3; location /down/ {{ return 302 {site.url}/head; }}"
    with static_server(registry, tls=identity, extra=extra) as server:
        assert "SWPM_CA_FILE" in user.swpm("registry", "add", "team", server.url, "--yes", status=1).stderr
        user.swpm("registry", "add", "team", server.url, "--yes", "--ca-file", certificate)
        user.swpm("install", "notes", "big")
        user.env["SWPM_CA_FILE"] = certificate
        down = user.swpm("registry", "add", "down", server.url + "/down", "--yes", status=1)
    assert "not HTTPS" in down.stderr and site.seen == []
