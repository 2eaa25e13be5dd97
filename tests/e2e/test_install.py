"""Installing from registries, folders and package files: ranges, dependencies, the lock, and what is refused."""

import re
import shutil

import pytest
import yaml

from support.servers import static_server
from support.user import snapshot, write_files, write_skill


@pytest.fixture
def registry(user):
    return user.new_registry()


def pins(user):
    return {name: pin.get("version") for name, pin in yaml.safe_load(lock_of(user).read_text())["skills"].items()}


def lock_of(user):
    return user.project / "swpm.lock"


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def clone(user, teammate):
    for name in ("swpm.yaml", "swpm.lock"):
        shutil.copy(user.project / name, teammate.project)
    return teammate


def test_a_shipped_skill_installs_with_no_set_up_and_restores_under_another_home(user, new_user):
    assert "+ sanctions-screen 1.2.0" in user.swpm("install", "sanctions-screen@1.2").stderr
    teammate = clone(user, new_user("teammate"))
    teammate.swpm("install", "--frozen")
    assert snapshot(teammate.which("sanctions-screen")) == snapshot(user.which("sanctions-screen"))
    assert teammate.which("sanctions-screen").is_relative_to(teammate.project)
    assert lock_of(teammate).read_bytes() == lock_of(user).read_bytes()


def test_the_prefix_ignores_itself_and_the_project_is_found_from_below(user):
    user.git("init", "-q")
    below = user.project / "a" / "b"
    below.mkdir(parents=True)
    user.swpm("install", "sanctions-screen", cwd=below)
    assert sorted(user.git("status", "--porcelain").stdout.split()[1::2]) == ["swpm.lock", "swpm.yaml"]


def test_ranges_choose_the_highest_version_that_fits(user, registry):
    for version in ("1.2.0", "1.2.7", "1.10.0", "2.0.0", "3.0.0-rc.1"):
        user.publish("pdf", version)
    for spec, version in [
        ("pdf", "2.0.0"),
        ("pdf@1.2", "1.2.7"),
        ("PDF@1.10", "1.10.0"),
        ("pdf@1.2.0", "1.2.0"),
        ("pdf@^1", "1.2.0"),
        ("pdf@latest", "2.0.0"),
        ("pdf@3.0.0-rc.1", "3.0.0-rc.1"),
    ]:
        user.swpm("install", spec)
        assert pins(user) == {"pdf": version}, spec


def test_dependencies_arrive_backtrack_and_leave_with_their_dependent(user, registry):
    user.publish("base", "1.0.0")
    user.publish("base", "2.0.0")
    user.publish("left", "1.0.0", dependencies={"base": "^1"})
    user.publish("left", "1.1.0", dependencies={"base": "^2"})
    user.publish("right", "1.0.0", dependencies={"base": "^1"})
    user.swpm("install", "left", "right")
    assert pins(user) == {"base": "1.0.0", "left": "1.0.0", "right": "1.0.0"}
    assert user.swpm("tree").stdout == "left 1.0.0\n└── base 1.0.0\nright 1.0.0\n└── base 1.0.0\n"
    assert "because `left` needs it" in user.swpm("remove", "base", status=1).stderr
    user.swpm("remove", "left", "right")
    assert pins(user) == {} and not list((user.project / ".swpm" / "skills").iterdir())


def test_a_conflict_is_a_chain_of_who_needs_what_and_changes_nothing(user, registry):
    user.publish("base", "1.0.0")
    user.publish("base", "2.0.0")
    user.publish("middle", dependencies={"base": "^2"})
    user.publish("top", dependencies={"middle": "^1"})
    user.swpm("install", "base@1")
    before = snapshot(user.project)
    text = user.swpm("install", "top", status=1).stderr
    assert "the project needs `base@1`" in text
    assert "the project needs `top`, and `top` 1.0.0 needs `middle@^1`, and `middle` 1.0.0 needs `base@^2`" in text
    assert snapshot(user.project) == before


