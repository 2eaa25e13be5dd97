"""Skillware's loader, as bundles' tests use it. It can load the bundle that is running, and no other."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import swpm_bundle
import yaml  # type: ignore[import]


def _read(name: str) -> str:
    path = Path(swpm_bundle.current.folder, name)
    return path.read_text(encoding="utf-8-sig") if path.is_file() else ""


class SkillLoader:
    @staticmethod
    def load_skill(skill_path: str, *, check_requirements: bool = True, execute_module: bool = True) -> dict[str, Any]:
        bundle = swpm_bundle.current
        own_name = Path(skill_path).name.replace("-", "_").lower() == bundle.package.rpartition(".")[2].lower()
        if not own_name and Path(skill_path).resolve() != Path(bundle.folder).resolve():
            raise FileNotFoundError(f"only `{bundle.name}` can be loaded here, not `{skill_path}`")
        module = bundle.import_entry() if execute_module else None
        return {
            "manifest": yaml.safe_load(_read("manifest.yaml")) or {},
            "instructions": _read("instructions.md"),
            "card": json.loads(_read("card.json") or "{}"),
            "registry_id": bundle.name,
            "module": module,
            "class": swpm_bundle.find_skill_class(module) if module else None,
        }

    @staticmethod
    def get_skill_class(bundle: dict[str, Any]) -> Any:
        return bundle["class"]
