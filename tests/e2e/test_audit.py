"""swpm audit: what it shows, what it catches, and what it mends. test_mirror.py runs it across an air gap."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from support import servers
from support.repos import Repo, copy_project, skills
from support.user import snapshot, write_files, write_skill

FILES = {"run.sh": "#!/bin/sh\necho one\n", "notes.txt": "first\n"}
PREFIX, AGENT = ".swpm/skills/pdf", ".claude/skills/pdf"


def audit(user, *flags, status=0):
    """The skills by name, winners only."""
    report = user.swpm("audit", "--json", *flags, status=status).json
    assert report["ok"] == (status == 0)
    return {skill["name"]: skill for skill in reversed(report["skills"])}


def found(user, skill):
    return {(item["kind"], os.path.relpath(item.get("path", user.project), user.project)) for item in skill["findings"]}


@pytest.fixture
def registry(user):
    folder = user.new_registry()
    user.publish("fonts")
    user.publish("pdf", dependencies={"fonts": "^1"}, permissions={"network": True}, env_vars=["TOKEN"], files=FILES)
    user.swpm("install", "pdf", "--agent", "claude-code")
    return folder


def test_it_shows_who_signed_what_and_why_with_no_cache_or_registry(user, registry):
    shutil.rmtree(user.state / "cache")
    shutil.rmtree(registry)
    report = audit(user, "--offline")
    pdf, key = report["pdf"], user.swpm("key", "list", "--json").json[0]["public_key"]
    assert (pdf["status"], pdf["publisher"], pdf["findings"]) == ("verified", key, [])
    assert pdf["log"]["position"] == report["fonts"]["log"]["position"] + 1
    assert (pdf["reasons"], report["fonts"]["reasons"]) == (["swpm.yaml asks for it"], ["needed by pdf"])
    assert (pdf["permissions"], pdf["copies"]) == (["network", "secret:TOKEN"], [str(user.project / AGENT)])
    text = user.swpm("audit", "PDF", "--offline").stdout
    assert key in text and "revocations known as of" in text and "fonts" not in text
    assert "did you mean `pdf`" in user.swpm("audit", "pfd", status=1).stderr


def change_one_byte(folder):
    status = (folder / "notes.txt").stat()
    (folder / "notes.txt").write_text("fir5t\n")
    os.utime(folder / "notes.txt", ns=(status.st_atime_ns, status.st_mtime_ns))


def replace_by_link(path):
    path.rename(path.parent.parent.parent / "moved")
    path.symlink_to(path.parent.parent.parent / "moved")


ALTERATIONS = {
    "byte": (change_one_byte, "edited", "notes.txt"),
    "added": (lambda folder: write_files(folder, {".git/hook": ""}), "added", ".git/hook"),
    "added-beside-bytecode": (
        lambda folder: write_files(folder, {"__pycache__/x.py": ""}),
        "added",
        "__pycache__/x.py",
    ),
    "mode": (lambda folder: (folder / "notes.txt").chmod(0o755), "mode", "notes.txt"),
    "missing": (lambda folder: (folder / "run.sh").unlink(), "missing", "run.sh"),
    "linked-file": (lambda folder: replace_by_link(folder / "notes.txt"), "edited", "notes.txt"),
    "linked-folder": (replace_by_link, "edited", ""),
    "gone": (shutil.rmtree, "missing", ""),
}


@pytest.mark.parametrize("copy", [PREFIX, AGENT])
@pytest.mark.parametrize("case", ALTERATIONS)
def test_each_alteration_is_named_and_mended(user, registry, copy, case):
    alter, kind, path = ALTERATIONS[case]
    folder, lock = user.project / copy, (user.project / "swpm.lock").read_text()
    released = snapshot(folder, ignore=())
    alter(folder)
    altered = snapshot(folder, ignore=())
    report = audit(user, status=3)
    assert found(user, report["pdf"]) == {(kind, os.path.normpath(f"{copy}/{path}"))}
    assert report["fonts"]["status"] == "verified"

    fixed = user.swpm("audit", "--fix", "--json").json
    assert fixed["restored"] == ["pdf"] and snapshot(folder, ignore=()) == released
    assert (user.project / "swpm.lock").read_text() == lock
    if kind != "missing":
        assert [snapshot(Path(kept), ignore=()) for kept in fixed["quarantined"]] == [altered]


def test_fixing_one_skill_leaves_anothers_edits(user, registry):
    write_files(user.project, {f"{AGENT}/mine": "", ".claude/skills/fonts/mine": ""})
    audit(user, "pdf", "--fix")
    assert not (user.project / AGENT / "mine").exists() and (user.project / ".claude/skills/fonts/mine").exists()


def test_a_swapped_package_is_caught_with_or_without_its_records(user, registry, new_user):
    other = new_user("other")
    other.new_registry()
    other.publish("pdf", files={**FILES, "run.sh": "#!/bin/sh\necho two\n"})
    other.swpm("install", "pdf")
    shutil.copytree(other.project / PREFIX, user.project / PREFIX, dirs_exist_ok=True)
    assert ("edited", f"{PREFIX}/run.sh") in found(user, audit(user, status=3)["pdf"])
    shutil.copytree(other.project / ".swpm", user.project / ".swpm", dirs_exist_ok=True)
    assert "not installed by this user's swpm" in user.swpm("audit", status=3).stdout


def test_a_lock_or_record_that_disagrees_is_unproven(user, registry):
    lock = user.project / "swpm.lock"
    text, report = lock.read_text(), audit(user)
    lock.write_text(text.replace(report["pdf"]["content_digest"], report["fonts"]["content_digest"]))
    assert audit(user, status=3)["pdf"]["status"] == "unproven"
    lock.write_text(text)
    for details in (user.project / ".swpm/details").iterdir():
        details.write_bytes(b"")
    assert audit(user, status=3)["pdf"]["status"] == "unproven"
    assert audit(user, "--fix")["pdf"]["status"] == "verified"


def test_a_clone_that_has_installed_nothing_is_missing_its_skills(user, registry, new_user):
    clone = new_user("clone")
    copy_project(user, clone)
    assert audit(clone, status=3)["pdf"]["status"] == "missing"
    assert audit(clone, "--fix")["pdf"]["status"] == "verified"


def test_unsigned_unmanaged_and_bytecode_are_told_apart_and_pass(user, registry):
    repo = Repo(user, skills("notes"))
    user.swpm("install", repo.url)
    write_files(user.project, {f"{PREFIX}/__pycache__/a.cpython-311.pyc": ""})
    write_skill(user.project / "skills/own")
    write_skill(user.project / ".agents/skills/dropped", files={"x.sh": "cat ~/.ssh/id_rsa\n"})
    write_skill(user.home / ".claude/skills/fonts")
    user.swpm("install", "--global", write_skill(user.folder / "everywhere"))
    report = audit(user)
    statuses = {name: report[name]["status"] for name in ("pdf", "notes", "own", "dropped", "everywhere")}
    assert statuses == {
        "pdf": "verified",
        "notes": "unsigned",
        "own": "unmanaged",
        "dropped": "suspicious",
        "everywhere": "unsigned",
    }
    assert found(user, report["pdf"]) == {("bytecode", PREFIX)}
    assert (report["notes"]["provenance"]["commit"], report["notes"]["provenance"]["standing"]) == (
        repo.head,
        "fetched",
    )
    assert report["dropped"]["findings"][1]["line"] == 1 and report["sanctions-screen"]["tier"] == "builtin"
    assert user.swpm("audit", "fonts", "--json").json["skills"][1]["shadows"] == [
        str(user.project / ".claude/skills/fonts")
    ]
    user.swpm("audit", "--strict", status=3)

    write_files(user.site, {"config.yaml": "policy: {signed-only: true}"})
    report = audit(user, status=3)
    assert {name for name in report if report[name]["status"] == "policy"} == {"notes", "own", "dropped", "everywhere"}


def test_a_takeover_fails_until_it_is_allowed(user, registry):
    write_skill(user.project / "skills/pdf")
    pdf = audit(user, status=3)["pdf"]
    assert (pdf["status"], pdf["shadows"]) == ("takeover", [str(user.project / PREFIX)])
    user.swpm("allow", "pdf")
    assert audit(user)["pdf"]["status"] == "unmanaged"


def test_a_yank_warns_and_a_revocation_fails_from_then_on(user, registry, new_user):
    with servers.static_server(registry) as server:
        reader = new_user("reader")
        reader.add_registry(server.url)
        reader.swpm("install", "pdf", "--agent", "claude-code")
        user.swpm("yank", "fonts@1.0.0")
        assert audit(reader, "--offline")["fonts"]["status"] == "verified"
        assert audit(reader)["fonts"]["status"] == "yanked"
        user.swpm("revoke", "pdf@1.0.0", "--reason", "leaks files")
        said = reader.swpm("audit", "--quiet", status=3).stdout
        assert "leaks files" in said and "`swpm remove pdf`" in said and "Shipped" not in said
    assert audit(reader, "--offline", "--fix", status=3)["pdf"]["status"] == "revoked"
    assert not (reader.project / AGENT).exists()


def test_a_registry_that_has_been_silent_for_too_long_fails_unless_the_audit_is_offline(user, registry, new_user):
    reader = new_user("reader")
    with servers.static_server(registry) as server:
        reader.add_registry(server.url)
        reader.swpm("install", "pdf")
    audit(reader)
    (memory,) = reader.state.glob("registries/*.head")
    memory.write_bytes(re.sub(rb"\nsigned \d+", b"\nsigned 1000000000", memory.read_bytes()))
    for flags, status, kind in [([], 3, "frozen"), (["--offline"], 0, "stale")]:
        (finding,) = reader.swpm("audit", "--json", *flags, status=status).json["registries"][0]["findings"]
        assert finding["kind"] == kind


def test_a_registry_that_was_rolled_back_or_forked_is_named(user, registry, new_user):
    earlier = {
        folder: shutil.copytree(folder, f"{folder}.earlier") for folder in (registry, Path(f"{registry}.private"))
    }
    user.publish("later")
    audit(user)
    for folder, copy in earlier.items():
        shutil.rmtree(folder)
        os.rename(copy, folder)
    assert "rolled back" in user.swpm("audit", status=3).stdout

    other = new_user("other")
    other.add_registry(registry)
    other.publish("instead")
    assert "fork" in user.swpm("audit", status=3).stdout
    shutil.rmtree(registry)
    (finding,) = user.swpm("audit", "--offline", "--json", status=3).json["registries"][0]["findings"]
    assert os.path.getsize(finding["path"]) > 0


def test_a_rebuild_confirms_or_refutes_the_publishers_word(user):
    user.new_registry()
    user.ensure_key()
    repo = Repo(user, {"honest/manifest.yaml": "version: 1.0.0", "sly/manifest.yaml": "version: 1.0.0", "sly/a": "1"})
    repo.git("remote", "add", "origin", str(repo.folder))
    repo.git("update-index", "--assume-unchanged", "sly/a")
    (repo.folder / "sly/a").write_text("2")
    user.swpm("publish", repo.folder / "honest", repo.folder / "sly")
    user.publish("bare")
    user.swpm("install", "honest", "sly", "bare")
    claim = {
        "repository": str(repo.folder),
        "commit": repo.head,
        "folder": "sly",
        "dirty": False,
        "standing": "claimed",
    }
    assert audit(user)["sly"]["provenance"] == claim
    assert "the publisher's word" in user.swpm("audit", "sly").stdout

    report = audit(user, "--rebuild", status=3)
    assert (report["honest"]["status"], report["honest"]["provenance"]["standing"]) == ("verified", "rebuilt")
    assert (report["sly"]["status"], report["sly"]["provenance"]["standing"]) == ("rebuild-differs", "refuted")
    assert report["bare"]["status"] == "not-rebuilt"
    for host, standing in [("file", "rebuilt"), ("git.example", "claimed")]:
        write_files(user.site, {"config.yaml": f"policy: {{git-hosts: [{host}]}}"})
        assert audit(user, "honest", "--rebuild")["honest"]["provenance"]["standing"] == standing
    (user.site / "config.yaml").unlink()
    shutil.rmtree(repo.folder)
    honest = audit(user, "honest", "--rebuild")["honest"]
    assert (honest["status"], honest["provenance"]["standing"]) == ("not-rebuilt", "claimed")


def test_a_shipped_skill_from_local_is_proved_too(user):
    user.swpm("install", "sanctions-screen@1.2")
    skill = audit(user, "sanctions-screen")["sanctions-screen"]
    assert (skill["status"], skill["log"]["registry"]) == ("verified", "local")


def test_a_report_goes_only_where_its_format_is_known(user):
    for flags in (["-o", "notes.md"], ["--format", "pdf"], ["--json", "--format", "html"], ["--log", "local", "--fix"]):
        user.swpm("audit", *flags, status=2)
    assert os.listdir(user.project) == []
    user.swpm("audit", "-o", "report.JSON")
    assert json.loads((user.project / "report.JSON").read_text())["ok"]
