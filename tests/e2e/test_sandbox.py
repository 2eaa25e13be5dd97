"""What a skill can and cannot do. Every file, socket and process that it reaches for is the test's own."""

import json
import os
import signal
import socket
import subprocess
from types import SimpleNamespace

import pytest

from support.running import (call, calls_in_one_process, class_skill, failure, is_running, receipts, script_skill,
                             shell_skill, wait_until)
from support.user import write_files, write_skill

PROBE = """
import ctypes, fcntl, resource, shutil, signal, socket, subprocess
libc = ctypes.CDLL(None, use_errno=True)
def syscall(*words):
    if libc.syscall(*words) < 0:
        raise OSError(ctypes.get_errno(), "")
def write(path):
    with open(path, "a") as file:
        file.write("x")
result = {}
for name, code in arguments.items():
    try:
        exec(code)
        result[name] = "allowed"
    except (OSError, KeyError):
        result[name] = "denied"
"""


@pytest.fixture(params=["2", None], ids=["abi-2", "own-abi"])
def confined(request, user):
    if request.param:
        user.env["SWPM_LANDLOCK_ABI"] = request.param
    script_skill(user, "probe", PROBE)
    return user


@pytest.fixture
def around(user, tmp_path_factory):
    """Things that lie around the skill."""
    write_files(user.home, {".ssh/id_test": "not a real key", "notes.txt": "notes"})
    user.ensure_key()
    named = str(tmp_path_factory.mktemp("s") / "s")
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(named)
        unix.listen()
        bystander = subprocess.Popen(["sleep", "600"])
        key = next(path for path in user.state.rglob("main*") if path.is_file())
        yield SimpleNamespace(port=server.getsockname()[1], unix=named, pid=bystander.pid, key=str(key),
                              ssh=str(user.home / ".ssh/id_test"), notes=str(user.home / "notes.txt"))
        bystander.kill()
        bystander.wait()


def attempt(user, attempts, *flags):
    """The names of those that were allowed."""
    result = call(user, "probe", attempts, *flags, status=None, env={"UNGRANTED": "value"}).json
    assert result.keys() == attempts.keys()
    return {name for name, outcome in result.items() if outcome == "allowed"}


def forbidden(user, around):
    notes = around.notes
    return {
        "read ~/.ssh": f"open({around.ssh!r}).read()",
        "list the home": f"os.listdir({str(user.home)!r})",
        "read swpm's key": f"open({around.key!r}).read()",
        "write outside": f"write({notes!r})",
        "create outside": f"write({str(user.project / 'new')!r})",
        "link an outside file in": f"os.link({notes!r}, os.environ['TMPDIR'] + '/link')",
        "truncate": f"os.truncate({notes!r}, 2)",
        "change its code": "write(__file__)",
        "add to its code": "write(__file__ + '.new')",
        "empty its code by opening it to read": "os.open(__file__, os.O_RDONLY | os.O_TRUNC)",
        "open with no access mode": f"os.open({notes!r}, 3)",
        "change a mode": f"os.chmod({notes!r}, 0o777)",
        "change a mode by descriptor": "os.fchmod(os.open(__file__, os.O_RDONLY), 0o777)",
        "change a mode through a link": f"os.symlink({notes!r}, p := os.getenv('TMPDIR') + '/l'); os.chmod(p, 0o777)",
        "change an owner": f"os.chown({notes!r}, os.getuid(), os.getgid())",
        "change a time": f"os.utime({notes!r}, (1, 1))",
        "make a set-user-id file": "os.open(os.environ['TMPDIR'] + '/s', os.O_CREAT | os.O_WRONLY, 0o4755)",
        "open a TCP socket": f"socket.create_connection(('127.0.0.1', {around.port}))",
        "open a UDP socket": "socket.socket(type=socket.SOCK_DGRAM)",
        "reach a named socket": f"socket.socket(socket.AF_UNIX).connect({around.unix!r})",
        "make a datagram pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
        "signal its parent": "os.kill(os.getppid(), signal.SIGCONT)",
        "signal a bystander": f"os.kill({around.pid}, signal.SIGCONT)",
        "signal by descriptor": f"signal.pidfd_send_signal(os.pidfd_open({around.pid}), signal.SIGCONT)",
        "have the kernel signal": f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {around.pid})",
        "limit a bystander": f"resource.prlimit({around.pid}, resource.RLIMIT_CORE, (0, 0))",
        "read a bystander's environment": f"open('/proc/{around.pid}/environ').read()",
        "start a program": "subprocess.run(['true'])",
    }


