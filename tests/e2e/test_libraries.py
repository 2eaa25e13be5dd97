"""A command loads the libraries that it needs, and no others."""

import re

import pytest
from support.servers import static_server

pytestmark = pytest.mark.unsanitized


def loaded_by(user, *arguments):
    report = user.swpm(*arguments, env={"LD_DEBUG": "files"}).stderr
    return set(re.findall(r"calling init: \S*/(lib[^./]+)\.so", report))


def test_only_the_network_needs_libcurl_and_only_ranking_needs_libm(user):
    folder = user.folder / "web"
    user.registry("init", folder, "--open")
    with static_server(folder) as server:
        user.add_registry(folder, "source")
        user.publish("tides", to="source")
        user.add_registry(server.url)
        assert "libcurl" in loaded_by(user, "install", "tides", "--registry", "team")
        for command in (["install"], ["list"], ["which", "tides"]):
            assert loaded_by(user, *command) == {"libc"}, command
        assert loaded_by(user, "find", "tides") == {"libc", "libm"}
