"""`mirror`, `publish` and the first use of `local`, killed or failed at each of their system calls."""

import os
import shutil

import pytest
from support import registry_wire as wire
from support.faults import CLIENT_SWEEPS, each_fault
from support.user import snapshot, write_skill

pytestmark = pytest.mark.unsanitized


@pytest.mark.parametrize("calls, fault", CLIENT_SWEEPS)
@pytest.mark.parametrize("name", ["folder", "stick.tar"])
def test_a_mirror_is_old_or_new_and_the_next_run_completes_it(user, new_user, name, calls, fault):
    registry, mirror = user.new_registry(), user.folder / name
    user.publish("old")
    user.swpm("mirror", "team", mirror)
    user.publish("new", files={"data": os.urandom(300_000)})
    reader = new_user("reader")

    def readable_packages():
        for folder in (reader.state, reader.project / "copy"):
            shutil.rmtree(folder, ignore_errors=True)
        reader.swpm("mirror", mirror, "copy")
        return snapshot(reader.project / "copy" / "packages")

    old, new = readable_packages(), snapshot(registry / "packages")
    for ended in each_fault(user, calls, fault, "mirror", "team", mirror):
        assert readable_packages() in ([new] if ended.status == 0 else [old, new])
        user.swpm("mirror", "team", mirror)
        assert readable_packages() == new


@pytest.mark.parametrize("calls, fault", CLIENT_SWEEPS)
def test_a_publication_is_whole_or_absent_and_can_be_repeated(user, calls, fault):
    registry = user.new_registry()
    user.publish("first")
    folders = [write_skill(user.folder / name, version="1.0.0") for name in "ab"]
    old, new = ["first@1.0.0"], ["first@1.0.0", "a@1.0.0", "b@1.0.0"]
    for ended in each_fault(user, calls, fault, "publish", *folders):
        assert wire.published(registry) in ([new] if ended.status == 0 else [old, new])
        user.swpm("publish", *folders)
        assert wire.published(registry) == new


@pytest.mark.slow
@pytest.mark.parametrize("calls, fault", CLIENT_SWEEPS)
def test_the_embedded_registry_is_made_by_the_next_command(user, calls, fault):
    for _ in each_fault(user, calls, fault, "owner", "list", "sanctions-screen"):
        assert len(user.swpm("owner", "list", "sanctions-screen", "--json").json) == 1
