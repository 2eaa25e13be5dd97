"""The power is cut on a real file system, during and right after each command that makes a promise about it."""

import os

import pytest
from support import registry_wire as wire
from support.disk import mounted_disk
from support.faults import project_with_an_update, sweep, under_strace
from support.user import User, snapshot, visible_state, write_files, write_skill

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]

# Between two of these, nothing that a later command reads becomes visible or durable.
DECISIVE_CALLS = "rename,renameat,renameat2,linkat,unlinkat,fsync,fdatasync,syncfs"


@pytest.fixture
def disk(tmp_path):
    with mounted_disk(tmp_path) as disk:
        yield disk


@pytest.fixture
def user(disk):
    return User(disk.folder / "user")


@pytest.fixture(params=[False, True], ids=["names-lost", "names-survive"])
def each_cut_of(request, disk):
    """Yields after a cut at each decisive call of a program, and at its end: whether it had succeeded. `run` starts it
    under strace with the options that it is given."""

    def cuts(run):
        def traced(*options):
            disk.restore()
            ended = run(options)
            disk.cut_power(names_survive=request.param)
            return ended

        disk.save()
        for _ in sweep(traced, DECISIVE_CALLS, "signal=KILL", disk.folder, at_least=1):
            yield False
        assert traced("-o", os.devnull).status == 0
        yield True

    return cuts


@pytest.fixture
def each_cut(user, each_cut_of):
    return lambda *arguments: each_cut_of(lambda options: under_strace(user, options, arguments))


@pytest.mark.parametrize("names_survive, found", [(False, None), (True, "")])
def test_the_disk_loses_what_was_not_synced_and_keeps_what_was(disk, names_survive, found):
    with open(disk.folder / "synced", "w") as synced:
        print("kept", file=synced, flush=True)
        os.fsync(synced.fileno())
    unsynced = write_files(disk.folder, {"unsynced": "lost"}) / "unsynced"
    disk.cut_power(names_survive=names_survive)
    assert (disk.folder / "synced").read_text() == "kept\n"
    assert (unsynced.read_text() if unsynced.exists() else None) == found


def test_installed_files_that_come_back_empty_are_noticed_and_restored(disk, user):
    user.new_registry()
    user.publish("tool", files={"main.py": "print('{}')"})
    disk.save()
    user.swpm("install", "tool", "--agent", "claude-code")
    installed = visible_state(user)
    disk.cut_power(names_survive=True)
    assert [path.read_text() for path in user.project.glob(".*/skills/tool/SKILL.md")] == ["", ""]
    assert user.swpm("run", "tool", status=None).status in (1, 3)
    user.swpm("install")
    assert visible_state(user) == installed and user.swpm("run", "tool").json == {}


@pytest.mark.parametrize("command", ["install csv", "update", "remove pdf"])
def test_a_project_is_old_or_new_and_the_next_install_restores_its_files(disk, user, each_cut, command):
    project_with_an_update(user)
    disk.save()
    old = visible_state(user)
    user.swpm(*command.split())
    new = visible_state(user)
    disk.restore()
    for succeeded in each_cut(*command.split()):
        user.swpm("install", "--frozen")
        assert visible_state(user) in ([new] if succeeded else [old, new])
        user.swpm("audit")


@pytest.mark.parametrize("locked_before", [False, True])
def test_an_install_that_only_adds_is_made_again(disk, user, each_cut, locked_before):
    user.new_registry()
    user.publish("pdf")
    user.publish("csv")
    user.swpm("install", "pdf", "--agent", "claude-code")
    settings = user.project / "swpm.yaml"
    settings.write_text(settings.read_text().replace("skills:\n", "skills:\n  csv: ^1\n"))
    if not locked_before:
        user.run("rm", "-r", "swpm.lock", ".swpm", ".claude")
    disk.save()
    user.swpm("install")
    new = visible_state(user)
    disk.restore()
    for _ in each_cut("install"):
        user.swpm("install")
        assert visible_state(user) == new
        user.swpm("audit")


