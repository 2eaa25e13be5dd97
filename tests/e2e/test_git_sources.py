"""Installing from git: spellings, refs, credentials, fidelity, the cache and updates."""

import os
import re
import shutil
from functools import partial

import pytest

from support.repos import Repo, copy_project, installed, redirect, serve_over_http, skill_md, skills, use_local_ssh
from support.user import snapshot, write_files


def body(user, name="a"):
    return (user.which(name) / "SKILL.md").read_text()


def recorded(user):
    return (user.project / "swpm.yaml").read_text() + (user.project / "swpm.lock").read_text()


@pytest.mark.parametrize(
    "spelling",
    [
        "github:team/tools/skills/a",
        "github:team/tools@a",
        "team/tools/skills/a#main",
        "git.example/team/tools/tree/main/skills/a",
        "https://github.com/team/tools/blob/main/skills/a/SKILL.md",
        "https://git.example/team/tools/-/tree/HEAD/skills/a",
        "{url}/tree/main/skills/a",
        "{url}/skills/a",
    ],
)
def test_a_spelling_installs_and_restores(user, spelling):
    repo = Repo(user, skills("a", "b"))
    redirect(user, repo.host, "https://github.com/", "https://git.example/")
    user.swpm("install", spelling.format(url=repo.url))
    assert repo.head in recorded(user)
    shutil.rmtree(user.project / ".swpm")
    shutil.rmtree(user.state / "cache")
    user.swpm("install", "--frozen")
    assert installed(user) == ["a"]


def test_an_unknown_registry_name_suggests_github(user):
    redirect(user, user.folder / "host", "https://github.com/")
    assert "github:team/tools" in user.swpm("install", "team/tools", status=1).stderr


def test_a_local_folder_is_never_taken_for_a_repository(user):
    write_files(user.project, {"team/tools/a/SKILL.md": skill_md("a")})
    redirect(user, user.folder / "host", "https://github.com/")
    assert "./team/tools/a" in user.swpm("install", "team/tools/a", status=2).stderr


def test_a_range_takes_the_highest_tag_and_updates_within_it(user):
    repo = Repo(user, skills("a"))

    def release(version):
        repo.commit({"skills/a/SKILL.md": skill_md("a", version)})
        repo.git("tag", "-a", "-m", version, f"v{version}")

    for version in ("1.9.0", "1.10.0", "2.0.0"):
        release(version)
    user.swpm("install", f"{repo.url}#^1.2")
    assert body(user).endswith("1.10.0")
    release("1.11.0")
    assert repo.head[:7] in user.swpm("outdated", status=None).text
    user.swpm("update")
    assert body(user).endswith("1.11.0")
    assert repo.head in recorded(user) and "#^1.2" in recorded(user)


@pytest.mark.parametrize(("digits", "protocol"), [(40, 2), (8, 2), (40, 0)])
def test_an_old_commit_is_a_ref(user, digits, protocol):
    repo = Repo(user, skills("a"))
    old = repo.head
    repo.commit({"skills/a/SKILL.md": skill_md("a", "newer")})
    user.git("config", "--global", "protocol.version", protocol)
    user.swpm("install", f"{repo.url}#{old[:digits]}")
    user.swpm("update")
    assert "newer" not in body(user)
    assert old in recorded(user)


def test_a_head_that_names_no_branch_gives_the_only_one(user):
    repo = Repo(user, skills("a"), branch="master")
    repo.git("symbolic-ref", "HEAD", "refs/heads/main")
    user.swpm("install", repo.url)
    assert repo.head in recorded(user)


@pytest.mark.parametrize(
    ("suffix", "says"),
    [
        ("#mian", "did you mean `#main`"),
        ("#^3", "no branch or tag that matches `^3`"),
        ("#" + "1" * 40, "has no commit 1111"),
        ("/tree/main/nowhere", "no folder `nowhere`"),
        ("-gone", "does not appear to be a git repository"),
    ],
)
def test_what_is_not_there_is_named_and_nothing_is_written(user, suffix, says):
    repo = Repo(user, skills("a"))
    assert says in user.swpm("install", repo.url + suffix, status=1).stderr
    assert snapshot(user.project, ignore=[".swpm"]) == {}
    assert list((user.folder / "tmp").iterdir()) == []


