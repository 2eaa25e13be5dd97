"""The skill's entry point, as a Skillware class."""

import os
import sys
from typing import Any

from skillware.core.base_skill import BaseSkill

# Hosts import this file under differing package names, or none.
sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

from sanctions_screen.index import Index  # noqa: E402
from sanctions_screen.screen import load_index, screen  # noqa: E402


class SanctionsScreen(BaseSkill):
    """Outside swpm, `config["list_dir"]` names the folder that make_list.py wrote."""

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        super().__init__(config)
        self._index: Index | None = None

    @property
    def manifest(self) -> dict[str, Any]:
        return {"name": "sanctions-screen", "version": "1.2.0"}

    def execute(self, params: dict[str, Any]) -> dict[str, Any]:
        try:
            self._index = self._index or load_index(self.config.get("list_dir"))
        except (OSError, ValueError, KeyError) as error:
            return {
                "status": "error",
                "error": f"cannot read the sanctions list: {error}; make it again with make_list.py",
            }
        return screen(self._index, params)
