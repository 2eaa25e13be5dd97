"""The fixtures that every end-to-end test starts from."""

import os
import re
from collections import Counter
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.user import SANITIZED, SHARED_DATA, User  # noqa: E402


def pytest_runtest_setup(item):
    if SANITIZED and item.get_closest_marker("unsanitized"):
        pytest.skip("not for the sanitized build")


def pytest_terminal_summary(terminalreporter):
    """Adds up the long sweeps, for docs/testing.md."""
    points = Counter()
    for report in terminalreporter.stats.get("passed", []):
        for count, fault in re.findall(r"(?m)^survived (\d+) points: (.*)", report.capstdout):
            if "slow" in report.keywords:
                points[report.nodeid.split("::")[1].split("[")[0], fault] += int(count)
    for (test, fault), count in sorted(points.items()):
        terminalreporter.write_line(f"{count:5} points  {fault:13} {test}")


@pytest.fixture
def new_user(tmp_path):
    return lambda name: User(tmp_path / name)


@pytest.fixture
def user(new_user):
    return new_user("user")


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the test data in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def real_repos():
    """The folder that holds clones named skills, superpowers, awesome-copilot and skillware."""
    if not os.environ.get("SWPM_TEST_REPOS"):
        pytest.skip("needs SWPM_TEST_REPOS")
    return Path(os.environ["SWPM_TEST_REPOS"])