@pytest.mark.parametrize("suffix", ["", "#main"])
def test_a_sha256_repository_is_refused_by_name(user, suffix):
    folder = write_files(user.folder / "modern", skills("a"))
    for command in (["init", "-q", "-b", "main", "--object-format=sha256"], ["add", "."], ["commit", "-qm", "Add"]):
        user.git(*command, cwd=folder)
    assert "SHA-1" in user.swpm("install", f"file://{folder}{suffix}", status=1).stderr


def test_a_missing_git_program_is_named(user):
    repo = Repo(user, skills("a"))
    only_ours = user.env["PATH"].split(":")[0]
    assert "need the `git` program" in user.swpm("install", repo.url, env={"PATH": only_ours}, status=1).stderr


def test_no_hook_filter_or_setting_changes_the_bytes(user):
    files = {"SKILL.md": skill_md("a"), "id.txt": "$Id$\n$Format:%H$\n", "left-out.txt": "x\n", "run.sh": "#!/bin/sh\n"}
    repo = Repo(user, files)
    repo.commit({".gitattributes": "* eol=crlf ident filter=upper export-subst\nleft-out.txt export-ignore\n"})
    marker = user.folder / "hook-ran"
    hooks = write_files(user.folder / "hooks", {"reference-transaction": f"#!/bin/sh\ntouch {marker}\n"})
    settings = f"[core]\nautocrlf=true\nfileMode=false\nhooksPath={hooks}\n[filter \"upper\"]\nsmudge=tr a-z A-Z\n"
    (user.home / ".gitconfig").write_text(settings)
    user.swpm("install", f"{repo.url}#{repo.head[:8]}", env={"GIT_DIR": "/nowhere", "GIT_OBJECT_DIRECTORY": "/nowhere"})
    assert snapshot(user.which("a")) == snapshot(repo.folder)
    assert not marker.exists()


def test_links_within_the_repository_become_copies(user):
    repo = Repo(user, {**skills("a"), "shared/tool.sh": "#!/bin/sh\n"})
    (repo.folder / "skills/a/lib").symlink_to("../../shared")
    (repo.folder / "skills/a/lib.md").symlink_to("SKILL.md")
    (repo.folder / "unrelated").symlink_to(user.folder / "nowhere")
    repo.commit()
    user.swpm("install", repo.url)
    folder = user.which("a")
    assert not any(path.is_symlink() for path in folder.rglob("*"))
    assert snapshot(folder)["lib/tool.sh"] == (b"#!/bin/sh\n", True)
    assert (folder / "lib.md").read_text() == skill_md("a")


@pytest.mark.parametrize("target", ["{private}", "../../../../../private.txt", "link", "."])
def test_any_other_link_is_refused(user, target):
    private = write_files(user.folder, {"private.txt": "private"}) / "private.txt"
    repo = Repo(user, skills("a"))
    (repo.folder / "skills/a/link").symlink_to(target.format(private=private))
    repo.commit()
    assert "link" in user.swpm("install", repo.url, status=3).stderr
    assert installed(user) == []


def test_a_submodule_and_an_lfs_pointer_are_refused(user):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12345\n"
    repo = Repo(user, {**skills("a", "b"), "skills/b/model.bin": pointer})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.head},skills/a/vendor")
    repo.git("commit", "-qm", "Add a submodule")
    assert "`vendor` is a git submodule" in user.swpm("install", repo.url, "--skill", "a", status=3).stderr
    user.ensure_key()
    for command in (["install"], ["publish", "--version", "1.0.0"]):
        error = user.swpm(*command, repo.url, "--skill", "b", "--json", status=1).json["error"]
        assert error["code"] == "lfs_pointer" and "`model.bin`" in error["message"] and "git lfs pull" in error["hint"]


def test_an_lfs_pointer_that_is_pinned_already_is_restored(user):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12345\n"
    repo = Repo(user, {**skills("a"), "skills/a/model.bin": pointer})
    content = user.swpm("check", repo.folder / "skills/a", "--json", status=1).json["content_digest"]
    pin = f"git: {repo.url}\n    path: skills/a\n    commit: {repo.head}\n    content: {content}"
    (user.project / "swpm.yaml").write_text(f"skills:\n  a: {{source: '{repo.url}', path: skills/a}}\n")
    (user.project / "swpm.lock").write_text(f"version: 1\nskills:\n  a:\n    {pin}\n")
    user.swpm("install", "--frozen")
    user.swpm("update")
    assert (user.which("a") / "model.bin").read_text() == pointer


