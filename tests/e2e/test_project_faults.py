"""Install, update, remove and key rotation under kills and failing disks, in crowds, and in odd surroundings."""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import servers
from support.faults import CLIENT_SWEEPS, each_fault, project_with_an_update
from support.user import BIN, BUILD, User, snapshot, visible_state, write_files, write_skill

pytestmark = pytest.mark.unsanitized


@pytest.fixture
def project(user):
    return project_with_an_update(user)


def count_receipts(user):
    return len(user.swpm("receipts", "log", "--json").json)


@pytest.mark.parametrize("calls, fault", CLIENT_SWEEPS)
@pytest.mark.parametrize("command", ["install csv", "update", "remove pdf"])
def test_a_project_is_old_or_new_and_the_next_command_recovers(user, project, command, calls, fault):
    old, old_receipts = visible_state(user), count_receipts(user)
    untouched = shutil.copytree(user.folder, user.folder.with_name("untouched"))
    user.swpm(*command.split())
    new = visible_state(user)
    shutil.rmtree(user.folder)
    untouched.rename(user.folder)
    for ended in each_fault(user, calls, fault, *command.split()):
        user.swpm("list")
        assert visible_state(user) in ([new] if ended.status == 0 else [old, new]), ended.text
        user.swpm(*(command.split() if visible_state(user) == old else ["install", "--frozen"]))
        assert visible_state(user) == new
        assert not list(project.glob(".swpm/stage/*"))
        assert count_receipts(user) > old_receipts


@pytest.mark.parametrize("calls, fault", [*CLIENT_SWEEPS, ("mkdirat", "error=ENOSPC")])
def test_a_clone_with_no_cache_is_restored_whole_or_not_at_all(user, new_user, calls, fault):
    author = new_user("author")
    with servers.static_server(author.new_registry(), log=False) as server:
        author.publish("pdf", files={"docs/a.md": "one"})
        author.publish("csv", dependencies={"pdf": "^1"})
        user.add_registry(server.url)
        user.swpm("install", "csv")
        new = visible_state(user)
        shutil.rmtree(user.project / ".swpm")
        shutil.rmtree(user.state / "cache")
        old = visible_state(user)
        for ended in each_fault(user, calls, fault, "install"):
            user.swpm("list")
            assert visible_state(user) in ([new] if ended.status == 0 else [old, new]), ended.text
            user.swpm("install", "--frozen")
            assert visible_state(user) == new and not list(user.project.glob(".swpm/stage/*"))


@pytest.mark.parametrize("calls, fault", CLIENT_SWEEPS)
def test_a_rotation_loses_no_key_and_can_be_repeated(user, calls, fault):
    user.new_registry()
    user.publish("pdf")
    newer = write_skill(user.folder / "pdf", version="2.0.0")
    rotate = ["key", "rotate", "main", "--to", "next", "--no-passphrase"]
    for ended in each_fault(user, calls, fault, *rotate):
        if ended.status != 0:
            user.swpm(*rotate, status=None)
        user.swpm("publish", newer)
        assert {key["name"] for key in user.swpm("key", "list", "--json").json} == {"main", "next"}


def interrupt_after_journal(user, *arguments):
    kill = ["-e", "trace=renameat2", "-e", "inject=renameat2:signal=KILL:when=1"]
    user.run("strace", "-qq", *kill, "swpm", *arguments, status=-9)
    assert (user.project / ".swpm/journal").exists()


def test_the_command_that_finishes_a_change_adds_its_receipt(user, project):
    interrupt_after_journal(user, "install", "csv")
    user.swpm("list")
    (receipt,) = user.swpm("receipts", "log", "csv", "--json").json
    assert (receipt["kind"], receipt["recovered"]) == ("install", True)


def rewrite_sealed(user, name, edit):
    """Changes a record of the prefix as another release of swpm would have written it."""
    path = user.project / ".swpm" / name
    purpose = f"journal {user.project}" if name == "journal" else "prefix"
    key = hashlib.blake2b(purpose.encode(), key=(user.state / "seal.key").read_bytes(), digest_size=32).digest()
    body = edit(path.read_bytes().rpartition(b"seal ")[0])
    seal = hashlib.blake2b(hashlib.sha256(body).digest(), key=key, digest_size=32).hexdigest()
    path.write_bytes(body + f"seal {seal}\n".encode())


@pytest.mark.parametrize("name", ["state", "journal"])
def test_a_newer_record_of_the_prefix_is_refused_by_name_and_left_alone(user, project, name):
    if name == "journal":
        interrupt_after_journal(user, "install", "csv")
    rewrite_sealed(user, name, lambda body: re.sub(rb"^v\t\d+", b"v\t99", body))
    before = snapshot(project)
    error = user.swpm("install", "--json", status=1).json["error"]
    assert error["code"] == "newer_format" and f".swpm/{name}" in error["message"]
    assert snapshot(project) == before


