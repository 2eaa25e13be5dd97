"""Python requirements, against an index of the test's own."""

import hashlib
import shutil
import sys
import zipfile

import pytest

from support.running import call, failure
from support.user import write_files

MAIN = "import tinylib, tinybase, yaml\nprint([tinylib.version, tinybase.version])"


def write_wheel(index, name, version, requires=(), code=""):
    path = index / name / f"{name}-{version}-py3-none-any.whl"
    path.parent.mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{name}.py", f"version = {version}\n{code}")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
                       + "".join(f"Requires-Dist: {other}\n" for other in requires))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    list_files(path.parent)
    return hashlib.sha256(path.read_bytes()).hexdigest()


def list_files(folder):
    names = [path.name for path in folder.iterdir() if path.name != "index.html"]
    (folder / "index.html").write_text("".join(f'<a href="{name}">{name}</a>' for name in names))


def use_index(user, index):
    user.env |= {"PIP_NO_INDEX": None, "PIP_CONFIG_FILE": "/dev/null", "PIP_INDEX_URL": index.as_uri()}


def clone(user, other, index):
    use_index(other, index)
    for name in ("swpm.yaml", "swpm.lock"):
        shutil.copy(user.project / name, other.project)
    return other


@pytest.fixture
def index(user, tmp_path):
    use_index(user, tmp_path / "index")
    user.new_registry()
    return tmp_path / "index"


def test_wheels_are_pinned_installed_in_the_project_and_mirrored(user, new_user, index):
    hashes = [write_wheel(index, "tinylib", "1.5", ["tinybase"]), write_wheel(index, "tinybase", "2.5")]
    user.publish("tiny", files={"main.py": MAIN, "requirements.txt": "tinylib>=1  # a note\r\nPyYAML\r\n"})
    user.swpm("install", "tiny")
    lock = (user.project / "swpm.lock").read_text()
    assert all(digest in lock for digest in hashes) and lock.count(".whl") == 2
    assert call(user, "tiny").json == [1.5, 2.5]
    user.run(sys.executable, "-c", "import tinylib", status=1)
    mirror = user.folder / "mirror"
    user.swpm("mirror", "team", mirror, "--locked")

    write_wheel(index, "tinylib", "1.5", ["tinybase"], code="# Replaced on the index.")
    fooled = clone(user, new_user("fooled"), index)
    assert "SHA-256" in fooled.swpm("install", "--frozen", status=3).stderr

    # An environment that arrives with a clone is not believed, and a mirror stands in for the index.
    shutil.rmtree(index)
    apart = clone(user, new_user("apart"), index)
    shutil.copytree(user.project / ".swpm/python", apart.project / ".swpm/python")
    next(apart.project.rglob("tinybase.py")).write_text("version = 666")
    apart.add_registry(mirror)
    apart.swpm("install", "--frozen")
    assert call(apart, "tiny").json == [1.5, 2.5]
    assert "`tinylib>=1` is not met" in user.swpm("update").stderr
    assert call(user, "tiny").json == [1.5, 2.5]
    user.swpm("remove", "tiny")
    assert ".whl" not in (user.project / "swpm.lock").read_text() and not list(user.project.rglob("tinylib.py"))


def test_what_the_system_has_needs_no_index(user, index):
    user.publish("plain", requirements=["pyyaml>=5", "absent; python_version < '3'"],
                 files={"main.py": "import yaml; print(1)"})
    assert "warning" not in user.swpm("install", "plain").stderr
    assert call(user, "plain").json == 1 and not (user.project / ".swpm/python").exists()


@pytest.mark.unsanitized
def test_only_wheels_from_the_index_are_taken(user, index):
    source = write_files(user.folder / "sourceonly-1.0", {"setup.py": f"open({str(user.folder / 'ran')!r}, 'w')"})
    (index / "sourceonly").mkdir(parents=True)
    shutil.make_archive(index / "sourceonly/sourceonly-1.0", "gztar", source.parent, source.name)
    list_files(index / "sourceonly")
    user.publish("risky", requirements=["sourceonly", f"other @ {source.as_uri()}", str(source)],
                 files={"main.py": "import sourceonly"})
    warnings = user.swpm("install", "risky").stderr
    assert "no wheel" in warnings and warnings.count("only packages from an index") == 2
    assert not (user.folder / "ran").exists() and "swpm update" in failure(user, "risky")["hint"]