def test_a_warm_cache_restores_with_the_source_gone(user):
    repo = Repo(user, skills("a", "b"))
    user.swpm("install", repo.url, "--all")
    shutil.rmtree(repo.folder)
    shutil.rmtree(user.project / ".swpm")
    user.swpm("install", "--frozen")
    assert installed(user) == ["a", "b"]
    report = user.swpm("outdated", status=None).text
    assert "unknown" in report and "up to date" not in report.lower()


def test_a_damaged_cache_is_only_a_miss(user):
    repo = Repo(user, skills("a"))
    user.swpm("install", repo.url)
    (entry,) = (user.state / "cache" / "git").iterdir()
    entry.write_bytes(entry.read_bytes()[:-5])
    shutil.rmtree(user.project / ".swpm")
    assert "offline" in user.swpm("install", "--offline", status=1).stderr
    user.swpm("install")
    assert body(user) == skill_md("a")


def test_a_cache_entry_of_other_files_is_refused(user):
    repo = Repo(user, skills("a", "b"))
    user.swpm("install", repo.url, "--all")
    first, second = (user.state / "cache" / "git").iterdir()
    first.write_bytes(second.read_bytes().replace(second.name.encode(), first.name.encode()))
    shutil.rmtree(user.project / ".swpm")
    user.swpm("install", "--offline", status=3)
    assert installed(user) == []


def test_a_mirror_stands_in_for_git_and_is_not_believed(user, new_user):
    repo = Repo(user, skills("a", "b"))
    user.new_registry()
    user.swpm("install", repo.url, "--all")
    mirror = user.folder / "mirror"
    user.swpm("mirror", "team", mirror, "--locked")
    shutil.rmtree(repo.folder)
    honest, misled = new_user("honest"), new_user("misled")
    for other in (honest, misled):
        other.add_registry(mirror)
        copy_project(user, other)
    honest.swpm("install", "--offline")
    assert installed(honest) == ["a", "b"]

    first, second = (mirror / "blobs").iterdir()
    first.write_bytes(second.read_bytes().replace(second.name.encode(), first.name.encode()))
    assert "the lock pins" in misled.swpm("install", status=3).stderr
    assert installed(misled) == []
    first.write_bytes(second.read_bytes().replace(b'{"snapshot":1', b'{"snapshot":2'))
    assert misled.swpm("install", "--json", status=3).json["error"]["code"] == "newer_format"


@pytest.mark.unsanitized
@pytest.mark.parametrize("megabytes", [64, pytest.param(200, marks=pytest.mark.slow)])
def test_a_large_skill_is_never_held_in_memory_by_swpm_or_git(user, megabytes):
    parts = {f"parts/{number}": os.urandom(250_000) for number in range(2 * megabytes)}
    parts["the other half"] = b"#!" + os.urandom(500_000 * megabytes)
    user.git("config", "--global", "core.compression", "0")
    repo = Repo(user, {"SKILL.md": skill_md("big"), **parts})
    repo.git("repack", "-adq", "--window=0")
    user.new_registry()
    user.ensure_key()

    def peak(*arguments, without=()):
        for folder in without:
            shutil.rmtree(folder)
        return int(user.run("/usr/bin/time", "-f", "%M", "swpm", *arguments).stderr.split()[-1]) // 1000

    prefix, cache, mirror = user.project / ".swpm", user.state / "cache", user.folder / "mirror"
    peaks = {"install": peak("install", repo.url), "from the cache": peak("install", without=[prefix])}
    peaks["mirror"] = peak("mirror", "team", mirror, "--locked", without=[cache])
    peaks["publish"] = peak("publish", repo.url, "--version", "1.0.0")
    user.swpm("registry", "set", "team", "--mirror", mirror)
    peaks["from the mirror"] = peak("install", "--offline", without=[prefix, cache])
    assert max(peaks.values()) < 40, peaks
    assert snapshot(user.which("big")) == snapshot(repo.folder)


def test_a_cache_that_cannot_be_written_costs_only_a_warning(user):
    repo = Repo(user, {**skills("large", "small"), "skills/large/data": os.urandom(400_000)})
    write_files(user.state, {"cache": "in the way"})
    assert "fetched again" in user.swpm("install", repo.url, "--all").stderr
    assert snapshot(user.which("large")) == snapshot(repo.folder / "skills/large")
    assert list((user.folder / "tmp").iterdir()) == []


