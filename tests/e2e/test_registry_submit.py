"""What the registry takes and refuses, from a client that is not ours and need not be honest."""

import json
import os
import resource
import subprocess
import time
import urllib.error
import urllib.request

import pytest
from support import registry_wire as wire
from support import servers
from support.registry_wire import Key, Requests, published, release, submission
from support.user import SANITIZED

ALICE, BOB = Key(), Key()


@pytest.fixture
def registry(tmp_path):
    return wire.Registry.init(tmp_path / "skills", "--open")


def snapshot(registry):
    return {path: path.read_bytes() for path in registry.directory.rglob("*") if path.is_file()}


def test_one_submission_holds_releases_that_need_each_other_in_any_order(registry):
    first, second = release(ALICE, "app", needs={"base": "^1"}), release(ALICE, "base", "1.2.0")
    assert registry.publish(ALICE, first, second) == "ok"
    assert published(registry.directory) == ["app@1.0.0", "base@1.2.0"]
    assert (registry.directory / f"packages/{first.details['package']}.swpkg").read_bytes() == first.package
    registry.verify()


def test_a_captured_request_is_harmless_here_and_void_elsewhere(registry, tmp_path):
    assert registry.publish(ALICE, release(ALICE, "pdf")) == "ok"
    yank = submission([Requests.following(registry.directory).sign(ALICE, "yank", "pdf", {"version": "1.0.0"})])
    assert registry.post(yank) == "ok"
    assert registry.request(ALICE, "unyank", "pdf", version="1.0.0") == "ok"
    before = snapshot(registry)
    assert registry.post(yank) == "ok"
    assert snapshot(registry) == before

    other = wire.Registry.init(tmp_path / "other", "--open")
    assert other.post(Requests.following(registry.directory).publish(ALICE, release(ALICE, "csv"))) == "bad_signature"


def forged(change):
    """A signed request for a sound package, of which `change` alters what the request says."""
    honest = release(ALICE, "new", needs={"pdf": "*"})
    return wire.Release(change.pop("name", "new"), honest.package, {**honest.details, **change})


def flipped(body, at):
    return body[:at] + bytes([body[at] ^ 1]) + body[at + 1 :]


def old_request(requests):
    return submission([requests.sign(ALICE, "yank", "pdf", {"version": "1.0.0"}, int(time.time()) - 7200)])


REFUSALS = {
    "nothing": ("cut_off", lambda r: b""),
    "a bare package": ("malformed", lambda r: release(ALICE, "new").package),
    "no request": ("malformed", lambda r: submission([])),
    "unsigned": ("bad_entry", lambda r: submission(["publish new 0 0 1 {}"], release(ALICE, "new").package)),
    "altered request": ("bad_signature", lambda r: r.publish(ALICE, release(ALICE, "new")).replace(b" new ", b" now ")),
    "a later format": ("newer_format", lambda r: b"swpm submission 2\n00000000\n"),
    "an unknown kind": ("newer_format", lambda r: submission([r.sign(BOB, "x-note", "pdf", {})])),
    "too much text": ("too_large", lambda r: b"swpm submission 1\n99999999\n"),
    "too many requests": ("too_large", lambda r: submission(["x"] * 4097)),
    "cut off": ("cut_off", lambda r: r.publish(ALICE, release(ALICE, "new"))[:-1]),
    "more than its packages": ("too_large", lambda r: r.publish(ALICE, release(ALICE, "new")) + b"x"),
    "altered package": ("bad_package", lambda r: flipped(r.publish(ALICE, release(ALICE, "new")), -9)),
    "two hours old": ("expired", old_request),
    "stale": ("conflict", lambda r: Requests(r.identity).publish(ALICE, release(ALICE, "pdf", "2.0.0"))),
    "not the owner": ("not_owner", lambda r: r.publish(BOB, release(BOB, "pdf", "2.0.0"))),
    "posing as the operator": ("not_owner", lambda r: submission([r.sign(BOB, "allow", "key:" + BOB.text, {})])),
    "other content": ("version_exists", lambda r: r.publish(ALICE, release(ALICE, "pdf", description="Other."))),
    "someone else's package": ("release_mismatch", lambda r: r.publish(BOB, release(ALICE, "new"))),
    "another name": ("release_mismatch", lambda r: r.publish(ALICE, forged({"name": "other"}))),
    "another version": ("release_mismatch", lambda r: r.publish(ALICE, forged({"version": "2.0.0"}))),
    "another content digest": ("release_mismatch", lambda r: r.publish(ALICE, forged({"content": "0" * 64}))),
    "another package digest": ("digest_mismatch", lambda r: r.publish(ALICE, forged({"package": "0" * 64}))),
    "a hidden dependency": ("release_mismatch", lambda r: r.publish(ALICE, forged({"needs": {}}))),
    "an oversized package": ("bad_entry", lambda r: r.publish(ALICE, forged({"size": 1 << 40}))),
    "a path that climbs": ("unsafe_path", lambda r: r.publish(ALICE, release(ALICE, "new", files={"../x": b""}))),
    "no such dependency": ("missing_dependency", lambda r: r.publish(ALICE, release(ALICE, "new", needs={"pdf": "2"}))),
    "one bad among good": ("not_owner", lambda r: r.publish(BOB, release(BOB, "good"), release(BOB, "pdf", "2.0.0"))),
}


def test_each_bad_submission_is_refused_by_name_and_changes_nothing(registry):
    assert registry.publish(ALICE, release(ALICE, "pdf")) == "ok"
    before = snapshot(registry)
    got = {label: registry.post(body(Requests.following(registry.directory))) for label, (_, body) in REFUSALS.items()}
    assert got == {label: code for label, (code, _) in REFUSALS.items()}
    assert snapshot(registry) == before


