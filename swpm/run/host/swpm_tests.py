"""Runs a skill's test_skill.py under pytest, and reports each test."""

from __future__ import annotations

import importlib.util
import os
import sys
from typing import Any

import swpm_bundle

TEST_FILE = "test_skill.py"
MAX_DETAIL_CHARACTERS = 4000
Case = dict[str, str]


class Recorder:
    """A pytest plugin."""

    def __init__(self, bundle: swpm_bundle.Bundle) -> None:
        self.bundle = bundle
        self.cases: dict[str, Case] = {}
        self.lacking: dict[str, str] = {}

    def add(self, name: str, outcome: str, detail: str) -> None:
        if name in self.lacking:
            outcome, detail = "cannot_start", self.lacking[name]
        if self.cases.get(name, {}).get("outcome") != "failed":
            self.cases[name] = {"name": name, "outcome": outcome, "detail": detail[-MAX_DETAIL_CHARACTERS:]}

    def is_lacking_package(self, error: BaseException | None) -> bool:
        """A package that this machine lacks is no fault of the skill. A missing module of its own is."""
        while error and not isinstance(error, ModuleNotFoundError):
            error = error.__cause__ or error.__context__
        return isinstance(error, ModuleNotFoundError) and not (error.name or "skills").startswith("skills")

    def pytest_pycollect_makemodule(self, module_path: Any, parent: Any) -> Any:
        """Tests import from `.skill` and patch `skills.<category>.<name>`, so they must be part of that package."""
        import pytest

        node = pytest.Module.from_parent(parent, path=module_path)
        node._getobj = lambda: importlib.import_module(f"{self.bundle.package}.{module_path.stem}")
        return node

    def pytest_collection(self) -> None:
        self.bundle.install_package()

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        error = call.excinfo.value if call.excinfo else None
        if self.is_lacking_package(error):
            self.lacking[item.nodeid] = str(error)
        elif type(error).__name__ == "FixtureLookupError" and getattr(error, "argname", "") == "mocker":
            self.lacking[item.nodeid] = "pytest-mock is not installed"

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        if call.when == "collect" and self.is_lacking_package(call.excinfo.value):
            self.lacking[report.nodeid] = str(call.excinfo.value)

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.add(report.nodeid or TEST_FILE, report.outcome, report.longreprtext)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" or not report.passed:
            self.add(report.nodeid, report.outcome, report.longreprtext)


def run(bundle: swpm_bundle.Bundle) -> list[Case]:
    try:
        import pytest
    except ImportError:
        return [{"name": TEST_FILE, "outcome": "cannot_start", "detail": "pytest is not installed"}]

    # Only what the skill brings may steer pytest: no settings, conftest.py or plugins from around it.
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    plugins: list[Any] = [recorder := Recorder(bundle)]
    if importlib.util.find_spec("pytest_mock"):
        plugins.append(importlib.import_module("pytest_mock"))
    os.chdir(bundle.folder)
    sys.path.append(bundle.folder)
    options = ["-q", "--tb=short", "--import-mode=importlib", "-p", "no:cacheprovider", "-c", os.devnull]
    folders = [f"--rootdir={bundle.folder}", f"--confcutdir={bundle.folder}"]
    status = pytest.main([*options, *folders, TEST_FILE], plugins=plugins)
    if not recorder.cases and status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        recorder.add(TEST_FILE, "failed", f"pytest ended with status {int(status)}")
    return list(recorder.cases.values())
