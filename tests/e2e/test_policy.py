"""Policy at the three levels, through `swpm install`."""

import json
import re

import pytest
from support.user import write_files, write_skill


@pytest.fixture
def team(user):
    user.new_registry()
    user.publish("notes")


def set_policy(user, level, **rules):
    """Adds the rules to that level's file."""
    if level == "user":
        (path,) = user.state.rglob("config.yaml")
    else:
        path = user.site / "config.yaml" if level == "site" else user.project / "swpm.yaml"
    kept = re.sub(r"(?m)^policy:.*\n", "", path.read_text()) if path.exists() else ""
    write_files(path.parent, {path.name: f"{kept}policy: {json.dumps(rules)}\n"})
    return path


def refusal(user, *specs):
    error = user.swpm("install", *specs, "--json", status=3).json["error"]
    assert error["code"] == "policy" and not list(user.project.rglob("SKILL.md"))
    return error


@pytest.mark.parametrize("level", ["site", "user", "project"])
def test_a_rule_holds_at_every_level_and_names_its_file(user, team, level):
    path = set_policy(user, level, registries=["local"])
    assert path.name in refusal(user, "notes")["message"]
    identity = user.swpm("registry", "list", "--json").json[0]["id"]
    set_policy(user, level, registries=[identity])
    user.swpm("install", "notes")


def test_a_project_cannot_loosen_or_borrow_an_allowed_name(user, team, new_user):
    set_policy(user, "user", registries=["team"], signed_only=True)
    stranger = new_user("stranger")
    stranger.new_registry("team")
    stranger.publish("notes")
    stranger.swpm("install", "notes")
    write_files(user.project, {"swpm.yaml": (stranger.project / "swpm.yaml").read_text()})
    set_policy(user, "project", registries=["team"], signed_only=False)
    assert "`registries`" in refusal(user)["message"]


def test_only_listed_publishers(user, team):
    (owner,) = user.swpm("owner", "list", "notes", "--json").json
    set_policy(user, "user", publishers=[])
    assert owner["key"] in refusal(user, "notes")["message"]
    set_policy(user, "user", publishers=owner["key"])
    user.swpm("install", "notes")


def test_signed_only_takes_approved_content_and_no_self_signed_file(user, team):
    folder = write_skill(user.folder / "draft", version="1.0.0")
    user.swpm("build", folder, "-o", user.folder / "draft.swpkg")
    set_policy(user, "site", **{"Signed-Only": "yes"})
    assert "no registry vouches" in refusal(user, user.folder / "draft.swpkg")["message"]
    digest = re.search(r"tree1:\w+", refusal(user, folder)["hint"])[0]
    set_policy(user, "site", signed_only=True, approved=[digest])
    user.swpm("install", folder, "notes")


def test_only_listed_git_hosts(user):
    upstream = write_skill(user.folder / "upstream")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add a skill"]):
        user.git(*command, cwd=upstream)
    set_policy(user, "site", git_hosts=["git.example"])
    assert "`git-hosts`" in refusal(user, f"file://{upstream}")["message"]
    set_policy(user, "site", git_hosts=["file"])
    user.swpm("install", f"file://{upstream}")


def test_a_young_release_waits_but_a_shipped_one_does_not(user, team):
    set_policy(user, "user", minimum_age="3d")
    assert "minimum" in user.swpm("install", "notes", status=3).stderr
    user.swpm("install", "sanctions-screen", "--registry", "local")


def test_denied_permissions(user, team):
    user.publish("fetcher", permissions={"network": True})
    set_policy(user, "site", deny=["network"])
    assert "`network` is denied" in refusal(user, "fetcher")["message"]
    user.swpm("install", "notes")


@pytest.mark.parametrize(
    "rules, message",
    [
        ({"signed-onyl": True}, "did you mean `signed-only`"),
        ({"signed-only": "mostly"}, "true or false"),
        ({"minimum-age": 3}, "duration"),
        ({"deny": ["internet"]}, "one of network"),
        ({"registries": ["team"]}, "in the same file"),
        ({"publishers": ["someone"]}, "public key"),
        ({"git-hosts": ["https://git.example"]}, "host's name"),
    ],
)
def test_a_rule_that_cannot_be_read_stops_everything(user, rules, message):
    set_policy(user, "site", **rules)
    assert message in user.swpm("install", write_skill(user.folder / "draft"), status=1).stderr


@pytest.mark.parametrize("key", ["polcy", "Policies"])
def test_a_misspelt_policy_is_not_taken_for_none(user, key):
    write_files(user.site, {"config.yaml": f"{key}: {{signed-only: true}}"})
    assert "did you mean `policy`" in user.swpm("install", write_skill(user.folder / "notes"), status=1).stderr
