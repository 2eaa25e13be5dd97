"""A command loads the libraries that it needs, and no others."""

import platform
import re

import pytest
from support.servers import static_server
from support.user import BIN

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


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only there does libcrypto have it")
def test_libcryptos_paired_hashing_is_linked_in(user):
    assert re.search(r" [Tt] sha256_multi_block$", user.run("nm", BIN / "swpm").stdout, re.MULTILINE)
