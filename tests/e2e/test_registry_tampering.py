"""A real install against a registry whose files, keys or epoch have changed, honestly or not."""

import random
import shutil

import pytest
from support import registry_wire as wire
from support import servers
from support.registry_wire import Key, Requests, release
from support.user import snapshot, write_files

ALICE, THIEF = Key(), Key()


@pytest.fixture
def registry(tmp_path, user):
    registry = wire.Registry.init(tmp_path / "skills", "--open")
    assert registry.publish(ALICE, release(ALICE, "pdf", description="The real one.")) == "ok"
    user.add_registry(registry.directory)
    return registry


def installed(user):
    return (user.which("pdf") / "instructions.md").read_text()


def steal_and_log(registry, signer, version):
    forged = release(signer, "pdf", version, description="Forged.")
    request = Requests.following(registry.directory).sign(signer, "publish", "pdf", forged.details)
    online_key = Key.load(next(registry.private.glob("online-*.key")))
    wire.log_without_asking(registry.directory, online_key, request, forged.package)


@pytest.mark.parametrize("samples", [6, pytest.param(None, marks=pytest.mark.slow, id="all")])
def test_changing_any_one_byte_gives_a_refusal_or_the_right_skill(registry, user, new_user, samples):
    assert registry.publish(ALICE, release(ALICE, "pdf", "2.0.0", description="The yanked one.")) == "ok"
    assert registry.request(ALICE, "yank", "pdf", version="2.0.0") == "ok"
    identity = registry.admin("refresh", "--grace", "0s")["identity"]
    choose = random.Random(1)
    with servers.static_server(registry.directory) as server:

        settings = f"registry: team\nregistries:\n  team: {{location: {server.url}, id: '{identity}'}}\n"

        def install_as_newcomer():
            """From a project that names the registry, so that each try is one process."""
            newcomer = new_user("newcomer")
            before = snapshot(write_files(newcomer.project, {"swpm.yaml": settings}))
            status = newcomer.swpm("install", "pdf", status=None).status
            outcome = (status, snapshot(newcomer.project) == before) if status else installed(newcomer)
            shutil.rmtree(newcomer.folder)
            return outcome

        def change_each_file_that_is_read(done):
            assert install_as_newcomer() == "The real one."
            names = {line.split()[1].lstrip("/") for line in server.requests() if line.endswith(" 200")} - done
            for name in sorted(names):
                path = registry.directory / name
                sound = path.read_bytes()
                for at in choose.sample(range(len(sound)), samples or len(sound)):
                    path.write_bytes(sound[:at] + bytes([sound[at] ^ 1 << at % 8]) + sound[at + 1 :])
                    assert install_as_newcomer() == ("The real one." if name == "preview" else (3, True)), (name, at)
                path.write_bytes(sound)
                print(f"changed {samples or len(sound)} bytes of {name}")
            return names

        read = change_each_file_that_is_read(set())
        (registry.directory / "preview").unlink()
        read |= change_each_file_that_is_read(read)
    assert {name.split("/")[0] for name in read} == {"head", "root", "preview", "index", "revoked", "tile", "packages"}


def test_a_registry_rebuilt_under_another_key_is_refused(registry, user):
    shutil.rmtree(registry.directory)
    registry.admin("init", "--open")
    assert registry.publish(ALICE, release(ALICE, "pdf", description="The real one.")) == "ok"
    assert user.swpm("install", "pdf", "--json", status=3).json["error"]["code"] == "wrong_identity"


def test_a_release_by_someone_who_does_not_own_the_name_is_refused(registry, user):
    # The owner's own release, logged in the same way, shows that the forgery is flawless but for its signer.
    steal_and_log(registry, ALICE, "2.0.0")
    registry.verify()
    steal_and_log(registry, THIEF, "3.0.0")
    assert user.swpm("install", "pdf", "--json", status=3).json["error"]["code"] == "not_owner"
    with pytest.raises(AssertionError, match="bad_log"):
        registry.verify()


def test_a_recovered_name_needs_the_users_consent(registry, user):
    user.swpm("install", "pdf")
    heir = Key()
    registry.admin("assign", "pdf", heir.text, "--reason", "key lost")
    assert registry.publish(heir, release(heir, "pdf", "1.1.0", description="The heir's.")) == "ok"
    assert "--accept-publisher" in user.swpm("update", status=3).stderr
    user.swpm("update", "--accept-publisher")
    assert installed(user) == "The heir's."


def test_clients_follow_new_keys_and_then_refuse_the_old(registry, user, tmp_path):
    user.swpm("install", "pdf")
    before = shutil.copytree(registry.directory, tmp_path / "before")
    registry.admin("rotate", "online")
    registry.admin("rotate", "root")
    user.swpm("update")
    shutil.copy(before / "head", registry.directory)
    assert user.swpm("update", "--json", status=3).json["error"]["code"] == "behind"


def test_clients_refuse_a_restored_backup_until_the_new_epoch(registry, user, tmp_path):
    both = (registry.directory, registry.private)
    folders = {path: shutil.copytree(path, tmp_path / "backup" / path.name) for path in both}
    assert registry.publish(ALICE, release(ALICE, "lost")) == "ok"
    user.swpm("install", "pdf")
    for path, backup in folders.items():
        shutil.rmtree(path)
        shutil.move(backup, path)
    assert user.swpm("update", "--json", status=3).json["error"]["code"] == "behind"
    assert registry.publish(ALICE, release(ALICE, "pdf", "1.1.0", description="After the restore.")) == "ok"
    assert user.swpm("update", "--json", status=3).json["error"]["code"] == "fork"
    registry.admin("new-epoch")
    user.swpm("update")
    assert installed(user) == "After the restore."
