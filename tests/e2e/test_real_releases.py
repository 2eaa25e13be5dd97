"""The public collections, published, served by plain nginx, and installed into a second home."""

import pytest

from support.servers import static_server
from support.user import snapshot


@pytest.mark.parametrize(
    "repository, marker, at_least",
    [
        ("skills", "SKILL.md", 17),
        ("superpowers", "SKILL.md", 14),
        ("awesome-copilot", "SKILL.md", 419),
        ("skillware", "skill.py", 16),
    ],
)
def test_every_skill_arrives_with_its_bytes_and_executable_bits(
    user, new_user, real_repos, repository, marker, at_least
):
    folders = [path.parent for path in (real_repos / repository).rglob(marker) if "templates" not in path.parts]
    assert len(folders) >= at_least
    user.ensure_key()
    registry = user.new_registry()
    user.swpm("publish", *folders, *["--version", "1.0.0"] * (marker == "SKILL.md"))
    names = {folder: user.swpm("check", folder, "--json", status=None).json["name"] for folder in folders}
    reader = new_user("reader")
    with static_server(registry) as server:
        reader.add_registry(server.url)
        reader.swpm("install", *names.values())
    installed = {skill["name"]: skill["path"] for skill in reader.swpm("list", "--json").json}
    for folder, name in names.items():
        assert snapshot(installed[name]) == snapshot(folder), name
    reader.swpm("audit")