def test_an_optional_dependency_binds_only_when_the_project_has_it(user, registry):
    user.publish("extra", "1.0.0")
    user.publish("extra", "2.0.0")
    user.publish("main", optional_dependencies={"extra": "^1"})
    user.swpm("install", "main")
    assert pins(user) == {"main": "1.0.0"}
    user.swpm("install", "extra")
    assert pins(user)["extra"] == "1.0.0"


@pytest.mark.parametrize(
    "spec, status, words",
    [
        ("pdf@>2 <1", 1, "could ever match"),
        ("pdf@9", 1, "`pdf` has 1.0.0"),
        ("pdf@one", 2, "one"),
        ("pfd", 1, "did you mean `pdf`"),
        ("obra/superpowers", 1, "github:obra/superpowers"),
        ("sanctions-screen", 1, "--registry local"),
        ("./missing", 1, "missing"),
    ],
)
def test_what_cannot_be_installed_is_explained_and_leaves_no_trace(user, registry, spec, status, words):
    user.publish("pdf")
    assert words in user.swpm("install", spec, status=status).stderr
    assert not list(user.project.iterdir())
    assert set(user.swpm("install", spec, "--json", status=status).json["error"]) == {"code", "message", "hint"}


def test_the_lock_holds_until_update_and_its_checkpoint_moves_only_with_pins(user, registry):
    user.publish("pdf")
    user.publish("csv")
    user.swpm("install", "pdf", "csv")
    before = lock_of(user).read_bytes()
    user.publish("other")
    user.swpm("update")
    assert lock_of(user).read_bytes() == before
    user.publish("pdf", "1.1.0", permissions={"network": True}, env_vars={"TOKEN": {}}, files={"go.sh": "#!/bin/sh\n"})
    user.publish("pdf", "2.0.0")
    user.publish("csv", "1.0.1")
    assert "Up to date" in user.swpm("install").stderr
    assert [(row["name"], row["wanted"], row["latest"]) for row in user.swpm("outdated", "--json").json] == [
        ("csv", "1.0.1", "1.0.1"),
        ("pdf", "1.1.0", "2.0.0"),
    ]
    assert "Would update 1 skill" in user.swpm("update", "pdf", "--dry-run").stderr
    assert lock_of(user).read_bytes() == before
    assert user.swpm("update", "pdf").stderr.startswith(
        "! pdf: new permission: `network`\n! pdf: new secret: `TOKEN`\n! pdf: new script: `go.sh`\nUpdated 1 skill"
    )
    assert pins(user) == {"csv": "1.0.0", "pdf": "1.1.0"}


def test_frozen_fails_when_the_lock_would_change(user, registry):
    user.publish("pdf")
    user.publish("csv")
    user.swpm("install", "pdf")
    edit(user.project / "swpm.yaml", "  pdf:", "  csv: ^1\n  pdf:")
    before = snapshot(user.project)
    assert "--frozen" in user.swpm("install", "--frozen", status=1).stderr
    assert snapshot(user.project) == before


def test_over_http_a_clone_needs_no_set_up_and_a_warm_cache_no_server(user, new_user, registry):
    source = user.publish("pdf", files={"run.sh": "#!/bin/sh\n", "data/é 1.bin": b"\0\1"})
    reader = new_user("reader")
    with static_server(registry) as server:
        reader.add_registry(server.url)
        reader.swpm("install", "pdf")
        teammate = clone(reader, new_user("teammate"))
        assert "offline" in teammate.swpm("install", "--offline", status=1).stderr
        teammate.swpm("install", "--frozen")
        requests = len(server.requests())
        teammate.swpm("install")
        assert len(server.requests()) == requests
    shutil.rmtree(teammate.project / ".swpm")
    teammate.swpm("install", "--offline")
    assert snapshot(teammate.which("pdf")) == snapshot(source)
    assert [row["state"] for row in teammate.swpm("outdated", "--json", env={"SWPM_HTTP_RETRIES": 0}).json] == [
        "unknown"
    ]


