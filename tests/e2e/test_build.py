"""swpm build: what goes into a package, what stays out, and where it says the files came from."""

import hashlib
import json
import os
import re

import pytest
import yaml
from support.packages import ZERO_KEY, Package, content_digest, key_text, secret_key_text
from support.user import ROOT, snapshot, write_files, write_skill

SIGNING = {"SWPM_SIGNING_KEY": secret_key_text(bytes(32))}
PEM = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + "b3BlbnNzaC1rZXktdjE" * 4 + "\n"


def build(user, folder, *flags):
    user.swpm("build", folder, "-o", user.folder / "out.swpkg", *flags, env=SIGNING)
    return Package((user.folder / "out.swpkg").read_bytes())


def source_of(package):
    (source,) = package.definition["resolvedDependencies"]
    return (
        source.get("uri"),
        source["digest"]["gitCommit"],
        source["annotations"]["folder"],
        source["annotations"]["dirty"],
    )


@pytest.fixture
def repository(user):
    write_skill(user.project / "skills" / "a", version="1.0.0", files={"kept.log": "tracked"})
    write_files(user.project, {".gitignore": "*.log\nbuild/\n.env\n"})
    user.git("init", "-q")
    user.git("add", "-f", ".")
    user.git("commit", "-qm", "first")
    return user.project / "skills" / "a"


def test_the_documented_vector(user):
    write_files(user.project, {"bin/café": "#!/bin/sh\n", "manifest.yaml": "{name: hello, version: 1.0.0}\n"})
    package = build(user, ".")
    page = (ROOT / "docs/formats/package.md").read_text()
    assert f"public key      {package.publisher}\n" in page and package.publisher == key_text(ZERO_KEY)
    assert f"content digest  tree1:{content_digest(package.members)}\n" in page
    assert f"SHA-256 of tar  {hashlib.sha256(package.tar).hexdigest()}\n" in page
    documented = json.loads(re.search(r"```json\n(.*?)```", page, re.S)[1])
    for statement in (documented, package.statement):
        del statement["subject"][0]["digest"]["sha256"], statement["subject"][0]["annotations"]["size"]
        del statement["predicate"]["runDetails"]["metadata"]["finishedOn"]
    assert package.statement == documented


def test_the_same_files_give_the_same_tar_and_tar_opens_it(user):
    files = {"run.sh": "#!/bin/sh\n", "a.txt": "", "a/b": "x", "深い/" + "長" * 70: "long", "big": os.urandom(5 << 20)}
    first = write_skill(user.project / "a", version="1.0.0", files=files)
    second = write_skill(user.folder / "with space" / "a", version="1.0.0", files=dict(reversed(files.items())))
    for path in second.rglob("*"):
        path.chmod(path.stat().st_mode & 0o700)
        os.utime(path, (1, 1))
    (second / "empty").mkdir()
    assert build(user, first).payload == build(user, second).payload
    user.run("tar", "--zstd", "-xf", user.folder / "out.swpkg", cwd=second / "empty")
    assert snapshot(second / "empty") == snapshot(first)


def test_building_in_place_twice_packs_no_earlier_package(user):
    folder = write_skill(user.project / "a", "acme/a", version="1.0", files={"__pycache__/a.pyc": "", ".DS_Store": ""})
    first, second = (user.swpm("build", "--json", cwd=folder, env=SIGNING).json for _ in range(2))
    assert (first["path"], first["files"]) == ("acme-a-1.0.0.swpkg", 2)
    assert second["content_digest"] == first["content_digest"]
    write_files(folder, {"samples/other-1.0.0.swpkg": "the author's own"})
    for _ in range(2):
        assert user.swpm("build", "-o", "dist/", "--json", cwd=folder, env=SIGNING).json["files"] == 3
    user.swpm("build", "-o", "SKILL.md", cwd=folder, env=SIGNING, status=1)
    assert (folder / "SKILL.md").read_text().startswith("---")


def test_what_git_ignores_stays_out_unless_it_is_tracked(user, repository):
    write_files(
        repository, {"debug.log": "", "build/x": "", ".env": "TOKEN=1", "__pycache__/a.pyc": "", "a-1.0.0.swpkg": ""}
    )
    package = build(user, repository)
    assert package.paths == ["SKILL.md", "kept.log", "manifest.yaml"]
    assert source_of(package) == (None, user.git("rev-parse", "HEAD").stdout.strip(), "skills/a", False)


@pytest.mark.parametrize("inside_ignored_folder", [False, True])
def test_a_folders_own_gitignore_counts_where_no_repository_does(user, repository, inside_ignored_folder):
    folder = (user.project / "build" if inside_ignored_folder else user.folder) / "b"
    write_skill(folder, version="1.0.0", files={".gitignore": "notes/\r\n", "notes/private": "", "b.log": ""})
    package = build(user, folder)
    assert package.paths == [".gitignore", "SKILL.md", "b.log", "manifest.yaml"]
    assert "resolvedDependencies" not in package.definition


def test_a_gitignore_in_a_subfolder_counts_where_there_is_no_other(user):
    files = {"a/kept": "", "data/.gitignore": "*\n", "data/customers.csv": "private"}
    package = build(user, write_skill(user.folder / "b", version="1.0.0", files=files))
    assert package.paths == ["SKILL.md", "a/kept", "manifest.yaml"]


def test_only_the_skills_own_changes_make_it_dirty(user, repository):
    write_files(user.project, {"skills/ab/x": "", "README": ""})
    assert not source_of(build(user, repository))[3]
    for change in (lambda: (repository / "new").touch(), lambda: (repository / "kept.log").write_text("edited!")):
        change()
        assert source_of(build(user, repository))[3]
        user.git("add", "-f", repository)
        user.git("commit", "-qm", "next")
        assert not source_of(build(user, repository))[3]


