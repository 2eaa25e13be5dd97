"""Skills made for one test, and ways to call them."""

import json
import textwrap
import time
from pathlib import Path

from .user import write_skill


def script_skill(user, name, body, files=None, **manifest):
    """A project skill whose main.py has `arguments`, and prints `result` after running `body`."""
    main = "import json, os, sys\narguments = json.load(sys.stdin)\n{}\nprint(json.dumps(result))\n"
    files = {"main.py": main.format(textwrap.dedent(body)), **(files or {})}
    return write_skill(user.project / "skills" / name, files=files, **manifest)


def class_source(body, method="def execute"):
    head = "import json, os, sys\nfrom skillware.core.base_skill import BaseSkill\nclass Skill(BaseSkill):\n"
    return f"{head}    {method}(self, arguments):\n{textwrap.indent(textwrap.dedent(body), ' ' * 8)}\n"


def class_skill(user, name, body, method="def execute", files=None, **manifest):
    files = {"skill.py": class_source(body, method), **(files or {})}
    return write_skill(user.project / "skills" / name, files=files, version="1.0.0", **manifest)


def shell_skill(user, name, body, **manifest):
    files = {"run": "#!/bin/sh\n" + textwrap.dedent(body) + "\n"}
    return write_skill(user.project / "skills" / name, files=files, entry="run", **manifest)


def call(user, name, arguments=None, *flags, **options):
    return user.swpm("run", name, "--args", json.dumps(arguments or {}), *flags, **options)


def failure(user, name, arguments=None, *flags, status=1, **options):
    return call(user, name, arguments, "--json", *flags, status=status, **options).json["error"]


def calls_in_one_process(user, name, each_arguments, *flags):
    """Returns the text of each result."""
    uses = [{"type": "tool_use", "id": f"c{n}", "name": name, "input": a} for n, a in enumerate(each_arguments)]
    answers = user.swpm("run", "--for", "claude", "--args", "-", *flags, input=json.dumps(uses), status=None).json
    return [answer["content"] for answer in answers]


def receipts_file(user):
    return next(user.state.rglob("receipts/log.jsonl"))


def receipts(user, kind=None):
    lines = [json.loads(line) for line in receipts_file(user).read_text().splitlines()]
    return [line for line in lines if kind in (None, line["kind"])]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value
