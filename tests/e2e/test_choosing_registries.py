"""`swpm registry`, the configuration behind it, and the embedded registry."""

import json
import shutil
import subprocess

import pytest
from support import registry_wire as wire
from support.repos import copy_project
from support.user import BIN, BUILD, snapshot, write_files, write_skill

OTHER_IDENTITY = "ab" * 32


def registries(user, **options):
    return {registry["name"]: registry for registry in user.swpm("registry", "list", "--json", **options).json}


def default(user):
    return next(name for name, registry in registries(user).items() if registry["default"])


def config_path(user):
    (path,) = user.state.rglob("config.yaml")
    return path


@pytest.fixture
def folder(user):
    user.registry("init", user.folder / "a registry", "--open")
    return user.folder / "a registry"


def test_an_identity_is_pinned_or_accepted_and_never_assumed(user, folder):
    unconfirmed = user.swpm("registry", "add", "team", folder, status=5)
    assert "--id" in unconfirmed.stderr and "--yes" in unconfirmed.stderr
    wrong = user.swpm("registry", "add", "team", folder, "--id", OTHER_IDENTITY, "--json", status=3)
    assert wrong.json["error"]["code"] == "wrong_identity"
    assert list(registries(user)) == ["local"]

    identity = user.swpm("registry", "add", "team", folder, "--yes", "--json").json["id"]
    assert identity in unconfirmed.stderr
    user.swpm("registry", "add", "Same_One", "../a registry/", "--id", "sha256:" + identity.upper())
    assert registries(user)["same-one"]["location"] == str(folder)


def test_a_name_is_not_quietly_given_to_another_registry(user, folder):
    user.new_registry("team")
    before = config_path(user).read_text()
    assert "registry remove team" in user.swpm("registry", "add", "team", folder, "--yes", status=3).stderr
    assert config_path(user).read_text() == before
    user.swpm("registry", "remove", "team")
    user.swpm("registry", "remove", "team", status=1)
    user.add_registry(folder)


@pytest.mark.parametrize(
    "name, location, status, message",
    [
        ("local", ".", 2, "embedded"),
        ("a/b", ".", 2, "cannot name a registry"),
        ("team", "ftp://127.0.0.1/r", 2, "https://"),
        ("team", "http://me:hunter2@127.0.0.1/r", 2, "must not hold credentials"),
        ("team", "http://127.0.0.1/r?token=hunter2", 2, "query"),
        ("team", "missing", 1, "no such file"),
        ("team", ".", 1, "no registry there"),
    ],
)
def test_a_bad_name_or_location_is_explained(user, name, location, status, message):
    result = user.swpm("registry", "add", name, location, "--yes", status=status)
    assert message in result.stderr and "hunter2" not in result.text


def test_the_default_is_the_projects_then_the_users_then_the_sites(user, folder):
    assert default(user) == "local"
    user.swpm("registry", "add", "company", folder, "--yes", "--site")
    assert default(user) == "company"
    user.new_registry("zebra")
    user.new_registry("apple")
    assert default(user) == "zebra"
    user.swpm("registry", "set", "apple", "--default")
    assert default(user) == "apple"
    user.swpm("registry", "remove", "apple")
    assert default(user) == "zebra"
    write_files(user.project, {"swpm.yaml": "registry: company\n"})
    assert default(user) == "company"
    assert "did you mean `zebra`" in user.swpm("owner", "list", "a", "--registry", "zebar", status=1).stderr


def test_edits_keep_the_users_file_as_it_was_saved(user, folder):
    user.new_registry("first")
    path, dotfile = config_path(user), user.home / "dotfile.yaml"
    saved = b"\xef\xbb\xbf# mine\r\n" + path.read_bytes().replace(b"\n", b" # note\r\n")
    dotfile.write_bytes(saved)
    path.unlink()
    path.symlink_to(dotfile)
    user.add_registry(folder, "second")
    assert path.is_symlink() and dotfile.read_bytes().startswith(saved)
    user.swpm("registry", "remove", "second")
    assert dotfile.read_bytes() == saved


def test_many_processes_add_registries_at_once(user, folder):
    names = [f"r{number}" for number in range(8)]
    adding = [user.start("swpm", "registry", "add", name, folder, "--yes", stderr=subprocess.DEVNULL) for name in names]
    assert [process.wait() for process in adding] == [0] * len(names)
    assert sorted(registries(user)) == ["local", *names]


