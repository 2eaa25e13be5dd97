"""`swpm mirror`, redirects to mirrors, and life behind an air gap."""

import os
import shutil
import subprocess
import tarfile

import pytest
from support.unruly import Exchange, unruly_server
from support.user import snapshot, write_files, write_skill


@pytest.fixture
def registry(user):
    folder = user.new_registry()
    user.ensure_key()
    skills = [
        write_skill(user.folder / "1" / "base", version="1.0.0"),
        write_skill(user.folder / "2" / "base", version="2.0.0"),
        write_skill(user.folder / "notes", version="1.0.0", dependencies={"base": "^1"}),
        write_skill(user.folder / "big", version="1.0.0", files={"data": os.urandom(400_000)}),
    ]
    user.swpm("publish", *skills)
    return folder


@pytest.fixture
def inside(new_user):
    return new_user("inside")


def mirror(user, *arguments, **options):
    return user.swpm("mirror", *arguments, "--json", **options).json


def added(report):
    return sorted(f"{release['name']} {release['version']}" for release in report["added"])


def clone_project(source, target):
    for name in ("swpm.yaml", "swpm.lock"):
        shutil.copy(source.project / name, target.project)


def packages(folder):
    return snapshot(folder / "packages")


@pytest.mark.parametrize("name", ["a folder", "stick.tar"])
def test_a_mirror_is_a_registry_and_a_refresh_copies_only_what_is_new(user, registry, inside, name):
    destination = user.folder / "new" / name
    planned = mirror(user, "team", destination, "--dry-run")
    assert not destination.parent.exists()
    assert added(mirror(user, "team", destination)) == added(planned) and len(added(planned)) == 4
    before = snapshot(destination.parent)
    assert not mirror(user, "team", destination)["changed"] and snapshot(destination.parent) == before

    user.publish("later")
    user.publish("harmful")
    user.swpm("revoke", "harmful@1.0.0", "--reason", "steals keys")
    approval = user.swpm("mirror", "team", destination, "--dry-run").text
    assert "later 1.0.0" in approval and "steals keys" in approval and snapshot(destination.parent) == before
    assert added(mirror(user, "team", destination)) == ["later 1.0.0"]

    inside.swpm("registry", "add", "team", destination, "--id", planned["id"])
    inside.swpm("install", "notes", "big", "later")
    assert snapshot(inside.which("big")) == snapshot(user.folder / "big")
    assert inside.swpm("audit", "--log", "team", "--json").json["releases"] == 6


def test_the_one_file_is_plain_tar_with_the_head_last_and_is_itself_a_source(user, registry, inside):
    stick = user.folder / "stick.tar"
    user.swpm("mirror", "team", stick)
    user.publish("later")
    user.swpm("mirror", "team", stick)
    with tarfile.open(stick) as archive:
        assert archive.getnames()[-1] == "head"
    inside.run("tar", "-xf", stick)
    inside.swpm("mirror", stick, "../copy")
    assert packages(inside.folder / "copy") == packages(inside.project) == packages(registry)


def test_a_refresh_with_nothing_new_is_one_request(user, registry, inside):
    with unruly_server(registry) as site:
        inside.swpm("mirror", site.url, "copy", env={"SWPM_REGISTRY_SOURCE_TOKEN": "for another registry"})
        assert site.credentials() == set()
        site.seen.clear()
        assert "up to date" in inside.swpm("mirror", site.url, "copy").stderr
        assert [path for path, _ in site.seen] == ["/head"]


def test_a_partial_mirror_says_not_mirrored_and_runs_add_up(user, registry, inside):
    stick, served = user.folder / "stick.tar", inside.folder / "served"
    assert added(mirror(user, "team", stick, "Notes")) == ["base 1.0.0", "notes 1.0.0"]
    assert mirror(user, "team", stick, "nots", status=1)["error"]["code"] == "not_found"
    assert not mirror(inside, stick, served)["complete"]
    inside.add_registry(served)
    inside.swpm("install", "notes")
    assert "not mirrored" in inside.swpm("install", "big", status=1).stderr
    assert "not mirrored" not in inside.swpm("install", "absent", status=1).stderr

    assert added(mirror(user, "team", stick, "big@1", "base@2")) == ["base 2.0.0", "big 1.0.0"]
    assert mirror(inside, stick, served)["complete"]
    inside.swpm("install", "big")


@pytest.mark.parametrize("name", ["folder", "stick.tar"])
def test_a_tampered_source_stops_the_copy_which_then_resumes(user, registry, inside, name):
    last = max((registry / "packages").iterdir(), key=lambda path: path.stat().st_size)
    with unruly_server(registry) as site:
        site.faults[f"packages/{last.name}"] = lambda exchange: exchange.answer(200, exchange.content()[::-1])
        assert mirror(inside, site.url, name, status=3)["error"]["code"] == "digest_mismatch"
        assert "no registry there" in inside.swpm("registry", "add", "team", name, "--yes", status=1).stderr
        site.faults.clear()
        assert "big 1.0.0" in added(mirror(inside, site.url, name))
    inside.add_registry(name)
    inside.swpm("install", "big", "notes")


def test_what_power_loss_or_decay_has_damaged_is_mended(user, registry):
    copy = user.folder / "copy"
    user.swpm("mirror", "team", copy)
    sound = snapshot(copy)
    for folder in ("packages", "index", "catalog", "tile", "root"):
        for path in (copy / folder).rglob("*"):
            if path.is_file():
                path.write_bytes(b"")
        user.swpm("mirror", "team", copy)
        assert snapshot(copy) == sound, folder
    package = next((copy / "packages").iterdir())
    package.write_bytes(package.read_bytes()[::-1])
    user.swpm("mirror", "team", copy, "--repair")
    assert snapshot(copy) == sound


