"""Packs the binding with a finished build's library, sandbox and shared files.

Usage: make_wheel.py BUILD VERSION DESTINATION
"""

import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
NATIVE_FILES = ["lib/libswpm.so.0", "bin/swpm-sandbox"]


def stage(build: Path, version: str, root: Path) -> None:
    no_bytecode = shutil.ignore_patterns("__pycache__")
    shutil.copytree(SOURCE / "swpm", root / "swpm", ignore=no_bytecode)
    # The library finds the rest relative to itself, as under any prefix.
    prefix = root / "swpm" / "_native"
    shutil.copytree(build / "share" / "swpm", prefix / "share" / "swpm", ignore=no_bytecode)
    for name in NATIVE_FILES:
        (prefix / name).parent.mkdir()
        shutil.copy(build / name, prefix / name)

    info = root / f"swpm-{version}.dist-info"
    info.mkdir()
    shutil.copy(SOURCE.parent / "LICENSE", info)
    (info / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: swpm\nVersion: {version}\nLicense: MIT\nRequires-Python: >=3.10\n"
        "Summary: Find, declare, validate and call an AI agent's skills\n"
    )
    platform = re.sub(r"\W", "_", sysconfig.get_platform())
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: swpm\nRoot-Is-Purelib: false\nTag: py3-none-{platform}\n"
    )


def main(build: str, version: str, destination: str) -> None:
    Path(destination).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as root:
        stage(Path(build), version, Path(root))
        subprocess.run([sys.executable, "-m", "wheel", "pack", root, "--dest-dir", destination], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 4 else sys.exit(__doc__)
