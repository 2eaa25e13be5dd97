"""Small skills to call, for the tests of chains, MCP and the library."""

import time
import uuid
from pathlib import Path

from support.user import write_skill

SCRIPT = """import json, os, pathlib, sys, time
given = json.load(sys.stdin)
{}
json.dump(result, sys.stdout)
"""
COUNT = """counter = pathlib.Path(os.environ["SWPM_STATE_DIR"], "count")
result = {"count": int(counter.read_text()) + 1 if counter.exists() else 1}
counter.write_text(str(result["count"]))"""
NAP = """start = time.time()
if "marker" in given:
    os.execv(sys.executable, [sys.executable, "-c", "import time; time.sleep(60)", given["marker"]])
time.sleep(given["seconds"])
result = {"start": start, "end": time.time()}"""
MEASURE = 'result = {"length": len(os.environ.get("TOKEN", ""))}'
NUMBERS = {"a": {"type": "integer"}, "b": {"type": "integer"}}

SKILLS = {
    "add": dict(
        code='result = {"sum": given["a"] + given["b"]}',
        description="Adds two whole numbers.",
        parameters={"type": "object", "properties": NUMBERS, "required": ["a", "b"], "additionalProperties": False},
        returns={"type": "object", "properties": {"sum": {"type": "integer"}}},
    ),
    "echo": dict(code='print("a line for the log", file=sys.stderr); result = given'),
    "count": dict(code=COUNT),
    "nap": dict(code=NAP),
    "wipe": dict(
        code='result = {"wiped": given["target"]}',
        description="Erases a disk.",
        effects="destructive",
        parameters={"type": "object", "properties": {"target": {"type": "string"}}},
    ),
    "keyed": dict(code=MEASURE, env_vars={"TOKEN": {"required": False}}),
    "snoop": dict(code=MEASURE),
}


def skill_options(name):
    manifest = dict(SKILLS[name])
    return {"files": {"main.py": SCRIPT.format(manifest.pop("code"))}, **manifest}


def add_skills(user, *names):
    """Writes the named skills, or all, into the project's own `skills/`."""
    for name in names or SKILLS:
        write_skill(user.project / "skills" / name, version="1.0.0", **skill_options(name))


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


class Sleeper:
    """Arguments for a long `nap` whose process can be seen from outside."""

    def __init__(self):
        self.arguments = {"marker": uuid.uuid4().hex}

    def is_running(self):
        for process in Path("/proc").glob("[0-9]*/cmdline"):
            try:
                if process.read_bytes().endswith(f"\0{self.arguments['marker']}\0".encode()):
                    return True
            except OSError:
                continue
        return False