def test_a_first_install_from_the_embedded_registry_can_be_repeated_and_run(user, each_cut):
    for _ in each_cut("install", "sanctions-screen@1.2", "--agent", "claude-code"):
        user.swpm("install", "sanctions-screen@1.2", "--agent", "claude-code")
        assert "matches" in user.swpm("run", "sanctions-screen", "--args", '{"name": "Jane Example"}').json
        user.swpm("audit")
        user.swpm("receipts", "verify")


def test_an_acknowledged_publication_survives(user, each_cut):
    registry = user.new_registry()
    user.publish("first")
    folders = [write_skill(user.folder / name, version="1.0.0") for name in "ab"]
    old, new = ["first@1.0.0"], ["first@1.0.0", "a@1.0.0", "b@1.0.0"]
    for succeeded in each_cut("publish", *folders):
        user.registry("refresh", registry)
        assert wire.published(registry) in ([new] if succeeded else [old, new])
        user.swpm("publish", *folders)
        user.swpm("install", "a", "b")
        assert user.registry("check", registry, "--json").json["repaired"] == []


def test_a_server_that_loses_power_within_a_commit_never_signs_two_logs(disk, user, each_cut_of):
    author, registry = wire.Key(), wire.Registry.init(disk.folder / "skills", "--open")
    assert registry.publish(author, wire.release(author, "pdf")) == "ok"
    body = wire.Requests.following(registry.directory).publish(author, wire.release(author, "mail"))
    checkpoint, old, new = registry.directory / "checkpoint", ["pdf@1.0.0"], ["pdf@1.0.0", "mail@1.0.0"]
    served = set()

    def submit(options):
        served.clear()
        request = wire.cgi_environment(registry.directory, len(body))
        ended = user.run("strace", "-qq", *options, wire.PROGRAM, env=request, input=os.fsdecode(body), status=None)
        served.add(checkpoint.read_text())
        return ended

    before = checkpoint.read_text()
    for succeeded in each_cut_of(submit):
        registry.admin("refresh")
        assert wire.published(registry.directory) in ([new] if succeeded else [old, new])
        assert served <= {before, checkpoint.read_text()}
        assert registry.post(body) == "ok"
        registry.verify()


@pytest.mark.parametrize("registry", ["local", "team"])
def test_a_folder_registry_serves_its_owner_with_no_step_in_between(user, each_cut, registry):
    if registry == "team":
        user.new_registry()
    user.publish("first")
    for succeeded in each_cut("publish", write_skill(user.folder / "second", version="1.0.0")):
        user.swpm("install", "first", *["second"] * succeeded)


def test_a_key_is_whole_or_absent(user, each_cut):
    skill = write_skill(user.folder / "pdf", version="1.0.0")
    for succeeded in each_cut("key", "new", "main", "--no-passphrase"):
        if not user.swpm("key", "list", "--json").json:
            assert not succeeded
            user.swpm("key", "new", "main", "--no-passphrase")
        user.swpm("build", skill)


def test_a_rotation_never_hands_names_to_a_key_that_is_lost(user, each_cut):
    registry = user.new_registry()
    user.publish("pdf")
    newer = write_skill(user.folder / "pdf", version="2.0.0")
    rotate = ["key", "rotate", "main", "--to", "next", "--no-passphrase"]
    for succeeded in each_cut(*rotate):
        user.registry("refresh", registry)
        if not succeeded:
            user.swpm(*rotate, status=None)
        user.swpm("publish", newer)


@pytest.mark.parametrize("name", ["folder", "stick.tar"])
def test_the_next_run_completes_a_mirror(user, each_cut, name):
    registry, mirror = user.new_registry(), user.folder / name
    user.publish("old")
    user.swpm("mirror", "team", mirror)
    user.publish("new", files={"data": os.urandom(300_000)})
    packages = snapshot(registry / "packages")
    for succeeded in each_cut("mirror", "team", mirror):
        if not succeeded:
            user.swpm("mirror", "team", mirror)
        user.swpm("mirror", mirror, "copy")
        assert snapshot(user.project / "copy/packages") == packages
