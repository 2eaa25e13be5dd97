"""Downloads wheels for the requirements that this Python does not meet: swpm_requirements.py FOLDER

Reads {"requirements": [...], "keep": [NAME==VERSION], "offline": bool} and prints {REQUIREMENT: WHY} for those that
cannot be had. It runs outside the sandbox, and runs no code of any skill or package.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

# A name, extras, versions and a marker. An option, URL or path could make pip run a stranger's setup.py.
PLAIN_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*)(\s*(?:[\[(<>=!~;][\w\s.,<>=!~*+;()\[\]\"'-]*)?)", re.ASCII)
IMPORT_NAMES = {"bs4": "beautifulsoup4", "yaml": "pyyaml", "pil": "pillow", "fitz": "pymupdf"}
PIP_DOWNLOAD = [sys.executable, "-I", "-m", "pip", "download", "--quiet", "--only-binary=:all:", "--no-input"]
PIP_PATIENCE = ["--disable-pip-version-check", "--retries=1"]


def is_met(name: str, rest: str) -> bool:
    if not rest.strip():
        return any(True for _ in metadata.distributions(name=name))
    try:
        from pip._vendor.packaging.requirements import InvalidRequirement, Requirement
    except ImportError:
        try:
            from packaging.requirements import InvalidRequirement, Requirement  # type: ignore[assignment]
        except ImportError:
            return False
    try:
        requirement = Requirement(name + rest)
        if requirement.marker and not requirement.marker.evaluate():
            return True
        return not requirement.extras and requirement.specifier.contains(metadata.version(name), prereleases=True)
    except (InvalidRequirement, metadata.PackageNotFoundError):
        return False


def download(requirements: list[str], keep: list[str], folder: Path) -> str:
    """Returns pip's complaint, or nothing."""
    constraints = folder / "constraints.txt"
    constraints.write_text("\n".join(keep))
    command = [*PIP_DOWNLOAD, *PIP_PATIENCE, "-c", str(constraints), "-d", str(folder / "wheels"), *requirements]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return (done.stderr.strip() or "pip failed") if done.returncode else ""


def is_hopeless(complaint: str) -> bool:
    return "Retrying" in complaint or "No module named pip" in complaint


def reason(complaint: str) -> str:
    if is_hopeless(complaint):
        return "the package index cannot be reached" if "Retrying" in complaint else "pip is not installed"
    if "ResolutionImpossible" in complaint:
        return "it conflicts with another skill's requirement"
    return "the index has no wheel of it for this Python" if "No matching" in complaint else complaint.splitlines()[-1]


def download_what_can_be_had(unmet: list[str], keep: list[str], folder: Path) -> dict[str, str]:
    complaint = download(unmet, keep, folder)
    if complaint and keep and not is_hopeless(complaint):
        complaint = download(unmet, [], folder)
    if not complaint or is_hopeless(complaint) or len(unmet) == 1:
        return dict.fromkeys(unmet, reason(complaint)) if complaint else {}

    # One skill's impossible requirement must not leave the others without theirs.
    possible: list[str] = []
    failed: dict[str, str] = {}
    for requirement in unmet:
        trial = folder / f"trial-{len(possible) + len(failed)}"
        trial.mkdir()
        if complaint := download([*possible, requirement], [], trial):
            failed[requirement] = reason(complaint)
        else:
            possible.append(requirement)
    return failed | (download_what_can_be_had(possible, keep, folder) if possible else {})


def main() -> None:
    request = json.load(sys.stdin)
    failed: dict[str, str] = {}
    unmet = []
    for written in request["requirements"]:
        plain = PLAIN_REQUIREMENT.fullmatch(written.strip())
        if not plain:
            failed[written] = "only packages from an index are installed, by name"
            continue
        name = IMPORT_NAMES.get(plain[1].lower(), plain[1])
        if not is_met(name, plain[2]):
            unmet.append(name + plain[2])
    if unmet and request["offline"]:
        failed |= dict.fromkeys(unmet, "this install is offline")
    elif unmet:
        failed |= download_what_can_be_had(unmet, request["keep"], Path(sys.argv[1]))
    json.dump(failed, sys.stdout)


main()
