"""What an operator does: init, allow, rotate, refresh, check, back up and restore."""

import base64
import hashlib
import os
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import registry_wire as wire
from support.registry_wire import Key, published, release

ALICE, BOB = Key(), Key()


@pytest.fixture
def registry(tmp_path):
    registry = wire.Registry.init(tmp_path / "skills")
    registry.admin("allow", ALICE.text)
    assert registry.publish(ALICE, release(ALICE, "pdf")) == "ok"
    return registry


def code(answer):
    return answer["error"]["code"]


def test_init_keeps_secrets_beside_the_folder_however_it_is_spelled(tmp_path):
    folder = tmp_path / "skills"
    folder.mkdir()
    shown = subprocess.run([wire.PROGRAM, "init", "./"], cwd=folder, check=True, capture_output=True, text=True).stdout
    registry = wire.Registry(folder)
    assert f"--id {wire.sha256((folder / 'root/1').read_bytes())}" in shown
    assert sorted(path.name for path in folder.iterdir()) == ["checkpoint", "head", "preview", "root"]
    assert registry.private.stat().st_mode & 0o777 == 0o700
    assert [key.stat().st_mode & 0o777 for key in registry.private.glob("*.key")] == [0o600, 0o600]
    assert code(registry.admin("init", status=1)) == "exists"
    assert code(wire.Registry(tmp_path).admin("init", status=1)) == "exists"


def test_git_commits_no_secret_of_a_registry_made_in_its_work_tree(user):
    user.git("init", "-q")
    user.registry("init", "team")
    assert ".private" not in user.git("add", "-A", "--dry-run").stdout
    (user.project / "team.private/.gitignore").unlink()
    user.registry("refresh", "team")
    assert ".private" not in user.git("add", "-A", "--dry-run").stdout


def test_the_private_folder_can_be_anywhere_but_inside(tmp_path, monkeypatch):
    monkeypatch.setenv("SWPM_REGISTRY_PRIVATE", str(tmp_path / "skills/keys"))
    assert code(wire.Registry(tmp_path / "skills").admin("init", status=3)) == "exposed_keys"
    monkeypatch.setenv("SWPM_REGISTRY_PRIVATE", str(tmp_path / "vault"))
    registry = wire.Registry.init(tmp_path / "skills", "--open")
    assert registry.publish(ALICE, release(ALICE, "pdf")) == "ok"
    assert not registry.private.exists()


def test_a_registry_made_again_in_the_same_place_starts_afresh(registry):
    shutil.rmtree(registry.directory)
    registry.admin("init", "--open")
    assert registry.publish(BOB, release(BOB, "pdfs")) == "ok"
    assert published(registry.directory) == ["pdfs@1.0.0"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["allow"],
        ["rotate", "other"],
        ["refresh", "--grace", "soon"],
        ["revoke", "pdf@1.0.0"],
        ["revoke", "pdf", "--reason", "why"],
        ["revoke", "pdf@1.0", "--reason", "a range, to swpm"],
    ],
)
def test_wrong_usage(registry, arguments):
    assert code(registry.admin(*arguments, status=2)) == "usage"


def test_only_allowed_keys_publish(registry, tmp_path):
    assert registry.publish(BOB, release(BOB, "mailer")) == "not_allowed"
    key_file = tmp_path / "bob.pub"
    key_file.write_text(f"\ufeffuntrusted comment: Bob\r\n{BOB.text}\r\n")
    assert len(registry.admin("allow", key_file, ALICE.text)["entries"]) == 1
    assert registry.publish(BOB, release(BOB, "mailer")) == "ok"
    registry.admin("allow", "anyone")
    registry.admin("disallow", BOB.text)
    assert registry.admin("status")["open"]
    assert registry.publish(BOB, release(BOB, "mailer", "2.0.0")) == "not_allowed"


def test_the_operator_revokes_and_recovers(registry):
    assert code(registry.admin("revoke", "pdf@9.0.0", "--reason", "why", status=1)) == "not_found"
    assert registry.admin("revoke", "PDF@v1.0.0", "--reason", "why")["entries"][0]["version"] == "1.0.0"
    assert registry.admin("revoke", ALICE.text, "--reason", "stolen")["entries"][0]["kind"] == "key-revoke"
    assert registry.publish(ALICE, release(ALICE, "pdf", "2.0.0")) == "key_retired"
    registry.admin("allow", BOB.text)
    registry.admin("assign", "pdf", BOB.text, "--reason", "stolen")
    assert registry.publish(BOB, release(BOB, "pdf", "2.0.0")) == "ok"
    registry.verify()