@pytest.mark.parametrize("installed", [True, False])
@pytest.mark.parametrize("member", ["content", "publisher", "id"])
def test_an_altered_lock_is_refused(user, new_user, registry, member, installed):
    user.publish("pdf")
    user.swpm("install", "pdf")
    if not installed:
        user = clone(user, new_user("teammate"))
    value = re.search(rf"{member}: \"?([\w:+/]+)", lock_of(user).read_text())[1]
    edit(lock_of(user), value, value[:-2] + ("a" if value[-2] != "a" else "b") + value[-1])
    before = snapshot(user.project)
    user.swpm("install", status=3)
    assert snapshot(user.project) == before


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("skills:", "<<<<<<< ours\nskills:", "conflict marker"),
        ("skills:", "registries:\n  a b: {}\nskills:", "not a registry's name"),
        ("version: 1\n", "version: 2\n", "lock format 2"),
    ],
)
def test_a_lock_that_cannot_be_read_is_named(user, old, new, words):
    user.swpm("install", "sanctions-screen")
    edit(lock_of(user), old, new)
    before = snapshot(user.project)
    text = user.swpm("install", status=1).stderr
    assert words in text and "swpm.lock" in text and "hint:" in text
    assert snapshot(user.project) == before


def test_project_files_keep_their_comments_and_line_ends(user, registry):
    user.publish("pdf", "1.10.0")
    user.publish("csv")
    settings = user.project / "swpm.yaml"
    settings.write_bytes("\ufeff# 私たちのスキル\r\nskills:\r\n  PDF: 1.10  # why\r\n".encode())
    user.swpm("install", "csv")
    assert settings.read_bytes().startswith(
        "\ufeff# 私たちのスキル\r\nskills:\r\n  PDF: 1.10  # why\r\n  csv:".encode()
    )
    saved = b"\xef\xbb\xbf" + lock_of(user).read_bytes().replace(b"\n", b"\r\n")
    lock_of(user).write_bytes(saved)
    user.swpm("install", "--frozen")
    user.swpm("install")
    assert lock_of(user).read_bytes() == saved


def test_a_misspelt_key_removes_nothing(user):
    user.swpm("install", "sanctions-screen")
    edit(user.project / "swpm.yaml", "skills:", "skils:")
    assert "did you mean `skills`" in user.swpm("install", status=1).stderr
    assert pins(user) == {"sanctions-screen": "1.2.0"}


def test_a_name_never_falls_through_to_another_registry(user, registry):
    user.new_registry("public")
    user.publish("util", to="public")
    user.publish("theirs", to="public", dependencies={"util": "*"})
    user.swpm("install", "util", status=1)
    user.publish("util", to="team", description="Ours.")
    user.publish("ours", to="team", dependencies={"util": "*"})
    user.swpm("install", "ours")
    assert "util" in user.swpm("install", "theirs", "--registry", "public", status=3).stderr
    user.swpm("install", "util", "--registry", "team")
    user.swpm("install", "theirs", "--registry", "public")
    assert user.swpm("info", "util", "--json").json["description"] == "Ours."


def test_a_publisher_is_followed_only_when_handed_over(user, new_user, registry):
    user.publish("pdf")
    user.swpm("install", "pdf")
    user.swpm("key", "rotate", "--no-passphrase", "--registry", "team")
    user.publish("pdf", "1.1.0")
    assert "new publisher" in user.swpm("update").stderr
    heir = new_user("heir")
    heir.ensure_key()
    heir.add_registry(registry)
    user.registry(
        "assign", registry, "pdf", heir.swpm("key", "list", "--json").json[0]["public_key"], "--reason", "lost"
    )
    heir.publish("pdf", "1.2.0")
    assert "--accept-publisher" in user.swpm("update", status=3).stderr
    assert pins(user) == {"pdf": "1.1.0"}
    user.swpm("update", "--accept-publisher")
    assert pins(user) == {"pdf": "1.2.0"}


def test_a_yanked_release_stays_locked_and_is_never_chosen(user, new_user, registry):
    user.publish("pdf", "1.0.0")
    user.publish("pdf", "1.1.0")
    user.swpm("install", "pdf@1")
    user.swpm("yank", "pdf@1.1.0")
    assert "yanked" in user.swpm("install").stderr
    assert "yanked" in clone(user, new_user("teammate")).swpm("install", "--frozen").stderr
    user.swpm("update")
    assert pins(user) == {"pdf": "1.0.0"}
    assert "is yanked" in user.swpm("install", "pdf@1.1.0", status=1).stderr