@pytest.mark.parametrize(
    "remote, recorded",
    [
        ("https://me:s3@cret@git.example/o/r.git?token=s3cret", "https://git.example/o/r.git"),
        ("https://s3cret@git.example/o/r", "https://git.example/o/r"),
        ("ssh://git:s3cret@git.example:2222/o/r", "ssh://git@git.example:2222/o/r"),
        ("git@git.example:o/r.git", "git@git.example:o/r.git"),
    ],
)
def test_the_remote_is_recorded_without_credentials(user, repository, remote, recorded):
    user.git("remote", "add", "upstream", remote)
    assert source_of(build(user, repository))[0] == recorded


def test_a_repository_that_cannot_be_read_stops_the_build(user, repository):
    user.git("update-index", "--split-index")
    error = user.swpm("build", repository, "--json", env=SIGNING, status=1).json["error"]
    assert error["code"] == "unsupported_repository" and "split" in error["hint"]


@pytest.mark.parametrize(
    "path, text",
    [
        (".env", "A=1"),
        ("config/.env.production", "A=1"),
        ("deploy", PEM),
        ("notes.md", secret_key_text(bytes(32))),
        ("a.p12", ""),
        (".netrc", "a b c"),
        ("home/.aws/credentials", "a b c"),
    ],
)
def test_secrets_are_refused_and_not_shown(user, path, text):
    write_skill(user.project / "a", version="1.0.0", files={path: text, ".env.example": "A="})
    result = user.swpm("build", "a", env=SIGNING, status=3)
    assert path in result.stderr and (len(text) < 10 or text[-30:-5] not in result.text)
    assert os.listdir(user.project) == ["a"]
    (user.project / "a" / path).unlink()
    assert ".env.example" in build(user, "a").paths


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda folder: (folder / "link").symlink_to("SKILL.md"), "`link` is a symbolic link"),
        (lambda folder: os.mkfifo(folder / "pipe"), "`pipe` is a device, pipe or socket"),
        (lambda folder: write_files(folder, {"Notes": "", "notes": ""}), "differ only by letter case"),
        (lambda folder: write_files(folder, {"d/" * 33 + "f": ""}), "nested more than 32"),
        (lambda folder: os.truncate(write_files(folder, {"huge": ""}) / "huge", 2**31 + 1), "2 GiB"),
    ],
)
def test_what_no_package_may_hold_is_refused(user, make, cause):
    make(write_skill(user.project / "a", version="1.0.0"))
    assert cause in user.swpm("build", "a", env=SIGNING, status=3).stderr


def test_version_only_fills_a_gap(user):
    write_skill(user.project / "bare")
    write_skill(user.project / "own", version="2.0.0")
    assert "--version" in user.swpm("build", "bare", env=SIGNING, status=1).stderr
    user.swpm("build", "bare", "--version", "one", env=SIGNING, status=2)
    assert build(user, "bare", "--version", "v1.10").statement["subject"][0]["name"] == "bare@1.10.0"
    result = user.swpm("build", "own", "--version", "1.0.0", env=SIGNING)
    assert result.stdout == "own-2.0.0.swpkg\n" and "keeps its own version" in result.stderr


def test_a_registry_json_above_the_skill_travels_with_it(user, new_user):
    listing = {
        "name": "echo",
        "description": "Says it back.",
        "entry_point": "skills/echo/go.py",
        "parameters": {"text": {"type": "str", "required": True}},
    }
    write_files(
        user.project,
        {
            "registry.json": json.dumps({"skills": [listing]}),
            "skills/echo/SKILL.md": "# Echo\n",
            "skills/echo/go.py": "print(input())",
        },
    )
    assert build(user, "skills/echo", "--version", "1.0.0").paths == ["SKILL.md", "go.py"]
    reader = new_user("reader")
    reader.swpm("install", user.folder / "out.swpkg")
    assert reader.swpm("list", "--json").json[0]["description"] == "Says it back."
    reader.swpm("run", "echo", "--args", "{}", status=4)


def real_skills(real_repos):
    markers = [*real_repos.glob("skillware/skills/*/*/manifest.yaml")]
    for name in ("skills", "superpowers", "awesome-copilot"):
        markers += (real_repos / name).rglob("SKILL.md")
    return sorted(markers)


def test_real_skills_read_as_a_standard_parser_reads_them_and_raise_few_alarms(user, real_repos):
    markers = real_skills(real_repos)
    results = user.swpm("check", "--json", *(marker.parent for marker in markers)).json
    assert len(results) == len(markers) > 450
    for marker, result in zip(markers, results):
        text = marker.read_text()
        header = yaml.safe_load(text if marker.suffix == ".yaml" else re.match(r"---\s*\n(.*?\n)---", text, re.S)[1])
        assert (result["declared_name"], result["description"]) == (header["name"], header["description"]), marker
        assert set(result["files"]) == set(snapshot(marker.parent, ignore=(".git", "__pycache__"))), marker
    scan_rules = set(re.findall(r"^rule +(\S+)", (ROOT / "format/data/scan_rules.txt").read_text(), re.M))
    flagged = [result["name"] for result in results if scan_rules & {warning["code"] for warning in result["warnings"]}]
    assert len(flagged) < 0.02 * len(results), flagged


def test_ignore_rules_that_cannot_be_applied_stop_the_build(user):
    files = {"scripts/.gitignore": "*.log", "scripts/a.sh": "x"}
    folder = write_skill(user.folder / "pdf", version="1.0.0", files=files)
    user.ensure_key()
    assert "scripts/.gitignore" in user.swpm("build", folder, env={"TMPDIR": user.folder / "missing"}, status=1).stderr
    assert not list(user.folder.rglob("*.swpkg"))
