"""Deletes a folder's old files. Arguments on standard input and the result on output, as JSON."""

import fnmatch
import json
import os
import sys
import time
from typing import Any, NamedTuple

SECONDS_IN_DAY = 86400
MAX_FILES_SHOWN = 100


class File(NamedTuple):
    changed: float
    name: str
    size: int


def matching_files(folder_fd: int, pattern: str) -> list[File]:
    """Oldest first."""
    files = []
    with os.scandir(folder_fd) as entries:
        for entry in entries:
            wanted = not entry.name.startswith(".") and fnmatch.fnmatchcase(entry.name, pattern)
            if wanted and entry.is_file(follow_symlinks=False):
                status = entry.stat(follow_symlinks=False)
                files.append(File(status.st_mtime, entry.name, status.st_size))
    return sorted(files)


def report(status: str, files: list[File], matching: int) -> dict[str, Any]:
    return {
        "status": status,
        "count": len(files),
        "bytes": sum(file.size for file in files),
        "kept": matching - len(files),
        "files": [os.fsencode(file.name).decode(errors="replace") for file in files[:MAX_FILES_SHOWN]],
    }


def prune_open_folder(folder_fd: int, arguments: dict[str, Any]) -> dict[str, Any]:
    files = matching_files(folder_fd, arguments["pattern"])
    cutoff = time.time() - arguments["older_than_days"] * SECONDS_IN_DAY
    unprotected = files[: max(0, len(files) - int(arguments.get("keep_newest", 1)))]
    old = [file for file in unprotected if file.changed < cutoff]
    if arguments.get("dry_run"):
        return report("dry_run", old, len(files))
    if arguments.get("confirmed") is not True:
        return report("needs_confirmation", old, len(files))
    for done, file in enumerate(old):
        try:
            os.unlink(file.name, dir_fd=folder_fd)
        except OSError as error:
            return report("error", old[:done], len(files)) | {"error": f"stopped after {done} files: {error}"}
    return report("deleted", old, len(files))


def prune(arguments: dict[str, Any]) -> dict[str, Any]:
    folder = os.path.realpath(arguments["folder"])
    if ".git" in folder.split(os.sep):
        return {"status": "error", "error": f"`{arguments['folder']}` is git's own; use `git gc` there"}
    try:
        folder_fd = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except OSError as error:
        return {"status": "error", "error": str(error)}
    try:
        return prune_open_folder(folder_fd, arguments)
    finally:
        os.close(folder_fd)


if __name__ == "__main__":
    print(json.dumps(prune(json.load(sys.stdin))))