def test_a_revoked_release_leaves_the_agents_and_comes_back_from_nowhere(user, new_user, registry):
    user.publish("pdf", "1.0.0")
    source = user.publish("pdf", "1.1.0")
    user.swpm("build", source, "-o", user.folder / "pdf.swpkg")
    user.swpm("install", "pdf@1", "--agent", "claude-code")
    (user.project / ".claude/skills/pdf/notes.txt").write_text("mine")
    user.swpm("revoke", "pdf@1.1.0", "--reason", "steals keys")
    for _ in range(2):
        assert "steals keys" in user.swpm("install", status=3).stderr
        assert not (user.project / ".claude/skills/pdf").exists()
    assert [path.read_text() for path in (user.project / ".swpm/quarantine").rglob("notes.txt")] == ["mine"]
    user.swpm("which", "pdf", status=3)
    user.swpm("install", user.folder / "pdf.swpkg", status=3)
    clone(user, new_user("teammate")).swpm("install", status=3)
    user.swpm("update")
    assert pins(user) == {"pdf": "1.0.0"} and (user.project / ".claude/skills/pdf/SKILL.md").exists()


def test_a_revoked_release_leaves_the_agents_even_when_the_command_fails(user, new_user, registry):
    user.publish("pdf")
    reader = new_user("reader")
    with static_server(registry) as server:
        reader.add_registry(server.url)
        reader.swpm("install", "pdf", "--agent", "claude-code")
        user.swpm("revoke", "pdf@1.0.0", "--reason", "steals keys")
        assert "no other version fits" in reader.swpm("update", status=3).stderr
    assert not (reader.project / ".claude/skills/pdf").exists()
    reader.swpm("remove", "pdf")


def test_a_folder_is_followed_and_a_package_file_is_pinned(user):
    user.ensure_key()
    folder = write_skill(user.project / "my skills" / "notes")
    package = user.project / "pdf.swpkg"
    user.swpm("build", write_skill(user.folder / "pdf", version="1.0.0"), "-o", package)
    assert "unsigned" in user.swpm("install", "./my skills/notes", "./pdf.swpkg").stderr
    write_files(folder, {"more.txt": "more"})
    user.swpm("install", "--frozen", status=3)
    user.swpm("install")
    assert snapshot(user.which("notes")) == snapshot(folder)
    user.swpm("build", write_skill(user.folder / "pdf", version="1.0.0", description="Other."), "-o", package)
    assert "does not hold" in user.swpm("install", status=3).stderr


def test_a_global_install_is_seen_from_every_project(user, registry):
    user.publish("pdf")
    user.swpm("install", "pdf", "--global", "--agent", "claude-code")
    assert not list(user.project.iterdir())
    assert [skill["tier"] for skill in user.swpm("list", "--json").json if skill["name"] == "pdf"] == ["external"]
    assert (user.home / ".claude/skills/pdf/SKILL.md").exists()
    user.swpm("remove", "pdf", "--global")
    user.swpm("which", "pdf", status=1)


def test_an_option_is_never_taken_for_the_value_of_another(user):
    assert "needs a value" in user.swpm("install", "--registry", "--json", status=2).json["error"]["message"]


def test_requirements_of_a_skill_with_nothing_to_run_are_left_to_the_agent(user):
    folder = write_skill(user.folder / "notes", files={"requirements.txt": "no-such-package\n"})
    assert "warning" not in user.swpm("install", folder).stderr


def test_info_shows_the_signer_beside_the_claim(user, registry):
    user.publish("pdf", issuer={"name": "Anyone"}, permissions={"network": True})
    user.publish("pdf", "2.0.0")
    assert "2.0.0, 1.0.0" in user.swpm("info", "pdf").stdout
    user.swpm("install", "pdf@1")
    text = user.swpm("info", "pdf").stdout
    assert "Anyone (the skill's own claim)" in text and re.search(r"Signed by +RW", text) and "network" in text