def test_a_skill_without_grants_is_denied_all_of_these(confined, around):
    notes = confined.home / "notes.txt"
    before = notes.stat()
    attempts = forbidden(confined, around) | {
        "see an ungranted variable": "os.environ['UNGRANTED']",
        "leave its process group": "os.setpgid(0, 0)",
        "use fchmodat2": f"syscall(452, -100, {around.notes.encode()!r}, 0o777, 0)",
        "use io_uring": "syscall(425, 1, ctypes.create_string_buffer(120))",
    }
    assert attempt(confined, attempts) == set()
    assert notes.stat().st_ctime_ns == before.st_ctime_ns and notes.read_text() == "notes"


def test_the_same_attempts_succeed_without_the_sandbox(user, around):
    script_skill(user, "probe", PROBE)
    attempts = forbidden(user, around)
    assert attempt(user, attempts, "--unconfined") == attempts.keys()
    assert receipts(user, "call")[-1]["unconfined"] is True


def test_ordinary_work_in_its_own_folders_is_allowed(confined):
    attempts = {
        "read its folder": "os.listdir(os.environ['SWPM_SKILL_DIR']); open(__file__).read()",
        "keep state": "state = os.environ['SWPM_STATE_DIR'] + '/f'; write(state)",
        "copy with mode and times": "shutil.copy2(state, state + '2'); os.chmod(state, 0o600); os.utime(state, (1, 1))",
        "see those changes": "assert (os.stat(state).st_mode & 0o777, os.stat(state).st_mtime) == (0o600, 1)",
        "truncate": "os.truncate(state, 0); assert os.path.getsize(state) == 0",
        "move between folders": "os.rename(state, os.environ['TMPDIR'] + '/moved')",
        "use SQLite": "import sqlite3; sqlite3.connect(state + '.db').execute('create table t(a)')",
        "use threads and asyncio": "import asyncio; asyncio.run(asyncio.to_thread(os.urandom, 1))",
        "signal its child": "pid = os.fork() or signal.pause(); os.kill(pid, signal.SIGKILL); os.waitpid(pid, 0)",
        "leave a closed folder": "os.makedirs(os.environ['TMPDIR'] + '/a/b'); os.chmod(os.environ['TMPDIR'] + '/a', 0)",
    }
    assert attempt(confined, attempts) == attempts.keys()
    assert not list((confined.folder / "tmp").iterdir())


def test_each_grant_allows_what_it_names_and_no_more(confined, around):
    attempts = forbidden(confined, around)
    del attempts["link an outside file in"]
    allowed = attempt(confined, attempts, "--network", "--read", confined.home / ".ssh", "--exec", "true")
    assert allowed == {"read ~/.ssh", "open a TCP socket", "open a UDP socket", "start a program"}
    allowed = attempt(confined, attempts, "--write", around.notes)
    assert allowed == {"write outside", "truncate", "change a mode", "change a mode through a link", "change a time"}


def test_no_grant_reaches_swpms_state_or_writes_to_skills(confined, around):
    project = confined.project
    write_files(project, {"swpm.yaml": "skills: {}\n", ".swpm/file": "", "src/file": ""})
    (confined.home / "shortcut").symlink_to(confined.state)
    attempts = {
        "key": f"open({around.key!r}).read()",
        "key through a link": f"open({around.key.replace(str(confined.state), str(confined.home / 'shortcut'))!r})",
        "move the state": f"os.rename({str(confined.state)!r}, {str(project / 'src/state')!r})",
        "own code": "write(__file__)",
        "prefix": "write('.swpm/file')",
        "settings": "write('swpm.yaml')",
        "new lock": "write('swpm.lock')",
        "notes": f"write({around.notes!r})",
        "source": "write('src/file'); write('src/new'); os.listdir('.')",
    }
    assert attempt(confined, attempts, "--write", confined.folder, "--read", around.key) == {"notes", "source"}


