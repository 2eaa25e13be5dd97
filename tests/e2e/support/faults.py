"""Runs a command again and again, with a kill or an error at each of its system calls in turn."""

import os
import re
import shutil
import signal
from collections import Counter

import pytest
from support.user import write_files

CHANGING_CALLS = "write,rename,renameat,renameat2,linkat,mkdirat,unlinkat,ftruncate,fsync,fdatasync,syncfs"
ALL_CALLS = "%file,%desc"
SWEEPS = [
    pytest.param(CHANGING_CALLS, "signal=KILL", id="kill"),
    *(
        pytest.param(ALL_CALLS, fault, id=f"every-call-{fault}", marks=pytest.mark.slow)
        for fault in ("signal=KILL", "error=ENOSPC", "error=EIO")
    ),
]
# The server has no handler for Ctrl-C, so to it that is one more kill.
CLIENT_SWEEPS = [*SWEEPS, pytest.param(CHANGING_CALLS, "signal=INT", id="ctrl-c", marks=pytest.mark.slow)]


def sweep(traced, calls, fault, start, at_least=4):
    """`traced` resets the state and runs the command under strace with the options that it is given. Calls count from
    the first that mentions `start`, since earlier ones are the dynamic loader's."""
    seen, points, started = Counter(), [], calls != ALL_CALLS
    for line in os.fsdecode(traced("-e", f"trace={calls}").stderr).splitlines():
        name = re.match(r"\w*(?=\()|", line).group()
        seen[name] += 1
        started = started or str(start) in line and name != "execve"
        # strace skips a call that it fails, and no kernel leaves a pipe open after close.
        if started and name not in ("", "mmap", "poll") and (name != "close" or "signal" in fault):
            points.append((name, seen[name]))
    assert len(points) >= at_least
    for name, number in points:
        print(f"{fault} at {name} {number}")
        yield traced("-o", os.devnull, "-e", f"trace={name}", "-e", f"inject={name}:{fault}:when={number}")
    print(f"survived {len(points)} points: {fault}")


def under_strace(user, options, arguments):
    """On one core swpm starts no thread, so strace meets every call."""
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    return user.run(*one_core, "strace", "-qq", *options, "swpm", *arguments, "--quiet", status=None)


def each_fault(user, calls, fault, *arguments):
    """Yields how swpm ended each time."""
    saved = shutil.copytree(user.folder, user.folder.with_name("saved"))

    def traced(*options):
        shutil.rmtree(user.folder)
        shutil.copytree(saved, user.folder)
        return under_strace(user, options, arguments)

    for ended in sweep(traced, calls, fault, user.folder):
        assert ended.status in (0, 1, 3, -signal.SIGKILL, -signal.SIGINT), ended.text
        yield ended


def project_with_an_update(user):
    """`pdf` is installed for an agent, beside a hand-made skill; a newer `pdf`, and `csv`, are published."""
    user.new_registry()
    user.publish("pdf", files={"docs/a.md": "one"})
    write_files(user.project, {"swpm.yaml": "# ours\n", ".claude/skills/mine/SKILL.md": "by hand"})
    user.swpm("install", "pdf")
    user.publish("pdf", "1.1.0", files={"docs/b.md": "two"})
    user.publish("csv")
    shutil.rmtree(user.folder / "sources")
    return user.project
