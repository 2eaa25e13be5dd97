"""Carries values, callbacks and waiting between Python and libswpm."""

import asyncio
import ctypes
import inspect
import json
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from typing import Any

from ._errors import BY_STATUS
from ._library import ConfirmFunction, Request, library

Json = Mapping[str, Any]
Confirm = Callable[[dict[str, Any]], bool | Awaitable[bool]]

_to_json = json.JSONEncoder(allow_nan=False).encode


def text(value: str | None) -> bytes | None:
    if value is not None and "\0" in value:
        raise ValueError("embedded null character")
    return None if value is None else value.encode()


def document(value: Any) -> bytes | None:
    return None if value is None else _to_json(dict(value) if isinstance(value, Mapping) else value).encode()


def answer(function: Callable[..., int], *arguments: Any) -> Any:
    """Calls a function of the library, and returns its answer or raises its error."""
    output = ctypes.c_char_p()
    try:
        status = function(*arguments, output)
        value = json.loads((output.value or b"").decode())
    finally:
        library.swpm_free(output)
    if status:
        raise BY_STATUS[status](value)
    return value


def request(
    kind: str,
    name: str,
    arguments: Any,
    *,
    secrets: Mapping[str, str] | None = None,
    grants: Json | None = None,
    task: str | None = None,
    timeout: int = 0,
    dry_run: bool = False,
) -> Request:
    made = Request(None, None, None, document(arguments), document(secrets), document(grants), text(task))
    setattr(made, kind, text(name))
    made.timeout_seconds, made.dry_run = timeout, dry_run
    return made


class _Asker:
    """Lends a callback to the library. Only `True` confirms; an exception declines, and is raised after the call."""

    def __init__(self, made: Request, confirm: Callable[[dict[str, Any]], object] | None) -> None:
        self.failures: list[BaseException] = []

        def ask(_user: object, question: bytes) -> bool:
            try:
                reply = confirm and confirm(json.loads(question))
                if not isinstance(reply, bool):
                    raise TypeError(f"confirm must give True or False, not {type(reply).__name__}")
                return reply
            except BaseException as failure:
                self.failures.append(failure)
                return False

        if confirm:
            made.confirm = ConfirmFunction(ask)

    def answer(self, function: Callable[..., int], *arguments: Any) -> Any:
        try:
            return answer(function, *arguments)
        finally:
            if self.failures:
                raise self.failures[0]


def call(handle: object, made: Request, confirm: Confirm | None) -> Any:
    return _Asker(made, confirm).answer(library.swpm_call, handle, made)


async def _readable(descriptor: int) -> None:
    if descriptor < 0:
        return
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(descriptor, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(descriptor)


async def call_async(handle: object, made: Request, confirm: Confirm | None) -> Any:
    loop = asyncio.get_running_loop()
    abandoned: Future[bool] = Future()

    async def ask_in_loop(question: dict[str, Any]) -> object:
        reply = confirm and confirm(question)
        return await reply if inspect.isawaitable(reply) else reply

    def ask_from_job(question: dict[str, Any]) -> object:
        asking = asyncio.run_coroutine_threadsafe(ask_in_loop(question), loop)
        abandoned.add_done_callback(lambda _: asking.cancel())
        return asking.result()

    asker = _Asker(made, ask_from_job if confirm else None)
    job = library.swpm_job_start(handle, made)
    try:
        await _readable(library.swpm_job_fd(job))
    except BaseException:
        # The skill is killed and no question is waited for, so this blocks the loop only for a moment.
        library.swpm_job_cancel(job)
        abandoned.set_result(True)
        output = ctypes.c_char_p()
        library.swpm_job_finish(job, output)
        library.swpm_free(output)
        raise
    return asker.answer(library.swpm_job_finish, job)
