"""Imports a skill's code: from its verified source alone, under the package name that Skillware's tests expect."""

from __future__ import annotations

import importlib
import os
import sys
from importlib import machinery
from types import CodeType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Bundle:
    """`folder` is where the skill believes it is. That may be a writable copy of `verified_folder`."""

    def __init__(self, name: str, entry: str, folder: str, verified_folder: str) -> None:
        self.name, self.entry, self.folder, self.verified_folder = name, entry, folder, verified_folder
        parts = ["".join(letter if letter.isalnum() else "_" for letter in part) for part in name.split("/")]
        self.package = ".".join(["skills", *parts])

    def install_package(self) -> None:
        """Makes `skills.<category>.<name>` stand for the folder, without running its `__init__.py`."""
        parts = self.package.split(".")
        for depth in range(1, len(parts) + 1):
            name = ".".join(parts[:depth])
            module = sys.modules[name] = ModuleType(name)
            module.__path__ = [self.folder] if depth == len(parts) else []
            module.__package__ = name
            module.__spec__ = machinery.ModuleSpec(name, None, is_package=True)
            module.__spec__.submodule_search_locations = module.__path__
            if depth > 1:
                setattr(sys.modules[name.rpartition(".")[0]], parts[depth - 1], module)

    def import_entry(self) -> ModuleType:
        return importlib.import_module(f"{self.package}.{os.path.splitext(self.entry)[0].replace('/', '.')}")

    def verified_path(self, path: str) -> str:
        path = os.path.abspath(path)
        return self.verified_folder + path[len(self.folder) :] if path.startswith(self.folder + "/") else path

    def load_only_verified_code(self, dependency_folders: list[str]) -> None:
        """Bytecode is covered by no signature, and the copy can be written to. So neither is ever run."""
        roots = tuple(folder + "/" for folder in (self.verified_folder, *dependency_folders))
        source_code = machinery.SourceFileLoader.get_code
        bytecode = machinery.SourcelessFileLoader.get_code
        extension = machinery.ExtensionFileLoader.create_module

        def get_source_code(loader: Any, name: str) -> CodeType | None:
            path = self.verified_path(loader.path)
            if not path.startswith(roots):
                return source_code(loader, name)
            with open(path, "rb") as file:
                code: CodeType = compile(file.read(), loader.path, "exec", dont_inherit=True)
            return code

        def get_bytecode(loader: Any, name: str) -> CodeType | None:
            if self.verified_path(loader.path).startswith(roots):
                raise ImportError(f"swpm does not run bytecode, and {loader.path} has no source")
            return bytecode(loader, name)

        def create_extension(loader: Any, spec: machinery.ModuleSpec) -> ModuleType | None:
            spec.origin = self.verified_path(spec.origin or loader.path)
            return extension(loader, spec)

        machinery.SourceFileLoader.get_code = get_source_code  # type: ignore[assignment]
        machinery.SourcelessFileLoader.get_code = get_bytecode  # type: ignore[assignment]
        machinery.ExtensionFileLoader.create_module = create_extension  # type: ignore[assignment]


current: Bundle


def find_skill_class(module: ModuleType) -> Any:
    from skillware.core.base_skill import BaseSkill

    found = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, BaseSkill) and value.__module__ == module.__name__
    }
    if len(found) != 1:
        raise ImportError(f"skill.py must define exactly one subclass of BaseSkill, and has {len(found)}")
    return found.pop()