OBEYED = [
    ".git/config",
    ".git/hooks/pre-commit",
    ".claude/settings.json",
    ".mcp.json",
    ".skillware.yaml",
    "CLAUDE.md",
    "data/skills/a/SKILL.md",
    "vendor/library/.git",
    "shared/envrc",
    "tools/linked/main.py",
    "external/other/SKILL.md",
    "../home/.bashrc",
    "../elsewhere/swpm.yaml",
]


def test_a_folder_is_granted_without_what_git_a_shell_or_an_agent_would_obey(confined):
    project = confined.project
    ordinary = ["README.md", "src/main.c", "data/rows.csv", "vendor/library/code.c", "../home/notes.txt"]
    write_files(project, dict.fromkeys(OBEYED + ordinary, ""))
    write_skill(project / "tools/linked")
    write_skill(project / "external/other")
    (project / "skills/linked").symlink_to("../tools/linked")
    (project / ".envrc").symlink_to("shared/envrc")
    confined.env["SWPM_PATH"] = project / "external"
    confined.swpm("install", write_skill(confined.folder / "notes"), "--agent", "./bot/lessons")
    paths = [*OBEYED, "bot/lessons/notes/SKILL.md", *ordinary]
    attempts = {path: f"open({path!r}, 'a')" for path in paths} | {"read": "open('.git/config')"}
    assert attempt(confined, attempts, "--write", "..") == {*ordinary, "read"}
    assert attempt(confined, attempts, "--write", ".") == {*ordinary[:-1], "read"}
    named = attempt(confined, attempts, "--write", ".git", "--write", "CLAUDE.md")
    assert named == {".git/config", ".git/hooks/pre-commit", "CLAUDE.md", "read"}


def test_what_an_obeyed_name_links_to_is_left_out_of_its_own_folders_grant(confined):
    project = confined.project
    write_files(project, dict.fromkeys(["docs/agents.md", "docs/guide.md", "dotfiles/bashrc", "drafts/a.md"], ""))
    (project / "CLAUDE.md").symlink_to("docs/agents.md")
    (project / "AGENTS.md").symlink_to("drafts/missing.md")
    (project / "GEMINI.md").symlink_to("steps/link")
    (project / "steps").mkdir()
    (project / "steps/link").symlink_to("../docs/agents.md")
    (project / ".loop").symlink_to(".loop")
    (confined.home / ".bashrc").symlink_to(project / "dotfiles/bashrc")
    paths = ["docs/agents.md", "docs/guide.md", "dotfiles/bashrc", "drafts/missing.md"]
    attempts = {path: f"open({path!r}, 'a')" for path in paths} | {"relink": "os.remove('steps/link')"}
    folders = [f"--write={folder}" for folder in ("docs", "dotfiles", "drafts", "steps")]
    assert attempt(confined, attempts, *folders) == {"docs/guide.md"}
    assert attempt(confined, attempts, "--write", "docs/agents.md") == {"docs/agents.md"}


def test_another_repository_is_granted_whole_only_with_its_git_folder(confined):
    notes = write_files(confined.folder / "notes", {".git/config": "", "old.md": ""})
    attempts = {name: f"open('{notes}/{name}', 'a')" for name in (".git/config", "old.md", "new.md")}
    assert attempt(confined, attempts, "--write", notes) == {"old.md"}
    assert attempt(confined, attempts, "--write", notes, "--write", notes / ".git") == attempts.keys()


def test_a_granted_folder_that_became_a_link_gives_nothing(confined, around):
    data = confined.project / "data"
    data.mkdir()
    confined.swpm("grant", "probe", "--read", "data")
    data.rmdir()
    data.symlink_to(confined.home / ".ssh")
    assert attempt(confined, {"read": "open('data/id_test').read()"}) == set()