def test_a_stranger_is_refused_before_the_package_arrives(tmp_path):
    registry = wire.Registry.init(tmp_path / "closed")
    request = Requests.following(registry.directory).sign(ALICE, "publish", "new", forged({"size": 200 << 20}).details)
    environment = wire.cgi_environment(registry.directory, len(submission([request])) + (200 << 20))
    with subprocess.Popen([wire.PROGRAM], env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(submission([request]))
        server.stdin.flush()
        server.wait(timeout=20)
        assert wire.outcome(server.stdout.read()) == "not_allowed"


def test_an_upload_that_stalls_holds_nobody_up(registry):
    body = Requests.following(registry.directory).publish(ALICE, release(ALICE, "slow"))
    environment = wire.cgi_environment(registry.directory, None)
    with subprocess.Popen([wire.PROGRAM], env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(body[:-1])
        server.stdin.flush()
        assert registry.publish(BOB, release(BOB, "quick")) == "ok"
        assert wire.outcome(server.communicate(body[-1:])[0]) == "ok"
    assert published(registry.directory) == ["quick@1.0.0", "slow@1.0.0"]


def test_a_big_package_passes_through_little_memory(registry):
    def cap_memory():
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_DATA, (24 << 20, 24 << 20))

    big = release(ALICE, "big", files={"data.bin": os.urandom(32 << 20)})
    body = Requests.following(registry.directory).publish(ALICE, release(ALICE, "small"), big)
    for sent, expected in ((body[:-1], "cut_off"), (body, "ok")):
        environment = wire.cgi_environment(registry.directory, None)
        done = subprocess.run([wire.PROGRAM], input=sent, env=environment, capture_output=True, preexec_fn=cap_memory)
        assert wire.outcome(done.stdout) == expected
        assert not list((registry.directory / "uploads").iterdir())
    registry.verify()


def test_a_name_that_looks_like_another_owners_is_refused(registry):
    assert registry.publish(ALICE, release(ALICE, "pdf-forms")) == "ok"
    assert registry.request(ALICE, "claim", "acme/") == "ok"
    assert registry.publish(ALICE, release(ALICE, "acme/mailer")) == "ok"
    alike = "pdf-form df-forms pdf-formsx xpdf-forms pfd-forms pdf-farms pdffor-ms pclf-f0rrns acme-mailer".split()
    assert {name: registry.publish(BOB, release(BOB, name)) for name in alike} == dict.fromkeys(alike, "look_alike")
    assert registry.request(BOB, "claim", "acne/") == "look_alike"
    assert registry.request(BOB, "claim", "pdf/") == "ok"
    assert registry.publish(BOB, release(BOB, "pdf/forms")) == "look_alike"
    assert registry.request(BOB, "owner-add", "pdf/forms", key=BOB.text) == "look_alike"

    assert registry.publish(BOB, release(BOB, "pdf-tools"), release(BOB, "acme")) == "ok"
    assert registry.publish(ALICE, release(ALICE, "pdf-form")) == "ok"
    registry.admin("assign", "pdf-norms", BOB.text, "--reason", "a different thing")
    assert registry.publish(BOB, release(BOB, "pdf-norms")) == "ok"


def test_look_alikes_go_by_who_owns_a_name_now(registry):
    assert registry.publish(ALICE, release(ALICE, "mailer")) == "ok"
    assert registry.request(ALICE, "owner-add", "mailer", key=BOB.text) == "ok"
    assert registry.request(BOB, "owner-remove", "mailer", key=ALICE.text) == "ok"
    assert registry.publish(ALICE, release(ALICE, "mailers")) == "look_alike"
    assert registry.publish(BOB, release(BOB, "mailers")) == "ok"


def test_a_running_server_follows_the_table_of_names_that_others_change(registry):
    def over_http(key, name):
        body = Requests.following(registry.directory).publish(key, release(key, name))
        try:
            urllib.request.urlopen(server.url + "/api/v1/submit", body).close()
        except urllib.error.HTTPError as refusal:
            return json.load(refusal)["error"]["code"]
        return "ok"

    with servers.serve(wire.PROGRAM, registry.directory, "--workers", "1") as server:
        assert over_http(ALICE, "mailer") == "ok"
        assert registry.publish(ALICE, release(ALICE, "printer")) == "ok"
        assert registry.publish(ALICE, release(ALICE, "scanner")) == "ok"
        assert [over_http(BOB, name) for name in ("mailers", "printers", "scanners")] == ["look_alike"] * 3
        registry.admin("check")
        assert not (registry.private / "names-1.db").exists()
        assert over_http(BOB, "mailers") == "look_alike"
        assert (registry.private / "names-1.db").exists()
        assert over_http(BOB, "plotter") == "ok"
        assert registry.publish(ALICE, release(ALICE, "plotters")) == "look_alike"


def test_a_revoked_release_satisfies_no_dependency(registry):
    assert registry.publish(ALICE, release(ALICE, "base")) == "ok"
    assert registry.request(ALICE, "revoke", "base", version="1.0.0", reason="bad") == "ok"
    assert registry.publish(BOB, release(BOB, "app", needs={"base": "*"})) == "missing_dependency"


def test_the_catalog_describes_the_highest_release(registry):
    for version in ("1.0.0-rc.1", "2.0.0", "1.5.0", "3.0.0-beta"):
        assert registry.publish(ALICE, release(ALICE, "pdf", version, description=f"Line\nof {version}")) == "ok"
    shard = registry.directory / "catalog" / wire.head_field(registry.directory, "catalog")[-1]
    name, about = shard.read_text().split(" ", 1)
    assert (name, json.loads(about)) == ("pdf", {"version": "2.0.0", "description": "Line of 2.0.0"})
