"""Programs that Debian lacks, installed on first use into a cache outside the checkout."""

import fcntl
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

TOOLS = Path(os.environ.get("SWPM_TEST_TOOLS", Path.home() / ".cache" / "swpm-dev"))
NEED_NODE_20 = ("skills@", "@modelcontextprotocol/client@")  # Debian 12 has Node.js 18.


def _install_once(name, command):
    folder = TOOLS / re.sub(r"\W", "-", name)
    TOOLS.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".installed").exists():
            if not shutil.which(command(folder)[0]):
                pytest.skip(f"needs `{command(folder)[0]}` to install {name}")
            shutil.rmtree(folder, ignore_errors=True)
            subprocess.run(command(folder), check=True, stdout=subprocess.DEVNULL)
            (folder / ".installed").touch()
    return folder


def conda_tool(package, program=None):
    """The path of a program from conda-forge."""
    folder = _install_once(
        f"conda-{package}", lambda to: ["micromamba", "create", "-q", "-y", "-p", to, "-c", "conda-forge", package]
    )
    return folder / "bin" / (program or package)


def _node_version():
    return int(subprocess.check_output(["node", "-p", "parseInt(process.versions.node)"]))


def npm_modules(*packages):
    """The node_modules folder that holds these packages; their programs are in its .bin."""
    if packages[0].startswith(NEED_NODE_20) and _node_version() < 20:
        pytest.skip(f"needs Node.js 20 to run {packages[0]}")
    install = ["npm", "install", "--no-audit", "--no-fund", "--loglevel=error", "--prefix"]
    return _install_once("npm-" + "-".join(packages), lambda to: [*install, to, *packages]) / "node_modules"