LINGER = """
import time
if (child := os.fork()) == 0:
    try:
        os.setsid()
    finally:
        time.sleep(600)
"""


@pytest.mark.parametrize("flags", [[], ["--unconfined"]])
def test_no_process_outlives_its_call(confined, flags):
    script_skill(confined, "linger", LINGER + "result = child")
    assert not is_running(call(confined, "linger", {}, *flags).json)


def test_a_warm_worker_that_leaves_a_process_is_ended_with_it(user):
    class_skill(user, "linger", LINGER + "return [os.getpid(), child]")
    first, second = (json.loads(text) for text in calls_in_one_process(user, "linger", [{}, {}]))
    assert first[0] != second[0] and not any(map(is_running, first + second))


@pytest.mark.parametrize("ending, last_receipt", [(signal.SIGKILL, "start"), (signal.SIGINT, "call")])
def test_ending_swpm_ends_the_skill_and_leaves_a_receipt(user, ending, last_receipt):
    shell_skill(user, "slow", "sleep 600 & echo $$ $! > out/pids; wait")
    pids = user.project / "out/pids"
    process = user.start("swpm", "run", "slow", "--write", "out", stderr=subprocess.DEVNULL)
    started = wait_until(lambda: pids.exists() and pids.read_text().split())
    process.send_signal(ending)
    assert process.wait() != 0
    wait_until(lambda: not any(map(is_running, started)) and not os.listdir(user.folder / "tmp"))
    assert receipts(user)[-1]["kind"] == last_receipt
    assert ("killed" if last_receipt == "start" else "cancelled") in user.swpm("receipts", "log").stdout
    user.swpm("receipts", "verify")


def test_ending_the_sandbox_ends_the_skill(user):
    shell_skill(user, "slow", "sleep 600 & echo $PPID $$ $! > out/pids; wait")
    pids = user.project / "out/pids"
    process = user.start("swpm", "run", "slow", "--write", "out", stderr=subprocess.DEVNULL)
    started = wait_until(lambda: pids.exists() and pids.read_text().split())
    os.kill(int(started[0]), signal.SIGKILL)
    assert process.wait() == 1
    wait_until(lambda: not any(map(is_running, started)))


@pytest.mark.parametrize("code, body", [
    ("timeout", "import time; time.sleep(600)"),
    ("memory_limit", "result = bytearray(200 << 20)"),
    ("memory_limit", "import time; os.fork(); os.fork(); kept = b'x' * (25 << 20); time.sleep(600)"),
    ("output_limit", "while True: print('x' * 65536)"),
    ("output_limit", "while True: print('x' * 65536, file=sys.stderr)"),
])
def test_limits(user, code, body):
    write_files(user.site, {"config.yaml": "run:\n  memory-mib: 64\n"})
    script_skill(user, "greedy", body, timeout=1 if code == "timeout" else 60)
    assert failure(user, "greedy", {}, "--quiet")["code"] == code
    assert receipts(user, "call")[-1]["outcome"] == code


def test_the_number_of_processes_is_limited(user):
    shell_skill(user, "many", "for n in $(seq 270); do sleep 600 & done; wait")
    assert failure(user, "many")["code"] == "process_limit"


def test_where_the_kernel_cannot_confine_nothing_runs_unless_the_user_says_so(user):
    shell_skill(user, "echo", "cat")
    user.env["SWPM_LANDLOCK_ABI"] = "0"
    error = failure(user, "echo", status=3)
    assert error["code"] == "cannot_confine" and "--unconfined" in error["hint"]
    assert call(user, "echo", {"a": 1}, "--unconfined").json == {"a": 1}
    call(user, "echo", {}, "--unconfined", "--dry-run", status=2)
    write_files(user.site, {"config.yaml": "policy:\n  deny: [unconfined]\n"})
    assert failure(user, "echo", {}, "--unconfined", status=3)["code"] == "policy"