def test_superseded_files_go_one_refresh_later(user, registry):
    copy = user.folder / "copy"
    generations = []
    for number in range(3):
        user.publish(f"skill{number}")
        user.swpm("mirror", "team", copy)
        generations.append(set(os.listdir(copy / "index")))
    assert generations[0] < generations[1] and not generations[0] <= generations[2]


def test_a_mirror_follows_new_keys_and_a_new_epoch(user, registry, inside):
    copy, backup = user.folder / "copy", user.folder / "backup"
    user.swpm("mirror", "team", copy)
    user.registry("rotate", registry, "online")
    assert mirror(user, "team", copy)["changed"]
    for suffix in ("", ".private"):
        shutil.copytree(f"{registry}{suffix}", f"{backup}{suffix}")
    user.publish("lost")
    user.swpm("mirror", "team", copy)

    user.registry("new-epoch", backup)
    user.add_registry(backup)
    user.publish("found")
    assert added(mirror(user, "team", copy)) == ["found 1.0.0"]
    inside.add_registry(copy)
    inside.swpm("install", "found")
    inside.swpm("audit", "--log", "team")


def test_nothing_else_is_overwritten_and_no_mirror_is_rolled_back(user, registry, inside):
    old, new, other = (user.folder / name for name in ("old", "new", "other"))
    user.swpm("mirror", "team", old)
    user.publish("later")
    user.swpm("mirror", "team", new)
    user.registry("init", other)
    write_files(user.folder, {"thesis.tar": "years of work" * 99})
    before = snapshot(user.folder, ignore=("home",))
    assert mirror(inside, old, new, status=3)["error"]["code"] == "behind"
    assert mirror(user, "team", other, status=1)["error"]["code"] == "not_a_mirror"
    assert mirror(user, "team", registry, status=1)["error"]["code"] == "not_a_mirror"
    assert "another registry" in inside.swpm("mirror", other, new, status=3).stderr
    assert "not a mirror's tar file" in user.swpm("mirror", "team", user.folder / "thesis.tar", status=1).stderr
    user.swpm("mirror", user.folder / "typo", user.folder / "unmade", status=1)
    assert snapshot(user.folder, ignore=("home",)) == before and not (user.folder / "unmade").exists()


def test_mirrors_fail_over_and_no_project_file_changes(user, registry, inside):
    behind, partial, sound = (user.folder / name for name in ("behind", "partial", "sound"))
    user.swpm("mirror", "team", behind)
    user.publish("later")
    user.swpm("mirror", "team", partial, "notes")
    user.swpm("mirror", "team", sound)
    user.swpm("install", "notes", "big", "later")
    clone_project(user, inside)
    before = snapshot(inside.project)
    registry.rename(user.folder / "gone")
    with unruly_server(sound) as down, unruly_server(sound) as lying:
        down.faults[""] = Exchange.reset
        lying.faults["packages/"] = lambda exchange: exchange.answer(200, exchange.content()[::-1])
        places = [down.url, behind, lying.url, partial, sound]
        inside.swpm("registry", "set", "team", "--site", *(f"--mirror={place}" for place in places))
        said = inside.swpm("install", env={"SWPM_HTTP_RETRIES": 0}).stderr
    assert all(f"passing over the mirror `{place}`" in said for place in places[:-1])
    assert snapshot(inside.which("big")) == snapshot(user.folder / "big")
    assert snapshot(inside.project, ignore=(".swpm",)) == before


def test_a_project_lives_behind_an_air_gap(user, registry, inside):
    no_network = ["unshare", "--net", "--map-current-user"]
    if subprocess.run([*no_network, "true"], check=False).returncode != 0:
        pytest.skip("needs network namespaces")
    upstream = write_skill(user.folder / "upstream", "from-git")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add a skill"]):
        user.git(*command, cwd=upstream)
    stick = user.folder / "stick.tar"
    with unruly_server(registry) as site:
        user.add_registry(site.url, "web")
        user.swpm("install", "notes", f"file://{upstream}", "--registry", "web", "--agent", "claude-code")
        report = mirror(user, "web", stick, "--locked")
        assert added(report) == ["base 1.0.0", "notes 1.0.0"] and len(report["blobs"]) == 1
        shutil.rmtree(upstream)
        clone_project(user, inside)

        def swpm_inside(*arguments, **options):
            return inside.run(*no_network, "swpm", *arguments, **options)

        swpm_inside("mirror", stick, "../served")
        swpm_inside("registry", "set", "web", "--mirror", "../served")
        swpm_inside("install", "--frozen")
        swpm_inside("audit")
        agent = inside.project / ".claude" / "skills"
        assert sorted(path.parent.name for path in agent.glob("*/SKILL.md")) == ["base", "from-git", "notes"]

        user.swpm("revoke", "notes@1.0.0", "--reason", "leaks notes")
        user.swpm("mirror", "web", stick, "--locked")
    swpm_inside("mirror", stick, "../served")
    assert "leaks notes" in swpm_inside("audit", status=3).text
    swpm_inside("install", status=3)
    assert sorted(path.parent.name for path in agent.glob("*/SKILL.md")) == ["base", "from-git"]