def test_an_old_online_key_is_of_no_use_to_its_thief(registry):
    stolen = Key.load(next(registry.private.glob("online-*.key")))
    before = registry.admin("status")
    after = registry.admin("rotate", "online")
    assert after["identity"] == before["identity"] and after["online_key"] != stolen.text == before["online_key"]
    assert len(list(registry.private.glob("online-*.key"))) == 1
    assert registry.request(stolen, "assign", "pdf", key=BOB.text, reason="mine") == "not_allowed"
    assert registry.publish(ALICE, release(ALICE, "pdf", "2.0.0")) == "ok"
    registry.verify()


def test_the_root_key_works_from_elsewhere_and_recovers_a_lost_private_folder(registry, tmp_path):
    old = shutil.move(registry.admin("status")["root_key_file"], tmp_path / "old.key")
    assert "--root-key" in registry.admin("rotate", "root", status=1)["error"]["hint"]
    new = shutil.move(registry.admin("rotate", "root", "--root-key", old)["root_key_file"], tmp_path / "new.key")
    assert code(registry.admin("rotate", "online", "--root-key", old, status=3)) == "bad_key"

    shutil.rmtree(registry.private)
    assert registry.publish(ALICE, release(ALICE, "pdf", "2.0.0")) == "read_only"
    assert registry.admin("rotate", "online", "--root-key", new)["root"] == 3
    assert registry.publish(ALICE, release(ALICE, "pdf", "2.0.0")) == "ok"
    registry.verify()


def encrypt(key_file, passphrase):
    """As minisign does, at the least cost that the format can state."""
    plain = base64.b64decode(key_file.read_text().split()[-1])
    salt, secret = plain[6:38], plain[54:]
    stream = hashlib.scrypt(passphrase, salt=salt, n=1024, r=8, p=1, dklen=len(secret))
    locked = b"EdScB2" + salt + struct.pack("<QQ", 32768, 1 << 24) + bytes(a ^ b for a, b in zip(secret, stream))
    key_file.write_bytes(base64.b64encode(locked))


def test_a_new_root_key_has_the_passphrase_of_the_old_one(registry, user):
    old = shutil.move(registry.admin("status")["root_key_file"], user.project / "old.key")
    encrypt(old, b"sesame")
    rotate = ["rotate", registry.directory, "root", "--json", "--root-key"]
    passphrase = {"SWPM_KEY_PASSPHRASE": "sesame"}
    new = user.registry(*rotate, old, env=passphrase).json["root_key_file"]
    assert code(user.registry(*rotate, new, status=1).json) == "passphrase_needed"
    assert user.registry(*rotate, new, env=passphrase).json["root"] == 3


def test_a_public_folder_from_a_backup_needs_a_new_epoch(registry, tmp_path):
    shutil.copytree(registry.directory, tmp_path / "backup")
    assert registry.publish(ALICE, release(ALICE, "pdf", "2.0.0")) == "ok"
    registry.admin("refresh")
    shutil.rmtree(registry.directory)
    shutil.move(tmp_path / "backup", registry.directory)
    assert registry.publish(ALICE, release(ALICE, "pdf", "3.0.0")) != "ok"
    assert "new-epoch" in registry.admin("refresh", status=1)["error"]["hint"]
    assert code(registry.admin("check", status=3)) == "behind"

    assert registry.admin("new-epoch")["epoch"] == 2
    assert registry.publish(ALICE, release(ALICE, "pdf", "3.0.0")) == "ok"
    assert published(registry.directory) == ["pdf@1.0.0", "pdf@3.0.0"]
    registry.verify()


def test_a_private_folder_from_a_backup_never_takes_the_log_back(registry, tmp_path):
    shutil.copytree(registry.private, tmp_path / "backup")
    assert registry.publish(ALICE, release(ALICE, "pdf", "2.0.0")) == "ok"
    shutil.rmtree(registry.private)
    shutil.move(tmp_path / "backup", registry.private)
    registry.restart_machine()
    assert registry.publish(ALICE, release(ALICE, "pdf", "3.0.0")) == "ok"
    registry.restart_machine()
    registry.admin("status")
    assert published(registry.directory) == ["pdf@1.0.0", "pdf@2.0.0", "pdf@3.0.0"]


def test_a_newer_journal_is_refused_by_name(registry):
    (registry.private / "journal").write_text("swpm journal 2\n")
    assert code(registry.admin("refresh", status=3)) == "newer_format"