def test_a_restore_fetches_each_commit_once(user, new_user):
    repo = Repo(user, skills("a", "b", "c"))
    use_local_ssh(user, repo.host)
    user.swpm("install", "git@git.example:team/tools", "--all")
    repo.commit({"skills/a/SKILL.md": skill_md("a", "newer")})
    other = new_user("other")
    log = use_local_ssh(other, repo.host)
    copy_project(user, other)
    other.swpm("install")
    assert len(log.read_text().splitlines()) == 1
    assert body(other) == skill_md("a")


def test_an_update_follows_a_skill_that_moved(user):
    repo = Repo(user, skills("a", "b"))
    user.swpm("install", repo.url, "--skill", "a")
    repo.git("mv", "skills", "topics")
    repo.commit({"topics/a/new.txt": "new"})
    user.swpm("update")
    assert (user.which("a") / "new.txt").exists()
    repo.git("rm", "-rq", "topics/a")
    repo.commit()
    assert "swpm remove a" in user.swpm("update", status=1).stderr
    assert installed(user) == ["a"]


def git_conversations(user, command):
    trace = user.folder / "trace"
    trace.write_text("")
    user.swpm(command, status=None, env={"GIT_TRACE": trace})
    return re.findall(r"built-in: git (ls-remote|fetch)", trace.read_text())


@pytest.mark.parametrize("ref", ["", "#main", "#^1"])
def test_a_remote_is_fetched_again_only_when_it_has_moved(user, ref):
    repo = Repo(user, skills("a", "b"))
    repo.git("tag", "-a", "-m", "1", "v1.0.0")
    user.swpm("install", repo.url + ref, "--all")
    conversations = partial(git_conversations, user)
    assert conversations("outdated") == conversations("update") == ["ls-remote"]
    repo.commit({"skills/b/SKILL.md": skill_md("b", "new")})
    repo.git("tag", "v1.1.0")
    assert conversations("outdated").count("fetch") == conversations("update").count("fetch") == 1
    assert body(user, "b").endswith("new")
    assert conversations("update") == ["ls-remote"]


def test_a_remote_that_was_just_fetched_is_not_asked_where_it_points(user):
    repo = Repo(user, skills("a", "b"))
    user.swpm("install", repo.url, "--skill", "a")
    shutil.rmtree(user.state / "cache")
    user.swpm("install", repo.url, "--skill", "b")
    assert git_conversations(user, "outdated") == ["fetch"]


def test_a_commit_edited_into_the_lock_does_not_hide_an_update(user):
    repo = Repo(user, skills("a"))
    user.swpm("install", repo.url)
    lock, first = user.project / "swpm.lock", repo.head
    repo.commit({"skills/a/SKILL.md": skill_md("a", "new")})
    lock.write_text(lock.read_text().replace(first, repo.head))
    user.swpm("install")
    user.swpm("update")
    assert body(user).endswith("new")


def test_a_git_skill_is_shown_as_unsigned(user):
    user.swpm("install", Repo(user, skills("a")).url)
    assert "unsigned" in user.swpm("info", "a").text


def test_a_private_repository_takes_gits_own_credentials(user):
    repo = Repo(user, skills("a"))
    with serve_over_http(repo.host, login="me:s3cret") as address:
        url = f"http://{address}/team/tools"
        assert "credential helper" in user.swpm("install", url, status=1).stderr
        user.git("config", "--global", "credential.helper", "store")
        (user.home / ".git-credentials").write_text(f"http://me:s3cret@{address}\n")
        user.swpm("install", url)
    assert installed(user) == ["a"]


def test_credentials_in_a_url_are_used_and_never_kept_or_shown(user):
    repo = Repo(user, skills("a"))
    with serve_over_http(repo.host, login="me:s3cret") as address:
        shown = user.swpm("install", f"http://s3cret@{address}/team/tools", status=1).text
        shown += user.swpm("install", f"http://me:s3cret@{address}/team/absent", status=1).text
        shown += user.swpm("install", f"http://me:s3cret@{address}/team/tools").text
    assert "s3cret" not in shown
    kept = {**snapshot(user.project), **snapshot(user.home)}
    assert [path for path, (data, _) in kept.items() if b"s3cret" in data] == []


def test_a_static_web_server_will_do(user):
    repo = Repo(user, skills("a"))
    repo.git("update-server-info")
    with serve_over_http(repo.host, plain_files=True) as address:
        user.swpm("install", f"http://{address}/team/tools/.git")
    assert repo.head in recorded(user)
