"""A project's skills: one method for each function of libswpm."""

import ctypes
import logging
import os
import weakref
from collections.abc import Sequence
from typing import Any

from . import _calls
from ._calls import Confirm, Json, answer, document, request, text
from ._library import LogFunction, Options, library

Folder = str | os.PathLike[str]

_log = LogFunction(lambda _user, line: logging.getLogger("swpm").warning("%s", line.decode(errors="replace")))


class _Handle:
    """Closes when the last reference goes, so never under a call that another thread or task is still making."""

    def __init__(self, options: Options) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        self.root: str = answer(library.swpm_open, options, self._as_parameter_)["root"]
        weakref.finalize(self, _close, self._as_parameter_, os.getpid()).atexit = False


def _close(handle: ctypes.c_void_p, opener: int) -> None:
    if os.getpid() == opener:  # A forked child must leave its parent's workers alone.
        library.swpm_close(handle)


class Project:
    """The skills of the project that holds `folder`. Threads and tasks may share it.

    The methods that run something take these options:

    confirm   asks your user about a question (a dict with "skill", "arguments" and "text"), and gives True or False
    secrets   {"NAME": "value"}, for this call alone
    grants    {"network": True, "read": [PATH], "write": [PATH], "exec": [PROGRAM]}, for this call alone
    task      calls with one task name share a cap and a check for repeats
    timeout   in whole seconds
    dry_run   no network, no writing, and state that is thrown away
    """

    def __init__(self, folder: Folder = ".", *, home: Folder | None = None) -> None:
        self._open: _Handle | None = _Handle(Options(os.fsencode(folder), home and os.fsencode(home), _log))
        self.root = self._open.root

    @property
    def _handle(self) -> Any:
        if self._open is None:
            raise ValueError("the project is closed")
        return self._open

    def close(self) -> None:
        """Ends the warm workers, once the calls under way have ended."""
        self._open = None

    def __enter__(self) -> "Project":
        return self

    def __exit__(self, *_failure: object) -> None:
        self.close()

    def resolve(self, name: str) -> Any:
        """The verified skill that wins `name`: its manifest, with "path", "tier" and "instructions"."""
        return answer(library.swpm_resolve, self._handle, text(name))

    def find(self, task: str, limit: int = 5) -> Any:
        """The skills that best fit a task, best first."""
        return answer(library.swpm_find, self._handle, text(task), limit)

    def context(self, task: str | None = None, *, mode: str | None = None, budget: int = 0) -> Any:
        """Text for a system prompt, as `swpm context` prints it."""
        return answer(library.swpm_context, self._handle, text(task), text(mode), budget)

    def declare(self, vendor: str, names: Sequence[str] | None = None) -> Any:
        """The `tools` of a request to a vendor's model: those named, or all."""
        return answer(library.swpm_declare, self._handle, text(vendor), document(names))

    def validate(self, skill: str, arguments: Json) -> None:
        """Raises InvalidArguments unless the arguments fit the skill's schema."""
        answer(library.swpm_validate, self._handle, text(skill), document(arguments))

    def call(self, skill: str, arguments: Json | None = None, *, confirm: Confirm | None = None, **options: Any) -> Any:
        """Runs a skill and returns its result."""
        return _calls.call(self._handle, request("skill", skill, arguments, **options), confirm)

    async def acall(
        self, skill: str, arguments: Json | None = None, *, confirm: Confirm | None = None, **options: Any
    ) -> Any:
        """`call` for asyncio. `confirm` may be a coroutine function. Cancelling the task kills the skill."""
        return await _calls.call_async(self._handle, request("skill", skill, arguments, **options), confirm)

    def chain(self, name: str, arguments: Json | None = None, *, confirm: Confirm | None = None, **options: Any) -> Any:
        """Runs a chain and returns its report."""
        return _calls.call(self._handle, request("chain", name, arguments, **options), confirm)

    async def achain(
        self, name: str, arguments: Json | None = None, *, confirm: Confirm | None = None, **options: Any
    ) -> Any:
        """`chain` for asyncio."""
        return await _calls.call_async(self._handle, request("chain", name, arguments, **options), confirm)

    def answer(self, vendor: str, tool_calls: Any, *, confirm: Confirm | None = None, **options: Any) -> Any:
        """Makes a model's tool call, or all those in its message. Results and failures come in the vendor's shape."""
        return _calls.call(self._handle, request("vendor", vendor, tool_calls, **options), confirm)

    async def aanswer(self, vendor: str, tool_calls: Any, *, confirm: Confirm | None = None, **options: Any) -> Any:
        """`answer` for asyncio."""
        return await _calls.call_async(self._handle, request("vendor", vendor, tool_calls, **options), confirm)