def test_a_journal_of_the_first_format_is_finished(user, project):
    interrupt_after_journal(user, "install", "csv")
    rewrite_sealed(user, "journal", lambda body: re.sub(rb"(?m)^r\t.*\n", b"", body.replace(b"v\t2", b"v\t1", 1)))
    assert user.which("csv").is_dir()


@pytest.mark.parametrize("damage", ["emptied in a clone", "deleted"])
def test_what_only_resembles_power_loss_is_not_replaced(user, project, damage):
    if damage == "deleted":
        write_files(project, {".swpm/state": ""})
        (project / ".claude/skills/pdf/docs/a.md").unlink()
    else:
        shutil.rmtree(project / ".swpm")
        write_files(project, {".claude/skills/pdf/docs/a.md": ""})
    before = snapshot(project / ".claude")
    assert "docs/a.md" in user.swpm("install", "--frozen", status=3).stderr
    assert snapshot(project / ".claude") == before


def test_an_agents_copy_that_is_lost_along_with_its_record_is_restored(user, project):
    before = visible_state(user)
    write_files(project, {".swpm/state": "", ".claude/skills/pdf/SKILL.md": ""})
    (project / ".claude/skills/pdf/docs/a.md").unlink()
    user.swpm("install", "--frozen")
    assert visible_state(user) == before


def test_what_the_user_writes_after_a_crash_survives_the_recovery(user, project):
    interrupt_after_journal(user, "install", "pdf@1.1")
    write_files(project, {".claude/skills/pdf/notes.txt": "mine"})
    edited = (project / "swpm.yaml").read_text() + "# more\n"
    write_files(project, {"swpm.yaml": edited})
    user.swpm("install")
    assert (project / "swpm.yaml").read_text() == edited
    assert [path.read_text() for path in project.rglob("notes.txt")] == ["mine"]


@pytest.mark.parametrize("name", ["state", "journal"])
def test_a_prefix_that_a_newer_swpm_sealed_is_refused_by_name(user, project, name):
    if name == "journal":
        interrupt_after_journal(user, "install", "pdf@1.1")
    path, purpose = project / ".swpm" / name, "prefix" if name == "state" else f"journal {project}"
    key = hashlib.blake2b(purpose.encode(), key=(user.state / "seal.key").read_bytes(), digest_size=32).digest()
    body = re.sub(rb"^v\t\d+", b"v\t99", path.read_bytes().rpartition(b"seal ")[0])
    seal = hashlib.blake2b(hashlib.sha256(body).digest(), key=key, digest_size=32).hexdigest()
    path.write_bytes(body + f"seal {seal}\n".encode())
    before = snapshot(project)
    assert user.swpm("install", "--json", status=1).json["error"]["code"] == "newer_format"
    assert snapshot(project) == before


def test_power_loss_that_empties_what_was_not_synced_loses_nothing(user, project):
    settings = (project / "swpm.yaml").read_text()
    interrupt_after_journal(user, "install", "pdf@1.1")
    for path in (project / ".swpm/stage").rglob("*"):
        if path.is_file():
            path.write_text("")
    user.swpm("install")
    assert (project / "swpm.yaml").read_text() == settings
    user.swpm("audit")


@pytest.mark.parametrize("lost", ["state", "details", "skills"])
def test_a_prefix_whose_files_come_back_empty_is_restored(user, project, lost):
    before = visible_state(user)
    for path in [project / ".swpm" / lost, *(project / ".swpm" / lost).rglob("*")]:
        if path.is_file():
            path.write_text("")
    user.swpm(*(["audit", "--fix"] if lost == "details" else ["install"]))
    assert visible_state(user) == before
    user.swpm("audit")


