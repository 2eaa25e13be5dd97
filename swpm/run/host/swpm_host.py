"""Runs a skill's Python inside the sandbox: swpm_host.py class|script|tests NAME ENTRY FOLDER [read|write:PATH...]

A class takes one call a line until its input ends. A script runs as if it had been started by itself.
Every import here adds to each cold call, so what is seldom needed is imported where it is used.
"""

from __future__ import annotations

import json
import os
import sys

sys.path.insert(0, os.path.dirname(__file__))
import swpm_bundle  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any

MAX_REPORTS_PER_CALL = 32
MAX_TEXT = 70_000  # Above the longest secret, since one that is cut short is not recognised and blanked.
reported: set[str] = set()


def tell_swpm(kind: str, text: str) -> None:
    """These lines are taken out of the log. See swpm/run/wants.h."""
    line = "".join(["\nswpm:", kind, " ", *(letter if letter >= " " else " " for letter in text[:MAX_TEXT]), "\n"])
    os.write(2, line.encode(errors="replace"))


def real_path(event: str, path: str) -> str:
    if event in ("os.remove", "os.rename"):  # These act on a link itself.
        return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    return os.path.realpath(path)


def report_reaching_out(own_folders: tuple[str, ...], granted: tuple[str, ...]) -> None:
    """A skill may swallow a PermissionError. Telling swpm what it tried lets swpm name the grant all the same."""
    kinds = {"os.listdir": "read", "os.scandir": "read", "os.remove": "write", "os.rename": "write"}
    kinds |= {"open": "read", "subprocess.Popen": "exec", "os.exec": "exec", "os.posix_spawn": "exec"}

    def is_granted(kind: str, path: str) -> bool:
        return bool(granted) and f"{kind}:{os.path.abspath(path)}/".startswith(granted)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in kinds or not isinstance(arguments[0], (str, bytes, os.PathLike)):
            return
        kind, path = kinds[event], os.fsdecode(arguments[0])
        if event == "open" and arguments[2] & os.O_ACCMODE:
            kind = "write"
        # Without a mode it is os.open, whose path may be relative to a descriptor that we are not shown.
        uncertain = not os.path.isabs(path) and (event in ("os.remove", "os.rename") or arguments[1:2] == (None,))
        # Every import lists the folders of sys.path, and says so itself when it misses one.
        importing = event == "os.listdir" and os.path.abspath(path) in [os.path.abspath(entry) for entry in sys.path]
        if uncertain or importing or (kind != "exec" and (path + "/").startswith(own_folders)):
            return
        if is_granted(kind, path):
            path = real_path(event, path)  # A link may lead out of the grant.
        if len(reported) < MAX_REPORTS_PER_CALL and kind + path not in reported and not is_granted(kind, path):
            reported.add(kind + path)
            tell_swpm(kind, path)

    sys.addaudithook(hook)


def take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """From here on, whatever the skill or its children print goes to the log, and they have no input."""
    calls, results = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return calls, results


def plain(value: Any) -> Any:
    """What JSON has no form for: sets, NumPy's values, dates, paths."""
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    if hasattr(value, "tolist"):
        return value.tolist()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def whole_number(digits: str) -> int | str:
    return int(digits) if -(2**63) <= int(digits) < 2**63 else digits


ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=plain)
DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")


def encode(result: Any) -> bytes:
    """swpm reads JSON strictly: NaN and infinity become null, and a number past 64 bits, such as a balance, text."""
    line = ENCODER.encode(result).encode(errors="replace")
    if b"NaN" in line or b"Infinity" in line or b"0" * 19 in line.translate(DIGITS_AS_ZERO):
        line = ENCODER.encode(json.loads(line, parse_constant=lambda _: None, parse_int=whole_number)).encode()
    return line + b"\n"


def serve_class(bundle: swpm_bundle.Bundle) -> None:
    calls, results = take_standard_streams()
    bundle.install_package()
    skill_class = swpm_bundle.find_skill_class(bundle.import_entry())
    config = {name: os.environ[name] for name in os.environ["SWPM_GRANTED"].split() if name in os.environ}
    skill = skill_class(config) if config and skill_class.__init__.__code__.co_argcount > 1 else skill_class()
    if config and not getattr(skill, "config", None):
        skill.config = config

    # One event loop serves every call, as what a coroutine keeps in the instance belongs to its loop.
    execute = skill.execute if "BaseSkill" not in skill_class.execute.__qualname__.split(".") else skill.aexecute
    loop = None
    for line in calls:
        result = execute(json.loads(line))
        if hasattr(result, "__await__"):
            import asyncio

            loop = loop or asyncio.new_event_loop()
            result = loop.run_until_complete(result)
        sys.stderr.flush()
        results.write(encode(result))
        results.flush()
        reported.clear()


def run_script(bundle: swpm_bundle.Bundle) -> None:
    path = os.path.join(bundle.folder, bundle.entry)
    sys.argv = [path]
    sys.path.insert(0, os.path.dirname(path))
    script = sys.modules["__main__"] = type(sys)("__main__")
    script.__file__ = path
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    exec(code, vars(script))


def run_tests(bundle: swpm_bundle.Bundle) -> None:
    import swpm_tests

    _, results = take_standard_streams()
    results.write(encode(swpm_tests.run(bundle)))
    results.flush()


def main() -> None:
    mode, name, entry, folder, *granted = sys.argv[1:]
    bundle = swpm_bundle.current = swpm_bundle.Bundle(name, entry, folder, os.environ["SWPM_SKILL_DIR"])
    dependencies = list(json.loads(os.environ["SWPM_DEPENDENCIES"]).values())
    bundle.load_only_verified_code(dependencies)
    if "PYTHONPATH" in os.environ:
        import site

        # Before the system's packages, whose versions may be the ones that did not do.
        system_packages = [path for path in sys.path if path.endswith("-packages")]
        sys.path[:] = [path for path in sys.path if path not in system_packages]
        site.addsitedir(os.environ["PYTHONPATH"])
        sys.path += system_packages
    if mode != "tests":
        own = [folder, bundle.verified_folder, os.environ["HOME"], os.environ["TMPDIR"], *dependencies, *sys.path]
        report_reaching_out(tuple(path + "/" for path in [*own, os.devnull]), tuple(path + "/" for path in granted))

    try:
        {"class": serve_class, "script": run_script, "tests": run_tests}[mode](bundle)
    except Exception as error:
        import traceback

        traceback.print_exc()
        tell_swpm("error", f"{type(error).__name__}: {error}")
        sys.exit(1)


main()
