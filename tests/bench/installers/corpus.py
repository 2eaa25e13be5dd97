"""The skills that every installer gets, and the same files as an npm registry and a Python index."""

import base64
import hashlib
import io
import itertools
import json
import os
import random
import tarfile
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from support.user import snapshot


@dataclass
class Package:
    name: str
    files: dict  # Path to (bytes, executable).
    needs: list = field(default_factory=list)


class Prose:
    """Invented words at Zipf's frequencies, which compress about as well as English does."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        letters = "eeeeetttaaaooiiinnsshhrrddllcumwfgypbvk"
        self.words = ["".join(self.random.choices(letters, k=self.random.randint(2, 9))) for _ in range(8000)]
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def text(self, size):
        words = self.random.choices(self.words, cum_weights=self.weights, k=size // 4)
        return "\n".join(" ".join(words[at : at + 12]) for at in range(0, len(words), 12)).encode()[:size]

    def package(self, name, file_count, sizes, needs=()):
        header = f"---\nname: {name}\ndescription: {self.text(60).decode().replace(chr(10), ' ')}x\n---\n".encode()
        manifest = f"name: {name}\nversion: 1.0.0\ndependencies: {json.dumps({need: '^1' for need in needs})}\n"
        files = {"SKILL.md": header + self.text(self.random.randint(*sizes)), "manifest.yaml": manifest.encode()}
        for number in range(file_count - 2):
            folder = "references" if file_count < 100 else f"references/{number // 100}"
            files[f"{folder}/{number}.md"] = self.text(self.random.randint(*sizes))
        return Package(name, {path: (data, False) for path, data in files.items()}, list(needs))


def generated(case):
    """`case` is a count, "big" or "deep". Returns the packages, and the names that the project asks for."""
    prose = Prose(case)
    if case == "big":
        packages = [prose.package("big", 2000, (20_000, 30_000))]
    else:
        names = [f"skill-{case}-{number}" for number in range(50 if case == "deep" else int(case))]
        # Five levels of ten: each needs one of the next.
        packages = [
            prose.package(
                name, prose.random.randint(6, 12), (2_000, 20_000), names[at + 10 : at + 11] * (case == "deep")
            )
            for at, name in enumerate(names)
        ]
    return packages, [package.name for package in packages][: 10 if case == "deep" else None]


def real():
    """The top-level skills of the public collections. Of two with one name, the last stands."""
    repos = Path(os.environ["SWPM_TEST_REPOS"])
    found = {}
    for repo in ("skills", "superpowers", "awesome-copilot"):
        for marker in sorted((repos / repo / "skills").glob("*/SKILL.md")):
            files = snapshot(marker.parent)
            files["manifest.yaml"] = (f"name: {marker.parent.name}\nversion: 1.0.0\n".encode(), False)
            found[marker.parent.name] = Package(marker.parent.name, files)
    return list(found.values()), list(found)


def write_folder(package, parent):
    for path, (data, executable) in package.files.items():
        target = parent / package.name / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
        target.chmod(0o755 if executable else 0o644)
    return parent / package.name


def write_npm(package, root, url):
    about = {"name": package.name, "version": "1.0.0", "dependencies": {need: "^1" for need in package.needs}}
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=6) as tar:
        for path, (data, executable) in {**package.files, "package.json": (json.dumps(about).encode(), False)}.items():
            member = tarfile.TarInfo(f"package/{path}")
            member.size, member.mode = len(data), 0o755 if executable else 0o644
            tar.addfile(member, io.BytesIO(data))
    (root / "tarballs").mkdir(parents=True, exist_ok=True)
    (root / "tarballs" / f"{package.name}.tgz").write_bytes(archive.getvalue())
    integrity = "sha512-" + base64.b64encode(hashlib.sha512(archive.getvalue()).digest()).decode()
    about["dist"] = {"tarball": f"{url}/tarballs/{package.name}.tgz", "integrity": integrity}
    times = dict.fromkeys(("created", "modified", "1.0.0"), "2020-01-01T00:00:00.000Z")
    document = {"name": package.name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": about}, "time": times}
    (root / package.name).write_text(json.dumps(document))


def write_wheel(package, root):
    module = package.name.replace("-", "_")
    needs = "".join(f"Requires-Dist: {need}\n" for need in package.needs)
    metadata = f"Metadata-Version: 2.1\nName: {package.name}\nVersion: 1.0.0\n{needs}".encode()
    files = {f"{module}/{path}": data for path, (data, _) in package.files.items()}
    info = f"{module}-1.0.0.dist-info"
    files[f"{info}/METADATA"] = metadata
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: bench\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = "".join(
        f'"{path}",sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")},{len(data)}\n'
        for path, data in files.items()
    )
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    wheel = root / package.name / f"{module}-1.0.0-py3-none-any.whl"
    wheel.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    Path(f"{wheel}.metadata").write_bytes(metadata)
    (wheel.parent / "index.html").write_text(
        f'<a href="{wheel.name}#sha256={hashlib.sha256(wheel.read_bytes()).hexdigest()}" '
        f'data-core-metadata="sha256={hashlib.sha256(metadata).hexdigest()}">{wheel.name}</a>'
    )