def all_at_once(user, commands, folders):
    processes = [
        user.start("swpm", *command.split(), cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        for command, folder in zip(commands, folders)
    ]
    said = [process.communicate()[1] for process in processes]
    assert len(processes) == 16 and [text for text, process in zip(said, processes) if process.returncode] == []


@pytest.mark.parametrize("shared", ["project", "cache"])
def test_sixteen_processes_at_once(user, shared):
    user.new_registry()
    user.publish("base")
    names = [f"skill-{number}" for number in range(16)]
    user.swpm("publish", *(write_skill(user.folder / n, version="1.0.0", dependencies={"base": "1"}) for n in names))
    shutil.rmtree(user.state / "cache", ignore_errors=True)
    folders = [user.project if shared == "project" else user.folder / f"project-{name}" for name in names]
    for folder in folders:
        folder.mkdir(exist_ok=True)
    all_at_once(user, [f"install {name} --agent cursor" for name in names], folders)
    for name, folder in zip(names, folders):
        assert (folder / ".agents/skills" / name / "SKILL.md").exists()
    for folder in set(folders):
        user.swpm("install", "--frozen", cwd=folder)
    user.swpm("receipts", "verify")


def test_sixteen_processes_that_read_and_change_one_project_see_only_whole_states(user, project):
    user.publish("old")
    user.swpm("install", "old")
    commands = ["install csv", "update", "remove old", "install sanctions-screen --registry local"]
    readers = ["install --frozen", "list", "which pdf", "audit", "tree", "info pdf"]
    all_at_once(user, [*readers, *commands, *readers], [project] * 16)
    locked = {skill["name"]: skill["version"] for skill in user.swpm("tree", "--json").json}
    assert locked == {"csv": "1.0.0", "pdf": "1.1.0", "sanctions-screen": "1.2.0"}
    user.swpm("audit")


def test_sixteen_processes_make_one_embedded_registry(user):
    folders = [write_files(user.folder / f"project-{number}", {"README": ""}) for number in range(16)]
    all_at_once(user, ["install sanctions-screen@1.2"] * 16, folders)
    for folder in folders:
        user.swpm("audit", cwd=folder)


def test_ctrl_c_leaves_the_project_as_it_was(user, project):
    before = snapshot(project)
    interrupt = ["-e", "trace=mkdirat", "-e", f"inject=mkdirat:signal={signal.SIGINT.value}:when=3"]
    assert "interrupted" in user.run("strace", "-qq", *interrupt, "swpm", "install", "csv", status=1).stderr
    assert snapshot(project) == before


def test_a_cache_and_an_agent_folder_on_another_file_system(user, project):
    elsewhere = next(place for place in ("/dev/shm", "/var/tmp") if os.stat(place).st_dev != project.stat().st_dev)
    with tempfile.TemporaryDirectory(dir=elsewhere) as other:
        shutil.rmtree(user.state / "cache")
        os.mkdir(f"{other}/cache")
        (user.state / "cache").symlink_to(f"{other}/cache")
        user.swpm("install", "csv", "--agent", f"{other}/skills")
        user.swpm("update")
        assert snapshot(Path(other, "skills")) == snapshot(project / ".swpm/skills")
        assert sorted(os.listdir(other)) == ["cache", "skills"]


@pytest.mark.parametrize("offset", ["-400d", "+400d"])
def test_a_skewed_clock_neither_blocks_a_restore_nor_hides_an_edit(user, project, offset):
    skewed = ["faketime", "-f", offset, "swpm"]
    real_stat = {"NO_FAKE_STAT": "1"}
    shutil.rmtree(project / ".swpm")
    user.run(*skewed, "install", "--frozen", env=real_stat)
    write_files(user.which("pdf"), {"docs/a.md": "two"})
    assert "docs/a.md" in user.run(*skewed, "install", env=real_stat).stderr


def test_a_clock_that_is_far_ahead_of_a_servers_is_named(user):
    folder = user.new_registry()
    user.publish("pdf")
    skewed = ["faketime", "-f", "+400d", "swpm"]
    with servers.serve(BIN / "swpm-registry", folder) as server:
        user.add_registry(server.url)
        assert "clock" in user.run(*skewed, "install", "pdf", status=3).stderr
        newer = write_skill(user.folder / "pdf", version="2.0.0")
        assert "clock" in user.run(*skewed, "publish", newer, status=3).stderr
        user.swpm("publish", newer)
        user.swpm("install", "pdf@2")


def test_an_ordinary_user_works_and_a_read_only_home_is_explained():
    with tempfile.TemporaryDirectory() as folder:
        user = User(folder)
        for part in ("bin", "share"):
            shutil.copytree(BUILD / part, user.folder / part)
        swpm = [user.folder / "bin/swpm"]
        if os.geteuid() == 0:
            subprocess.run(["chown", "-R", "nobody", folder], check=True)
            swpm = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", *swpm]
        user.home.chmod(0o555)
        assert "SWPM_HOME" in user.run(*swpm, "install", "sanctions-screen@1.2", status=1).stderr
        assert snapshot(user.project) == {}
        user.home.chmod(0o755)
        user.run(*swpm, "install", "sanctions-screen@1.2")
        subprocess.run(["chmod", "-R", "a-w", user.home], check=True)
        for command in ("install", "list", "which sanctions-screen", "audit"):
            user.run(*swpm, *command.split())
        before = snapshot(user.project)
        assert "SWPM_HOME" in user.run(*swpm, "remove", "sanctions-screen", status=1).stderr
        assert snapshot(user.project) == before
