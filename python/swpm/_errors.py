"""libswpm's statuses as exceptions."""

from typing import Any


class Error(Exception):
    """A failure. `code` is for programs; `details` is the whole error, fit to show a model."""

    def __init__(self, details: dict[str, Any]) -> None:
        super().__init__(details)
        self.details = details
        self.code: str = details["code"]
        self.message: str = details["message"]
        self.hint: str | None = details.get("hint")

    def __str__(self) -> str:
        return f"{self.message} (hint: {self.hint})" if self.hint else self.message


class UsageError(Error):
    """The request itself is wrong."""


class Refused(Error):
    """Refused on trust, integrity or policy."""


class InvalidArguments(Error, ValueError):
    """The arguments break the skill's schema. `details["problems"]` lists each fault."""


class NeedsConsent(Error):
    """The user must confirm the call or grant a permission."""


BY_STATUS = {1: Error, 2: UsageError, 3: Refused, 4: InvalidArguments, 5: NeedsConsent}
