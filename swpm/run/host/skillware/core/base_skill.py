"""The class that a Skillware bundle derives from."""

from __future__ import annotations

import os

TYPE_CHECKING = False  # Importing `typing` would add to every cold call.
if TYPE_CHECKING:
    from typing import Any


class SkillwareParamValidationError(ValueError):
    """The arguments do not match the manifest's `parameters`."""


class BaseSkill:
    """A subclass overrides `execute` or `aexecute`; each then works through the other."""

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        self.config = config or {}

    @property
    def manifest(self) -> dict[str, Any]:
        return {}

    def execute(self, params: dict[str, Any]) -> Any:
        if type(self).aexecute is BaseSkill.aexecute:
            raise NotImplementedError(f"{type(self).__name__} defines neither execute nor aexecute")
        import asyncio

        return asyncio.run(self.aexecute(params))

    async def aexecute(self, params: dict[str, Any]) -> Any:
        import asyncio

        return await asyncio.to_thread(self.execute, params)

    def credential(self, key: str) -> str | None:
        value = self.config.get(key) or os.environ.get(key) or ""
        return str(value).strip() or None

    def validate_params(self, params: dict[str, Any]) -> bool:
        """For a bundle's own tests. A call's arguments have been validated before they get here."""
        schema = self.manifest.get("parameters")
        if schema:
            import jsonschema  # type: ignore[import]

            try:
                jsonschema.validate(params, schema)
            except jsonschema.ValidationError as error:
                raise SkillwareParamValidationError(error.message) from error
        return True