def test_superseded_files_go_after_their_grace(registry):
    assert registry.publish(ALICE, *(release(ALICE, "pdf", f"2.0.{i}") for i in range(256))) == "ok"
    assert registry.request(ALICE, "yank", "pdf", version="2.0.0") == "ok"
    for path in registry.directory.rglob("index/*"):
        os.utime(path, (0, 0))
    head = (registry.directory / "head").read_text()
    replaced = {path for path in registry.directory.rglob("index/*") if path.name in head}
    assert registry.request(ALICE, "yank", "pdf", version="2.0.1") == "ok"
    assert registry.admin("refresh")["collected"] > 0
    assert all(path.exists() for path in replaced)

    registry.admin("refresh", "--grace", "0s")
    head = (registry.directory / "head").read_text()
    for folder in ("index", "catalog", "revoked"):
        assert all(path.name in head for path in (registry.directory / folder).iterdir())
    assert sorted(path.name for path in (registry.directory / "tile/entries").iterdir()) == ["000", "001.p"]
    registry.verify()


def test_check_rebuilds_every_derived_file(registry):
    assert registry.request(ALICE, "yank", "pdf", version="1.0.0") == "ok"
    registry.admin("refresh", "--grace", "0s")
    assert registry.admin("check") == {"entries": 3, "releases": 1, "absent": 0, "repaired": []}
    derived = ["checkpoint", "preview", "tile/0/000.p/3"]
    for folder in ("index", "catalog", "revoked"):
        derived += [f"{folder}/{path.name}" for path in (registry.directory / folder).iterdir()]
    sound = {path: (registry.directory / path).read_bytes() for path in derived}
    for path in derived:
        (registry.directory / path).write_bytes(b"damaged")
    assert registry.publish(ALICE, release(ALICE, "pdf", "2.0.0")) != "ok"
    with pytest.raises(AssertionError):
        registry.verify()

    registry.restart_machine()
    assert sorted(registry.admin("check")["repaired"]) == sorted(derived)
    assert {path: (registry.directory / path).read_bytes() for path in derived} == sound


@pytest.mark.parametrize(("pattern", "expected"), [("packages/*", "damaged"), ("tile/entries/000.p/2", "bad_log")])
def test_check_names_what_it_cannot_rebuild(registry, pattern, expected):
    path = next(registry.directory.glob(pattern))
    path.write_bytes(path.read_bytes()[:-2] + b"!!")
    error = registry.admin("check", status=3)["error"]
    assert error["code"] == expected and str(path.relative_to(registry.directory)) in error["message"]


def test_a_mirror_is_checked_and_never_changed(registry, tmp_path):
    mirror = wire.Registry(Path(shutil.copytree(registry.directory, tmp_path / "mirror")))
    shutil.rmtree(mirror.directory / "packages")
    assert mirror.admin("check")["absent"] == 1
    assert code(mirror.admin("refresh", status=3)) == "read_only"
    assert mirror.publish(ALICE, release(ALICE, "pdf", "2.0.0")) == "read_only"


@pytest.mark.unsanitized
def test_a_request_signs_an_ageing_head_again(registry):
    def refresh_at(offset):
        environment = wire.cgi_environment(registry.directory, 0)
        environment |= {"REQUEST_METHOD": "GET", "PATH_INFO": "/api/v1/refresh"}
        done = subprocess.run(["faketime", "-f", offset, wire.PROGRAM], env=environment, capture_output=True)
        assert wire.outcome(done.stdout) == "ok"
        return int(wire.head_field(registry.directory, "time")[0])

    signed = int(wire.head_field(registry.directory, "time")[0])
    assert refresh_at("+1h") == signed
    assert refresh_at("+40d") >= signed + 40 * 86400


@pytest.mark.unsanitized
def test_go_accepts_the_checkpoint_and_tiles(registry, tmp_path):
    shutil.copy(registry.directory / "checkpoint", tmp_path / "earlier")
    for first, count in ((0, 254), (254, 1), (255, 300)):
        assert registry.publish(ALICE, *(release(ALICE, "pdf", f"2.0.{first + i}") for i in range(count))) == "ok"
    environment = {**os.environ, "GO111MODULE": "off", "GOPATH": "/usr/share/gocode", "GOCACHE": str(tmp_path / "go")}
    checker = tmp_path / "check-log"
    source = Path(wire.__file__).with_name("check_log.go")
    subprocess.run(["go", "build", "-o", checker, source], env={**environment, "CGO_ENABLED": "0"}, check=True)
    command = [checker, registry.directory, registry.admin("status")["log_verifier"], tmp_path / "earlier"]
    assert subprocess.run(command, check=True, capture_output=True, text=True).stdout == "2 557\n"
    (registry.directory / "tile/0/001").write_bytes(bytes(8192))
    assert subprocess.run(command, capture_output=True).returncode == 1


@pytest.mark.unsanitized
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_leaves_no_file_that_the_registrys_owner_cannot_replace():
    with tempfile.TemporaryDirectory() as folder:
        registry = wire.Registry.init(Path(folder) / "skills")
        subprocess.run(["chown", "-R", "nobody", folder], check=True)
        registry.admin("allow", ALICE.text)
        assert {path.owner() for path in Path(folder).rglob("*")} == {"nobody"}