@pytest.mark.parametrize(
    "entry, status, message",
    [
        ({"location": "r", "id": OTHER_IDENTITY, "max-age": "never"}, 3, "only a registry's `location` and `id`"),
        ({"location": "r", "id": OTHER_IDENTITY, "ca-file": "mine.pem"}, 3, "only a registry's `location` and `id`"),
        ({"locaton": "r", "id": OTHER_IDENTITY}, 1, "did you mean `location`"),
        ({"location": "r"}, 1, "no `id`"),
        ({"location": "r", "id": "abc"}, 1, "64 hex digits"),
        ("r", 1, "`location: ...`"),
    ],
)
def test_a_project_gives_a_location_and_an_identity_and_nothing_else(user, entry, status, message):
    write_files(user.project, {"swpm.yaml": json.dumps({"registries": {"team": entry}})})
    assert message in user.swpm("registry", "list", status=status).stderr


def test_the_embedded_registry_takes_publications_and_says_who_sees_them(user):
    user.ensure_key()
    published = user.swpm("publish", write_skill(user.folder / "notes", version="1.0.0"))
    assert "no other machine" in published.stderr
    assert user.swpm("owner", "list", "notes", "--json").json[0]["my_key"] == "main"
    assert user.swpm("owner", "list", "sanctions-screen", "--json").json[0]["my_key"] is None
    user.swpm("install", "notes")
    user.swpm("revoke", "notes@1.0.0", "--reason", "a mistake")
    assert "a mistake" in user.swpm("install", status=3).stderr


def test_the_embedded_registry_is_made_once_by_many(user):
    asking = [user.start("swpm", "owner", "list", "sanctions-screen", stdout=subprocess.PIPE) for _ in range(6)]
    answers = {process.communicate()[0] for process in asking}
    assert [process.returncode for process in asking] == [0] * 6 and len(answers) == 1


def test_the_embedded_registry_is_topped_up_after_an_upgrade(user):
    installed = user.folder / "installed"
    (installed / "bin").mkdir(parents=True)
    for program in ("swpm", "swpm-registry"):
        shutil.copy(BIN / program, installed / "bin")
    shipped = installed / (BUILD / "share" / "swpm" / "skills").relative_to(BUILD)
    write_skill(shipped / "old", version="1.0.0")
    user.env["PATH"] = f"{installed / 'bin'}:/usr/bin:/bin"
    user.publish("taken")

    write_skill(shipped / "new", version="1.0.0")
    write_skill(shipped / "taken", version="2.0.0")
    with (installed / "bin" / "swpm-registry").open("ab") as program:
        program.write(b"\0")
    upgraded = user.swpm("owner", "list", "new")
    assert "`taken` is left out" in upgraded.stderr
    assert upgraded.stdout == user.swpm("owner", "list", "old").stdout


@pytest.mark.parametrize("location", ["127.0.0.1:8080", "skills.example/team"])
def test_an_address_without_its_scheme_is_explained(user, location):
    assert "https://" in user.swpm("registry", "add", "team", location, "--yes", status=2).stderr


def test_an_edit_keeps_the_users_file_closed_to_others(user, folder):
    user.add_registry(folder)
    config_path(user).chmod(0o600)
    user.swpm("registry", "set", "team", "--max-age", "90d")
    assert config_path(user).stat().st_mode & 0o777 == 0o600


def test_an_operators_private_folder_is_not_lent_to_another_registry(user):
    user.env["SWPM_REGISTRY_PRIVATE"] = str(user.folder / "vault")
    user.registry("init", "mine")
    before = snapshot(user.folder / "vault")
    user.publish("pdf")
    user.swpm("install", "pdf")
    assert "another registry's private folder" in user.registry("init", "second", status=1).stderr
    assert snapshot(user.folder / "vault") == before


@pytest.mark.parametrize("name", ["local", "team"])
def test_a_folder_registry_is_mended_for_its_owner_after_a_power_cut(user, new_user, name):
    place = user.new_registry() if name == "team" else user.state / "local/registry"
    user.publish("pdf")
    user.swpm("install", "pdf")
    user.publish("csv")
    (place / "head").write_bytes(b"")
    wire.Registry(place).restart_machine()
    if name == "team":
        stranger = new_user("stranger")
        copy_project(user, stranger)
        assert "swpm-registry refresh" in stranger.swpm("install", status=3).stderr
    user.swpm("install", "csv")
